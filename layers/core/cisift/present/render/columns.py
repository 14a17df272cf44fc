"""Measures, cuts, wraps and tabulates text by the columns that it takes on a terminal."""

import unicodedata
from collections.abc import Sequence

from cisift.present.summary.plain import inert

_WIDEST_CELL = 28
_NARROWEST_LAST_CELL = 30
_MOST_CELL_LINES = 3


def columns(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_columns_of, text))


def _columns_of(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def _fitting(text: str, width: int) -> int:
    """How many leading characters fit."""
    if text.isascii():
        return min(len(text), width)
    used = 0
    for index, character in enumerate(text):
        used += _columns_of(character)
        if used > width:
            return index
    return len(text)


def cut(text: str, width: int) -> str:
    return text if columns(text) <= width else text[: _fitting(text, width - 1)].rstrip() + "…"


def wrap(text: str, width: int, most: int = 20) -> list[str]:
    """Break at spaces where there are some. What needs more than `most` lines is cut."""
    lines: list[str] = []
    while len(lines) < most - 1 and columns(text) > width:
        end = max(1, _fitting(text, width))
        space = text.rfind(" ", width // 3, end + 1)
        # A word that must be broken anyway may as well start on this line.
        if space > 0 and len(text[space + 1 : space + 2 + width].partition(" ")[0]) <= width:
            end = space
        lines.append(text[:end].rstrip())
        text = text[end:].lstrip()
    return [*lines, cut(text, width)]


def table(headings: Sequence[str], rows: Sequence[Sequence[str]], width: int) -> list[str]:
    """The last column takes the width that the others leave, and wraps: it holds a title, which ends in the reason."""
    if not rows:
        return []
    cells = [[inert(cell) for cell in row] for row in (headings, *rows)]
    widths = [min(max(map(columns, column)), _WIDEST_CELL) for column in zip(*cells, strict=True)][:-1]
    indent = sum(widths) + 2 * len(widths)
    lines = []
    for *others, last in cells:
        first, *rest = wrap(last, max(width - indent, _NARROWEST_LAST_CELL), _MOST_CELL_LINES)
        lines += ["  ".join([*map(_padded, others, widths), first]).rstrip(), *(" " * indent + each for each in rest)]
    return lines


def _padded(cell: str, width: int) -> str:
    fitting = cut(cell, width)
    return fitting + " " * (width - columns(fitting))
