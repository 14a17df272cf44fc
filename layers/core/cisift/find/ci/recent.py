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
        self._blocks: deque[tuple[int, Block, list[bytes]]] = deque()  # with their lines, once they are needed

    def add(self, block: Block) -> None:
        blocks = self._blocks
        while len(blocks) > 1 and (
            self.count - blocks[1][0] > _REACH or sum(len(held.text) for _, held, _ in blocks) > _HELD_BYTES
        ):
            blocks.popleft()
        blocks.append((self.count, block, []))
        self.count += block.line_count

    def backwards(self, last: int, first: int = 0) -> Iterator[tuple[bytes, int]]:
        """The lines that are not blank, from `last` up to `first`, each with its index."""
        for start, block, lines in reversed(self._blocks):
            indexes = range(min(last, start + block.line_count - 1), max(first, start, last - _REACH) - 1, -1)
            if indexes and not lines:
                lines += block.text.split(b"\n")
            for index in indexes:
                if lines[index - start].strip():
                    yield lines[index - start], index

    def time(self, index: int) -> float | None:
        """The time that the CI system gave one of these lines."""
        return next(time_of(block, index - start) for start, block, _ in reversed(self._blocks) if start <= index)

    def follows_a_hang(self, index: int) -> bool:
        """Whether nothing was printed for ten minutes before this line, but for a process that is being stopped."""
        (_, latest), *lines = self.backwards(index)
        now = self.time(latest)
        if not now or not lines or now - (self.time(lines[-1][1]) or 0) < _HANG_SECONDS:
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
