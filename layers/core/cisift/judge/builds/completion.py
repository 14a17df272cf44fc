"""Finds the lines around a message that complete it: the values compared, the root cause, the test's name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, islice, pairwise, takewhile

from cisift.find.builds.kinds import CAUSES, STRONG
from cisift.find.builds.prose import (
    is_advice,
    is_narration,
    is_vague,
    is_wrapped,
    lacks_reason,
    names_something,
    without_advice,
)
from cisift.judge.builds.cutting import LATER
from cisift.judge.builds.running import started_test
from cisift.judge.builds.statement import BULLET, Statement, indent, is_under
from cisift.judge.builds.wording import readable, unmarked
from cisift.match.regex import regex
from cisift.model.result import BuildLine

_BRIEF = 60  # a message this short has room for a line that explains it
_ROOMY = 190  # and a longer one too, if both are no longer than this
_NEAR = 8  # lines
_LISTED = 3  # entries of a list
_MOST_PARTS = 3

_DETAIL = regex(
    r"""\s*\#?\s*(?:
          (?P<labelled>
            (?: (?i:expected|received|actual|found|got|but\ got|but\ was|want|left|right)(?:\ \w+)?\ ?:
              | Which\ is: | Locator: | RESPONSE\ \d{3}: | Reason: | Message: | Missing: | Invalid:
              | peer(?:Optional)?(?=\ \S+\ from) | -\ Broken\ link | ->\ linking
              | Failed(?=\ \d+/\d+\ subtests) | -\ nothing\ provides
            ) \ +\S.* )
        | (?:├\ )?ID:\ +(?P<advisory>[A-Z]+-\d.*)
        | symbol\ *:\ +(?P<name>.+)   # javac's
        | (?P<symbol>"\S+"),\ referenced\ from
        | \|[\s|_-]*\^+[\s^-]*(?P<label>[Ee]xpected\ .*)   # rustc's words under the code
        | \|\ +(?P<type>(?:Found|Required):\ .+)   # Scala's
        | (?P<removed>\S.*),\ previously\ in\ file   # cargo-semver-checks
        | [|\ ]*"?message"?:\ ["'](?P<message>.+)["'][,|\ ]*$   # a field of an error that is printed as data
        | M\ (?P<modified>\S+)$   # git status
        | (?P<file>(?:reformatted|Fixing)\ \S+\.\w+)$   # what a pre-commit hook changed
    )""",
    re.VERBOSE,
)
_CAUSED_BY = regex(r"\W*(?:Caused by|\[?cause\]?|Root cause):|\s*[╰├]─▶", re.IGNORECASE)
_NO_EXPLANATION = regex(
    r"""\s*(?: at[ ] | [\w.$]+\(\w+\.java | Traceback[ ]                              # a trace
             | >\ \d+\ \| | [-+]{3}\ \S | on\ line\ \d | \w*(?:dir|file):[ ]      # code, or a place
             | Required\ by | \W+begin[ ] | \#+\ [A-Z]+$ | Start\ +\d | last\ \d+\ log\ lines | Details:$ )""",
    re.VERBOSE,
)
_VALUES_FOLLOW = regex(r"with expansion:|(?:due to unexpected exception )?with messages?:")  # Catch2
_PLACE = regex(r"\.\w+:\d")  # the code that a tool quotes follows
_CHAINED = regex(r"During handling of the above exception|The above exception was the direct cause")
_FILE = regex(r"\S+/\S+\.\w+")
_RULER = "-" * 79  # Catch2 prints a test's name between two
_NAMES_A_TEST = frozenset({"verdict", "marked", "test"})
_GOES_ON = frozenset({"error", "exception", "assertion", "shell", "network", "tool"})
_MAY_BE_WRAPPED = frozenset({"plain", "mention", "error"})
_ROWS = frozenset({"plain", "mention", "marked"})
_ANOTHER_REPORT = frozenset({"test", "structure", "script"})
_NAMELESS = regex(r"(?:\d: (?:Failure|FAILED)|failing tests|^ *(?:\d+\) )?(?:Failure|Error)):?$")
_TEST_MARK = regex(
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
    if message.text.startswith("Dubious, ") and statement.above:  # prove names the script on the line above
        return readable(statement.above[-1].text)
    if not headers and message.kind in _ROWS:
        return _heading_of(statement)
    return ": ".join(readable(line.text) for line in headers)


def _heading_of(statement: Statement) -> str:
    """What stands above the indented or bulleted list that the message is a row of."""
    row = statement.message.text
    above = statement.above[::-1]
    heading = next((line for line in above if is_under(row, line.text)), None)
    if not heading and " " not in row.strip():  # a list of names needs no indentation
        heading = next((line for line in above if " " in line.text.strip()), None)
    if not heading or heading.kind not in CAUSES or len(row) > _ROOMY - _BRIEF:
        return ""
    if is_narration(words := readable(heading.text)):
        return ""
    is_heading = heading.text.rstrip().endswith((":", "{", "[")) or heading.kind != "plain" or _FILE.fullmatch(words)
    return words if is_heading and names_something(words) else ""


def _outer_error(statement: Statement) -> BuildLine | None:
    """The error that the message is the `Caused by` of."""
    if not any(_CAUSED_BY.match(unmarked(line.text)) for line in (statement.message, *statement.above[-1:])):
        return None
    outer = (line for line in statement.above[::-1][:_NEAR] if line.kind in STRONG and not indent(line.text))
    return next((line for line in outer if not _CAUSED_BY.match(unmarked(line.text))), None)


def _test_name(line: BuildLine) -> str:
    name = readable(line.text)
    return name if line.rule == "pre-commit-hook" else _TEST_MARK.sub("", name)


def told(statement: Statement) -> list[str]:
    """The message, and then what the lines below it add."""
    message = statement.message
    below = list(takewhile(lambda line: line.kind not in _ANOTHER_REPORT, statement.below))
    if message.kind in _ROWS and (names := _list_from(message, below)):
        return [names]
    if message.text == "AssertionError":  # Python's, whose condition is all there is
        return [
            message.text,
            *(line.text.strip() for line in statement.above[-2:] if line.text.startswith("    assert ")),
        ]
    sentence, last, below = _sentence(message, below)
    return [
        sentence or message.text.strip(),
        *filter(None, _completions(replace(message, text=last.text), sentence, below)),
    ]


def _sentence(line: BuildLine, below: list[BuildLine]) -> tuple[str, BuildLine, list[BuildLine]]:
    """A line's words with those that were wrapped onto the next lines; the last of these lines; and the rest."""
    words = readable(line.text)
    while below and below[0].number == line.number + 1 and below[0].kind in _MAY_BE_WRAPPED:
        if below[0].text.startswith("##[") or not is_wrapped(unmarked(line.text), unmarked(below[0].text)):
            break
        comma = "," if line.text.rstrip().endswith(",") else ""
        line, *below = below
        words += f"{comma} {readable(line.text)}"
    return words, line, below


def _completions(message: BuildLine, sentence: str, below: list[BuildLine]) -> Iterator[str]:
    own = takewhile(lambda line: line.kind != "diagnostic", below[:_NEAR])
    details = (_DETAIL.match(unmarked(line.text)) for line in own)
    root = _root_cause(message, below) if message.kind not in ("resource", "diagnostic") else ""
    if texts := [readable(found[found.lastgroup or 0]) for found in details if found]:
        yield ", ".join(list(dict.fromkeys(texts))[:2])
    elif values := [line for label, line in pairwise(below[:_NEAR]) if _VALUES_FOLLOW.fullmatch(label.text)]:
        yield readable(values[0].text)
    elif len(sentence) < _BRIEF and (annotation := _next_annotation(message, below)):
        yield readable(annotation.text)
    elif message.text.startswith("│ Error:"):  # Terraform explains below the code that it quotes
        yield next(_finishing(list(dropwhile(lambda line: not re.match(r"│ [A-Z]", line.text), below))), "")
    elif below and not root and _is_unfinished(message, sentence, below[0]):
        yield from islice(_finishing(below), _MOST_PARTS)
    yield root or _later_exception(message, below)


def _is_unfinished(message: BuildLine, sentence: str, following: BuildLine) -> bool:
    text = message.text.rstrip()
    if re.search(r"(?:\.\w+:| line )\d+:$", text) and message.kind == "lint":  # the code follows
        return False
    if message.kind == "resource" or without_advice(sentence) != sentence:
        return False
    if text.endswith((":", "(", "[", "{", ",")) or re.search(r"Failure/Error:|: the following \w+ is [\w ]+$", text):
        return True
    is_indented = is_under(following.text, text)
    if message.kind in ("marked", "verdict", "diagnostic", "located") or (
        message.kind == "lint" and not message.heading
    ):
        return is_indented and lacks_reason(sentence) and not _PLACE.search(sentence)
    if following.kind == "notice" or (
        message.kind in _ROWS and "/" in sentence and " " not in sentence and not is_indented
    ):
        return False
    if message.kind in ("summary", "test") or is_vague(sentence.rpartition(": ")[2]):
        return True
    if message.kind in ("error", "tool") and is_indented:
        return len(sentence) + len(readable(following.text)) < _ROOMY
    # Only the first line of an annotation has its mark.
    goes_on = message.rule == "annotation" and following.number == message.number + 1 and following.text.count(" ") > 2
    return len(sentence) < _BRIEF and (is_indented or following.kind in _GOES_ON or goes_on)


def _next_annotation(message: BuildLine, below: Sequence[BuildLine]) -> BuildLine | None:
    """An action often annotates the bare exception, and then what it means."""
    pair = [message, *[line for line in below if line.kind != "frame"][:1]]
    return (
        pair[1]
        if pair[1:] and all(line.text.startswith("##[error]") and line.kind in _GOES_ON for line in pair)
        else None
    )


def _finishing(below: list[BuildLine]) -> Iterator[str]:
    """The next sentence or the start of a list, and what follows if that too is only a heading."""
    while below:
        line = below[0]
        if names := _list_from(line, below[1:]):
            yield names
        if names or not _may_finish(line):
            return
        words, last, below = _sentence(line, below[1:])
        if not words:
            continue
        yield words
        is_outdented = bool(below) and indent(below[0].text) < indent(line.text)
        goes_on = last.text.rstrip().endswith(":") or line.heading or words.isidentifier()
        if is_outdented and (rest := re.match(r"\s*(but .*?)(?:\. |$)", below[0].text)):  # CMake quotes on a line apart
            yield rest[1]
        if not goes_on:
            return


def _may_finish(line: BuildLine) -> bool:
    text = unmarked(line.text)
    if (
        line.kind not in CAUSES
        or line.kind in ("summary", "verdict")
        or line.rule == "failure-heading"
        or _NO_EXPLANATION.match(text)
    ):
        return False
    return line.kind in STRONG or not (is_advice(text) or (line.kind == "plain" and is_narration(text)))


def _list_from(first: BuildLine, below: Sequence[BuildLine]) -> str:
    """The start of the list of names that `first` begins, if it does."""

    def is_a_name(row: BuildLine) -> bool:
        text = unmarked(row.text).rstrip()
        is_alone = len(BULLET.sub("", text).split()) == 1 and not text.endswith((":", ",", "{", "["))
        is_row = row.kind in _ROWS and not _NO_EXPLANATION.match(text)
        return is_row and is_alone and indent(text) == indent(first.text) and bool(readable(text))

    names = [readable(row.text) for row in takewhile(is_a_name, (first, *below[:_LISTED]))]
    return ", ".join(names[:_LISTED]) + ", …" * (len(names) > _LISTED) if names[1:] else ""


def _later_exception(message: BuildLine, below: Sequence[BuildLine]) -> str:
    """The last of a chain in Python. The program may have expected the first, and died of this one."""
    chain = dropwhile(lambda line: not _CHAINED.match(line.text), below)
    raised = [line for line in chain if line.kind in STRONG and not (line.heading or indent(line.text))]
    if not raised or len(readable(message.text) + readable(raised[-1].text)) > _ROOMY:
        return ""
    return f"{LATER}{readable(raised[-1].text)}"


def _root_cause(message: BuildLine, below: Sequence[BuildLine]) -> str:
    """The last `Caused by`, or the innermost of Gradle's. Cargo and anyhow put the text on the lines below."""
    if re.match(r"\s*> ", message.text) or (below and below[0].text.startswith("> ") and message.kind == "error"):
        inner = takewhile(lambda line: indent(line.text) > indent(message.text) or line is below[0], below)
        return next((readable(line.text) for line in reversed(list(inner)) if re.match(r"\s*> ", line.text)), "")
    marks = [at for at, line in enumerate(below) if _CAUSED_BY.match(unmarked(line.text))]
    if not marks:
        return ""
    mark, *after = below[marks[-1] :]
    if own := readable(_CAUSED_BY.sub("", unmarked(mark.text))):
        return own
    numbered = list(takewhile(lambda line: re.match(r"\s+\d+: ", line.text), after))
    return readable(re.sub(r"^\s+\d+: ", "", (numbered[-1:] or after or [mark])[0].text))
