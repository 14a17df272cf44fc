"""What one pass has kept of a member."""

from bisect import bisect_left

from msgspec import Struct

from cisift.find.builds.asides import asides
from cisift.find.builds.catalog import PLAIN, SCRIPT, BuildRule, classify
from cisift.find.builds.kinds import CAUSES
from cisift.find.builds.store import LineStore
from cisift.find.builds.suspects import Suspects
from cisift.find.ci.step import Step
from cisift.match.rules import RuleSet
from cisift.model.config import Rule
from cisift.read.text import without_marks

# Lines kept around each line of interest.
ABOVE = 50
BELOW = 45
SCRIPT_LINES = 8  # of an echoed script

_CLAIMED = BuildRule("", "claimed", (), (), ())


class RuleMatch(Struct):
    """The lines that one of the user's rules matched. The first in the last step that has any stands for them."""

    rule: Rule
    index: int = -1
    step: Step | None = None
    count: int = 0

    def add(self, index: int, step: Step | None) -> None:
        self.count += 1
        if self.index < 0 or step not in (self.step, None):
            self.index, self.step = index, step


class _ReadLine(Struct, gc=False):
    logged: bytes
    text: bytes  # without marks and trailing spaces
    rule: BuildRule
    kind: str


_ABSENT = _ReadLine(b"", b"", PLAIN, "absent")


class Survey(Struct):
    member: str
    steps: dict[Step, Suspects]
    lines: LineStore
    matches: list[RuleMatch]
    user_rules: RuleSet
    service_log: bool = False
    passed_job: bool = False
    speaks_of_trouble: bool = False
    _asides: dict[int, BuildRule] | None = None
    _headings: list[int] | None = None
    _read: dict[int, _ReadLine] = {}

    def rule(self, index: int) -> BuildRule:
        return (self._read.get(index) or self._read_line(index)).rule

    def kind(self, index: int) -> str:
        """The line's kind, "blank", or "absent" if it was not kept."""
        return (self._read.get(index) or self._read_line(index)).kind

    def logged(self, index: int) -> bytes:
        return (self._read.get(index) or self._read_line(index)).logged

    def text(self, index: int) -> bytes:
        return (self._read.get(index) or self._read_line(index)).text

    def words(self, index: int) -> str:
        return self.text(index).decode("utf-8", "replace")

    def indent(self, index: int) -> int:
        text = self.text(index).expandtabs(4)
        return len(text) - len(text.lstrip())

    def headings(self, start: int, stop: int) -> list[bytes]:
        """The markers of groups and the traced commands among these lines."""
        if self._headings is None:
            self._headings = [index for index, text in self.lines.kept.items() if text.startswith((b"##[", b"+"))]
        between = self._headings[bisect_left(self._headings, start) : bisect_left(self._headings, stop)]
        return [self.lines.kept[index] for index in between]

    def _read_line(self, index: int) -> _ReadLine:
        if index not in self.lines.kept:
            return _ABSENT
        logged = self.lines.logged(index)
        own = self.user_rules.first_match(self.lines[index].text) if self.matches else None
        rule = SCRIPT if own and own.fold else classify(logged)
        if rule.kind in CAUSES and index in self.lines.claimed:
            rule = _CLAIMED
        elif rule.kind != "echo":
            if self._asides is None:
                self._asides = asides(self.lines)
            rule = self._asides.get(index, rule)
        text = without_marks(logged).rstrip()
        line = self._read[index] = _ReadLine(logged, text, rule, rule.kind if text else "blank")
        return line
