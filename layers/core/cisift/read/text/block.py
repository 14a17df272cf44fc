"""A run of whole lines, and the way back from each to its place in the member."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from cisift.read.text.decorations import undecorate
from cisift.read.text.encoding import stored_length

STAMP = rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)"

_PREFIX_BYTES = 400
_STAMP = re.compile(STAMP)
_BUILDKITE_STAMP = re.compile(rb"\x1b_bk;t=(\d{10})")
_CLOCK = re.compile(STAMP + rb"(?: \w\w[OE]| std... [FP])?|\d++\.\d++ ")  # what differs between one writer's prefixes


class Origin(NamedTuple):
    line: int
    offset: int
    prefix: bytes  # the start of the line as uploaded, where its framing is


@dataclass(slots=True)
class RawLines:
    """Lines as uploaded, but in UTF-8."""

    data: bytes
    first_line: int
    offset: int
    encoding: str = "utf-8"
    cut: bool = False  # its one line was longer than the limit
    _lines: list[bytes] = field(default_factory=list)
    _offsets: list[int] = field(default_factory=list)

    def origin(self, index: int) -> Origin:
        if not self._lines:
            self._lines = [*io.BytesIO(self.data).readlines(), b""]
            size = len if self.encoding == "utf-8" else partial(stored_length, encoding=self.encoding)
            self._offsets = list(accumulate(map(size, self._lines), initial=self.offset))
        return Origin(self.first_line + index, self._offsets[index], self._lines[index][:_PREFIX_BYTES])

    def offset_within(self, index: int, column: int, text: bytes) -> int:
        """Where `text` is, given that it starts at `column` of the cleaned line; else where the line is."""
        start = self.origin(index).offset
        line = self._lines[index]
        found = line.find(text[:64], column)  # cleaning only removes, so it cannot be further left
        if found < 0:
            return start
        return start + (found if self.encoding == "utf-8" else stored_length(line[:found], self.encoding))


@dataclass(slots=True)
class Block:
    """Whole lines without framing, prefixes, colours or overwritten text. Each ends in a newline."""

    text: bytes
    line_count: int
    raw: RawLines
    framing: frozenset[str] = frozenset()
    origins: Sequence[Origin] | None = None  # only where joining fragments has moved the lines
    cut_lines: int = 0  # how many lost their end to the limit on a record
    interleaved: bool = False  # prefixes have shown that several programs write to this log
    repeated: set[int] = field(default_factory=set)  # lines that BuildKit prints a second time when a step fails
    _lines: list[bytes] = field(default_factory=list)

    def origin(self, index: int) -> Origin:
        return self.raw.origin(index) if self.origins is None else self.origins[index]

    def time(self, index: int) -> str | None:
        """When a line was printed, if the CI system or the container runtime says."""
        prefix = self.origin(index).prefix
        if seconds := _BUILDKITE_STAMP.match(prefix):
            return datetime.fromtimestamp(int(seconds[1]), UTC).isoformat()
        stamp = (self.framing and _STAMP.match(prefix)) or _STAMP.search(self._removed(index))
        return stamp[0].decode() if stamp else None

    def source(self, index: int) -> bytes:
        """The prefix that names who wrote a line, such as `api |`. Empty if it had none."""
        return b" ".join(_CLOCK.sub(b"", self._removed(index)).split())

    def _removed(self, index: int) -> bytes:
        if self.text is self.raw.data:
            return b""
        self._lines = self._lines or self.text.split(b"\n")
        prefix, line = undecorate(self.origin(index).prefix).rstrip(b"\n"), self._lines[index]
        if prefix.endswith(line):
            return prefix.removesuffix(line)
        return prefix.partition(line[:20])[0]  # only the start of a long line is kept

    def locate(self, index: int) -> tuple[int, int]:
        """The number and the byte offset that a line has in the member."""
        line, offset, _ = self.origin(index)
        return line, offset

    def locate_record(self, index: int, position: int, column: int, text: bytes) -> tuple[int, int]:
        """The same for the record `text`, which is `column` bytes into the line that starts at `position`."""
        if self.text is self.raw.data and self.raw.encoding == "utf-8":  # nothing was removed
            return self.raw.first_line + index, self.raw.offset + position + column
        line, offset, _ = self.origin(index)
        if column and self.origins is None:
            offset = self.raw.offset_within(index, column, text)
        return line, offset
