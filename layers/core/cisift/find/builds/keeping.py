"""Bounds the blocks that are stored of any number of members."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cisift.find.builds.kinds import STRONG
from cisift.model.config import Rule
from cisift.model.result import BuildBlock, BuildLine

_MAX_BLOCKS = 24
MAX_ENDINGS = 8
_MATCHES_PER_RULE = 3
MAX_SPARES = 4000
_MAX_HASHES = 4000
_MAX_CONCLUSIVE = 4


def keep_best(blocks: Iterable[BuildBlock], hashes: Iterable[int]) -> tuple[list[BuildBlock], list[int]]:
    """Bound what is stored of any number of members, whatever their order."""
    ranked = sorted(blocks, key=lambda block: (-block.score, block.member, block.key_line))
    causes = [block for block in ranked if not (block.ending or block.user_rule or block.spare)]
    kept = causes[:_MAX_BLOCKS]
    kept += [block for block in causes[_MAX_BLOCKS:] if block.conclusive][:_MAX_CONCLUSIVE]
    order = {(block.member, block.step): position for position, block in reversed(list(enumerate(kept)))}
    endings = [block for block in ranked if block.ending]
    kept += sorted(endings, key=lambda block: order.get((block.member, block.step), len(kept)))[:MAX_ENDINGS]
    for same_rule in by_user_rule(ranked).values():
        *first, last = same_rule[:_MATCHES_PER_RULE]
        kept += [*first, replace(last, matches=sum(block.matches for block in same_rule[len(first) :]))]
    spares: dict[int, BuildBlock] = {}
    whole = set(map(id, kept))
    for block in ranked:
        if id(block) not in whole and not (block.ending or block.user_rule) and len(spares) < MAX_SPARES:
            key = next(line for line in block.lines if line.number == block.key_line)
            if key.kind in STRONG and key.shape not in spares:
                spares[key.shape] = block if block.spare else _as_spare(block, key)
    return [*kept, *spares.values()], sorted(set(hashes))[:_MAX_HASHES]


def _as_spare(block: BuildBlock, key: BuildLine) -> BuildBlock:
    return replace(block, lines=[key], before=None, after=None, spare=True)


def by_user_rule(blocks: Sequence[BuildBlock]) -> dict[Rule, list[BuildBlock]]:
    matches: dict[Rule, list[BuildBlock]] = {}
    for block in blocks:
        if block.user_rule:
            matches.setdefault(block.user_rule, []).append(block)
    return matches
