"""What is kept of a suite and of a test case while the file streams by."""

import math
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from cisift.find.tests.reports.xml_text import Text
from cisift.model.result import Period

Verdict = Literal["passed", "failed", "skipped", "flaky"]

_FAILED = {"failed", "failure", "fail", "error", "panicked", "interrupted", "aborted", "timedout"}
_COULD_NOT_START = {"Unable to find executable", "Required Files Missing", "Fixture dependency failed"}  # CTest
_SKIPPED = {"skipped", "pending", "disabled", "ignored", "notrun", "suppressed"}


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
    def identity(self) -> tuple[str | None, ...]:
        """Reporters give the browser or project as the host or the package."""
        return self.name, self.attributes.get("hostname"), self.attributes.get("package")

    @property
    def declared_tests(self) -> int | None:
        total = self.attributes.get("tests", "")
        return int(total) if total.isdecimal() and len(total) < 10 else None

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
    skipped: str | None = None  # with its message
    retried: bool = False
    is_suite_error: bool = False  # no test: the file gives this problem directly under the suite

    @property
    def verdict(self) -> Verdict:
        status = self.attributes.get("status", "").lower()
        if status in _FAILED or self.skipped in _COULD_NOT_START:
            return "failed"
        if status in _SKIPPED or self.attributes.get("result") in _SKIPPED:
            return "skipped"
        if self.problem:
            return "flaky" if self.problem.tag.startswith("flaky") or status == "passed" else "failed"
        return "skipped" if self.skipped is not None else "flaky" if self.retried else "passed"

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
