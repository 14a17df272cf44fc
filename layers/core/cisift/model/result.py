"""A result: what one archive holds, before anything is judged."""

from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from cisift.model.config import Rule
from cisift.model.run import RunFacts

RESULT_SCHEMA = 1
LONGEST_TITLE = 200

Kind = Literal["test", "build", "error", "stall"]
TestSource = Literal["report", "damaged report", "console"]
Category = Literal[
    "test", "compile", "lint", "dependency", "network", "resource", "timeout", "permission", "setup", "policy", "other"
]


@dataclass(frozen=True, slots=True)
class Location:
    """A place in the user's code, as a path from the repository's root where the log allows that."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


class Line(Struct, gc=False):
    """A clean line, and where it is in its member. It is not stored."""

    number: int
    offset: int
    text: str

    def saying(self, text: str) -> "Line":
        return Line(self.number, self.offset, text)


@dataclass(slots=True)
class Evidence:
    """Consecutive lines of a member as logged, without colours or secrets."""

    member: str
    first_line: int
    last_line: int
    offset: int
    text: str
    gist: str | None = None  # the few lines of `text` that a message should quote, where `text` is long or JSON
    before: str | None = None  # context: split at "\n", the lines that come directly before, blank ones included
    after: str | None = None


@dataclass(slots=True)
class MemberCoverage:
    """How much of one member was read. A fault of the archive itself gets an entry too."""

    name: str
    records: int = 0
    errors: int = 0
    note: str | None = None
    complete: bool = True  # False if something that could hold log text was lost
    read: bool = True  # False if none of it was analyzed


@dataclass(slots=True)
class Coverage:
    complete: bool = True
    records: int = 0
    errors: int = 0
    members: list[MemberCoverage] = field(default_factory=list)

    @classmethod
    def of(cls, members: list[MemberCoverage]) -> "Coverage":
        complete = all(member.complete for member in members)
        return cls(complete, sum(m.records for m in members), sum(m.errors for m in members), members)


@dataclass(slots=True)
class TestCounts:
    __test__ = False

    passed: int = 0
    failed: int = 0
    skipped: int = 0
    flaky: int = 0

    def __add__(self, other: "TestCounts") -> "TestCounts":
        return TestCounts(
            self.passed + other.passed,
            self.failed + other.failed,
            self.skipped + other.skipped,
            self.flaky + other.flaky,
        )

    @property
    def total(self) -> int:
        return self.passed + self.failed + self.skipped + self.flaky


@dataclass(frozen=True, slots=True)
class TestRecord:
    """What it takes to tell whether failures in two members are the same test's."""

    __test__ = False

    path: str  # its class, module or file, and its name
    in_report: bool  # or else in a console
    variant: str = ""  # the project, browser or framework that it ran in
    row: str = ""  # tells it from others of its name in the same member: its file, or its position
    attempt: int = 1  # which try its report file records
    is_counted: bool = True  # False for an error outside any test, and for a test that never ended
    has_other_variants: bool = False  # its member has the same name in another project or browser


@dataclass(slots=True)
class Period:
    """When an incident, an episode of a stall or a test took place, in seconds since the epoch."""

    start: float
    end: float
    subject: str | None = None
    zoned: bool = True  # False if the log gave no time zone, and UTC is a guess


