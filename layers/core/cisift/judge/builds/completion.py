"""Finds the lines below a message that complete it: the values compared, a list, the root cause."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, islice, pairwise, takewhile

from cisift.find.builds.kinds import CAUSES, STRONG
from cisift.find.builds.prose import (
    is_advice,
    is_chatter,
    is_narration,
    is_vague,
    is_wrapped,
    lacks_reason,
    names_something,
)
from cisift.find.tests.reasons.comparison import compared_values, joined_pair, unindented
from cisift.judge.builds.rows import NO_EXPLANATION, ROW_KINDS, fields_from, names_from, only_row
from cisift.judge.builds.statement import Statement, indent, is_under
from cisift.judge.builds.wording import readable, unmarked
from cisift.match.regex import regex
from cisift.match.titles import BESIDES
from cisift.match.titles.advice import without_advice
from cisift.model.result import BuildLine

_BRIEF = 60  # a message this short has room for a line that explains it
_ROOMY = 190  # and a longer one too, if both are no longer than this
_NEAR = 8  # lines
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
        | (?P<requirement>(?:\S+\ \S+\ depends\ on|The\ user\ requested)\ \S.*)   # pip's conflict
        | (?P<diff>diff\ --git\ .* | ---\ (?!a/)\S+\.\w+$)
        | M\ (?P<modified>\S+)$   # git status
        | (?P<file>(?:reformatted|Fixing)\ \S+\.\w+)$   # what a pre-commit hook changed
    )""",
    re.VERBOSE,
)
CAUSED_BY = regex(r"\W*(?:Caused by|\[?cause\]?|Root cause):|\s*[╰├]─▶", re.IGNORECASE)
_IS_A_VALUE = regex(r"(?i)\s*(?:(?:expected|actual|received):|--- expected$)")
_END_OF_VALUES = regex(r"\*{3}|(?:- ){4}| +stacktrace:$")
_OPENS_JSON = regex(r'\s*(?:"\w+": )?[{\[]$')
_VALUES_FOLLOW = regex(r"with expansion:|(?:due to unexpected exception )?with messages?:")  # Catch2
_PLACE = regex(r"\.\w+:\d")  # the code that a tool quotes follows
_CODES_AND_FILES = regex(r"\[[^\[\]]*\]|\S+\.\w\S*")  # of "Cart.hs:4: error: [GHC-66111]"
_ANNOUNCES_THE_NEXT = regex(r"Failure/Error\b|: the following \w+ is [\w ]+$")  # RSpec; MSVC
_CHAINED = regex(r"During handling of the above exception|The above exception was the direct cause")
_SELF_CONTAINED = frozenset({"marked", "verdict", "diagnostic", "located", "lint"})
_GOES_ON = frozenset({"error", "exception", "assertion", "shell", "network", "tool"})
_MAY_BE_WRAPPED = frozenset({"plain", "mention", "error"})
_ANOTHER_REPORT = frozenset({"test", "structure", "script"})
_ENDS_A_TEST = frozenset({"test", "structure", "summary", "echo", "verdict"})


def told(statement: Statement) -> list[str]:
    """The message, and then what the lines below it add."""
    message = statement.message
    if compared := _compared(statement):
        return compared
    below = list(takewhile(lambda line: line.kind not in _ANOTHER_REPORT, statement.below))
    if fields := fields_from(message, statement.above, below):
        return [fields]
    if message.kind in ROW_KINDS and (names := names_from(message, below)):
        return [names]
    if message.text == "AssertionError":  # Python's, whose condition is all there is
        code = (line.text.strip() for line in statement.above[-2:] if line.text.startswith("    assert "))
        return [message.text, *code]
    if message.kind in ("plain", "mention", "summary", "error") and (row := only_row(statement.above, below)):
        return [*filter(None, [readable(message.text)]), row]
    sentence, last, below = _sentence(message, below)
    completions = _completions(replace(message, text=last.text), sentence, below)
    return [sentence or message.text.strip(), *filter(None, completions)]


def _compared(statement: Statement) -> list[str]:
    """A failed test's message and the values that differed, where labels or a diff show them."""
    first, message = statement.lines[0], statement.message
    is_a_value = _IS_A_VALUE.match(message.text)
    if not (first.kind == "test" or message.kind == "assertion" or is_a_value) or first.rule == "pre-commit-hook":
        return []
    own = takewhile(lambda row: row.kind not in _ENDS_A_TEST and not _END_OF_VALUES.match(row.text), statement.below)
    rows = unindented([unmarked(line.text) for line in (*[message] * bool(is_a_value), *own)])
    if message.text.startswith("Expected equality") and (pair := joined_pair(message.text, rows)):
        return [pair]
    words = "" if is_a_value else readable(message.text)
    values = " ".join(compared_values(words + ":" * message.text.endswith(":"), rows).split())
    if " but " in words and re.fullmatch(r"(?:\w+: (?:true|false) ?)+", values):  # it has better values of its own
        return [words]
    return [*filter(None, [words]), values] if values else []


