"""The limits on findings. The least important causes are counted in one, so that no error record goes missing."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from cisift.match.masks import fingerprint
from cisift.model.result import Candidate

OVERFLOW_FINGERPRINT = fingerprint("overflow")

_KEPT_FOR_EACH_SHOWN = 10
_SAMPLE_EVIDENCE = 3
_BRIEF_NAMES = 3


def keep_for_judging(candidates: Sequence[Candidate], limit: int) -> list[Candidate]:
    """Far more than a report shows, since only the baseline can tell which is new. Those past `limit` are brief."""
    return cap_candidates(candidates, limit * _KEPT_FOR_EACH_SHOWN, in_full=limit)


def cap_candidates(
    candidates: Sequence[Candidate],
    limit: int,
    times_seen: Callable[[str], int] | None = None,
    *,
    in_full: int | None = None,
) -> list[Candidate]:
    """At most `limit` candidates, in the order given. One last candidate stands for those left out.

    It absorbs those that already stand for others (`overflow`). `times_seen` says how many earlier runs have a
    fingerprint: the familiar ones are dropped first.
    """
    in_full = in_full or limit
    named = [candidate for candidate in candidates if not candidate.overflow]
    if len(named) == len(candidates) <= in_full:
        return named
    room = limit if len(named) == len(candidates) <= limit else max(limit - 1, 0)
    places = {id(each): place for place, each in enumerate(_by_importance(named, in_full, times_seen)[:room])}
    kept = [each if places[id(each)] < in_full else _brief(each) for each in named if id(each) in places]
    rest = [candidate for candidate in candidates if id(candidate) not in places]
    return [*kept, _stand_in(rest)] if rest else kept


def _by_importance(
    candidates: Sequence[Candidate], room: int, times_seen: Callable[[str], int] | None
) -> list[Candidate]:
    failures = [c for c in candidates if c.kind in ("test", "build") and not c.flaky and not c.crash]
    crashes = [c for c in candidates if c.crash]
    flaky = [c for c in candidates if c.flaky and not c.crash]
    others = sorted((c for c in candidates if c.kind in ("error", "stall") and not c.crash), key=_importance)
    if times_seen:
        for group in (failures, crashes, others, flaky):
            group.sort(key=lambda c: (c.fold_reason is not None, times_seen(c.fingerprint)))
    groups = (_causes_in_turn(failures), _causes_in_turn(crashes), others, _causes_in_turn(flaky))
    # Each group has a share of its own, or thousands of failed tests would crowd out the crash behind them.
    share = max((room - 1) // 10, 1)
    return [c for group in groups for c in group[:share]] + [c for group in groups for c in group[share:]]


def _causes_in_turn(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The first of every cause, then the second of every cause: many failures of one never push out another."""
    turns: Counter[str] = Counter()

    def turn(candidate: Candidate) -> int:
        turns[candidate.cause or candidate.fingerprint] += 1
        return turns[candidate.cause or candidate.fingerprint]

    return sorted(candidates, key=turn)


def _importance(candidate: Candidate) -> tuple[bool, bool, bool, int, str]:
    """The fingerprint settles ties, so that two runs keep the same causes whatever their order in the logs."""
    is_noise, is_plain_error = candidate.fold_reason is not None, candidate.kind != "stall" and candidate.rule is None
    return is_noise, is_plain_error, not candidate.unrecovered_count, -candidate.incidents, candidate.fingerprint


def _brief(candidate: Candidate) -> Candidate:
    names, evidence = max(len(candidate.subjects), len(candidate.mentions), len(candidate.periods)), candidate.evidence
    if names <= _BRIEF_NAMES and (not evidence or not (evidence[1:] or evidence[0].before or evidence[0].after)):
        return candidate
    return replace(
        candidate,
        evidence=[replace(piece, before=None, after=None) for piece in evidence[:1]],
        subjects=candidate.subjects[:_BRIEF_NAMES],
        unrecovered=candidate.unrecovered[:_BRIEF_NAMES],
        mentions=candidate.mentions[:_BRIEF_NAMES],
        periods=candidate.periods[:_BRIEF_NAMES],
    )


def _stand_in(rest: Sequence[Candidate]) -> Candidate:
    errors = [candidate for candidate in rest if candidate.kind == "error"]
    return Candidate(
        fingerprint=OVERFLOW_FINGERPRINT,
        kind="error" if errors else rest[0].kind,
        title="Other causes, past the limit on findings",
        evidence=[piece for candidate in (errors or rest)[:_SAMPLE_EVIDENCE] for piece in candidate.evidence[:1]],
        records=sum(candidate.records for candidate in errors),
        incidents=sum(candidate.incidents for candidate in rest),
        overflow=True,
    )
