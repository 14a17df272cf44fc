"""Makes one candidate of several with the same fingerprint, from different members or archives."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from itertools import chain, repeat, zip_longest
from typing import TypeVar

from cisift.find.services.titles import join_titles
from cisift.model.result import Candidate, Period

T = TypeVar("T")

_MAX_EVIDENCE = 5
_MAX_NAMES = 50
_MAX_PERIODS = 100


def combine(same: list[Candidate]) -> Candidate:
    same = sorted(same, key=lambda candidate: candidate.in_console)
    if same[0].kind == "stall":
        same.sort(key=lambda candidate: -(candidate.seconds or 0))  # the longest episode is the one to show
    first = same[0]
    weights = _subject_weights(same)
    subjects = sorted(weights, key=lambda subject: -weights[subject])
    kept = subjects[: max(_MAX_NAMES, len(first.subjects))]
    joins_titles = first.kind in ("error", "stall") and not first.writers
    unrecovered = _distinct(candidate.unrecovered for candidate in same)
    evidence = [piece for row in zip_longest(*(candidate.evidence for candidate in same)) for piece in row if piece]
    return replace(
        first,
        title=reduce(join_titles, sorted({candidate.title for candidate in same})) if joins_titles else first.title,
        evidence=first.evidence if first.kind == "stall" else evidence[: max(_MAX_EVIDENCE, len(first.evidence))],
        records=sum(candidate.records for candidate in same),
        incidents=sum(candidate.incidents for candidate in same),
        seconds=max((c.seconds for c in same if c.seconds is not None), default=None),
        subjects=kept,
        subject_weights=[weights[subject] for subject in kept] if any(weights.values()) else [],
        writers=_distinct(candidate.writers for candidate in same)[:_MAX_NAMES],
        # Names past an archive's cap cannot be compared, so they count as distinct.
        subject_count=len(subjects) + sum(max(c.subject_count - len(c.subjects), 0) for c in same),
        unrecovered=unrecovered[:_MAX_NAMES],
        unrecovered_count=len(unrecovered) + sum(max(c.unrecovered_count - len(c.unrecovered), 0) for c in same),
        periods=_spread([period for candidate in same for period in candidate.periods]),
        mentions=_distinct(candidate.mentions for candidate in same)[: max(_MAX_NAMES, len(first.mentions))],
        step=next((candidate.step for candidate in same if candidate.step), None),
        crash=any(candidate.crash for candidate in same),
        infrastructure=any(candidate.infrastructure for candidate in same),
    )


def _subject_weights(same: list[Candidate]) -> dict[str, int]:
    weights: dict[str, int] = {}
    for candidate in same:
        for subject, weight in zip(candidate.subjects, chain(candidate.subject_weights, repeat(0)), strict=False):
            earlier = weights.get(subject, 0)
            weights[subject] = max(earlier, weight) if candidate.kind == "stall" else earlier + weight
    return weights


def _distinct(lists: Iterable[list[T]]) -> list[T]:
    return list(dict.fromkeys(chain.from_iterable(lists)))


def _spread(periods: list[Period]) -> list[Period]:
    periods.sort(key=lambda period: period.start)
    if len(periods) <= _MAX_PERIODS:
        return periods
    return [periods[step * (len(periods) - 1) // (_MAX_PERIODS - 1)] for step in range(_MAX_PERIODS)]
