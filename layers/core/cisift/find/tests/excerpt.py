"""Numbered lines, and a bounded way to keep a stretch of them."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from cisift.match.redaction import redact

LINE_CHARS = 2000
_END_LINES = 150


class Line(NamedTuple):
    number: int
    offset: int
    text: str


def shorten(text: str) -> str:
    """Cut an over-long line. Secrets go first, since half of one is no longer recognized."""
    return text if len(text) <= LINE_CHARS else redact(text)[:LINE_CHARS]


class Excerpt:
    """The first and last lines of a text of any length: runners state the cause at one end or the other."""

    __slots__ = ("_head", "_tail")

    def __init__(self, lines: Iterable[Line] = ()) -> None:
        self._head: list[Line] = []
        self._tail: deque[Line] = deque(maxlen=_END_LINES)
        for line in lines:
            self.add(line)

    def add(self, line: Line) -> bool:
        """Returns whether the excerpt grew, or else dropped a line from its middle."""
        grows = len(self._tail) < _END_LINES
        (self._head if len(self._head) < _END_LINES else self._tail).append(line)
        return grows

    @property
    def lines(self) -> list[Line]:
        return [*self._head, *self._tail]
