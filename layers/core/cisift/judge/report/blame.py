"""Whose problem a failure is. It works on what history stores, so it judges a stored run as it does a new one."""

from collections.abc import Iterable
from itertools import takewhile
from typing import get_args

from cisift.judge.report.flakes import Flakes
from cisift.judge.report.past import KnownRun, Past, usual_occurrences
from cisift.model.history import Occurrence
from cisift.model.report import Blame, RunMark
from cisift.model.run import Run

BLAME_ORDER: tuple[Blame, ...] = get_args(Blame)


def blame_of(failure: Occurrence, run: Run, past: Past, flakes: Flakes) -> Blame:
    """For a finding of a failed run."""
    if failure.inconclusive:
        return "unknown"
    if _default_branch_streak(failure, past):
        return "default_branch"
    if flakes.reason(failure, run) or flakes.proofs(failure):
        return "flaky"
    if failure.infrastructure:
        return "infrastructure"
    return "change" if past.baseline else "unknown"


def broken_since(failure: Occurrence, past: Past) -> RunMark | None:
    """The first of the default branch's failures in a row that have it. None if that branch passes with it."""
    failed = list(takewhile(lambda known: known.run.outcome == "failed", _default_branch_streak(failure, past)))
    return RunMark(failed[-1].run.id, failed[-1].run.commit) if failed else None


def stops_a_run(finding: Occurrence) -> bool:
    """A failed test, a build cause or a crash. Other findings take the blame only where there is none of these."""
    return (finding.kind in ("test", "build") or finding.crash) and not (finding.flaky or finding.inconclusive)


def blame_of_run(blamed: Iterable[tuple[Occurrence, Blame]]) -> Blame:
    """From its unfolded findings. A test that passed on retry did not fail the run, so it cannot excuse it."""
    findings = [(finding, blame) for finding, blame in blamed if not finding.flaky]
    blames = [blame for finding, blame in findings if stops_a_run(finding)] or [blame for _, blame in findings]
    return min(blames, key=BLAME_ORDER.index, default="unknown")


def _default_branch_streak(failure: Occurrence, past: Past) -> list[KnownRun]:
    """The default branch's latest runs that have it, newest first. Only those that passed or failed count."""

    def has_it(known: KnownRun) -> bool:
        there = known.same_failure(failure)
        if there is None or there.flaky:
            return False
        # Output that stopped no step there: that run passed, or passing runs print it too.
        did_no_harm = known.run.outcome == "passed" or usual_occurrences(failure.fingerprint, past.baseline)
        return not (there.spare and did_no_harm)

    return list(takewhile(has_it, (k for k in reversed(past.default) if k.run.outcome in ("passed", "failed"))))
