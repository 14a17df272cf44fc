"""A bounded way to keep what a test printed."""

from collections import deque
from collections.abc import Callable, Iterable

from cisift.model.result import Line

LINE_CHARS = 2000
_END_LINES = 150
_ROOT_CAUSE = "Caused by: "  # kept from the middle too, as far as there is room


class Printout:
    """The first and last lines of a text of any length: runners state the cause at one end or the other."""

    __slots__ = ("_end_lines", "_head", "_tail")

    def __init__(self, lines: Iterable[Line] = (), end_lines: int = _END_LINES) -> None:
        self._end_lines = end_lines
        self._head = list(lines)
        self._tail: deque[Line] = deque(maxlen=end_lines)

    def add(self, line: Line) -> bool:
        """Returns whether it grew, or else dropped a line from its middle."""
        grows = len(self._tail) < self._end_lines
        if not grows and len(self._head) < 2 * self._end_lines and self._tail[0].text.lstrip().startswith(_ROOT_CAUSE):
            self._head.append(self._tail[0])
        (self._head if len(self._head) < self._end_lines else self._tail).append(line)
        return grows

    def add_all(self, count: int, lines_between: Callable[[int, int], Iterable[Line]]) -> None:
        """Asks only for the lines that it keeps."""
        room = min(count, max(0, self._end_lines - len(self._head)))
        self._head += lines_between(0, room)
        self._tail += lines_between(max(room, count - self._end_lines), count)

    @property
    def lines(self) -> list[Line]:
        return [*self._head, *self._tail]
