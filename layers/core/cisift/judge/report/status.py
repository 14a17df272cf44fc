"""What history says of a finding: its status, since when, whose change, whether it is flaky, and what is fixed."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Literal

from cisift.judge.report.past import WINDOW_RUNS, KnownRun, Past, causes_of, same_commit, usual_occurrences
from cisift.model.report import Elsewhere, Finding, Fixed, Flakiness, PastRun, Seen, Status
from cisift.model.result import Candidate
from cisift.model.run import Run

_SURGE_FACTOR = 5
_SURGE_MARGIN = 20
_BROKEN_AFTER = 3  # failures in a row, after which earlier flakes no longer explain a test
_MAX_RECENT = 20
_MAX_PULL_REQUESTS = 10
_MAX_FIXED = 20

FlakeReason = Literal["retry", "same_commit"]


def status_of(candidate: Candidate, past: Past) -> Status:
    cause = candidate.fingerprint
    if usual := usual_occurrences(cause, past.baseline):
        more_incidents = _surges(candidate.incidents, max(each.incidents for each in usual))
        longer = _surges(candidate.seconds or 0, max(each.seconds or 0 for each in usual))
        return "surge" if more_incidents or longer else "usual"
    since = list(takewhile(lambda known: cause not in known.has, reversed(past.own)))
    if len(since) < len(past.own):
        last = past.own[-len(since) - 1]
        if last.run.outcome == "failed" and any(known.run.outcome == "passed" for known in since):
            return "regressed"
    if any(cause in known.has for known in past.earlier):
        return "recurring"
    return "new" if past.baseline else "unknown"


def _surges(now: int, highest: int) -> bool:
    return now >= _SURGE_FACTOR * highest and now >= highest + _SURGE_MARGIN


def seen_in(candidate: Candidate, run: Run, past: Past) -> Seen:
    cause = candidate.fingerprint
    window = past.own[-(WINDOW_RUNS - 1) :]
    having = [known.run for known in window if cause in known.has]
    telling = [known for known in window if cause in known.has or _shows_absence(known)]
    streak = list(takewhile(lambda known: cause in known.has, reversed(telling)))
    before = telling[: len(telling) - len(streak)]
    passing = next((known.run for known in reversed(before) if known.run.outcome == "passed"), None)
    first = having[0] if having else run
    since = streak[-1].run if streak else run
    recent = [
        PastRun(known.run.id, known.run.outcome, known.has[cause].incidents if cause in known.has else 0)
        for known in window[-(_MAX_RECENT - 1) :]
    ]
    return Seen(
        runs=len(having) + 1,
        of=len(window) + 1,
        first_run=first.id,
        first_commit=first.commit,
        streak=len(streak) + 1,
        since_run=since.id,
        since_commit=since.commit,
        last_passing_run=passing.id if passing else None,
        last_passing_commit=passing.commit if passing else None,
        recent=[*recent, PastRun(run.id, run.outcome, candidate.incidents)],
    )


def _shows_absence(known: KnownRun) -> bool:
    """A run that was cancelled, could not be read or still waits for archives does not end a streak."""
    if known.run.outcome == "unknown":
        return known.summary.complete and known.run.archives >= (known.run.parts or 0)
    return known.run.outcome != "aborted"


def failed_in_a_row(run: Run, past: Past) -> int:
    if run.outcome != "failed":
        return 0
    return 1 + len(_failures_since_last_pass(past))


def _failures_since_last_pass(past: Past) -> list[KnownRun]:
    """Newest first."""
    since = takewhile(lambda known: known.run.outcome != "passed", reversed(past.own))
    return [known for known in since if known.run.outcome == "failed"]


def elsewhere(candidate: Candidate, past: Past) -> Elsewhere:
    cause = candidate.fingerprint
    on_default = sum(cause in known.has for known in past.default)
    others = [known.run.pull_request or "" for known in reversed(past.other_pull_requests) if cause in known.has]
    return Elsewhere(on_default > 0, list(dict.fromkeys(others))[:_MAX_PULL_REQUESTS], on_default, len(past.default))


class Flakes:
    """Says whether a test flaked in a run: it passed on retry, or failed where a passing run has the same commit."""

    def __init__(self, runs: Sequence[KnownRun]) -> None:
        self._passing = [known for known in runs if known.run.outcome == "passed"]
        self._by_commit: dict[str | None, list[KnownRun]] = {}

    def in_run(self, test: str, known: KnownRun) -> FlakeReason | None:
        occurrence = known.has.get(test)
        return None if occurrence is None else self.reason(test, occurrence.flaky, known.run)

    def reason(self, test: str, passed_on_retry: bool, run: Run) -> FlakeReason | None:
        if passed_on_retry:
            return "retry"
        if run.commit not in self._by_commit:
            self._by_commit[run.commit] = [each for each in self._passing if same_commit(each.run.commit, run.commit)]
        return "same_commit" if any(not each.failed_test(test) for each in self._by_commit[run.commit]) else None


def flakiness(test: Candidate, run: Run, past: Past, flakes: Flakes) -> Flakiness | None:
    now = flakes.reason(test.fingerprint, test.flaky, run)
    before = [reason for known in past.earlier if (reason := flakes.in_run(test.fingerprint, known))]
    if now:
        return Flakiness(now, len(before) + 1, len(past.earlier) + 1)
    telling = [known for known in past.own if _shows_absence(known)]
    failures = 1 + len(list(takewhile(lambda known: known.failed_test(test.fingerprint), reversed(telling))))
    if not before or failures >= _BROKEN_AFTER:
        return None
    return Flakiness(before[-1], len(before), len(past.earlier) + 1, in_this_run=False)


def fixed_by(findings: Sequence[Finding], complete: bool, past: Past) -> list[Fixed]:
    """The causes of the failures since the last pass that a passing run no longer has."""
    present = {finding.fingerprint for finding in findings}
    fixed: dict[str, Fixed] = {}
    for known in _failures_since_last_pass(past):
        for cause in causes_of(known, past.baseline):
            # An error may be in the part that was not read; a test or a build step would have failed the run.
            if cause.fingerprint not in present and (complete or cause.kind in ("test", "build")):
                fixed.setdefault(cause.fingerprint, Fixed(cause.fingerprint, cause.kind, cause.title))
    return sorted(fixed.values(), key=lambda cause: cause.kind not in ("test", "build"))[:_MAX_FIXED]
