"""A bounded way to keep what a test printed."""

from collections import deque
from collections.abc import Iterable

from cisift.model.result import Line

LINE_CHARS = 2000
_END_LINES = 150
_TELLING = ("Caused by: ", "E   ")  # kept from the middle too, as far as there is room


class Printout:
    """The first and last lines of a text of any length: runners state the cause at one end or the other."""

    __slots__ = ("_head", "_tail")

    def __init__(self, lines: Iterable[Line] = ()) -> None:
        self._head = list(lines)
        self._tail: deque[Line] = deque(maxlen=_END_LINES)

    def add(self, line: Line) -> bool:
        """Returns whether it grew, or else dropped a line from its middle."""
        grows = len(self._tail) < _END_LINES
        if not grows and len(self._head) < 2 * _END_LINES and self._tail[0].text.lstrip().startswith(_TELLING):
            self._head.append(self._tail[0])
        (self._head if len(self._head) < _END_LINES else self._tail).append(line)
        return grows

    @property
    def lines(self) -> list[Line]:
        return [*self._head, *self._tail]