@dataclass(slots=True)
class Candidate:
    """One cause found in one archive."""

    fingerprint: str
    kind: Kind
    title: str
    evidence: list[Evidence] = field(default_factory=list)
    records: int = 0  # of an `error` finding: its share of `coverage.errors`
    incidents: int = 1
    seconds: int | None = None  # of a stall: the longest episode
    subjects: list[str] = field(default_factory=list)  # "namespace/name" or test names; capped
    subject_count: int = 0  # before the cap
    unrecovered: list[str] = field(default_factory=list)  # subjects not seen working afterwards; capped
    unrecovered_count: int = 0
    periods: list[Period] = field(default_factory=list)  # capped, spread over the whole run
    mentions: list[str] = field(default_factory=list)  # of a test: object-like names in its failure and output
    score: float = 0.0  # of a `build` finding: how likely it is the cause
    crash: bool = False
    flaky: bool = False  # a test that passed on retry
    infrastructure: bool = False
    inconclusive: bool = False  # of a `build` finding: only a log's last lines, for want of a cause
    in_console: bool = False  # found in a build's console log, not in a service's own log or a JUnit file
    overflow: bool = False  # stands for all the causes past the limit on findings
    rule: str | None = None
    fold_reason: str | None = None  # set where a rule calls it noise
    owner: str | None = None
    link: str | None = None
    why: list[str] = field(default_factory=list)  # what speaks for it, in words for the reader
    cause: str | None = None  # how it failed, as a fingerprint; None where the fingerprint says that already
    message: str | None = None  # of a test: why it failed, as in its title but without its name
    step: str | None = None
    location: Location | None = None
    category: Category | None = None
    subject_weights: list[int] = field(default_factory=list)  # of each subject: its incidents, or its longest wait
    writers: list[str] = field(default_factory=list)  # of a stall that is no wait: who keeps rewriting its subject
    test: TestRecord | None = None
    familiar: bool = False  # of a `build` finding: a passing run has a line like its message


def title_of_tests(count: int, cause_title: str) -> str:
    title = f"{count:,} tests: {cause_title}"
    return title if len(title) <= LONGEST_TITLE else title[: LONGEST_TITLE - 1] + "…"


@dataclass(slots=True)
class BuildLine:
    number: int
    offset: int
    text: str
    kind: str = "plain"  # one of cisift.find.builds.kinds.KINDS
    rule: str | None = None  # the built-in rule that gave it this kind
    infrastructure: bool = False
    heading: bool = False  # it only announces the message below it
    score: float | None = None  # log-odds that the cause is here, if it was a contender
    shape: int = 0  # its hash, as in `Result.line_hashes`


@dataclass(slots=True)
class BuildBlock:
    """A stretch of console output that may say why a step failed. The report chooses among them."""

    member: str
    lines: list[BuildLine]
    key_line: int
    score: float
    step: int = 0  # which step of the member it is in
    step_state: str = "presumed"  # a cisift.find.builds.step.State, or of a failed step "survived" or "aftermath"
    step_first_line: int = 0
    exit_code: int | None = None  # of its step
    conclusive: bool = False  # enough to report even if nothing says that the run failed
    ending: bool = False  # not a cause: the last lines of a failed step
    before: str | None = None
    after: str | None = None
    why: list[str] = field(default_factory=list)
    user_rule: Rule | None = None  # set on a block that exists because this rule matched its key line
    matches: int = 1  # how many lines that rule matched
    step_name: str | None = None
    timed_out: bool = False  # its step hit a time limit, or was cancelled after a long silence
    spare: bool = False  # one error that ranked too low for a full block, in case a baseline has all the others


@dataclass(slots=True)
class OwnerRule:
    """A line of a CODEOWNERS file."""

    pattern: str
    owners: list[str]
    section: str = ""


@dataclass(slots=True)
class Result:
    schema: int = RESULT_SCHEMA
    digest: str = ""  # of the archive's bytes: the same bytes count once, and name a run that has no id
    facts: RunFacts = field(default_factory=RunFacts)
    coverage: Coverage = field(default_factory=Coverage)
    test_counts: dict[TestSource, TestCounts] = field(default_factory=dict)
    tests: TestCounts | None = None  # the counts to report, once the run's tests are settled
    tests_source: Literal["junit", "console"] | None = None  # only in results stored without `test_counts`
    retry_passes: list[tuple[str, int]] = field(default_factory=list)  # by reports of retries: fingerprint, attempt
    runner_failures: list[str] = field(default_factory=list)  # how runners said that they failed, blaming no test
    candidates: list[Candidate] = field(default_factory=list)  # tests, errors and stalls
    build_blocks: list[BuildBlock] = field(default_factory=list)
    line_hashes: list[int] = field(default_factory=list)  # of its suspicious console lines, for use as a baseline
    doubts: list[str] = field(default_factory=list)  # why passing tests do not show that the run passed
    timed_out: bool = False  # so the run failed, even if its upload says that it was cancelled
    code_owners: list[OwnerRule] = field(default_factory=list)
