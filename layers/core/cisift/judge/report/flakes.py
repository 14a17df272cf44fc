"""What proves a flake: the same failure passed on retry, or on the same commit."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from typing import Literal

from cisift.judge.report.past import KnownRun, Past, code_key, same_code
from cisift.model.history import Occurrence
from cisift.model.report import Flakiness
from cisift.model.run import Run

_BROKEN_AFTER = 3  # failures in a row, after which earlier flakes no longer explain a test

FlakeReason = Literal["retry", "same_commit"]


class Flakes:
    """`runs` are those of one job, on any branch or pull request."""

    def __init__(self, runs: Sequence[KnownRun]) -> None:
        self._runs = runs
        self._passing: dict[str, list[KnownRun]] = defaultdict(list)
        for known in runs:
            if known.run.outcome == "passed":
                self._passing[code_key(known.run)].append(known)

    def reason(self, failure: Occurrence, run: Run) -> FlakeReason | None:
        """Why this run's own failure is a flake."""
        if failure.flaky:
            return "retry"
        if failure.kind != "test" and run.outcome != "failed":  # an error that stopped nothing
            return None
        passes = self._passing[code_key(run)]
        is_proved = any(same_code(each.run, run) and each.got_past(failure) for each in passes)
        return "same_commit" if is_proved else None

    def in_run(self, fingerprint: str, known: KnownRun) -> FlakeReason | None:
        failure = known.has.get(fingerprint)
        return None if failure is None else self.reason(failure, known.run)

    def proofs(self, failure: Occurrence) -> list[FlakeReason]:
        """One for each of the runs in which it flaked with the same cause, oldest first."""
        alike = ((known, known.same_failure(failure)) for known in self._runs)
        return [reason for known, there in alike if there and (reason := self.reason(there, known.run))]


def flakiness(test: Occurrence, run: Run, past: Past, flakes: Flakes) -> Flakiness | None:
    before = flakes.proofs(test)
    if now := flakes.reason(test, run):
        return Flakiness(now, len(before) + 1, len(past.all) + 1)
    telling = (known for known in reversed(past.own) if known.shows_absence)
    failures = 1 + len(list(takewhile(lambda known: known.failed_test(test.fingerprint), telling)))
    if not before or failures >= _BROKEN_AFTER:
        return None
    return Flakiness(before[-1], len(before), len(past.all) + 1, in_this_run=False)
