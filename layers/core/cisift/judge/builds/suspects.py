"""Weighs a run's blocks against each other and against the baseline."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from math import exp

from cisift.find.builds.kinds import STRONG
from cisift.find.builds.ranker import pooled
from cisift.judge.builds.wording import Wording, wordings
from cisift.model.result import BuildBlock

Place = tuple[str, int]  # a member, and a step in it

_FAMILIAR = -6.0  # added to the score of a line that a passing run has too
_FULLER = 3  # a runner names a failure as it happens, and later reports it in this many times more lines
_DOUBT = 1.5  # the ranker is surer of itself on the tools that it was trained on than it should be on others


@dataclass(slots=True, eq=False)
class Suspect:
    block: BuildBlock
    score: float
    wording: Wording
    share: float = 1.0  # of the belief in all suspects
    familiar: bool = False
    repeats: list["Suspect"] = field(default_factory=list)  # the same cause elsewhere

    @property
    def place(self) -> Place:
        return self.block.member, self.block.step

    @property
    def is_strong(self) -> bool:
        return any(line.kind in STRONG for line in self.wording.lines)

    def failed_beside(self, lead: "Suspect") -> bool:
        """Whether it explains another command that failed the same job."""
        is_elsewhere = self.block.member == lead.block.member and self.place != lead.place
        return is_elsewhere and self.block.step_state == "failed" and self.is_strong and not self.familiar


def rank(blocks: Sequence[BuildBlock], familiar: Set[int]) -> list[Suspect]:
    """One suspect for each cause, likeliest first."""
    by_cause: dict[str, Suspect] = {}
    for suspect in sorted((weigh(block, familiar) for block in blocks), key=lambda suspect: -suspect.score):
        first = by_cause.setdefault(suspect.wording.fingerprint, suspect)
        if first is suspect:
            continue
        if suspect.place == first.place and len(suspect.block.lines) > _FULLER * len(first.block.lines):
            suspect.score, suspect.repeats, first.repeats = first.score, [first, *first.repeats], []
            by_cause[suspect.wording.fingerprint] = suspect
        else:
            first.repeats.append(suspect)
    suspects = list(by_cause.values())
    total = sum(exp(suspect.score / _DOUBT) for suspect in suspects)
    for suspect in suspects:
        suspect.share = exp(suspect.score / _DOUBT) / total
    return suspects


def weigh(block: BuildBlock, familiar: Set[int]) -> Suspect:
    names = wordings(block)
    usual = next(names)
    is_familiar = usual.message.shape in familiar
    fresh = next((name for name in names if name.message.shape not in familiar), None) if is_familiar else usual

    # The plain lines around a familiar error are part of the same familiar report.
    all_familiar = fresh is None and usual.message.kind in STRONG
    scores = [
        line.score + _FAMILIAR * (line.shape in familiar or (all_familiar and line.kind not in STRONG))
        for line in block.lines
        if line.score is not None
    ]
    return Suspect(block, pooled(scores) if scores else block.score, fresh or usual, familiar=fresh is None)
