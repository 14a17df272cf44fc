"""Bounds the blocks that are stored of any number of members."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cisift.model.config import Rule
from cisift.model.result import BuildBlock

_MAX_BLOCKS = 24
_MAX_ENDINGS = 8
_MATCHES_PER_RULE = 3
_MAX_HASHES = 2000
_MAX_CONCLUSIVE = 4


def keep_best(blocks: Iterable[BuildBlock], hashes: Iterable[int]) -> tuple[list[BuildBlock], list[int]]:
    """Bound what is stored of any number of members, whatever their order."""
    ranked = sorted(blocks, key=lambda block: (-block.score, block.member, block.key_line))
    causes = [block for block in ranked if not block.ending and not block.user_rule]
    kept = causes[:_MAX_BLOCKS]
    kept += [block for block in causes[_MAX_BLOCKS:] if block.conclusive][:_MAX_CONCLUSIVE]
    order = {(block.member, block.step): position for position, block in reversed(list(enumerate(kept)))}
    endings = [block for block in ranked if block.ending]
    kept += sorted(endings, key=lambda block: order.get((block.member, block.step), len(kept)))[:_MAX_ENDINGS]
    for same_rule in by_user_rule(ranked).values():
        *first, last = same_rule[:_MATCHES_PER_RULE]
        kept += [*first, replace(last, matches=sum(block.matches for block in same_rule[len(first) :]))]
    return kept, sorted(set(hashes))[:_MAX_HASHES]


def by_user_rule(blocks: Sequence[BuildBlock]) -> dict[Rule, list[BuildBlock]]:
    matches: dict[Rule, list[BuildBlock]] = {}
    for block in blocks:
        if block.user_rule:
            matches.setdefault(block.user_rule, []).append(block)
    return matches
