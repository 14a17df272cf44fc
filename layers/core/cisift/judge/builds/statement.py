"""Picks the lines of a block that state its cause."""

import math
import re
from collections.abc import Iterator, Set
from functools import cached_property
from itertools import takewhile

from msgspec import Struct

from cisift.find.builds.catalog import classify
from cisift.find.builds.kinds import CAUSES, STRONG, telling
from cisift.find.builds.prose import is_advice, is_complaint, is_narration
from cisift.judge.builds.identity import fingerprint_of
from cisift.judge.builds.wording import readable, unmarked
from cisift.match.regex import regex
from cisift.model.result import BuildBlock, BuildLine

_REACH = 12  # lines from the key line, within which another may say it better
_FAR_LESS_LIKELY = 2.5  # a line above the key line that scores this much less is an earlier, separate event
_NEXT_LINES = 6  # below a test's header; further down only a strong line is its message
_MAX_STATEMENTS = 5
_LINES_WITH_A_LABEL = 3
_SHORTEST_LABEL = 30  # a shorter one costs little, and may name the package
_RUN = "##[group]Run "
_ONLY_A_PLACE = regex(r"\S+\.\w+:\d+(?::\d+)?$")
_MILD = regex(r"(?i)(?:^|[\s\[(])(?:warn(?:ing)?|info|hint)(?:[:\])]| •|  )")
_LEVEL_WITHIN = 120  # characters
BULLET = regex(r"\s*(?:[-*•+]|\d+[.)]) ")
TRACED = regex(r"\++ (?!exit\b|echo\b)([a-z\[./'].*)")  # + test 1.4.1 = 1.4.0
END_OF_OUTPUT = regex(
    r"##\[(?:end)?group|Post job cleanup|Cleaning up |\$ |Running after.script|Uploading artifacts for"
)


class Statement(Struct, dict=True):
    block: BuildBlock
    lines: list[BuildLine]  # the last is the message; before it may come a test's name or a heading

    @property
    def message(self) -> BuildLine:
        return self.lines[-1]

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_of(self.lines, self.block.exit_code)

    @property
    def is_inconclusive(self) -> bool:
        """Nothing says that its log failed, let alone why."""
        if self.message.rule == "cancelled":
            return not self.block.timed_out
        return self.message.kind == "plain" and len(self.lines) == 1 and self.block.step_state == "presumed"

    @property
    def is_time_out(self) -> bool:
        is_the_end = self.block.ending or is_time_limit(self.message)
        return self.message.kind == "limit" or (self.block.timed_out and is_the_end)

    @cached_property
    def above(self) -> list[BuildLine]:
        """The lines with text above the message, from the block and its context."""
        return [line for line in self._known if line.number < self.message.number and line.text.strip()]

    @cached_property
    def below(self) -> list[BuildLine]:
        lines = (line for line in self._known if line.number > self.message.number)
        own = takewhile(lambda line: not END_OF_OUTPUT.match(line.text), lines)
        return [line for line in own if line.text.strip()]

    @cached_property
    def label(self) -> str:
        """A long start of the message that the ordinary lines above have too: a wrapper puts it before all output."""
        above = [line for line in self.above[-_LINES_WITH_A_LABEL:] if line.kind in ("plain", "progress", "script")]
        if len(above) < _LINES_WITH_A_LABEL:
            return ""
        columns = zip(*(line.text.lstrip().split(": ")[:-1] for line in (self.message, *above)), strict=False)
        shared = takewhile(lambda column: len({re.sub(r"\d+", "0", piece) for piece in column}) == 1, columns)
        label = "".join(f"{column[0]}: " for column in shared)
        return label if len(label) >= _SHORTEST_LABEL else ""

    @cached_property
    def _known(self) -> list[BuildLine]:
        lines = self.block.lines
        before = _context(self.block.before, lines[0].number - 1, -1)
        return [*before, *lines, *_context(self.block.after, lines[-1].number + 1, 0)]


