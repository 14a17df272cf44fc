"""`cisift report`: prints a stored report, or those of all the jobs of a pull request."""

import argparse
from collections.abc import Iterator

from cisift.adapters.objects import S3Objects
from cisift.cli.job_history import check_job, open_history
from cisift.cli.printing import print_report, write
from cisift.cli.stack_options import add_stack_options, connect
from cisift.judge.report import lane
from cisift.model.config import Config
from cisift.model.errors import UsageError
from cisift.model.report import Report
from cisift.model.run import Run
from cisift.pipeline.history import HistoryStore
from cisift.pipeline.pointers import RunRef
from cisift.pipeline.ports import Objects
from cisift.pipeline.stored_reports import read_report
from cisift.present.render import pull_request


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("job", metavar="JOB", help="with --pull-request, it may be a pattern such as 'shop/*'")
    add("run", nargs="?", metavar="RUN", help="a run id (default: the newest run)")
    add("--attempt", type=int, metavar="N", help="of that run (default: its last)")
    add("--pull-request", metavar="NUMBER", help="the newest run of each matching job; markdown makes one comment")
    add("--format", type=str.lower, choices=("text", "json", "markdown", "html"), default="text")
    add_stack_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.pull_request is not None and (arguments.run or arguments.attempt is not None):
        raise UsageError("--pull-request takes each job's newest run, so it goes with neither RUN nor --attempt")
    with connect(arguments) as stack:
        history, objects = open_history(stack), S3Objects(stack.client("s3"), stack.bucket)
        if arguments.pull_request is None:
            chosen = _one_run(history, arguments.job, arguments.run, arguments.attempt)
            print_report(_stored(objects, chosen), arguments.format)
            return 0
        runs = _runs_of_pull_request(history, arguments.job, arguments.pull_request.lstrip("#!"))
        if arguments.format == "html" and len(runs) > 1:
            raise UsageError(f"--format html writes one page, but {len(runs)} jobs match '{arguments.job}'")
        _print_all((_stored(objects, each) for each in runs), arguments.format)
    return 0


def _one_run(history: HistoryStore, job: str, run_id: str | None, attempt: int | None) -> RunRef:
    check_job(history, job)
    if run_id is None:
        newest = history.runs(job, limit=1)[0].run
        return RunRef(job, newest.id, newest.attempt if attempt is None else attempt)
    attempts = history.attempts(job, run_id)
    if not attempts:
        raise UsageError(f"{job} has no run '{run_id}'; 'cisift history {job}' lists its runs")
    return RunRef(job, run_id, max(attempts) if attempt is None else attempt)


def _runs_of_pull_request(history: HistoryStore, jobs: str, number: str) -> list[RunRef]:
    if not number:
        raise UsageError("--pull-request needs a number")
    its_lane = lane(Run("", "", pull_request=number), Config())
    newest = [summary.run for job in history.jobs(jobs) for summary in history.runs(job, lane=its_lane, limit=1)]
    if not newest:
        raise UsageError(f"no job that matches '{jobs}' has a run of pull request {number}")
    return [RunRef(each.job, each.id, each.attempt) for each in newest]


def _stored(objects: Objects, run: RunRef) -> Report:
    stored = read_report(objects, run)
    if stored is None:
        raise UsageError(f"no report is stored for attempt {run.attempt} of run '{run.id}' of {run.job}")
    return stored[0]


def _print_all(reports: Iterator[Report], form: str) -> None:
    if form == "markdown":
        write(pull_request.render(reports))
        return
    for position, report in enumerate(reports):
        if position and form == "text":
            write("")
        print_report(report, form)
