"""Holds on to the few lines of a long log that may yet be shown."""

import io
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from cisift.find.builds.catalog import PLAIN, classify, find
from cisift.match.excerpt import shorten
from cisift.model.result import Line
from cisift.read.text import Block

_HELD_BYTES = 8 << 20
_LONGEST_LINE = 1000


class LineStore:
    """Lines by their index among the member's cleaned lines. Whole blocks wait here until `keep` picks from them."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self.lines: dict[int, Line] = {}
        self.claimed: set[int] = set()  # by a test runner
        self._patterns = patterns  # the user's, whose matches must survive the cutting of a line
        self._blocks: list[tuple[int, Block]] = []
        self._size = 0

    @property
    def is_full(self) -> bool:
        return self._size > _HELD_BYTES

    def add(self, block: Block, first_index: int, claimed: Iterable[int]) -> None:
        self.claimed.update(map(first_index.__add__, claimed))
        self._blocks.append((first_index, block))
        self._size += max(len(block.text), len(block.raw.data)) + 50 * block.line_count

    def texts(self) -> list[bytes]:
        """Of the blocks that still wait."""
        return [block.text for _, block in self._blocks]

    def keep(self, ranges: Iterable[range]) -> None:
        """Forget every line outside the ranges."""
        wanted = set().union(*ranges)
        self.lines = {index: line for index, line in self.lines.items() if index in wanted}
        self.claimed &= wanted
        in_order = sorted(wanted)
        for first, block in self._blocks:
            if here := in_order[bisect_left(in_order, first) : bisect_left(in_order, first + block.line_count)]:
                texts, (numbers, offsets) = io.BytesIO(block.text).readlines(), block.locate_all(0, block.line_count)
                for index in here:
                    at = index - first
                    self.lines[index] = Line(numbers[at], offsets[at], self._shorten(texts[at][:-1]))
        self._blocks, self._size = [], 0

    def _shorten(self, line: bytes) -> str:
        text = line.decode("utf-8", "replace")
        if len(text) <= _LONGEST_LINE:
            return text
        rule, valid = classify(line), text.encode()
        patterns = [*self._patterns, *(rule.patterns if rule is not PLAIN else ())]
        position = next((found for pattern in patterns if (found := find(pattern, valid))), 0)
        return shorten(text, _LONGEST_LINE, around=len(valid[:position].decode("utf-8", "ignore")))
