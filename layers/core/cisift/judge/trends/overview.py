"""Adds the jobs' tallies up to an overview."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import pairwise
from typing import get_args

from cisift.judge.trends.job_tally import JobTally, TalliedCause, TalliedRun
from cisift.model.config import Config
from cisift.model.history import Scope
from cisift.model.overview import CauseRow, JobRow, Origin, Overview, RedSpell, Totals, timestamp
from cisift.model.report import Blame
from cisift.model.result import title_of_tests

MOST_ROWS = 500

_HOUR, _DAY, _WEEK = 3600, 86_400, 604_800
_MOST_INTERVALS = 60
_ORIGINS: dict[Blame, Origin] = {
    "change": "code",
    "default_branch": "code",
    "flaky": "flake",
    "infrastructure": "infrastructure",
    "unknown": "unknown",
}
# A cause takes the first of these that it had in any run: one rerun that passed explains its other runs too.
_MOST_TELLING: tuple[Blame, ...] = ("infrastructure", "flaky", "default_branch", "change", "unknown")

Span = tuple[float, float]


def build_overview(tallies: Sequence[JobTally], scope: Scope, config: Config) -> Overview:
    runs = sorted((run for tally in tallies for run in tally.runs), key=lambda run: run.at)
    red = _joined(span for tally in tallies for span in _red(tally, scope))

    def totals(since: int, until: int) -> Totals:
        bounds = (since, math.inf if until == scope.until else until)  # nothing later was read, unless it counts
        first, last = (bisect_left(runs, bound, key=lambda run: run.at) for bound in bounds)
        return _totals(runs[first:last], red, since, until)

    previous = totals(scope.previous_since, scope.since)
    jobs = [row for tally in tallies if (row := _job_row(tally, scope)).runs or row.red]
    causes = sorted(_cause_rows(tallies, scope), key=lambda row: (-row.runs, -row.lost_seconds, row.cause))
    flaky = [row for tally in tallies for row in tally.flaky_tests]
    flaky.sort(key=lambda row: (-row.runs, -row.failed_runs, row.job, row.title))
    matches = [tally.first_match for tally in tallies if tally.first_match]
    return Overview(
        **asdict(totals(scope.since, scope.until)),
        pattern=scope.jobs,
        search=scope.search,
        default_branch=config.default_branch_name,
        previous=previous if previous.runs else None,
        jobs=sorted(jobs, key=lambda row: (-row.red_seconds, -row.failed, row.job)),
        causes=causes[:MOST_ROWS],
        cause_count=len(causes),
        flaky_tests=flaky[:MOST_ROWS],
        flaky_test_count=len(flaky),
        intervals=[totals(since, until) for since, until in pairwise(_boundaries(scope))],
        first_match=min(matches, key=lambda match: match.at, default=None),
    )


def _totals(runs: Sequence[TalliedRun], red: Iterable[Span], since: int, until: int) -> Totals:
    origins = Counter(_ORIGINS[run.blame] for run in runs if run.blame)
    return Totals(
        since=timestamp(since),
        until=timestamp(until),
        runs=len(runs),
        failed=origins.total(),
        failed_by={origin: origins[origin] for origin in get_args(Origin)},
        lost_seconds=_lost(runs),
        failed_untimed=sum(run.seconds is None for run in runs if run.blame),
        red_seconds=_length(_within(red, since, until)),
    )


def _boundaries(scope: Scope) -> list[int]:
    """Whole hours, days or weeks of the calendar, so the first and the last interval may be short."""
    length = scope.until - scope.since
    weeks = math.ceil(length / _WEEK / _MOST_INTERVALS)
    step = next((step for step in (_HOUR, _DAY) if length <= step * _MOST_INTERVALS), weeks * _WEEK)
    monday = 4 * _DAY  # the epoch was a Thursday
    first = scope.since + step - (scope.since - monday) % step
    return [scope.since, *range(first, scope.until, step), scope.until]


def _job_row(tally: JobTally, scope: Scope) -> JobRow:
    runs = [run for run in tally.runs if run.at >= scope.since]
    red = _within(_red(tally, scope), scope.since, scope.until)
    return JobRow(
        job=tally.job,
        runs=len(runs),
        failed=sum(run.blame is not None for run in runs),
        lost_seconds=_lost(runs),
        red_seconds=_length(red),
        red_now=any(end is None for _, end in tally.red),
        red=[RedSpell(timestamp(start), timestamp(end)) for start, end in red],
    )


def _cause_rows(tallies: Sequence[JobTally], scope: Scope) -> Iterable[CauseRow]:
    by_cause: dict[str, dict[str, TalliedCause]] = defaultdict(dict)
    for tally in tallies:
        for cause, tallied in tally.causes.items():
            by_cause[cause][tally.job] = tallied
    for cause, by_job in by_cause.items():
        ever = [run for tallied in by_job.values() for run in tallied.runs]
        runs = [run for run in ever if run.at >= scope.since]
        if not runs or not any(tallied.matches for tallied in by_job.values()):
            continue
        latest = max(by_job.values(), key=lambda tallied: tallied.runs[-1].at).latest
        tests = len(set().union(*(tallied.tests for tallied in by_job.values())))
        yield CauseRow(
            cause=cause,
            kind=latest.kind,
            title=title_of_tests(tests, latest.cause_title) if tests > 1 and latest.cause_title else latest.title,
            blame=min((run.blame for run in runs if run.blame), key=_MOST_TELLING.index),
            runs=len(runs),
            previous_runs=sum(scope.previous_since <= run.at < scope.since for run in ever),
            jobs=sorted(job for job, tallied in by_job.items() if tallied.runs[-1].at >= scope.since),
            lost_seconds=_lost(runs),
            first_seen=timestamp(min(run.at for run in ever)),
            last_seen=timestamp(max(run.at for run in runs)),
        )


def _lost(runs: Iterable[TalliedRun]) -> int:
    return sum(run.seconds or 0 for run in runs if run.blame)


def _red(tally: JobTally, scope: Scope) -> list[Span]:
    return [(start, scope.until if end is None else end) for start, end in tally.red]


def _within(spans: Iterable[Span], since: float, until: float) -> list[Span]:
    return [(max(start, since), min(end, until)) for start, end in spans if start < until and end > since]


def _joined(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def _length(spans: Iterable[Span]) -> int:
    return round(sum(end - start for start, end in spans))
