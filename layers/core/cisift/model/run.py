"""Which run an upload belongs to, and how that run ended."""

from dataclasses import dataclass, fields
from typing import Literal

Outcome = Literal["passed", "failed", "aborted", "unknown"]
OutcomeSource = Literal["flag", "manifest", "metadata", "key", "ci", "tests"]

DEFAULT_JOB = "default"


@dataclass(frozen=True, slots=True)
class RunFacts:
    """What one source (manifest, metadata, key, CI files) says of a run. None means that it is silent."""

    job: str | None = None
    run_id: str | None = None
    attempt: int | None = None
    outcome: Outcome | None = None
    outcome_source: OutcomeSource | None = None
    branch: str | None = None
    commit: str | None = None
    pull_request: str | None = None
    url: str | None = None
    finished_at: str | None = None  # UTC, as 2026-11-02T14:43:20Z
    parts: int | None = None
    started_at: str | None = None
    author: str | None = None


def first_known(*sources: RunFacts) -> RunFacts:
    """Take each fact from the first source that has it."""
    known = {
        fact.name: value
        for source in reversed(sources)
        for fact in fields(RunFacts)
        if (value := getattr(source, fact.name)) is not None
    }
    return RunFacts(**known)


@dataclass(slots=True)
class Run:
    """A run as a report states it, with the defaults filled in."""

    job: str
    id: str
    attempt: int = 1
    outcome: Outcome = "unknown"
    branch: str | None = None
    commit: str | None = None
    pull_request: str | None = None
    url: str | None = None
    finished_at: str | None = None
    outcome_source: OutcomeSource | None = None
    parts: int | None = None  # how many archives the run said it has
    archives: int = 1  # how many have arrived
    started_at: str | None = None
    author: str | None = None
    outcome_reason: str | None = None  # why the outcome is unknown, or is not the one that the upload states
