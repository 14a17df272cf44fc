"""The latest lines of a log, for the markers whose meaning depends on what came just before them."""

from collections import deque
from collections.abc import Iterator
from datetime import datetime

from cisift.match.regex import regex
from cisift.read.text import Block

_REACH = 250  # lines
_HELD_BYTES = 2 << 20
_HANG_SECONDS = 600
_STOPPING_SECONDS = 15  # a runner gives a process about ten to react to its signal
_STOPPING = regex(rb"(?i)interrupt|terminat|cancel|signal|\bSIG[A-Z]{3}")


class RecentLines:
    def __init__(self) -> None:
        self.count = 0
        self._blocks: deque[tuple[int, Block]] = deque()  # each with the index of its first line

    def add(self, block: Block) -> None:
        blocks = self._blocks
        while len(blocks) > 1 and (
            self.count - blocks[1][0] > _REACH or sum(len(held.text) for _, held in blocks) > _HELD_BYTES
        ):
            blocks.popleft()
        blocks.append((self.count, block))
        self.count += block.line_count

    def backwards(self, last: int, first: int = 0) -> Iterator[tuple[bytes, int]]:
        """The lines that are not blank, from `last` up to `first`, each with its index."""
        for start, block in reversed(self._blocks):
            indexes = range(min(last, start + block.line_count - 1), max(first, start, last - _REACH) - 1, -1)
            lines = block.lines() if indexes else []
            for index in indexes:
                if not (line := lines[index - start]).isspace():
                    yield line[:-1], index

    def time(self, index: int) -> float | None:
        """The time that the CI system gave one of these lines."""
        return next(time_of(block, index - start) for start, block in reversed(self._blocks) if start <= index)

    def follows_a_hang(self, index: int) -> bool:
        """Whether nothing was printed for ten minutes before this line, but for a process that is being stopped."""
        lines = self.backwards(index)
        now, earliest = self.time(next(lines)[1]), self.time(max(index - _REACH, self._blocks[0][0]))
        if not now or now - (earliest or 0) < _HANG_SECONDS:
            return False
        last_words: list[bytes] = []
        for text, at in lines:
            if (time := self.time(at)) and now - time > _STOPPING_SECONDS:
                return now - time >= _HANG_SECONDS and (not last_words or any(map(_STOPPING.search, last_words)))
            if time:
                last_words.append(text)
        return False


def time_of(block: Block, index: int) -> float | None:
    try:
        return datetime.fromisoformat(block.time(index) or "").timestamp()
    except ValueError:
        return None
