"""Finds the lines around a message that complete it: the values compared, the root cause, the test's name."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from cisift.find.builds.kinds import CAUSES, STRONG
from cisift.find.builds.vagueness import is_vague
from cisift.judge.builds.running import started_test
from cisift.judge.builds.statement import Statement, indent
from cisift.judge.builds.wording import readable, unmarked
from cisift.model.result import BuildLine

_BRIEF = 60  # a message this short has room for a line that explains it
_NEAR = 8  # lines

_DETAIL = re.compile(
    r"""\s*\#?\s*(?:
          (?P<labelled>
            (?: (?i:expected|received|actual|got|but\ got|but\ was|want|left|right)(?:\ \w+)?\ ?:   # compared values
              | Which\ is: | Locator: | RESPONSE\ \d{3}: | Reason: | Missing: | Invalid:
              | peer(?:Optional)?(?=\ \S+\ from) | -\ Broken\ link | ->\ linking | M(?=\ \S+$) | -\ nothing\ provides
            ) \ +\S.* )
        | (?:├\ )?ID:\ +(?P<advisory>[A-Z]+-\d.*)
        | symbol\ *:\ +(?P<name>.+)   # javac's
        | (?P<symbol>"\S+"),\ referenced\ from
        | \|[\s|_-]*\^+[\s^-]*(?P<label>[Ee]xpected\ .*)   # rustc's words under the code
        | \|\ +(?P<type>(?:Found|Required):\ .+)   # Scala's
        | (?P<removed>\S.*),\ previously\ in\ file   # cargo-semver-checks
        | (?P<file>(?:reformatted|Fixing)\ \S+\.\w+)$   # what a pre-commit hook changed
    )""",
    re.VERBOSE,
)
_CAUSED_BY = re.compile(r"\W*(?:Caused by|\[cause\]|Root cause):|\s*[╰├]─▶", re.IGNORECASE)
_NO_EXPLANATION = re.compile(
    r"\s*(?:at |[\w.$]+\(\w+\.java|Required by|Stack ?[Tt]race|Call Stack|Run |If you |Usage"
    r"|\w*(?:dir|file): |>> begin)"
)
_VALUES_FOLLOW = re.compile(r"with expansion:|(?:due to unexpected exception )?with messages?:")  # Catch2
_RULER = "-" * 79  # Catch2 prints a test's name between two
_NAMES_A_TEST = frozenset({"verdict", "marked", "test"})
_GOES_ON = frozenset({"error", "exception", "assertion", "shell", "network", "tool"})
_ANOTHER_REPORT = frozenset({"test", "structure", "script"})
_NAMELESS = re.compile(r"(?:\d: (?:Failure|FAILED)|failing tests|^ *(?:\d+\) )?(?:Failure|Error)):?$")
_TEST_MARK = re.compile(
    r"""^(?: \(fail\) | \[\ *FAILED\ *\] | FAIL\ +\[[\ \d.]+s\] | FAILED | FAIL | Failed | Testcase: )\ +
      | ^JUnit\ \w+: | :?\ (?: \[E\] | \[FAIL\] | FAILED | [\d.]+m?s )$""",
    re.VERBOSE,
)


def subject_of(statement: Statement) -> str:
    """What the message is about, if another line says that: a test, a package, a heading."""
    *headers, message = statement.lines
    if headers and headers[0].kind == "test" and not _NAMELESS.search(headers[0].text):
        return " › ".join(_test_name(line) for line in headers)
    if message.kind == "assertion" or (headers and headers[0].kind == "test"):
        ruled = [name for name, ruler in pairwise(statement.above[-_NEAR:]) if ruler.text == _RULER]
        if ruled and headers and headers[0].text.endswith(": FAILED:"):
            return readable(ruled[-1].text)
        above = [line for line in statement.above[::-1][:_NEAR] if line not in headers and not line.heading]
        named = (
            line for line in (*above, *statement.below[:_NEAR]) if line.kind in _NAMES_A_TEST or "#test_" in line.text
        )
        if name := next(filter(None, (started_test(line.text) for line in above)), "") or next(
            map(_test_name, named), ""
        ):
            return name
    if not headers and (outer := _outer_error(statement)):
        return readable(outer.text)
    if message.rule == "advisory" and not headers:
        packages = (re.match(r"(?:Crate|Package):\s+(\S+)", line.text) for line in reversed(statement.above))
        return next((f"Security advisory for {found[1]}" for found in packages if found), "")
    if message.text.startswith("| ") and not headers:  # a table's row, and its heading
        table = takewhile(lambda line: line.text.startswith(("|", "+-")), reversed(statement.above))
        return next((readable(line.text) for line in list(table)[::-1] if line.text.count("|") == 2), "")
    return ": ".join(readable(line.text) for line in headers)


def _outer_error(statement: Statement) -> BuildLine | None:
    """The error that the message is the `Caused by` of."""
    if not any(_CAUSED_BY.match(unmarked(line.text)) for line in (statement.message, *statement.above[-1:])):
        return None
    outer = (line for line in statement.above[::-1][:_NEAR] if line.kind in STRONG and not indent(line.text))
    return next((line for line in outer if not _CAUSED_BY.match(unmarked(line.text))), None)


def _test_name(line: BuildLine) -> str:
    name = readable(line.text)
    return name if line.rule == "pre-commit-hook" else _TEST_MARK.sub("", name)


def completions(statement: Statement) -> Iterator[str]:
    """What the lines below the message add to it, or else the row above a closing count."""
    message = statement.message
    below = list(takewhile(lambda line: line.kind not in _ANOTHER_REPORT, statement.below))
    own = takewhile(lambda line: line.kind != "diagnostic", below[:_NEAR])
    details = (_DETAIL.match(unmarked(line.text)) for line in own)
    if texts := [readable(found[found.lastgroup or 0]) for found in details if found]:
        yield ", ".join(list(dict.fromkeys(texts))[:2])
    elif values := [line for label, line in pairwise(below[:_NEAR]) if _VALUES_FOLLOW.fullmatch(label.text)]:
        yield readable(values[0].text)
    elif len(readable(message.text)) < _BRIEF and (annotation := _next_annotation(message, below)):
        yield readable(annotation.text)
    elif below and _is_unfinished(message, below[0]):
        yield from _finishing(below)
    elif message.kind == "summary" and statement.lines == [message]:
        yield _row_above(statement.above) or ""
    elif message.text.startswith("│ Error:"):  # Terraform explains below the code that it quotes
        yield next((readable(line.text) for line in below if re.match(r"│ [A-Z]", line.text)), "")
    if message.kind != "resource":
        yield _root_cause(message, below)


def _is_unfinished(message: BuildLine, following: BuildLine) -> bool:
    text = message.text.rstrip()
    if re.search(r"(?:\.\w+:| line )\d+:$", text) and message.kind == "lint":  # the code follows
        return False
    if message.kind == "resource":
        return False
    if following.text.lstrip().startswith("Please ") and message.kind != "summary":
        return False
    if text.endswith((":", "(", "[", "{", ",")) or re.search(r"Failure/Error:|: the following \w+ is [\w ]+$", text):
        return True
    if message.kind in ("diagnostic", "located", "marked", "verdict") or (
        message.kind == "lint" and not message.heading
    ):
        return False
    is_explained = indent(following.text) > indent(text) or following.kind in _GOES_ON
    if message.kind in ("summary", "test") or is_vague(text.rpartition(": ")[2].encode("utf-8", "replace")):
        return True
    # Only the first line of an annotation has its mark.
    goes_on = message.rule == "annotation" and following.number == message.number + 1 and following.text.count(" ") > 2
    return len(readable(text)) < _BRIEF and (is_explained or goes_on)


def _next_annotation(message: BuildLine, below: Sequence[BuildLine]) -> BuildLine | None:
    """An action often annotates the bare exception, and then what it means."""
    pair = [message, *[line for line in below if line.kind != "frame"][:1]]
    return (
        pair[1]
        if pair[1:] and all(line.text.startswith("##[error]") and line.kind in _GOES_ON for line in pair)
        else None
    )


def _finishing(below: Sequence[BuildLine]) -> Iterator[str]:
    """The next line with words of its own, and the one after it if that too is only a heading."""
    for line in below[:4]:
        if line.kind not in CAUSES or line.kind in ("summary", "verdict") or _NO_EXPLANATION.match(unmarked(line.text)):
            return
        if text := readable(line.text):
            yield text
            if not (line.text.rstrip().endswith(":") or line.heading or text.isidentifier()):
                return


def _row_above(above: Sequence[BuildLine]) -> str | None:
    rows = (line for line in above[::-1][:_NEAR] if line.kind in CAUSES and re.match(r"\s*[-*•] |\s+\S", line.text))
    return next((readable(line.text) for line in rows if not re.search(r"\d (?:\w+ )?passed$", line.text)), None)


def _root_cause(message: BuildLine, below: Sequence[BuildLine]) -> str:
    """The last `Caused by`, or the innermost of Gradle's. Cargo and anyhow put the text on the lines below."""
    if re.match(r"\s*> ", message.text):
        inner = takewhile(lambda line: indent(line.text) > indent(message.text), below)
        return next((readable(line.text) for line in reversed(list(inner)) if re.match(r"\s+> ", line.text)), "")
    marks = [at for at, line in enumerate(below) if _CAUSED_BY.match(unmarked(line.text))]
    if not marks:
        return ""
    mark, *after = below[marks[-1] :]
    if own := readable(_CAUSED_BY.sub("", unmarked(mark.text))):
        return own
    numbered = list(takewhile(lambda line: re.match(r"\s+\d+: ", line.text), after))
    return readable(re.sub(r"^\s+\d+: ", "", (numbered[-1:] or after or [mark])[0].text))
