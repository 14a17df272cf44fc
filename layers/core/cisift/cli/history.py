"""`cisift history`: a stack's jobs; a job's runs, top causes, flakiest tests and mutes; one finding's runs."""

import argparse
import shutil

from cisift.cli import history_tables
from cisift.cli.job_history import check_job, config_in_force, open_history
from cisift.cli.printing import write
from cisift.cli.stack_options import add_stack_options, connect
from cisift.judge.report import WINDOW_RUNS, lane
from cisift.judge.report.past import default_lane
from cisift.judge.trends import (
    HISTORY_SCHEMA,
    FindingHistory,
    JobHistory,
    finding_history,
    job_history,
    resolve_fingerprint,
)
from cisift.model.codec import to_json
from cisift.model.config import Config
from cisift.model.errors import UsageError
from cisift.model.run import Run
from cisift.pipeline.history import HistoryStore
from cisift.present.render.terminal import inert

_MOST_RUNS = 1000
_RUNS_ON_A_SCREEN = 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("job", nargs="?", metavar="JOB", help="without it, the jobs are listed")
    add(
        "fingerprint", nargs="?", metavar="FINGERPRINT", help="show the runs with this finding or cause, as v1-9f31c2d0"
    )
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--branch", metavar="NAME", help="only this branch")
    only.add_argument("--pull-request", metavar="NUMBER", help="only this pull request")
    add("--runs", type=int, metavar="N", help=f"how many of the newest runs to look at (default: {WINDOW_RUNS})")
    add("--format", type=str.lower, choices=("text", "json"), default="text")
    add_stack_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.runs is not None and not 1 <= arguments.runs <= _MOST_RUNS:
        raise UsageError(f"--runs must be from 1 to {_MOST_RUNS:,}")
    if arguments.job is None and (arguments.branch or arguments.pull_request or arguments.runs):
        raise UsageError("--branch, --pull-request and --runs need a JOB")
    with connect(arguments) as stack:
        store = open_history(stack)
        found = store.jobs() if arguments.job is None else _history(store, arguments, config_in_force(stack))
    if arguments.format == "json":
        output = to_json({"schema": HISTORY_SCHEMA, "jobs": found} if isinstance(found, list) else found).decode()
    elif isinstance(found, list):
        output = "\n".join(map(inert, found)) or "No job has uploaded a run yet."
    else:
        width = shutil.get_terminal_size((120, 40)).columns
        output = history_tables.render(found, width, most_runs=arguments.runs or _RUNS_ON_A_SCREEN)
    write(output)
    return 0


def _history(store: HistoryStore, arguments: argparse.Namespace, config: Config) -> JobHistory | FindingHistory:
    job = arguments.job
    check_job(store, job)
    only = None
    if arguments.branch or arguments.pull_request:
        pull_request = arguments.pull_request and arguments.pull_request.lstrip("#!")
        only = lane(Run(job, "", branch=arguments.branch, pull_request=pull_request), config)
    runs = store.runs(job, lane=only, limit=arguments.runs or WINDOW_RUNS)
    if not runs:
        what = f"branch '{arguments.branch}'" if arguments.branch else f"pull request {arguments.pull_request}"
        raise UsageError(f"no runs of {job} on the {what}")
    context, mutes = store.runs(job, lane=default_lane(config)), store.mutes(job)
    if arguments.fingerprint is None:
        return job_history(job, runs, context, mutes, config)
    known = {key for summary in runs for each in summary.occurrences for key in (each.fingerprint, each.cause) if key}
    fingerprint = resolve_fingerprint(arguments.fingerprint, known, f"the last {len(runs)} runs of {job}")
    return finding_history(job, fingerprint, runs, context, mutes, config)
