"""Which run a result belongs to, and what is remembered of earlier runs."""

from dataclasses import dataclass, field

from cisift.model.result import Candidate, Kind, Result, TestCounts
from cisift.model.run import DEFAULT_JOB, Run

_CONTENT_ID_DIGITS = 12


def identify(result: Result) -> tuple[str, str, int]:
    """Job, run id and attempt. An upload without a run id is a run of its own, named by its content."""
    facts = result.facts
    content_id = result.digest.rpartition(":")[2][:_CONTENT_ID_DIGITS]
    return facts.job or DEFAULT_JOB, facts.run_id or content_id or "unnamed", facts.attempt or 1


@dataclass(slots=True)
class Occurrence:
    """One finding in one run, reduced to what later runs need and to what does not depend on history."""

    fingerprint: str
    kind: Kind
    title: str
    incidents: int = 1
    seconds: int | None = None
    flaky: bool = False
    noise: bool = False  # folded by a rule
    spare: bool = False  # a block of build output that was not chosen as a cause, but may be with a baseline
    cause: str | None = None  # of a test, None only in format 1; of another kind, None where it is the fingerprint
    cause_title: str | None = None  # on the first test of each cause: how it failed, without its name
    infrastructure: bool = False
    crash: bool = False
    inconclusive: bool = False

    @classmethod
    def of(cls, candidate: Candidate) -> "Occurrence":
        return cls(
            fingerprint=candidate.fingerprint,
            kind=candidate.kind,
            title=candidate.title,
            incidents=candidate.incidents,
            seconds=candidate.seconds,
            flaky=candidate.flaky,
            noise=candidate.fold_reason is not None,
            cause=candidate.cause or (candidate.fingerprint if candidate.kind == "test" else None),
            infrastructure=candidate.infrastructure,
            crash=candidate.crash,
            inconclusive=candidate.inconclusive,
        )


@dataclass(slots=True)
class RunSummary:
    run: Run
    at: str  # orders the runs: `finished_at`, or else the upload's time; UTC ISO 8601 with microseconds
    complete: bool
    fingerprint_version: str
    tests: TestCounts | None = None
    occurrences: list[Occurrence] = field(default_factory=list)
    line_hashes: list[int] = field(default_factory=list)
    others: dict[str, int] = field(default_factory=dict)  # the incidents of each cause past the limit on findings
    overflowed: bool = False  # it had yet more causes, which are not remembered


@dataclass(slots=True)
class Mute:
    fingerprint: str
    reason: str
    expires_at: str  # UTC, as 2026-11-02T14:43:20Z


@dataclass(slots=True)
class History:
    """Recent runs of one job, in any order, and its mutes that have not expired."""

    runs: list[RunSummary] = field(default_factory=list)
    mutes: list[Mute] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class Scope:
    """What an overview is asked to cover."""

    since: int  # seconds since the epoch
    until: int
    jobs: str = "*"  # a glob pattern
    search: str | None = None
    up_to_now: bool = False  # so a run counts even if its CI's clock puts it after `until`

    @property
    def previous_since(self) -> int:
        """Where the period before begins, which is as long."""
        return 2 * self.since - self.until
