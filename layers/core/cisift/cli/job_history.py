"""What `history`, `overview`, `mute` and `unmute` share: a stack's stored runs, and the job that the user names."""

from dataclasses import replace
from difflib import get_close_matches

from cisift.adapters.stack import Stack
from cisift.adapters.table import DynamoTable
from cisift.cli.operating import stored_config
from cisift.model.config import Config
from cisift.model.errors import UsageError
from cisift.pipeline.history import HistoryStore


def open_history(stack: Stack) -> HistoryStore:
    return HistoryStore(DynamoTable(stack.client("dynamodb"), stack.table))


def config_in_force(stack: Stack) -> Config:
    config = stored_config.in_force(stack)
    return replace(config, default_branch=config.default_branch or stack.output("DefaultBranch"))


def check_job(store: HistoryStore, job: str) -> None:
    if store.runs(job, limit=1):
        return
    jobs = store.jobs()
    similar = [name for name in jobs if job.lower() in name.lower()] or get_close_matches(job, jobs)
    hint = f"did you mean '{similar[0]}'?" if similar else "'cisift history' lists the jobs"
    raise UsageError(f"no runs of the job '{job}'; {hint}")
