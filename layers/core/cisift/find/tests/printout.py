"""A bounded way to keep what a test printed."""

import re
from collections import deque
from collections.abc import Callable, Iterable

from cisift.match.regex import regex
from cisift.model.result import Line

LINE_CHARS = 2000
_END_LINES = 150
_REASON = regex(
    r"""\s*+ (?: Caused\ by: | Error\ Trace: | thread\ '.*\ panicked\ at\                 # the JVM, testify, Rust
               | \w++(?<=_test)\.go:\d++:\ (?!\d) .{0,80}? (?:want|expected|[Ff]ailed\ to|imed\ out)
             )""",
    re.VERBOSE,
)
_REASON_LINES = 12


class Printout:
    """The first and last lines of a text of any length, and from its middle the last that may state the reason."""

    __slots__ = ("_end_lines", "_head", "_in_error", "_middle", "_tail", "_wanted")

    def __init__(self, lines: Iterable[Line] = (), end_lines: int = _END_LINES) -> None:
        self._end_lines = end_lines
        self._head = list(lines)
        self._middle: list[Line] = []
        self._tail: deque[Line] = deque(maxlen=end_lines)
        self._wanted = 0  # further lines of a reason in the middle
        self._in_error = False

    def add(self, line: Line) -> bool:
        """Returns whether it grew, or else dropped a line from its middle."""
        grows = len(self._tail) < self._end_lines
        if not grows and self._end_lines == _END_LINES:
            grows = self._sift(self._tail[0])
        (self._head if len(self._head) < self._end_lines else self._tail).append(line)
        return grows

    def add_all(self, count: int, lines_between: Callable[[int, int], Iterable[Line]]) -> None:
        """Asks only for the lines that it keeps, unless that would lose the start of pytest's error."""
        room = min(count, max(0, self._end_lines - len(self._head)))
        self._head += lines_between(0, room) if room else ()
        if room == count:
            return
        start = max(room, count - self._end_lines)
        tail = list(lines_between(start, count))
        kept = [*self._tail, *tail][-self._end_lines :]
        if kept and _is_pytests_error(kept[0]):
            for line in (*lines_between(room, start), *tail):
                self.add(line)
        else:
            self._tail += tail

    @property
    def lines(self) -> list[Line]:
        return [*self._head, *self._middle, *self._tail]

    def _sift(self, line: Line) -> bool:
        """Returns whether the middle grew."""
        was_in_error, self._in_error = self._in_error, _is_pytests_error(line)
        if (self._in_error and not was_in_error) or _REASON.match(line.text):
            self._wanted = _REASON_LINES
        if not self._wanted:
            return False
        self._wanted -= 1
        self._middle.append(line)
        is_full = len(self._middle) > _END_LINES
        del self._middle[:-_END_LINES]
        return not is_full


def _is_pytests_error(line: Line) -> bool:
    return line.text[:2] in ("E ", "E")
