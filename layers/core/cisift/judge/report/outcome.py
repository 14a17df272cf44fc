"""How a run ended, from what its archives state and hold."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

from cisift.find.verdict import doubts_about, outcome_of_tests, unread_parts
from cisift.model.result import Result
from cisift.model.run import Outcome, OutcomeSource, RunFacts

_WORST_FIRST: tuple[Outcome, ...] = ("failed", "aborted", "passed", "unknown")
_SUREST_FIRST = (*get_args(OutcomeSource), None)


class Verdict(NamedTuple):
    outcome: Outcome
    source: OutcomeSource | None = None
    reason: str | None = None


def worst_of(stated: Sequence[RunFacts]) -> RunFacts:
    def severity(facts: RunFacts) -> tuple[int, int]:
        return _WORST_FIRST.index(facts.outcome or "unknown"), _SUREST_FIRST.index(facts.outcome_source)

    return min(stated, key=severity, default=RunFacts())


def decide(whole: Result, stated: Sequence[RunFacts], *, parts: int | None, archives: int, unreadable: int) -> Verdict:
    """`whole` is what all the archives hold, and `stated` what each says of itself."""
    # One archive's tests have the last word only if the others hold no retry and no doubt.
    of_all_tests = outcome_of_tests(whole)
    worst = worst_of([each for each in stated if each.outcome_source != "tests" or each.outcome == of_all_tests])
    outcome, source = worst.outcome or "unknown", worst.outcome_source
    if whole.timed_out and outcome in ("aborted", "unknown"):
        return Verdict("failed", "ci", "it ran out of time")
    if outcome == "unknown":
        return Verdict("unknown", reason=next(iter(doubts_about(whole)), "no test ran" if whole.tests else None))
    if outcome != "passed":
        return Verdict(outcome, source)

    if parts and archives < parts:
        return Verdict("unknown", reason=f"only {archives} of its {parts} parts have arrived")
    # A log's closing line says nothing of the other logs, and one part says nothing of another.
    may_hide_a_failure = (source == "ci" and len(whole.coverage.members) > 1) or (parts and _has_silent_part(stated))
    if may_hide_a_failure and (unread := unread_parts(whole)):
        return Verdict("unknown", reason=unread[0])
    if parts and unreadable and _has_silent_part(stated):
        return Verdict("unknown", reason="one of its parts holds nothing readable")
    return Verdict("passed", source)


def _has_silent_part(stated: Sequence[RunFacts]) -> bool:
    return any(each.outcome in (None, "unknown") for each in stated)
