"""Holds on to the few lines of a long log that may yet be shown."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence, Set
from operator import itemgetter

from cisift.find.builds.catalog import PLAIN, classify, find
from cisift.match.excerpt import shorten
from cisift.model.result import Line
from cisift.read.text import Block

_HELD_BYTES = 12 << 20
_LONGEST_LINE = 1000


class LineStore:
    """Lines by their index among the member's cleaned lines. Whole blocks wait here until `keep` picks from them.

    Few of the kept lines are ever shown, so a `Line` is made only on request.
    """

    def __init__(self, patterns: Sequence[str]) -> None:
        self.kept: dict[int, bytes] = {}  # in order, with their newlines; long ones are whole while their block is held
        self.claimed: set[int] = set()  # by a test runner
        self._patterns = patterns  # the user's, whose matches must survive the cutting of a line
        self._lines: dict[int, Line] = {}
        self._blocks: list[tuple[int, Block, Set[int]]] = []  # with its first index, and its claimed lines
        self._size = 0

    def __contains__(self, index: int) -> bool:
        return index in self.kept

    def __getitem__(self, index: int) -> Line:
        if index not in self._lines:
            text = self._shorten(self.kept[index][:-1])
            first, block, _ = self._blocks[bisect_right(self._blocks, index, key=itemgetter(0)) - 1]
            self._lines[index] = Line(*block.locate(index - first), text)
        return self._lines[index]

    def logged(self, index: int) -> bytes:
        """The line's text in valid UTF-8."""
        text = self.kept[index][:-1]
        if len(text) > _LONGEST_LINE:
            return self[index].text.encode()
        return text if text.isascii() else text.decode("utf-8", "replace").encode()

    @property
    def is_full(self) -> bool:
        return self._size > _HELD_BYTES

    def add(self, block: Block, first_index: int, claimed: Set[int]) -> None:
        self._blocks.append((first_index, block, claimed))
        self._size += len(block.text) + len(block.raw.data) + 100 * block.line_count

    def texts(self) -> list[bytes]:
        """Of the blocks that still wait."""
        return [block.text for _, block, _ in self._blocks]

    def keep(self, ranges: Iterable[range]) -> None:
        """Forget every line outside the ranges."""
        wanted = set().union(*ranges)
        self.kept = {index: text for index, text in self.kept.items() if index in wanted}
        self._lines = {index: line for index, line in self._lines.items() if index in wanted}
        self.claimed &= wanted
        in_order = sorted(wanted)
        for first, block, claimed in self._blocks:
            here = in_order[bisect_left(in_order, first) : bisect_left(in_order, first + block.line_count)]
            lines = block.lines() if here else []
            self.kept |= {index: lines[index - first] for index in here}
            self.claimed.update([index for index in here if index - first in claimed] if claimed else ())

    def release_blocks(self) -> None:
        self.kept = {index: f"{self[index].text}\n".encode() for index in self.kept}
        self._blocks, self._size = [], 0

    def _shorten(self, line: bytes) -> str:
        text = line.decode("utf-8", "replace")
        if len(text) <= _LONGEST_LINE:
            return text
        rule, valid = classify(line), text.encode()
        patterns = [*self._patterns, *(rule.patterns if rule is not PLAIN else ())]
        position = next((found for pattern in patterns if (found := find(pattern, valid))), 0)
        return shorten(text, _LONGEST_LINE, around=len(valid[:position].decode("utf-8", "ignore")))
