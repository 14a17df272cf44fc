"""A run of whole lines, and the way back from each to its place in the member."""

import io
from bisect import bisect_left
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import lru_cache, partial
from itertools import accumulate

from msgspec import Struct

from cisift.match.regex import regex
from cisift.read.text.encoding import stored_length

STAMP = rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)"

_PREFIX_BYTES = 400
_STAMP = regex(rb"(%s)" % STAMP)
_FRAMING_STAMP = regex(  # at the start, after Tekton's "[task] " or `gh run view`'s "job<tab>step<tab>"
    rb"(?:[^\t]*+\t[^\t]*+\t|\S*\[[a-z][^\]]*+\]\S* )??(?:\xef\xbb\xbf)?\[?(%s)" % STAMP
)
_BUILDKITE_STAMP = regex(rb"\x1b_bk;t=(\d{10})")
_CLOCK = regex(STAMP + rb"|\d++\.\d++ |\d\d:\d\d:\d\d(?:[.,]\d++)?")  # what differs between one writer's prefixes


class Origin(Struct, frozen=True):
    line: int
    offset: int
    prefix: bytes  # the start of the line as uploaded, where its framing is


class RawLines(Struct):
    """Lines as uploaded, but in UTF-8."""

    data: bytes
    first_line: int
    offset: int
    encoding: str = "utf-8"
    cut: bool = False  # its one line was longer than the limit
    _offsets: list[int] = []
    _starts: list[int] = []  # the offsets that the lines would have in UTF-8

    def offsets(self) -> list[int]:
        if not self._offsets:
            self._offsets = self._starts = self._sums(len)
            if self.encoding != "utf-8":
                self._offsets = self._sums(partial(stored_length, encoding=self.encoding))
        return self._offsets

    def _sums(self, size: Callable[[bytes], int]) -> list[int]:
        return list(accumulate(map(size, io.BytesIO(self.data)), initial=self.offset))

    def _line(self, index: int) -> bytes:
        start, *end = self._starts[index : index + 2]
        return self.data[start - self.offset : end[0] - self.offset] if end else b""

    def locate(self, index: int) -> tuple[int, int]:
        return self.first_line + index, (self._offsets or self.offsets())[index]

    def origin(self, index: int) -> Origin:
        return Origin(*self.locate(index), self._line(index)[:_PREFIX_BYTES])

    def offset_within(self, index: int, column: int, text: bytes) -> int:
        """Where `text` is, given that it starts at `column` of the cleaned line; else where the line is."""
        start = self.locate(index)[1]
        line = self._line(index)
        found = line.find(text[:64], column)  # cleaning only removes, so it cannot be further left
        if found < 0:
            return start
        return start + (found if self.encoding == "utf-8" else stored_length(line[:found], self.encoding))


class Block(Struct):
    """Whole lines without framing, prefixes, colours or overwritten text. Each ends in a newline."""

    text: bytes
    line_count: int
    raw: RawLines
    framing: frozenset[str] = frozenset()
    origins: Sequence[Origin] | None = None  # only where joining fragments has moved the lines
    cut_lines: int = 0  # how many lost their end to the limit on a record
    interleaved: bool = False  # prefixes have shown that several programs write to this log
    repeated: set[int] = set()  # lines that BuildKit prints a second time when a step fails
    prefixed: bytes | None = None  # the text with its prefixes, if it had any
    _prefixes: list[bytes] | None = None
    _lines: list[bytes] = []
    _starts: Sequence[int] = ()

    def lines(self) -> list[bytes]:
        """With their newlines. Every scanner shares the list, so ask only once the text is final."""
        self._lines = self._lines or io.BytesIO(self.text).readlines()
        return self._lines

    def index_at(self, start: int) -> int:
        """The index of the line that starts at this position of the text."""
        self._starts = self._starts or list(accumulate(map(len, self.lines()), initial=0))
        return bisect_left(self._starts, start)

    def origin(self, index: int) -> Origin:
        return self.raw.origin(index) if self.origins is None else self.origins[index]

    def time(self, index: int) -> str | None:
        """When a line was printed, if the CI system or the container runtime says."""
        prefix = self.origin(index).prefix
        if seconds := _BUILDKITE_STAMP.match(prefix):
            return datetime.fromtimestamp(int(seconds[1]), UTC).isoformat()
        stamp = (self.framing and _FRAMING_STAMP.match(prefix)) or _STAMP.search(self._prefix(index))
        return stamp[1].decode() if stamp else None

    def source(self, index: int) -> bytes:
        """The prefix that names who wrote a line, such as `api |`. Empty if it had none."""
        task = self.origin(index).prefix.partition(b"]")[0] if "tekton" in self.framing else b""
        prefix = self._prefix(index)
        return task + _without_clock(prefix) if prefix else task

    def _prefix(self, index: int) -> bytes:
        if self.prefixed is None:
            return b""
        if self._prefixes is None:
            self._prefixes = list(map(bytes.removesuffix, self.prefixed.split(b"\n"), self.text.split(b"\n")))
        return self._prefixes[index]

    def locate(self, index: int) -> tuple[int, int]:
        """The number and the byte offset that a line has in the member."""
        if self.origins is None:
            return self.raw.locate(index)
        return self.origins[index].line, self.origins[index].offset

    def locate_all(self, start: int, stop: int) -> tuple[Sequence[int], Sequence[int]]:
        """The numbers and the offsets of the lines with these indexes."""
        if self.origins is None:
            return range(self.raw.first_line + start, self.raw.first_line + stop), self.raw.offsets()[start:stop]
        return [each.line for each in self.origins[start:stop]], [each.offset for each in self.origins[start:stop]]

    def locate_record(self, index: int, column: int, text: bytes) -> tuple[int, int]:
        """The same for the record `text`, which is `column` bytes into the line."""
        line, offset = self.locate(index)
        if column and self.origins is None:
            offset = self.raw.offset_within(index, column, text)
        return line, offset


@lru_cache(maxsize=256)
def _without_clock(prefix: bytes) -> bytes:
    return b" ".join(_CLOCK.sub(b"", prefix).split())
