"""Measures, cuts and wraps text by the columns that it takes on a terminal."""

import unicodedata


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
