"""Holds on to the few lines of a long log that may yet be shown."""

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
        self.claimed.update(first_index + index for index in claimed)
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
        for first, block in self._blocks:
            if indexes_here := [index for index in wanted if first <= index < first + block.line_count]:
                texts = block.text.split(b"\n")
                for index in indexes_here:
                    self.lines[index] = Line(*block.locate(index - first), self._shorten(texts[index - first]))
        self._blocks, self._size = [], 0

    def _shorten(self, line: bytes) -> str:
        text = line.decode("utf-8", "replace")
        if len(text) <= _LONGEST_LINE:
            return text
        rule, valid = classify(line), text.encode()
        patterns = [*self._patterns, *(rule.patterns if rule is not PLAIN else ())]
        position = next((found for pattern in patterns if (found := find(pattern, valid))), 0)
        return shorten(text, _LONGEST_LINE, around=len(valid[:position].decode("utf-8", "ignore")))
