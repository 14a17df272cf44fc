"""Collects what one member says about tests. Every runner and report format reads into this."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from cisift.find.tests.explanation import Explanation, explain
from cisift.find.tests.names import TestName
from cisift.match.excerpt import shorten
from cisift.model.result import Candidate, Line, MemberCoverage, Period, Result, TestCounts, TestRecord, TestSource
from cisift.read.archive.member import add_note

K = TypeVar("K")
V = TypeVar("V")

MOST_FAILURES = 20_000  # any more are only counted
_FULLY_SHOWN = 50  # later failures keep only their most telling lines
_TITLE_CHARS = 200


class Capped(dict[K, V]):
    """For what a reader holds on each failure: past the limit, it takes no new keys."""

    def __setitem__(self, key: K, value: V) -> None:
        if len(self) < MOST_FAILURES or key in self:
            super().__setitem__(key, value)


@dataclass(slots=True)
class Failure:
    test: TestName
    explanation: Explanation
    flaky: bool = False
    period: Period | None = None


class TestCollector:
    __test__ = False

    def __init__(self, coverage: MemberCoverage, source: TestSource) -> None:
        self.coverage = coverage
        self.counts = TestCounts()
        self.suite_verdict: tuple[str, int] | None = None  # Ginkgo's and its line, which `go test` then repeats
        self._source = source
        self._found = Result()
        self._failures: list[Failure] = []
        self._explained = 0

    def count(self, *, passed: int = 0, failed: int = 0, skipped: int = 0, flaky: int = 0) -> None:
        self.counts += TestCounts(max(passed, 0), max(failed, 0), max(skipped, 0), max(flaky, 0))

    def has_room(self) -> bool:
        """Whether it is still worth keeping the text of a failure."""
        return self._explained < MOST_FAILURES

    def explain(
        self, lines: Sequence[Line], *, heading: int = 0, output: Sequence[Line] = (), message: str = ""
    ) -> Explanation:
        """`heading` counts the first `lines` that only name the test; `message` is the reporter's own summary."""
        if not self.has_room():
            return Explanation()
        self._explained += 1
        explanation = explain(self.coverage.name, lines, heading, output, message)
        if self._explained > _FULLY_SHOWN:
            del explanation.evidence[1:]
        return explanation

    def add(self, failure: Failure) -> None:
        """Describe a failure. It is not counted by this, since most runners state their own totals."""
        if len(self._failures) < MOST_FAILURES:
            self._failures.append(failure)

    def passed_on_retry(self, attempts: Sequence[Failure]) -> None:
        """These failed attempts and a later pass were all counted, and are one flaky test."""
        for attempt in attempts:
            attempt.flaky = True
        self.counts += TestCounts(passed=-min(1, self.counts.passed), failed=-min(len(attempts), self.counts.failed))
        self.count(flaky=1)

    def runner_failed(self, how: str) -> None:
        """The runner says that it failed, and no test is to blame. The cause is left to the build finder."""
        if how not in self._found.runner_failures[-10:]:
            self._found.runner_failures.append(how)

    def note_damage(self, note: str) -> None:
        """Part of a report could not be read, and that part may hold a failure."""
        add_note(self.coverage, note)
        self._source = "damaged report"
        self._found.doubts = [f"the test report {self.coverage.name} could not be read whole"]

    def result(self) -> Result:
        if self.counts.total or self._source == "damaged report":
            self._found.test_counts = {self._source: self.counts}
        # A Go test fails along with its subtest, usually with nothing to say for itself.
        parents = {failure.test.parent for failure in self._failures}
        self._found.candidates = [
            self._candidate(failure)
            for failure in self._failures
            if failure.explanation.message or failure.test not in parents
        ]
        return self._found

    def _candidate(self, failure: Failure) -> Candidate:
        test, explanation = failure.test, failure.explanation
        title = f"{test.label}: {explanation.message or ('passed on retry' if failure.flaky else 'failed')}"
        return Candidate(
            fingerprint=test.fingerprint,
            kind="test",
            title=shorten(title, _TITLE_CHARS),
            message=explanation.message or None,
            evidence=explanation.evidence,
            subjects=[test.name],
            subject_count=1,
            periods=[failure.period] if failure.period else [],
            mentions=explanation.mentions,
            flaky=failure.flaky,
            test=TestRecord(test.path, in_report=self._source != "console"),
        )
