"""Reads what an overview needs from the table: a few queries a job, and its runs a hundred at a time."""

from concurrent.futures import ThreadPoolExecutor

from cisift.judge.report.past import default_lane
from cisift.judge.trends.job_tally import JobTally, tally_job
from cisift.judge.trends.overview import build_overview
from cisift.model.config import Config
from cisift.model.history import Scope
from cisift.model.overview import Overview
from cisift.pipeline.history import HistoryStore

_JOBS_AT_ONCE = 8  # most of the time goes to waiting for DynamoDB


def read_overview(history: HistoryStore, scope: Scope, config: Config) -> Overview:
    return build_overview(read_tallies(history, scope, config), scope, config)


def read_tallies(history: HistoryStore, scope: Scope, config: Config) -> list[JobTally]:
    # When a text first appeared can only be told from all that is stored.
    since = 0 if scope.search else max(scope.previous_since, 0)

    def tally(job: str) -> JobTally:
        runs = history.between(job, since, None if scope.up_to_now else scope.until, default_lane(config))
        return tally_job(job, runs, scope, config)

    with ThreadPoolExecutor(_JOBS_AT_ONCE) as pool:
        return list(pool.map(tally, history.job_names(scope.jobs)))
