"""`cisift overview`: what blocked all jobs in a period, and whether that is better than in the one before."""

import argparse
import re
import shutil
import sys
from datetime import UTC, date, datetime, time

from cisift.adapters.queues import SqsQueue
from cisift.cli.job_history import config_in_force, open_history
from cisift.cli.printing import write
from cisift.cli.stack_options import add_stack_options, connect
from cisift.model.codec import to_json
from cisift.model.errors import UsageError
from cisift.model.history import Scope
from cisift.model.overview import Overview
from cisift.pipeline import clock
from cisift.pipeline.digest import request_digest
from cisift.pipeline.overview import read_overview
from cisift.present.render import overview as tables
from cisift.present.render.html import overview as page

_UNITS = {"h": 3600, "d": 86_400, "w": 604_800}
_MOST_DAYS = 3650  # the longest that a stack keeps anything


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("jobs", nargs="?", default="*", metavar="JOBS", help="a pattern such as 'shop/*' (default: all jobs)")
    add("--since", default="7d", metavar="WHEN", help="as 36h, 7d, 4w or 2026-11-02 (default: %(default)s)")
    add("--search", metavar="TEXT", help="keep the causes whose title, test name or fingerprint has this text")
    add("--post", action="store_true", help="also send it to chat as the digest")
    add("--format", type=str.lower, choices=("text", "json", "markdown", "html"), default="text")
    add_stack_options(parser)


def run(arguments: argparse.Namespace) -> int:
    now = int(clock.now())
    search = (arguments.search or "").strip() or None
    scope = Scope(since=_since(arguments.since, now), until=now, jobs=arguments.jobs, search=search, up_to_now=True)
    with connect(arguments) as stack:
        history = open_history(stack)
        if scope.jobs != "*" and not history.job_names(scope.jobs):
            raise UsageError(f"no job matches '{scope.jobs}'; 'cisift history' lists the jobs")
        if arguments.post:
            queue = SqsQueue(stack.client("sqs"), stack.output("AggregateQueueUrl"))
            request_digest(queue, f"asked-{clock.microseconds()}", scope)
            print("The stack is posting the digest; 'cisift doctor' tells if a webhook refuses it.", file=sys.stderr)
        overview = read_overview(history, scope, config_in_force(stack))
    write(_render(overview, arguments.format))
    return 0


def _since(text: str, now: int) -> int:
    if length := re.fullmatch(r"([0-9]{1,9})([hdw])", text.strip().lower()):
        since = now - int(length[1]) * _UNITS[length[2]]
    else:
        try:
            since = int(datetime.combine(date.fromisoformat(text.strip()), time.min, UTC).timestamp())
        except ValueError:
            raise UsageError(f"--since should be like 36h, 7d, 4w or 2026-11-02, not '{text}'") from None
    if not 0 < now - since <= _MOST_DAYS * _UNITS["d"]:
        raise UsageError(f"--since must be in the past, by at most {_MOST_DAYS:,} days")
    return since


def _render(overview: Overview, form: str) -> str:
    if form == "json":
        return to_json(overview).decode()
    if form == "text":
        return tables.text(overview, shutil.get_terminal_size((140, 40)).columns)
    return page.render(overview) if form == "html" else tables.markdown(overview)