def statements(block: BuildBlock) -> Iterator[Statement]:
    """The ways to state a block's cause, best first. Each leaves out the messages of those before it.

    A report takes the first whose message the baseline lacks. History stores them all, since it has no baseline.
    """
    spoken = [line for line in block.lines if line.kind != "blank"]
    first_key = next(line for line in spoken if line.number == block.key_line)
    passed_over: set[int] = set()
    for _ in range(_MAX_STATEMENTS):
        keys = [line for line in spoken if line.score is not None and line.shape not in passed_over]
        lines = _stating(spoken, max(keys, key=lambda line: line.score or 0.0, default=first_key), passed_over)
        if passed_over and (lines[-1].kind not in STRONG or lines[-1].shape in passed_over):
            return
        yield Statement(block, lines)
        passed_over.add(lines[-1].shape)


def statement_by(line: BuildLine, block: BuildBlock) -> Statement:
    """What one line of a block says, whether or not another says it better."""
    spoken = [each for each in block.lines if each.kind != "blank"]
    if line.heading or line.kind == "test":
        return Statement(block, _stating(spoken[spoken.index(line) :], line, set()))
    return Statement(block, [line, *_continuation(line, spoken[spoken.index(line) + 1 :])])


def is_time_limit(line: BuildLine) -> bool:
    return line.kind == "limit" or line.rule == "cancelled"


def is_progress(line: BuildLine) -> bool:
    return line.kind == "plain" and is_narration(line.text)


def _context(text: str | None, number: int, of: int) -> list[BuildLine]:
    """The lines around a block. `number` is that of the line at the index `of`."""
    texts = (text or "").split("\n")
    rules = (classify(line.encode("utf-8", "replace")) for line in texts)
    return [
        BuildLine(number + at - of % len(texts), 0, line, rule.kind, rule.id, rule.infrastructure, rule.heading)
        for at, (line, rule) in enumerate(zip(texts, rules, strict=True))
    ]


def _stating(lines: list[BuildLine], key: BuildLine, passed_over: Set[int]) -> list[BuildLine]:
    at = lines.index(key)
    if key.kind == "echo" and lines[0].text.startswith(_RUN):
        return [lines[0], key]
    if key.kind == "echo" and at and TRACED.match(lines[at - 1].text):
        return [key]
    if header := next((line for line in reversed(lines[: at + 1]) if line.kind == "test"), None):
        return _of_a_test(header, lines[lines.index(header) + 1 :], passed_over)
    if key.heading and key.kind == "exception" and not any(line.kind in STRONG for line in lines[at + 1 :]):
        return [next((line for line in lines[at + 1 :] if not line.text[:1].isspace()), key)]

    reach = len(lines) if key.heading else _REACH
    floor = (key.score or 0.0) - _FAR_LESS_LIKELY if key.kind in STRONG else -math.inf
    above = [line for line in lines[max(0, at - _REACH) : at] if line.score is None or line.score >= floor]
    # If the step went on with its work after an error, that error has to say more than the key line does.
    resumed = max((line.number for line in above if is_progress(line)), default=0)
    least = max(telling(key.kind), telling("error") if key.rule == "diff" else 0)
    above = [line for line in above if line.number > resumed or telling(line.kind) > least or line.infrastructure]
    floor = -math.inf if key.heading else floor - _FAR_LESS_LIKELY / 2
    below = [line for line in lines[at : at + reach] if line.score is None or line.score >= floor]
    best = _most_telling(above + below, passed_over) or key
    if key.heading and key.kind in ("lint", "diagnostic") and best.kind not in STRONG:
        headings = list(takewhile(lambda line: line.heading, lines[at:]))
        rows = [
            line
            for line in takewhile(lambda line: not line.heading, lines[at + len(headings) :])
            if readable(line.text)
        ]
        return [*headings, *([line for line in rows if " " in readable(line.text)] or rows)[:1]]
    if best.kind not in STRONG and is_advice(best.text) and not key.heading:
        best = key
    if key.heading and key.kind != "exception" and " " not in readable(best.text):
        best = key
    if best.kind not in STRONG and not key.heading and (key.kind in STRONG or telling(best.kind) <= telling(key.kind)):
        best = key
    return [best, *_continuation(best, lines[lines.index(best) + 1 :])]


