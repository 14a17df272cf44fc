"""One module for each test runner's console output."""

from collections import Counter
from typing import Protocol

from cisift.match.regex import regex
from cisift.model.result import Line

_TOTAL = regex(r"(?<!\d)(\d{1,9}) ([A-Za-z]+)")


class Runner(Protocol):
    @property
    def following(self) -> bool:
        """Whether it wants the next line, marker or not."""

    def read(self, line: Line) -> bool:
        """Returns whether the line belongs to the runner's report of its tests."""

    def close(self) -> None: ...


def read_totals(text: str) -> Counter[str]:
    """From a line such as `2 failed, 1 skipped, 40 passed`."""
    totals: Counter[str] = Counter()
    for number, word in _TOTAL.findall(text):
        totals[word.lower()] += int(number)
    return totals
