"""A job's runs, top causes and flakiest tests, and one finding's runs. Their JSON form is versioned."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from cisift.judge.report.flakes import Flakes
from cisift.judge.report.past import KnownRun, causes_of, oldest_first, pick_baseline
from cisift.match.masks import FINGERPRINT_VERSION
from cisift.model.config import Config
from cisift.model.history import Mute, Occurrence, RunSummary
from cisift.model.result import Kind, TestCounts
from cisift.model.run import Outcome

HISTORY_SCHEMA = 1

_TOP = 10
_ERRORS_BLAMED = 3  # of a run in which no test or build step failed


@dataclass(slots=True)
class RunRow:
    id: str
    attempt: int
    outcome: Outcome
    at: str
    branch: str | None
    pull_request: str | None
    commit: str | None
    url: str | None
    complete: bool
    tests: TestCounts | None
    cause: str | None  # the title of its first cause
    cause_fingerprint: str | None


@dataclass(slots=True)
class CauseRow:
    fingerprint: str
    kind: Kind
    title: str
    runs: int
    first_run: str
    last_run: str


@dataclass(slots=True)
class FlakyRow:
    fingerprint: str
    title: str
    runs: int
    passed_on_retry: int
    failed_on_passing_commit: int
    last_run: str


@dataclass(slots=True, kw_only=True)
class JobHistory:
    schema: int = HISTORY_SCHEMA
    job: str
    runs: list[RunRow]  # newest first
    top_causes: list[CauseRow]
    flakiest_tests: list[FlakyRow]
    mutes: list[Mute]


@dataclass(slots=True)
class Sighting:
    run: RunRow
    incidents: int
    seconds: int | None
    flaky: bool


@dataclass(slots=True, kw_only=True)
class FindingHistory:
    schema: int = HISTORY_SCHEMA
    job: str
    fingerprint: str
    kind: Kind
    title: str
    of: int  # how many runs were looked at
    runs: list[Sighting]  # newest first
    mute: Mute | None


def job_history(
    job: str, runs: Sequence[RunSummary], context: Sequence[RunSummary], mutes: Sequence[Mute], config: Config
) -> JobHistory:
    """`context` holds further runs, which serve only as the baseline and as passes of the same commit."""
    listed, known = oldest_first(runs, config), _comparable([*context, *runs], config)
    baseline = pick_baseline(known, config)
    causes = [(each, main_causes(each, baseline)) for each in listed]
    return JobHistory(
        job=job,
        runs=[_row(each, blamed) for each, blamed in reversed(causes)],
        top_causes=_top_causes(causes),
        flakiest_tests=_flakiest(listed, Flakes(known)),
        mutes=sorted(mutes, key=lambda mute: mute.fingerprint),
    )


def finding_history(
    job: str,
    fingerprint: str,
    runs: Sequence[RunSummary],
    context: Sequence[RunSummary],
    mutes: Sequence[Mute],
    config: Config,
) -> FindingHistory:
    """At least one of `runs` must have it, as a finding's fingerprint or as the cause of a test."""
    listed, known = oldest_first(runs, config), _comparable([*context, *runs], config)
    baseline, flakes = pick_baseline(known, config), Flakes(known)
    having = [(each, found) for each in reversed(listed) if (found := _find(each, fingerprint))]
    newest = having[0][1]
    return FindingHistory(
        job=job,
        fingerprint=fingerprint,
        kind=newest.kind,
        title=newest.title if newest.fingerprint == fingerprint else newest.cause_title or newest.title,
        of=len(listed),
        runs=[
            Sighting(
                _row(each, main_causes(each, baseline)),
                occurrence.incidents,
                occurrence.seconds,
                flaky=occurrence.kind == "test" and flakes.in_run(occurrence.fingerprint, each) is not None,
            )
            for each, occurrence in having
        ],
        mute=next((mute for mute in mutes if mute.fingerprint == fingerprint), None),
    )


def _find(known: KnownRun, fingerprint: str) -> Occurrence | None:
    by_cause = (occurrence for occurrence in known.summary.occurrences if occurrence.cause == fingerprint)
    return known.has.get(fingerprint) or next(by_cause, None)


def _comparable(summaries: Sequence[RunSummary], config: Config) -> list[KnownRun]:
    return oldest_first((each for each in summaries if each.fingerprint_version == FINGERPRINT_VERSION), config)


def main_causes(known: KnownRun, baseline: Sequence[KnownRun]) -> list[Occurrence]:
    """Its failed tests and build causes or, for want of those, its first errors that passing runs lack."""
    if known.run.outcome in ("passed", "aborted"):
        return []
    causes = causes_of(known, baseline)
    return [cause for cause in causes if cause.kind in ("test", "build")] or causes[:_ERRORS_BLAMED]


def _row(known: KnownRun, blamed: Sequence[Occurrence]) -> RunRow:
    run = known.run
    return RunRow(
        id=run.id,
        attempt=run.attempt,
        outcome=run.outcome,
        at=known.summary.at,
        branch=run.branch,
        pull_request=run.pull_request,
        commit=run.commit,
        url=run.url,
        complete=known.summary.complete,
        tests=known.summary.tests,
        cause=blamed[0].title if blamed else None,
        cause_fingerprint=blamed[0].fingerprint if blamed else None,
    )


def _top_causes(causes: Sequence[tuple[KnownRun, list[Occurrence]]]) -> list[CauseRow]:
    rows: dict[str, CauseRow] = {}
    for known, blamed in reversed(causes):  # newest first, which settles ties and gives the latest title
        for cause in blamed:
            fresh = CauseRow(cause.fingerprint, cause.kind, cause.title, 0, known.run.id, known.run.id)
            row = rows.setdefault(cause.fingerprint, fresh)
            row.runs += 1
            row.first_run = known.run.id
    return sorted(rows.values(), key=lambda row: -row.runs)[:_TOP]


def _flakiest(runs: Sequence[KnownRun], flakes: Flakes) -> list[FlakyRow]:
    flaked: dict[str, list[KnownRun]] = defaultdict(list)
    for known in reversed(runs):
        for test, occurrence in known.has.items():
            if occurrence.kind == "test" and flakes.in_run(test, known):
                flaked[test].append(known)
    rows = []
    for test, where in flaked.items():
        retries = sum(known.has[test].flaky for known in where)
        rows.append(
            FlakyRow(test, where[0].has[test].title, len(where), retries, len(where) - retries, where[0].run.id)
        )
    return sorted(rows, key=lambda row: -row.runs)[:_TOP]
