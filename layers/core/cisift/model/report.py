"""A report: the judgement on a run. Its JSON form is a public, versioned format."""

from dataclasses import dataclass, field
from typing import Literal

from cisift.model.result import Category, Coverage, Evidence, Kind, Location, Period, TestCounts
from cisift.model.run import Outcome, Run

REPORT_SCHEMA = 1

Status = Literal["surge", "usual", "regressed", "recurring", "new", "unknown"]
FoldedBy = Literal["rule", "baseline", "mute", "limit", "duplicate", "same_cause"]
Blame = Literal["change", "unknown", "default_branch", "infrastructure", "flaky"]  # a run takes the first that it has
RunBlame = Blame | Literal["muted"]


@dataclass(slots=True)
class PastRun:
    """One recent run of the branch, and how often a finding occurred in it."""

    run_id: str
    outcome: Outcome
    incidents: int


@dataclass(slots=True)
class RunMark:
    """Names another run of the job."""

    run_id: str
    commit: str | None = None


@dataclass(slots=True)
class Seen:
    runs: int
    of: int
    first_run: str
    first_commit: str | None = None
    streak: int = 1  # runs in a row, this one included
    since_run: str | None = None  # where that streak began
    since_commit: str | None = None
    last_passing_run: str | None = None  # the last passing run before the streak
    last_passing_commit: str | None = None
    recent: list[PastRun] = field(default_factory=list)  # oldest first, this run last; capped


@dataclass(slots=True)
class Elsewhere:
    """Answers "is it my change?" for a pull request."""

    on_default_branch: bool
    pull_requests: list[str] = field(default_factory=list)  # others that have the same cause; capped
    default_branch_runs: int = 0  # how many of the default branch's recent runs have it
    default_branch_of: int = 0  # 0 if no run of the default branch is known


@dataclass(slots=True)
class Flakiness:
    reason: Literal["retry", "same_commit"]
    runs: int  # recent runs in which it flaked
    of: int
    in_this_run: bool = True  # False if `reason` is of an earlier run, and this time the test simply failed


@dataclass(slots=True)
class Tie:
    """What links an error or a stall to a failed test, or a wait to the rewrites of its object. Both carry it."""

    fingerprint: str
    basis: Literal["object", "time", "rewrites"]
    subject: str | None = None


@dataclass(slots=True)
class Finding:
    fingerprint: str
    kind: Kind
    title: str
    status: Status = "unknown"
    folded: bool = False
    reason: str | None = None
    records: int = 0
    incidents: int = 1
    seconds: int | None = None
    subjects: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    seen: Seen | None = None
    evidence: list[Evidence] = field(default_factory=list)
    folded_by: FoldedBy | None = None
    subject_count: int = 0
    unrecovered: list[str] = field(default_factory=list)
    unrecovered_count: int = 0
    periods: list[Period] = field(default_factory=list)
    ties: list[Tie] = field(default_factory=list)
    elsewhere: Elsewhere | None = None
    flaky: Flakiness | None = None
    crash: bool = False
    infrastructure: bool = False
    inconclusive: bool = False
    rule: str | None = None
    owner: str | None = None
    link: str | None = None
    why: list[str] = field(default_factory=list)  # why it has its rank
    writers: list[str] = field(default_factory=list)  # of a stall that is no wait: who keeps rewriting its subject
    cause: str = ""
    step: str | None = None
    location: Location | None = None
    category: Category | None = None
    blame: Blame | None = None
    broken_since: RunMark | None = None  # with the blame `default_branch`: where that branch began to have it

    def __post_init__(self) -> None:
        self.cause = self.cause or self.fingerprint


@dataclass(slots=True)
class Fixed:
    """A cause of the failed runs just before, which this passing run no longer has."""

    fingerprint: str
    kind: Kind
    title: str
    flaky: bool = False  # the same commit passed, so nothing was mended


@dataclass(slots=True, kw_only=True)
class Report:
    schema: int = REPORT_SCHEMA
    run: Run
    coverage: Coverage = field(default_factory=Coverage)
    tests: TestCounts | None = None
    findings: list[Finding] = field(default_factory=list)
    fixed: list[Fixed] = field(default_factory=list)
    baseline_runs: int = 0
    failed_in_a_row: int = 0  # on this branch, this run included
    unreadable_archives: int = 0
    warnings: list[str] = field(default_factory=list)  # about cisift's own set-up, such as a broken configuration
    blame: RunBlame | None = None
    last_pass: RunMark | None = None  # of a failed run: the latest earlier pass of its branch or pull request
    default_branch: str | None = None  # its name, for the words that speak of it
