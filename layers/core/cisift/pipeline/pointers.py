"""What the queues carry: where something is, never its content."""

from dataclasses import dataclass
from typing import Literal

from cisift.model.history import Scope


@dataclass(frozen=True, slots=True)
class RunRef:
    job: str
    id: str
    attempt: int


@dataclass(frozen=True, slots=True, kw_only=True)
class ResultPointer:
    """From parse_archive to aggregate_findings."""

    format: Literal[1] = 1
    upload: str
    result: str
    # When S3 was asked for these bytes, in microseconds since the epoch. They were the key's current ones then,
    # so this orders the versions of a key, for events and backfills alike.
    read_at: int
    uploaded_at: str
    quiet: bool = False
    part: str | None = None  # stands for the archive's name, the same in every attempt; None if it has no name


@dataclass(frozen=True, slots=True)
class Countdown:
    """The wait for a run's missing parts. It ends early if the run gets another revision, which starts its own."""

    revision: int
    seconds_left: int  # once the queue has delivered it


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportPointer:
    """From aggregate_findings to post_summary, and from there to itself: for each of several routes, or to wait."""

    format: Literal[1] = 1
    run: RunRef
    route: str | None = None
    problem: str | None = None  # why it is in the failure queue
    countdown: Countdown | None = None
    spread_of: tuple[str, ...] = ()  # not the report is to be posted, but that these causes of it have spread


@dataclass(frozen=True, slots=True, kw_only=True)
class DigestPointer:
    """To aggregate_findings, which stores the overview; then to post_summary, and on to itself for each route."""

    format: Literal[1] = 1
    digest: str  # its name, such as 2026-W47
    scope: Scope
    route: str | None = None
    problem: str | None = None  # why it is in the failure queue
