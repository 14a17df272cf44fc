"""Weighs a run's blocks against each other and against the baseline."""

from collections.abc import Sequence, Set
from math import exp

from msgspec import Struct

from cisift.find.builds.kinds import STRONG
from cisift.find.builds.ranker import pooled
from cisift.judge.builds.statement import Statement, statements
from cisift.model.result import BuildBlock

StepKey = tuple[str, int]  # a member, and a step in it

_FAMILIAR = -6.0  # added to the score of a line that a passing run has too
_FULLER = 3  # a runner names a failure as it happens, and later reports it in this many times more lines
_SOFTENING = 1.5  # the ranker is surer of itself on the tools that it was trained on than it should be on others


class RankedBlock(Struct, eq=False):
    block: BuildBlock
    score: float
    statement: Statement
    share: float = 1.0  # its probability among the run's blocks
    familiar: bool = False
    repeats: list["RankedBlock"] = []  # the same cause elsewhere

    @property
    def step_key(self) -> StepKey:
        return self.block.member, self.block.step

    @property
    def is_strong(self) -> bool:
        return any(line.kind in STRONG for line in self.statement.lines)

    def failed_beside(self, lead: "RankedBlock") -> bool:
        """Whether it explains another command that failed the same job."""
        is_elsewhere = self.block.member == lead.block.member and self.step_key != lead.step_key
        return is_elsewhere and self.block.step_state == "failed" and self.is_strong and not self.familiar


def rank(blocks: Sequence[BuildBlock], familiar: Set[int]) -> list[RankedBlock]:
    """One block for each cause, likeliest first."""
    by_cause: dict[str, RankedBlock] = {}
    for each in sorted((weigh(block, familiar) for block in blocks), key=lambda each: -each.score):
        first = by_cause.setdefault(each.statement.fingerprint, each)
        if first is each:
            continue
        if each.step_key == first.step_key and len(each.block.lines) > _FULLER * len(first.block.lines):
            each.score, each.repeats, first.repeats = first.score, [first, *first.repeats], []
            by_cause[each.statement.fingerprint] = each
        else:
            first.repeats.append(each)
    ranked = list(by_cause.values())
    _put_a_fresh_error_first(ranked)
    total = sum(exp(each.score / _SOFTENING) for each in ranked)
    for each in ranked:
        each.share = exp(each.score / _SOFTENING) / total
    return ranked


def _put_a_fresh_error_first(ranked: list[RankedBlock]) -> None:
    """Routine errors that end a step can outscore a new one far above them, though passing runs survive them."""
    if ranked and ranked[0].familiar:
        in_failed_step = (each for each in ranked if each.block.step_state in ("failed", "presumed"))
        fresh = next((each for each in in_failed_step if each.is_strong and not each.familiar), None)
        if fresh and fresh.score > ranked[0].score + _FAMILIAR:
            fresh.score = ranked[0].score
            ranked.remove(fresh)
            ranked.insert(0, fresh)


def weigh(block: BuildBlock, familiar: Set[int]) -> RankedBlock:
    ways = statements(block)
    usual = next(ways)
    is_familiar = usual.message.shape in familiar
    fresh = next((way for way in ways if way.message.shape not in familiar), None) if is_familiar else usual

    # The plain lines around a familiar error are part of the same familiar report.
    all_familiar = fresh is None and usual.message.kind in STRONG
    scores = [
        line.score + (_FAMILIAR if line.shape in familiar or (all_familiar and line.kind not in STRONG) else 0.0)
        for line in block.lines
        if line.score is not None
    ]
    return RankedBlock(block, pooled(scores) if scores else block.score, fresh or usual, familiar=fresh is None)
