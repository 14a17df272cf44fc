"""Joins pieces of evidence that are neighbours in their file: a report orders them by worth, not for reading."""

from collections.abc import Sequence
from dataclasses import replace

from cisift.model.result import Evidence


def stitched(pieces: Sequence[Evidence]) -> list[Evidence]:
    """Each passage takes the place and the gist of its most telling piece."""
    passages: list[tuple[int, Evidence]] = []
    for rank, piece in sorted(enumerate(pieces), key=lambda ranked: (ranked[1].member, ranked[1].first_line)):
        if passages and (joined := _joined(passages[-1][1], piece)):
            earlier_rank, earlier = passages.pop()
            rank, piece = (
                min(rank, earlier_rank),
                replace(joined, gist=(piece if rank < earlier_rank else earlier).gist),
            )
        passages.append((rank, piece))
    return [passage for _, passage in sorted(passages, key=lambda ranked: ranked[0])]


def _joined(upper: Evidence, lower: Evidence) -> Evidence | None:
    gap = lower.first_line - upper.last_line - 1
    between = upper.after.split("\n")[:gap] if upper.after is not None else []
    if upper.member != lower.member or gap != len(between) or not (_is_whole(upper) and _is_whole(lower)):
        return None
    text = "\n".join([upper.text, *between, lower.text])
    return replace(upper, last_line=lower.last_line, text=text, after=lower.after)


def _is_whole(piece: Evidence) -> bool:
    return piece.text.count("\n") == piece.last_line - piece.first_line
