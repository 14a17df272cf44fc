"""What is kept of a suite and of a test case while the file streams by."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal

from cisift.find.tests.printout import LINE_CHARS, Printout
from cisift.find.tests.reports.xml_text import visible
from cisift.match.excerpt import shorten
from cisift.model.result import Line, Period

Verdict = Literal["passed", "failed", "skipped", "flaky"]

_FAILED = {"failed", "failure", "fail", "error", "panicked", "interrupted", "aborted", "timedout"}
_SKIPPED = {"skipped", "pending", "disabled", "ignored", "notrun", "suppressed"}


class Text:
    """An element's text, which the parser delivers in fragments, as lines."""

    def __init__(self) -> None:
        self._printout = Printout()
        self._start: tuple[int, int] | None = None
        self._partial = ""

    def add(self, fragment: str, place: Callable[[], tuple[int, int]]) -> None:
        self._start = self._start or place()
        if fragment == "\n":  # always a fragment of its own
            self.end_line()
        elif len(self._partial) < 8 * LINE_CHARS:  # enough to see a secret that straddles the cut
            self._partial += fragment

    def end_line(self) -> None:
        if self._start:
            self._printout.add(Line(*self._start, self._partial))
        self._start, self._partial = None, ""

    @property
    def lines(self) -> list[Line]:
        self.end_line()
        return [replace(line, text=shorten(visible(line.text), LINE_CHARS)) for line in self._printout.lines]


@dataclass(slots=True)
class Suite:
    tag: str
    attributes: dict[str, str]
    cases: int = 0
    is_sorted: bool = False  # gotestsum lists the failed tests first
    elapsed: float = 0.0  # the sum of its cases' durations so far

    @property
    def name(self) -> str:
        return self.attributes.get("name", "")

    @property
    def ran_in_order(self) -> bool:
        """Only then does adding up durations tell when a test began."""
        wall = seconds(self.attributes)
        return not self.is_sorted and not (wall and self.elapsed > wall * 1.1 + 1)


@dataclass(slots=True)
class Problem:
    """A `failure`, an `error`, or Surefire's record of a failed attempt."""

    tag: str
    attributes: dict[str, str]
    number: int
    offset: int
    text: Text = field(default_factory=Text)


@dataclass(slots=True)
class Case:
    attributes: dict[str, str]
    suite: Suite
    number: int
    offset: int
    after: float  # seconds into the suite
    problem: Problem | None = None
    output: Text | None = None
    skipped: bool = False
    retried: bool = False
    is_suite_error: bool = False  # no test: the file gives this problem directly under the suite

    @property
    def verdict(self) -> Verdict:
        status = self.attributes.get("status", "").lower()
        if status in _FAILED:
            return "failed"
        if status in _SKIPPED or self.attributes.get("result") in _SKIPPED:
            return "skipped"
        if self.problem:
            return "flaky" if self.problem.tag.startswith("flaky") or status == "passed" else "failed"
        return "skipped" if self.skipped else "flaky" if self.retried else "passed"

    @property
    def period(self) -> Period | None:
        own = self.attributes.get("timestamp")
        try:
            stamp = datetime.fromisoformat(own or self.suite.attributes.get("timestamp", ""))
        except ValueError:
            return None
        start = stamp.replace(tzinfo=stamp.tzinfo or UTC).timestamp() + (0 if own else self.after)
        return Period(start, start + seconds(self.attributes), zoned=stamp.tzinfo is not None)


def seconds(attributes: dict[str, str]) -> float:
    text = attributes.get("time", "0")
    try:
        value = float(text.replace(",", "" if "." in text else "."))  # 1,234.5 and 0,25 both occur
    except ValueError:
        return 0.0
    return value if math.isfinite(value) and 0 < value < 1e9 else 0.0
