"""Reduces one job's stored runs to what an overview adds up, so that no two jobs' runs need be held together.

It judges with hindsight: a failure whose rerun passed later is a flake here, though its report could not know that.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from cisift.judge.report.blame import blame_of, blame_of_run
from cisift.judge.report.flakes import Flakes
from cisift.judge.report.past import KnownRun, Past, default_lane, oldest_first, pick_baseline
from cisift.judge.trends.tables import main_causes
from cisift.model.config import Config
from cisift.model.history import Occurrence, RunSummary, Scope
from cisift.model.overview import FirstMatch, FlakyRow, timestamp
from cisift.model.report import Blame

Blamed = list[tuple[Occurrence, Blame]]


@dataclass(frozen=True, slots=True)
class TalliedRun:
    at: float
    blame: Blame | None  # None if it did not fail
    seconds: int | None


@dataclass(slots=True)
class TalliedCause:
    latest: Occurrence
    runs: list[TalliedRun] = field(default_factory=list)  # the failed ones, oldest first, with this cause's blame
    tests: set[str] = field(default_factory=set)  # those that it failed in the period
    matches: bool = False  # the text that was searched for


@dataclass(slots=True)
class JobTally:
    job: str
    runs: list[TalliedRun] = field(default_factory=list)
    causes: dict[str, TalliedCause] = field(default_factory=dict)
    red: list[tuple[float, float | None]] = field(default_factory=list)  # the last has no end if it is still red
    flaky_tests: list[FlakyRow] = field(default_factory=list)
    first_match: FirstMatch | None = None


def tally_job(job: str, summaries: Sequence[RunSummary], scope: Scope, config: Config) -> JobTally:
    """`summaries` reach back before the period, for comparison, for the baseline and for when a cause began."""
    runs = oldest_first(summaries, config)
    _give_old_tests_their_causes(runs)
    failures = dict(_blame_as_reported(runs, config))
    flakes = _flakes(runs, failures, config)
    tally = JobTally(job)
    for known in runs:
        blamed = [(failure, _with_hindsight(failure, blame, flakes)) for failure, blame in failures.get(known, ())]
        run = TalliedRun(_moment(known), blame_of_run(blamed) if known in failures else None, _length(known))
        tally.runs.append(run)
        _add_causes(tally, run, blamed, scope)
    if runs and _moment(runs[-1]) >= scope.previous_since:  # a job that was given up is not red for ever
        tally.red = _red_spells(runs, config)
    tally.flaky_tests = _flaky_tests(job, [known for known in runs if _moment(known) >= scope.since], flakes, scope)
    tally.first_match = _first_match(runs, scope.search) if scope.search else None
    return tally


def _blame_as_reported(runs: Sequence[KnownRun], config: Config) -> Iterator[tuple[KnownRun, Blamed]]:
    """Each failed run with the blame of its causes, flakes aside."""
    # All that such a blame rests on, so that the work for one run does not grow with the job's history.
    baseline: list[KnownRun] = []
    last_verdict: list[KnownRun] = []
    for known in runs:
        if known.run.outcome == "failed":
            past = Past(known.run, list(dict.fromkeys([*baseline, *last_verdict])), config)
            causes = main_causes(known, baseline)
            yield known, [(cause, blame_of(cause, known.run, past, Flakes(()))) for cause in causes]
        baseline = pick_baseline([*baseline, known], config)
        if _is_verdict_of_default_branch(known, config):
            last_verdict = [known]


def _is_verdict_of_default_branch(known: KnownRun, config: Config) -> bool:
    return known.lane == default_lane(config) and known.run.outcome in ("passed", "failed")


def _give_old_tests_their_causes(runs: Sequence[KnownRun]) -> None:
    """Format 1 stored no cause. Where a later run has the same failure, both count as one."""
    latest = {each.fingerprint: each for known in runs for each in known.summary.occurrences if each.cause}
    for known in runs:
        for old in known.summary.occurrences:
            if old.cause is None and (new := latest.get(old.fingerprint)) and known.same_failure(new):
                old.cause = new.cause


def _cause(failure: Occurrence) -> str:
    return failure.cause or failure.fingerprint


def _flakes(runs: Sequence[KnownRun], failures: Mapping[KnownRun, Blamed], config: Config) -> set[tuple[str, str]]:
    """The fingerprint and cause of each failure that ever passed on retry or on the same commit."""
    proofs = Flakes(runs)
    flaked = [test for known in runs for test in known.summary.occurrences if test.flaky]
    for known, blamed in failures.items():
        for failure, blame in blamed:
            # A pull request's commit passes as soon as the default branch, which it is merged with, is mended.
            inherited = blame == "default_branch" and known.lane != default_lane(config)
            if not inherited and proofs.reason(failure, known.run):
                flaked.append(failure)
    return {(failure.fingerprint, _cause(failure)) for failure in flaked}


def _with_hindsight(failure: Occurrence, blame: Blame, flakes: set[tuple[str, str]]) -> Blame:
    """A report asks first whether the default branch has it. Here what matters is what kind of trouble it was."""
    if failure.inconclusive:
        return blame
    is_flake = (failure.fingerprint, _cause(failure)) in flakes
    # An outage passes on a rerun too, and is still an outage.
    if failure.infrastructure and not (is_flake and failure.kind == "test"):
        return "infrastructure"
    return "flaky" if is_flake else blame


def _add_causes(tally: JobTally, run: TalliedRun, blamed: Blamed, scope: Scope) -> None:
    counted = set()
    for failure, blame in blamed:
        cause = tally.causes.setdefault(key := _cause(failure), TalliedCause(failure))
        if key not in counted:
            counted.add(key)
            cause.latest = failure
            cause.runs.append(replace(run, blame=blame))
        if failure.kind == "test" and run.at >= scope.since:
            cause.tests.add(failure.fingerprint)
        cause.matches = cause.matches or _matches(failure, scope.search)


def _red_spells(runs: Sequence[KnownRun], config: Config) -> list[tuple[float, float | None]]:
    spells: list[tuple[float, float | None]] = []
    red_since = None
    for known in (each for each in runs if _is_verdict_of_default_branch(each, config)):
        if known.run.outcome == "failed":
            red_since = red_since or _moment(known)
        elif red_since:
            spells.append((red_since, _moment(known)))
            red_since = None
    return [*spells, (red_since, None)] if red_since else spells


def _flaky_tests(job: str, runs: Sequence[KnownRun], flakes: set[tuple[str, str]], scope: Scope) -> list[FlakyRow]:
    rows: dict[str, FlakyRow] = {}
    for known in reversed(runs):  # newest first, which gives the latest title
        for test in known.summary.occurrences:
            if test.kind == "test" and (test.fingerprint, _cause(test)) in flakes and _matches(test, scope.search):
                row = rows.setdefault(test.fingerprint, FlakyRow(test.fingerprint, job, test.title, of=len(runs)))
                row.runs += 1
                if known.run.outcome == "failed" and not test.flaky:
                    row.failed_runs += 1
                    row.lost_seconds += _length(known) or 0
    return list(rows.values())


def _first_match(runs: Sequence[KnownRun], search: str) -> FirstMatch | None:
    for known in runs:
        for found in known.summary.occurrences:
            if _matches(found, search):
                at = timestamp(_moment(known))
                return FirstMatch(at=at, job=known.run.job, run_id=known.run.id, title=found.title)
    return None


def _matches(found: Occurrence, search: str | None) -> bool:
    texts = (found.title, found.cause_title, found.fingerprint, found.cause)
    return not search or any(search.casefold() in text.casefold() for text in texts if text)


def _moment(known: KnownRun) -> float:
    return datetime.fromisoformat(known.summary.at).timestamp()


def _length(known: KnownRun) -> int | None:
    run = known.run
    if not (run.started_at and run.finished_at):
        return None
    seconds = (datetime.fromisoformat(run.finished_at) - datetime.fromisoformat(run.started_at)).total_seconds()
    return round(seconds) if seconds >= 0 else None
