"""Puts the most useful finding first, and says in words why each has its place."""

from collections.abc import Iterator, Sequence
from enum import IntEnum, auto

from cisift.judge.report.entry import Entry
from cisift.model.report import Finding, Status
from cisift.model.result import Candidate

_LONG_STALL_SECONDS = 120
_MOST_WRITERS = 8
_STALENESS: dict[Status, int] = {"new": 0, "regressed": 0, "surge": 0, "unknown": 0, "recurring": 1, "usual": 2}
_STATUS_REASONS: dict[Status, str] = {
    "new": "no earlier run has it",
    "regressed": "it is back after a passing run",
    "surge": "passing runs have it too, but far less of it",
    "recurring": "an earlier run has it too",
    "usual": "passing runs have it too",
}


class _Tier(IntEnum):
    FAILED_TEST = auto()
    NAMES_A_TESTS_OBJECT = auto()
    DURING_A_TEST = auto()
    FIRST_BUILD_CAUSE = auto()
    SERVICE_CRASH = auto()
    OTHER_BUILD_CAUSE = auto()
    CONSOLE_CRASH = auto()
    OTHER = auto()
    LAST_WORDS = auto()
    PASSED_ON_RETRY = auto()


class _Weight(IntEnum):
    REWRITES = auto()  # the waits on its object are its symptoms
    LONG_STALL = auto()
    NEVER_CLEARED = auto()
    STALL = auto()
    NAMES_NO_OBJECT = auto()  # so nothing says whether it cleared
    CLEARED = auto()


def rank(entries: Sequence[Entry]) -> list[Entry]:
    """The sort is stable, so tests and build causes keep the order in which they were chosen."""
    first_build = next((e for e in entries if e.finding.kind == "build" and not e.finding.folded), None)
    return sorted(entries, key=lambda entry: _place(entry, _tier(entry, entry is first_build)))


def _tier(entry: Entry, is_first_build: bool) -> _Tier:
    candidate = entry.candidate
    if candidate.kind == "test":
        return _Tier.PASSED_ON_RETRY if candidate.flaky else _Tier.FAILED_TEST
    if candidate.inconclusive:
        return _Tier.LAST_WORDS
    if candidate.kind == "build":
        return _Tier.FIRST_BUILD_CAUSE if is_first_build else _Tier.OTHER_BUILD_CAUSE
    if candidate.in_console:  # what the build causes left of a console log is rarely the cause
        return _Tier.CONSOLE_CRASH if candidate.crash else _Tier.OTHER
    if entry.is_tied("object"):
        return _Tier.NAMES_A_TESTS_OBJECT
    if entry.is_tied("time"):
        return _Tier.DURING_A_TEST
    return _Tier.SERVICE_CRASH if candidate.crash else _Tier.OTHER


def _place(entry: Entry, tier: _Tier) -> tuple[int, ...]:
    finding = entry.finding
    group = (finding.folded, entry.candidate.overflow, tier)
    if finding.kind == "build":
        return group
    if finding.kind == "test":
        return (*group, finding.flaky is not None, _STALENESS[finding.status])
    return (
        *group,
        not finding.crash,
        not (entry.is_tied("object") or entry.is_tied("time")),
        _STALENESS[finding.status],
        _weight(finding),
        not entry.is_tied("rewrites"),
        finding.rule is None,
        -(finding.seconds or 0),
        -finding.incidents,
        -finding.records,
    )


def _weight(finding: Finding) -> _Weight:
    if finding.writers:
        return _Weight.REWRITES
    if finding.kind == "stall":
        return _Weight.LONG_STALL if (finding.seconds or 0) >= _LONG_STALL_SECONDS else _Weight.STALL
    if finding.unrecovered_count:
        return _Weight.NEVER_CLEARED
    return _Weight.CLEARED if finding.subjects else _Weight.NAMES_NO_OBJECT


def explain(entry: Entry) -> list[str]:
    return list(dict.fromkeys([*_reasons(entry), *entry.candidate.why]))


def _reasons(entry: Entry) -> Iterator[str]:
    finding = entry.finding
    if finding.folded:
        yield "folded findings come last"
    elif entry.is_failed_test:
        yield "failed tests come first"
    if finding.flaky:
        yield _flakiness(entry)
    if finding.kind != "test":
        if named := next((tie.subject for tie in finding.ties if tie.basis == "object"), None):
            yield f"a failed test names {named} too"
        elif entry.is_tied("time"):
            yield "it happened while a failed test ran, which may be chance"
    if finding.crash:
        yield "crashes rank high"
    if finding.status in _STATUS_REASONS and not entry.candidate.overflow:
        yield _STATUS_REASONS[finding.status]
    yield from _stall(finding) if finding.kind == "stall" else _hit_most(entry.candidate)
    if finding.kind == "error" and finding.records and finding.subject_count:  # restarts track no recovery
        yield _recovery(finding)


def _stall(finding: Finding) -> Iterator[str]:
    rewritten = next((tie.subject for tie in finding.ties if tie.basis == "rewrites"), None)
    if finding.writers:
        yield f"{finding.subjects[0]} was written in turn for {', '.join(finding.writers[:_MOST_WRITERS])}"
        if rewritten:
            yield "it was waited for meanwhile"
        return
    if finding.seconds:
        longest = f", for {finding.subjects[0]}" if finding.subject_count > 1 else ""
        yield f"its longest wait took {finding.seconds} s{longest}"
    if rewritten:
        yield f"{rewritten} was being rewritten meanwhile"


def _hit_most(candidate: Candidate) -> Iterator[str]:
    weights = candidate.subject_weights
    if len(weights) > 1 and weights[0] > weights[1]:
        yield f"{candidate.subjects[0]} was hit most, in {weights[0]:,} of {candidate.incidents:,} incidents"


def _flakiness(entry: Entry) -> str:
    if entry.candidate.flaky:
        return "it passed on retry, so it ranks below real causes"
    return "it is known to be flaky, so other failed tests come before it"


def _recovery(finding: Finding) -> str:
    if finding.subject_count == 1:
        return f"its object was {'not ' if finding.unrecovered_count else ''}seen working again"
    if finding.unrecovered_count:
        verb = "was" if finding.unrecovered_count == 1 else "were"
        return f"{finding.unrecovered_count} of its {finding.subject_count} objects {verb} not seen working again"
    return f"its {finding.subject_count} objects were all seen working again"