def _of_a_test(header: BuildLine, below: list[BuildLine], passed_over: Set[int]) -> list[BuildLine]:
    ends = (at for at, line in enumerate(below) if line.kind == "test" or (line.kind == "summary" and at > 0))
    report = below[: next(ends, len(below))]
    if header.heading and report:
        header, report = report[0], report[1:]
    names = [header, *_nested_name(header, report)]
    report = [line for line in report if line.number > names[-1].number]
    message = _most_telling(report[:_NEXT_LINES] + [line for line in report if line.kind in STRONG], passed_over)
    return [*names, message] if message else names


def _nested_name(header: BuildLine, report: list[BuildLine]) -> list[BuildLine]:
    """Mocha's header is the outermost suite. The test is the last of the ever deeper lines below it."""
    above = header.text
    for line in report:
        if above.endswith(":") or indent(line.text) <= indent(above) or not re.match(r" *\d+\) ", header.text):
            break
        if line.text.endswith(":") and indent(line.text) > indent(header.text) + 3:
            return [line]
        above = line.text
    return []


def indent(text: str) -> int:
    text = unmarked(text).expandtabs(4)
    return len(text) - len(text.lstrip())


def is_under(row: str, heading: str) -> bool:
    """Whether the row is indented below the heading, or has a bullet that the heading has not."""
    return (indent(row), bool(BULLET.match(unmarked(row)))) > (indent(heading), bool(BULLET.match(unmarked(heading))))


def _most_telling(lines: list[BuildLine], passed_over: Set[int]) -> BuildLine | None:
    """The first line of the most telling kind, so that a title does not change with the lines after it."""
    eligible = [line for line in lines if line.kind in CAUSES and not line.heading and line.shape not in passed_over]
    grave = [line for line in eligible if not _MILD.search(line.text[:_LEVEL_WITHIN])]
    kinds = {line.kind for line in grave}
    kinds |= {"shell", "error"} if kinds & STRONG else set()
    eligible = [line for line in eligible if line in grave or line.kind not in kinds]  # errors before warnings
    eligible.sort(key=lambda line: -telling(line.kind))
    return next((line for line in eligible if readable(line.text)), None)


def _continuation(best: BuildLine, below: list[BuildLine]) -> list[BuildLine]:
    """The line that finishes the sentence, if `best` only says where or that something went wrong."""
    text = best.text.rstrip()
    if not (best.heading or _ONLY_A_PLACE.search(text[-200:]) or (text.endswith(":") and best.kind != "lint")):
        return []
    below = list(takewhile(lambda line: best.heading or line.rule != "traceback", below[:3]))
    spoken = [line for line in below if line.kind in CAUSES and readable(line.text) and not is_advice(line.text)]
    is_a_name = bool(spoken) and not best.heading and " " not in readable(spoken[0].text)
    if is_a_name and (is_under(spoken[0].text, text) or "/" in spoken[0].text):
        return spoken[:1]  # the first of a list
    if spoken[1:] and is_under(spoken[1].text, spoken[0].text) and " " not in spoken[1].text.strip():
        return spoken[:1]  # a sentence that sets a name on a line of its own
    finished = [line for line in spoken if not _only_announces(line.text) and " " in readable(line.text)]
    return (finished or spoken)[:1]


def _only_announces(text: str) -> bool:
    """True of "In Podfile:", but not of "Cannot find source file:" or '"_tax", referenced from:'."""
    return text.rstrip().endswith(":") and not (is_complaint(text) or re.match(r'\s*(?:"|\S+ \(no such)', text))
