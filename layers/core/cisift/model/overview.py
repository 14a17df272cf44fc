"""An overview: how all jobs fared in a period. Its JSON form is a public, versioned format. Times are UTC."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from cisift.model.report import Blame
from cisift.model.result import Kind

OVERVIEW_SCHEMA = 1

Origin = Literal["code", "flake", "infrastructure", "unknown"]  # a blame, without asking whose change it was


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass(slots=True, kw_only=True)
class Totals:
    since: str
    until: str
    runs: int
    failed: int
    failed_by: dict[Origin, int]
    lost_seconds: int  # the lengths of the failed runs, where known
    failed_untimed: int  # failed runs of unknown length
    red_seconds: int  # how long the default branch stood failed in one job or more


@dataclass(slots=True)
class RedSpell:
    """From a failure of a job's default branch to its next pass, cut to the period."""

    since: str
    until: str


@dataclass(slots=True, kw_only=True)
class JobRow:
    job: str
    runs: int
    failed: int
    lost_seconds: int
    red_seconds: int
    red_now: bool
    red: list[RedSpell]


@dataclass(slots=True, kw_only=True)
class CauseRow:
    cause: str
    kind: Kind
    title: str
    blame: Blame
    runs: int
    previous_runs: int
    jobs: list[str]
    lost_seconds: int
    first_seen: str
    last_seen: str


@dataclass(slots=True)
class FlakyRow:
    fingerprint: str
    job: str
    title: str
    of: int
    runs: int = 0
    failed_runs: int = 0  # in the others it passed on retry
    lost_seconds: int = 0


@dataclass(slots=True, kw_only=True)
class FirstMatch:
    at: str
    job: str
    run_id: str
    title: str


@dataclass(slots=True, kw_only=True)
class Overview(Totals):
    schema: int = OVERVIEW_SCHEMA
    pattern: str = "*"
    search: str | None = None
    default_branch: str = "main"
    previous: Totals | None = None  # None if the period before has no run
    jobs: list[JobRow] = field(default_factory=list)  # the longest red first
    causes: list[CauseRow] = field(default_factory=list)  # most runs first; capped
    cause_count: int = 0  # before the cap
    flaky_tests: list[FlakyRow] = field(default_factory=list)  # most runs first; capped
    flaky_test_count: int = 0
    intervals: list[Totals] = field(default_factory=list)  # the period by hour, day or week, oldest first
    first_match: FirstMatch | None = None  # the earliest stored finding that has the text of `search`
