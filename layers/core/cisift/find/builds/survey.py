"""What one pass has kept of a member."""

from msgspec import Struct

from cisift.find.builds.asides import asides
from cisift.find.builds.catalog import SCRIPT, BuildRule, classify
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
    _rules: dict[int, BuildRule] = {}
    _kinds: dict[int, str] = {}
    _texts: dict[int, bytes] = {}

    def rule(self, index: int) -> BuildRule:
        if index not in self._rules:
            own = self.user_rules.first_match(self.lines[index].text) if self.matches else None
            rule = SCRIPT if own and own.fold else classify(self.logged(index))
            if rule.kind in CAUSES and index in self.lines.claimed:
                rule = _CLAIMED
            elif rule.kind != "echo":
                if self._asides is None:
                    self._asides = asides(self.lines)
                rule = self._asides.get(index, rule)
            self._rules[index] = rule
        return self._rules[index]

    def kind(self, index: int) -> str:
        """The line's kind, "blank", or "absent" if it was not kept."""
        if index not in self._kinds:
            if index not in self.lines.kept:
                return "absent"
            self._kinds[index] = self.rule(index).kind if self.text(index) else "blank"
        return self._kinds[index]

    def logged(self, index: int) -> bytes:
        return self.lines.logged(index)

    def text(self, index: int) -> bytes:
        if index not in self._texts:
            self._texts[index] = without_marks(self.logged(index)).rstrip()
        return self._texts[index]

    def words(self, index: int) -> str:
        return self.text(index).decode("utf-8", "replace")

    def indent(self, index: int) -> int:
        text = self.text(index).expandtabs(4)
        return len(text) - len(text.lstrip())
