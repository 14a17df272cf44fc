"""Collects what one member says about tests. Every runner and report format reads into this."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar
from zlib import crc32

from msgspec import Struct

from cisift.find.ci.step import Step
from cisift.find.tests.attempts import FIRST, SUPERSEDED, attempt_of
from cisift.find.tests.cause import category_of, cause_of, is_bare_error, is_infrastructure
from cisift.find.tests.explanation import Explanation, explain
from cisift.find.tests.message import tidy_message
from cisift.find.tests.names import TestName
from cisift.find.tests.title import title_of
from cisift.find.tests.unfinished import how_it_ended
from cisift.match.redaction import redact
from cisift.match.regex import regex
from cisift.model.result import Candidate, Line, MemberCoverage, Period, Result, TestCounts, TestRecord, TestSource
from cisift.read.archive.member import add_note

K = TypeVar("K")
V = TypeVar("V")

MOST_FAILURES = 20_000  # any more are only counted
_FULLY_SHOWN = 100  # later failures keep only their most telling lines
_FULLY_SHOWN_ALIKE = 10  # of those with one message
_MOST_REMARKS = 20
_LAST_WORD = regex(r"(?s)\A(?:[^(\[]*[^\w(\[])?(\w+).*")  # "Rounds", of Shop.CartTests.Rounds(9.5)


class Capped(dict[K, V]):
    """For what a reader holds on each failure: past the limit, it takes no new keys."""

    def __setitem__(self, key: K, value: V) -> None:
        if len(self) < MOST_FAILURES or key in self:
            super().__setitem__(key, value)


class Failure(Struct):
    test: TestName
    explanation: Explanation
    flaky: bool = False
    period: Period | None = None
    row: str = ""  # tells it from others of its name: its file, or its position
    is_counted: bool = True  # False for an error outside any test
    inconclusive: bool = False


class TestCollector:
    __test__ = False

    def __init__(self, coverage: MemberCoverage, source: TestSource) -> None:
        self.coverage = coverage
        self.counts = TestCounts()
        self.suite_verdict: tuple[str, int] | None = None  # Ginkgo's and its line, which `go test` then repeats
        self.attempt = FIRST if source == "console" else attempt_of(coverage.name)
        self.names = 0  # a hash of its tests' names, the same in any order and any format
        self._source = source
        self._found = Result()
        self._failures: list[Failure] = []
        self._explained = 0
        self._shown_in_full: Counter[str] = Counter()
        self._variants: dict[str, set[str]] = Capped()  # by the path of a test
        self._open_sessions: Counter[str] = Counter()
        self._unfinished: list[tuple[TestName, Sequence[Line]]] = []

    def count(self, *, passed: int = 0, failed: int = 0, skipped: int = 0, flaky: int = 0) -> None:
        self.counts += TestCounts(max(passed, 0), max(failed, 0), max(skipped, 0), max(flaky, 0))

    def note_name(self, name: str) -> None:
        """Only its last word counts, since formats differ in how much of the class and the arguments they give."""
        self.names += crc32(_LAST_WORD.sub(r"\1", name[:300], 1).encode(errors="replace"))

    def note_variant(self, test: TestName) -> None:
        """Call it for every test of a runner that has projects, whatever its verdict."""
        if test.variant and len(variants := self._variants.get(test.path, set())) < 2:
            self._variants[test.path] = variants | {test.variant}

    def has_room(self) -> bool:
        """Whether it is still worth keeping the text of a failure."""
        return self._explained < MOST_FAILURES

    def explain(
        self,
        lines: Sequence[Line],
        *,
        heading: int = 0,
        output: Sequence[Line] = (),
        message: str = "",
        package: str = "",
    ) -> Explanation:
        """`heading` counts the first `lines` that only name the test; `message` is the reporter's own summary."""
        if not self.has_room():
            return Explanation()
        self._explained += 1
        return explain(
            self.coverage.name,
            lines,
            heading=heading,
            output=output,
            message=message,
            package=package,
            in_full=self._is_shown_in_full,
        )

    def _is_shown_in_full(self, message: str) -> bool:
        if self._shown_in_full.total() >= _FULLY_SHOWN or self._shown_in_full[message] >= _FULLY_SHOWN_ALIKE:
            return False
        self._shown_in_full[message] += 1
        return True

    def add(self, failure: Failure) -> None:
        """Describe a failure. It is not counted by this, since most runners state their own totals."""
        if len(self._failures) < MOST_FAILURES:
            self._failures.append(failure)

    def add_error(self, name: str, lines: Sequence[Line], *, heading: int = 0, message: str = "") -> None:
        """An error outside any test. It fails the run, but is in no count."""
        self.add(
            Failure(TestName.of("", name), self.explain(lines, heading=heading, message=message), is_counted=False)
        )

    def note_pass(self, test: TestName) -> None:
        """Worth calling only if `attempt` is not the first: the test may have failed in another file."""
        if len(self._found.retry_passes) < MOST_FAILURES:
            self._found.retry_passes.append((test.fingerprint, self.attempt))

    def passed_on_retry(self, attempts: Sequence[Failure]) -> None:
        """These failed attempts and a later pass were all counted, and are one flaky test."""
        for attempt in attempts:
            attempt.flaky = True
        self.counts += TestCounts(passed=-min(1, self.counts.passed), failed=-min(len(attempts), self.counts.failed))
        self.count(flaky=1)

    def runner_failed(self, how: str) -> None:
        """The runner says that it failed, and no test is to blame. The cause is left to the build finder."""
        if how not in self._found.runner_failures and len(self._found.runner_failures) < _MOST_REMARKS:
            self._found.runner_failures.append(how)

    def doubt(self, why: str) -> None:
        """Something may have failed, so the run cannot be said to have passed."""
        if why not in self._found.doubts:
            self._found.doubts.append(why)

    def session_started(self, runner: str) -> None:
        self._open_sessions[runner] += 1

    def session_ended(self, runner: str) -> None:
        self._open_sessions[runner] = max(self._open_sessions[runner] - 1, 0)

    def was_running(self, test: TestName, lines: Sequence[Line]) -> None:
        """The runner's output stopped in this test, after these lines. How its step ended will tell what that means."""
        if len(self._unfinished) < _MOST_REMARKS:
            self._unfinished.append((test, lines))

    def note_damage(self, note: str) -> None:
        """Part of a report could not be read, and that part may hold a failure."""
        add_note(self.coverage, note)
        self._source = "damaged report"
        self._found.doubts = [f"the test report {self.coverage.name} could not be read whole"]

    def result(self, step_at_line: Callable[[int], Step | None] = lambda _: None) -> Result:
        for runner in +self._open_sessions:
            self.doubt(f"a session of {runner} in {self.coverage.name} did not finish")
        for test, lines in self._unfinished:
            if ending := how_it_ended(lines, step_at_line(lines[0].number)):
                explanation = self.explain(ending.lines, heading=len(ending.lines))
                explanation.message = tidy_message(redact(ending.message))
                self.add(Failure(test, explanation, is_counted=False, inconclusive=not ending.is_failure))
        if self.attempt == SUPERSEDED:  # the last attempt counts the others again
            self.counts = TestCounts(failed=self.counts.failed)
        if self.counts.total or self._source == "damaged report":
            self._found.test_counts = {self._source: self.counts}
        # A Go test fails along with its subtest, usually with nothing to say for itself but what it logged.
        parents = {failure.test.parent for failure in self._failures if failure.test.name.startswith(("Test", "Fuzz"))}
        self._found.candidates = [
            self._candidate(failure)
            for failure in sorted(self._failures, key=lambda failure: failure.test in parents)
            if failure.test not in parents or failure.explanation.recognized or not failure.is_counted
        ]
        return self._found

    def _candidate(self, failure: Failure) -> Candidate:
        test, explanation = failure.test, failure.explanation
        message, location = explanation.message, explanation.location
        why = message or ("passed on retry" if failure.flaky else "failed")
        if location and is_bare_error(message):
            why += f" ({location.file.rpartition('/')[2]}:{location.line})"
        return Candidate(
            fingerprint=test.fingerprint,
            kind="test",
            title=title_of(test.label, why),
            message=message or None,
            location=location,
            cause=cause_of(message, location, test.path) if message else None,
            category=category_of(message),
            infrastructure=is_infrastructure(message),
            inconclusive=failure.inconclusive,
            evidence=explanation.evidence,
            subjects=[test.name],
            subject_count=1,
            periods=[failure.period] if failure.period else [],
            mentions=explanation.mentions,
            flaky=failure.flaky,
            test=TestRecord(
                test.path,
                self._source != "console",
                test.variant,
                failure.row,
                self.attempt,
                failure.is_counted,
                has_other_variants=bool(test.variant) and len(self._variants.get(test.path, ())) > 1,
            ),
        )
