"""Shortens every title. What a reader misses least goes first, and the reason last. The text is masked already."""

from collections.abc import Callable, Sequence
from functools import partial

from cisift.match.titles.clauses import first_sentences, main_clauses
from cisift.match.titles.names import cut_name, inner_name
from cisift.match.titles.trims import trimmed, without_folders, without_packages
from cisift.match.titles.values import with_short_data
from cisift.model.result import LONGEST_TITLE

EASY_TITLE, LONG_TITLE = 100, 125
BESIDES = "; "  # begins a part that the log does not give as the reason for the one before it
_VERY_LONG_TITLE = 150
_NAME, _REASON, _ALL = slice(0, 1), slice(1, -1), slice(None)


def fit(
    *parts: str, name: str = "", ending: str = "", key: str = "", easy: int = 0, longest: int = LONGEST_TITLE
) -> str:
    """The title "name: part: part ending", in which the words `key` are kept. Nothing goes below the length `easy`."""
    pieces = [name, *parts, ending]
    if len(title := _joined(pieces)) <= min(max(EASY_TITLE, easy), longest):
        return title
    # Over which length of the title, which of its pieces, and how. Each step is told the room that its piece has.
    steps: Sequence[tuple[int, slice, Callable[[str, int], str]]] = (
        (EASY_TITLE, _REASON, trimmed),
        (EASY_TITLE, _NAME, inner_name),
        (LONG_TITLE, _REASON, with_short_data),
        (LONG_TITLE, _NAME, partial(cut_name, shortest=72)),
        (_VERY_LONG_TITLE, _REASON, without_packages),
        (longest, _ALL, without_folders),
        (longest, _REASON, partial(first_sentences, key=key)),
        (longest, _NAME, partial(cut_name, shortest=40)),
    )
    for over, which, step in steps:
        limit = min(max(over, easy), longest)
        for at in reversed(range(len(pieces))[which]):
            if len(title) > limit and pieces[at]:
                pieces[at] = step(pieces[at], limit - len(title) + len(pieces[at]))
                title = _joined(pieces)
    if len(title) > longest and parts:
        reason = _joined(["", *pieces[_REASON], ""])
        pieces[_REASON] = [main_clauses(reason, longest - len(title) + len(reason), key)]
    return _joined(pieces)[:longest]


def shortened(message: str, length: int) -> str:
    """A message alone, which loses nothing while it fits."""
    return fit(message, easy=length, longest=length)


def _joined(pieces: Sequence[str]) -> str:
    name, *parts, ending = pieces
    text = ": ".join([*(part.rstrip(".!") for part in parts[:-1]), *parts[-1:]]).replace(f": {BESIDES}", BESIDES)
    return (f"{name}: " if name else "") + (text.rstrip(".") if ending else text) + ending
