"""Puts into one line what a tool lays out over several: a list of names, a JSON object, a table."""

import re
from collections.abc import Sequence
from itertools import takewhile

from cisift.judge.builds.statement import BULLET, indent
from cisift.judge.builds.wording import readable, unmarked
from cisift.match.regex import regex
from cisift.model.result import BuildLine

ROW_KINDS = frozenset({"plain", "mention", "marked"})
NO_EXPLANATION = regex(
    r"""\s*?(?: at[ ] | ❯[ ] | [\w.$]+\(\w+\.java | Traceback[ ]                         # a trace
             | >\ \d+\ \| | (?:\ +-{3}|\+{3})\ \S | on\ line\ \d | \w*(?:dir|file):[ ]   # code, or a place
             | current\ directory: | [-+]\ (?:Expected|Received)$ | \+-\w
             | Required\ by | \W+begin[ ] | \#+\ [A-Z]+$ | Start\ +\d | last\ \d+\ log\ lines | Details:$ )""",
    re.VERBOSE,
)
_LISTED = 3  # entries of a list
_FIELD = regex(r'\s*"(?!message")(\w+)": "?([^{\[].*?)"?,?$')
_IN_TABLE = regex(r"\s*(?:[|│].*[|│]|[+┌├└][-─=+┬┼┴]+[+┐┤┘])\s*$")


def names_from(first: BuildLine, below: Sequence[BuildLine]) -> str:
    """The start of the list of names that `first` begins, if it does."""

    def is_a_name(row: BuildLine) -> bool:
        text = unmarked(row.text).rstrip()
        is_alone = len(BULLET.sub("", text).split()) == 1 and not text.endswith((":", ",", "{", "["))
        is_row = row.kind in ROW_KINDS and not NO_EXPLANATION.match(text)
        return is_row and is_alone and indent(text) == indent(first.text) and bool(readable(text))

    names = [readable(row.text) for row in takewhile(is_a_name, (first, *below[:_LISTED]))]
    return ", ".join(names[:_LISTED]) + ", …" * (len(names) > _LISTED) if names[1:] else ""


def fields_from(first: BuildLine, above: Sequence[BuildLine], below: Sequence[BuildLine]) -> str:
    """If `first` is a field of a JSON object: that, and then the first others of the object."""
    if not _FIELD.match(first.text):
        return ""
    before, after = (list(takewhile(lambda line: _FIELD.match(line.text), side)) for side in (above[::-1], below))
    rows = [first, *before[::-1], *after][: _LISTED + 1]
    return ", ".join(readable(_FIELD.sub(r"\1: \2", row.text)) for row in rows)


def only_row(above: Sequence[BuildLine], below: Sequence[BuildLine]) -> str:
    """Of a table beside a message, with its columns' names. Among several rows, nothing tells which one is meant."""
    for side, order in ((below, 1), (above[::-1], -1)):
        table = list(takewhile(lambda line: _IN_TABLE.match(line.text), side))[::order]
        rows = [re.split(r"\s*[|│]\s*", line.text.strip(" |│")) for line in table if re.search(r"\w", line.text)]
        if len(rows) == 2:
            cells = ((name, value) for name, value in zip(*rows, strict=False) if name != "(index)")
            return readable(", ".join(f"{name}: {value}" for name, value in cells if value))
    return ""
