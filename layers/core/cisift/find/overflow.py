"""The limit on findings: the least important causes are counted in one, so that no error record goes missing."""

from collections.abc import Sequence

from cisift.match.masks import fingerprint
from cisift.model.result import Candidate

OVERFLOW_FINGERPRINT = fingerprint("overflow")

_SAMPLE_EVIDENCE = 3


def cap_candidates(candidates: Sequence[Candidate], limit: int) -> list[Candidate]:
    """At most `limit` candidates, in the order given. One last candidate stands for those left out.

    Candidates that already stand for others (`overflow`) are absorbed by it.
    """
    named = [candidate for candidate in candidates if not candidate.overflow]
    if len(named) == len(candidates) <= limit:
        return named
    kept = _most_important(named, max(limit - 1, 0))
    rest = [candidate for candidate in candidates if id(candidate) not in kept]
    return [*(candidate for candidate in named if id(candidate) in kept), _stand_in(rest)]


def _most_important(candidates: Sequence[Candidate], room: int) -> set[int]:
    failures = [c for c in candidates if c.kind in ("test", "build") and not c.flaky and not c.crash]
    crashes = [c for c in candidates if c.crash]
    flaky = [c for c in candidates if c.flaky and not c.crash]
    others = sorted((c for c in candidates if c.kind in ("error", "stall") and not c.crash), key=_importance)
    groups = (failures, crashes, others, flaky)
    # Each group has a share of its own, or thousands of failed tests would crowd out the crash behind them.
    share = max(room // 10, 1)
    queue = [c for group in groups for c in group[:share]] + [c for group in groups for c in group[share:]]
    return {id(candidate) for candidate in queue[:room]}


def _importance(candidate: Candidate) -> tuple[bool, bool, bool, int]:
    return (
        candidate.fold_reason is not None,
        candidate.kind != "stall" and candidate.rule is None,
        not candidate.unrecovered_count,
        -candidate.incidents,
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
