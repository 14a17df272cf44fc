"""What history says of a finding: its status, since when, where else, and what is fixed."""

from collections import defaultdict
from collections.abc import Set
from itertools import takewhile

from cisift.judge.report.past import WINDOW_RUNS, KnownRun, Past, causes_of, same_code, usual_occurrences
from cisift.model.history import Occurrence
from cisift.model.report import Elsewhere, Fixed, PastRun, RunMark, Seen, Status
from cisift.model.result import Candidate, title_of_tests
from cisift.model.run import Run

_SURGE_FACTOR = 5
_SURGE_MARGIN = 20
_MAX_RECENT = 20
_MAX_PULL_REQUESTS = 10
_MAX_FIXED = 20
_MANY_LINE_HASHES = 3800  # the most that one file gives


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
    is_new = not candidate.familiar and any(_would_remember(known, candidate) for known in past.baseline)
    return "new" if is_new else "unknown"


def _would_remember(known: KnownRun, candidate: Candidate) -> bool:
    """A run that had more causes than it could remember may have had this one."""
    if candidate.kind == "build":
        return len(known.summary.line_hashes) < _MANY_LINE_HASHES
    return not (known.summary.overflowed and candidate.kind == "error")


def _surges(now: int, highest: int) -> bool:
    return now >= _SURGE_FACTOR * highest and now >= highest + _SURGE_MARGIN


def seen_in(candidate: Candidate, run: Run, past: Past) -> Seen:
    cause = candidate.fingerprint
    window = past.own[-(WINDOW_RUNS - 1) :]
    having = [known.run for known in window if cause in known.has]
    telling = [known for known in window if cause in known.has or known.shows_absence]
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


def failed_in_a_row(run: Run, past: Past) -> int:
    if run.outcome != "failed":
        return 0
    return 1 + len(failures_since_last_pass(past))


def failures_since_last_pass(past: Past) -> list[KnownRun]:
    """Newest first."""
    since = takewhile(lambda known: known.run.outcome != "passed", reversed(past.own))
    return [known for known in since if known.run.outcome == "failed"]


def elsewhere(failure: Occurrence, past: Past) -> Elsewhere:
    on_default = sum(known.same_failure(failure) is not None for known in past.default)
    others = [each.run.pull_request or "" for each in reversed(past.other_pull_requests) if each.same_failure(failure)]
    return Elsewhere(on_default > 0, list(dict.fromkeys(others))[:_MAX_PULL_REQUESTS], on_default, len(past.default))


def last_pass(past: Past) -> RunMark | None:
    passes = (known.run for known in reversed(past.own) if known.run.outcome == "passed")
    return next((RunMark(run.id, run.commit) for run in passes), None)


def fixed_by(run: Run, present: Set[str], saw_everything: bool, past: Past) -> list[Fixed]:
    """The causes of the failures since the last pass that a passing run no longer has."""
    fixed: dict[str, Fixed] = {}
    for known in failures_since_last_pass(past):
        gone: dict[str, list[Occurrence]] = defaultdict(list)
        for each in causes_of(known, past.baseline):
            # An error may be in the part that was not read; a test or a build step would have failed the run.
            if each.fingerprint not in present and (saw_everything or each.kind in ("test", "build")):
                gone[each.cause or each.fingerprint].append(each)
        for first, *others in gone.values():
            title = title_of_tests(1 + len(others), first.cause_title) if others and first.cause_title else first.title
            flaky = same_code(known.run, run)
            if not first.inconclusive:
                fixed.setdefault(first.fingerprint, Fixed(first.fingerprint, first.kind, title, flaky))
    return sorted(fixed.values(), key=lambda cause: cause.kind not in ("test", "build"))[:_MAX_FIXED]
