"""What one member says about tests."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cisift.model.result import Period, TestCounts

if TYPE_CHECKING:  # most members hold no tests, and should not pay for these modules' patterns
    from cisift.find.tests.diagnosis import Diagnosis
    from cisift.find.tests.identity import TestName


@dataclass(slots=True)
class Failure:
    test: "TestName"
    diagnosis: "Diagnosis"
    flaky: bool = False
    period: Period | None = None


@dataclass(slots=True)
class Ledger:
    member: str
    room: int  # how many failures may be described; all are counted
    counts: TestCounts = field(default_factory=TestCounts)
    failures: list[Failure] = field(default_factory=list)
    suite_verdict: tuple[str, int] | None = None  # Ginkgo's and its line: `go test` repeats it for the host function

    def has_room(self, pending: int = 0) -> bool:
        return len(self.failures) + pending < self.room

    def add(self, failure: Failure) -> None:
        if self.has_room():
            self.failures.append(failure)

    def count(self, *, passed: int = 0, failed: int = 0, skipped: int = 0, flaky: int = 0) -> None:
        self.counts.passed += max(passed, 0)
        self.counts.failed += max(failed, 0)
        self.counts.skipped += max(skipped, 0)
        self.counts.flaky += max(flaky, 0)