def _sentence(line: BuildLine, below: list[BuildLine]) -> tuple[str, BuildLine, list[BuildLine]]:
    """A line's words with those that were wrapped onto the next lines; the last of these lines; and the rest."""
    if "─▶" in line.text:  # uv and miette indent the rest
        rest = list(takewhile(lambda row: is_under(row.text, line.text), below))
        return readable(" ".join(row.text for row in (line, *rest))), line, below[len(rest) :]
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
    yield root
    if texts := [readable(found[found.lastgroup or 0]) for found in details if found]:
        yield BESIDES * ("diff shows" in texts[0] and message.kind == "error") + ", ".join([*dict.fromkeys(texts)][:2])
    elif values := [line for label, line in pairwise(below[:_NEAR]) if _VALUES_FOLLOW.fullmatch(label.text)]:
        yield readable(values[0].text)
    elif len(sentence) < _BRIEF and (annotation := _next_annotation(message, below)):
        yield readable(annotation.text)
    elif message.text.startswith("│ Error:"):  # Terraform explains below the code that it quotes
        yield next(_finishing(list(dropwhile(lambda line: not re.match(r"│ [A-Z]", line.text), below))), "")
    elif below and not root and _is_unfinished(message, sentence, below[0]):
        yield from islice(_finishing(below), _MOST_PARTS)
    if not root:
        yield _later_exception(message, below)


def _is_unfinished(message: BuildLine, sentence: str, following: BuildLine) -> bool:
    text = message.text.rstrip()
    if re.search(r"(?:\.\w+:| line )\d+:$", text) and message.kind == "lint":  # the code follows
        return False
    if message.kind == "resource" or sentence.startswith("Reason: ") or without_advice(sentence) != sentence:
        return False
    if text.endswith((":", "(", "[", "{", ",")) or _ANNOUNCES_THE_NEXT.search(sentence):
        return True
    is_indented = is_under(following.text, text)
    if is_indented and "[" in sentence and not names_something(_CODES_AND_FILES.sub("", sentence)):
        return True
    if message.kind in _SELF_CONTAINED and not message.heading:
        return is_indented and lacks_reason(sentence) and not _PLACE.search(sentence)
    is_a_path = message.kind in ROW_KINDS and "/" in sentence and " " not in sentence
    is_another_record = following.rule == "logged-error" != message.rule
    if following.kind == "notice" or is_another_record or (is_a_path and not is_indented):
        return False
    if message.kind in ("summary", "test") or is_vague(sentence.rpartition(": ")[2]):
        return following.kind != "plain" or indent(following.text) >= indent(text)
    is_next = following.number == message.number + 1
    if re.search(r"(?i)\bthe following\b", sentence) or (
        message.kind == "exception" and is_next and following.kind == "mention" and "Warning: " not in following.text
    ):
        return len(sentence) < _ROOMY - _BRIEF
    if message.kind in ("error", "tool", "exception") and is_indented:
        return len(sentence) + len(readable(following.text) or following.text) < _ROOMY
    # Only the first line of an annotation has its mark.
    goes_on = message.rule == "annotation" and is_next and following.text.count(" ") > 2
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
        if _OPENS_JSON.match(line.text):
            below = below[1:]
            continue
        if names := names_from(line, below[1:]) or fields_from(line, [], below[1:]):
            yield names
        if names or not _may_finish(line):
            return
        words, last, below = _sentence(line, below[1:])
        if not words:
            continue
        yield words
        is_outdented = bool(below) and indent(below[0].text) < indent(line.text)
        goes_on = last.text.rstrip().endswith(":") or line.heading or words.isidentifier()
        if is_outdented and (
            rest := re.match(r"\s*((?:but|is|was) .*?)(?:\. |$)", below[0].text)
        ):  # CMake quotes on a line apart
            yield rest[1]
        if not goes_on:
            return


def _may_finish(line: BuildLine) -> bool:
    text = unmarked(line.text)
    is_a_wrapper = line.kind in ("summary", "verdict") or line.rule == "failure-heading"
    if line.kind not in CAUSES or is_a_wrapper or NO_EXPLANATION.match(text):
        return False
    return line.kind in STRONG or not (
        is_advice(text) or is_chatter(text) or (line.kind == "plain" and is_narration(text))
    )


def _later_exception(message: BuildLine, below: Sequence[BuildLine]) -> str:
    """The last of a chain in Python. The program may have expected the first, and died of this one."""
    last_link = max((at for at, line in enumerate(below) if _CHAINED.match(line.text)), default=len(below))
    raised = (line for line in below[last_link:] if line.kind in STRONG and not (line.heading or indent(line.text)))
    words = next((readable(line.text) for line in raised), "")
    return f"{BESIDES}then {words}" if words and len(readable(message.text) + words) <= _ROOMY else ""


def _root_cause(message: BuildLine, below: Sequence[BuildLine]) -> str:
    """The last `Caused by`, or the innermost of Gradle's. Cargo and anyhow put the text on the lines below."""
    opens_a_chain = message.kind in ("error", "mention") and any(re.match(r"> \D", line.text) for line in below[:1])
    if opens_a_chain or re.match(r"\s*> ", message.text):
        inner = list(takewhile(lambda line: indent(line.text) > indent(message.text) or line is below[0], below))
        last = max((at for at, line in enumerate(inner) if re.match(r"\s*> ", line.text)), default=len(inner))
        goes_on = any(line.text.endswith(":") for line in inner[last : last + 1])
        return ": ".join(readable(line.text) for line in inner[last : last + 1 + goes_on])
    if message.text.endswith(":") and any(line.rule == "traceback" for line in below[:1]):
        return next((readable(line.text) for line in below if line.kind == "exception" and not line.heading), "")
    marks = [at for at, line in enumerate(below) if CAUSED_BY.match(unmarked(line.text))]
    if not marks:
        return ""
    mark, *after = below[marks[-1] :]
    if own := readable(CAUSED_BY.sub("", unmarked(mark.text))):
        return _sentence(mark, after)[0] if "─▶" in mark.text else own
    numbered = list(takewhile(lambda line: re.match(r"\s+\d+: ", line.text), after))
    return readable(re.sub(r"^\s+\d+: ", "", (numbered[-1:] or after or [mark])[0].text))
