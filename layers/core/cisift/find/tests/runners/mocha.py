"""Mocha, which Cypress and Hardhat print like: the totals first, then a numbered block for each failure."""

from cisift.find.tests.collector import Failure, TestCollector
from cisift.find.tests.names import TestName
from cisift.find.tests.printout import Printout
from cisift.find.tests.reasons import is_frame
from cisift.match.regex import regex
from cisift.model.result import Line

MARKERS = (r" +\d+ passing \(\d",)

_TOTAL = regex(r" +(\d{1,9}) (passing|pending|failing)\b")
_NUMBERED = regex(r" {1,4}(\d{1,9})\) (.*)")
_DEEPEST_TITLE = 12


class Reader:
    def __init__(self, tests: TestCollector) -> None:
        self.following = False
        self._tests = tests
        self._failing = self._number = 0
        self._block: Printout | None = None
        self._may_end = False  # a message can have lines without indentation, but its trace cannot
        self._previous = ""

    def read(self, line: Line) -> bool:
        text, previous, self._previous = line.text, self._previous, line.text
        total, numbered = _TOTAL.match(text), _NUMBERED.match(text)
        if total and (total[2] == "passing" or not self._block):
            self._read_total(int(total[1]), total[2])
        elif numbered and int(numbered[1]) == self._number + 1 <= self._failing:
            self._end_block()
            self._block, self._number, self._may_end = Printout([line]), self._number + 1, False
        elif self._block and not (self._may_end and self._number == self._failing and text[:3].strip()):
            self._block.add(line)
            self._may_end |= is_frame(text) or not (text or previous)
        elif text or not self._failing:
            self.close()
            return False
        return True

    def close(self) -> None:
        self._end_block()
        self._failing, self._number, self.following = 0, 0, False

    def _read_total(self, count: int, word: str) -> None:
        if word == "passing":
            self.close()
            self._tests.count(passed=count)
        elif word == "pending":
            self._tests.count(skipped=count)
        else:
            self._tests.count(failed=count)
            self._failing = count
        self.following = True

    def _end_block(self) -> None:
        if not self._block:
            return
        lines, self._block = self._block.lines, None
        heading = next((at + 1 for at, line in enumerate(lines[:_DEEPEST_TITLE]) if line.text.endswith(":")), 1)
        title = " › ".join(line.text.strip() for line in lines[:heading]).partition(") ")[2].removesuffix(":")
        explanation = self._tests.explain(lines, heading=heading)
        row = explanation.location.file if explanation.location else ""
        self._tests.add(Failure(TestName.of("", title), explanation, row=row))
