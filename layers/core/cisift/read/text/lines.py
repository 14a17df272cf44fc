"""Cuts a stream into runs of whole lines. The cuts depend on the content alone, never on the size of a read."""

import re
from collections.abc import Iterable, Iterator

from cisift.match.regex import regex
from cisift.read.text.block import RawLines
from cisift.read.text.encoding import stored_length

# Inside a JSON string a quote is escaped, so this can only be the gap between two records.
RECORD_GAP = regex(rb'\}[ \t\x1e]{0,8}+(?=\{ ?+"[\w@])')
# A line that is one long JSON list is read in pieces too, unless the list is a field of one record.
_OPENS_LIST = regex(rb'\[\[?\{ ?"|\{(?:(?!"(?:level|severity|msg))[^\n]){0,2000}?\[[\[{]')
_ELEMENT_GAP = regex(rb'[}\]],(?= ?[\[{] ?"[\w@])')
_GAP_BYTES = 16
_SEARCH_STEP = 1 << 14
_MOST_LINES = 1 << 15  # of a run: each costs its readers hundreds of bytes, however short it is


def last_record_gap(data: bytes | bytearray, end: int, between: re.Pattern[bytes] = RECORD_GAP) -> int:
    """Where the last JSON record before `end` that directly follows another starts, or 0."""
    for start in range(end - _SEARCH_STEP, -_SEARCH_STEP, -_SEARCH_STEP):
        gaps = [gap.end() for gap in between.finditer(data, max(start, 0), min(start + _SEARCH_STEP + _GAP_BYTES, end))]
        if gaps:
            return gaps[-1]
    return 0


def count_lines(data: bytes) -> int:
    # `replace` finds newlines with memchr, which on lines as long as a log's is faster than `count`.
    return len(data) - len(data.replace(b"\n", b""))


class LineCutter:
    def __init__(self, encoding: str, record_bytes: int, block_bytes: int) -> None:
        self._encoding = encoding
        self._record_bytes = record_bytes
        self._block_bytes = min(block_bytes, record_bytes + 1)
        self._buffer = bytearray()
        self._line = 1
        self._offset = 0
        self._skipping = False  # within the rest of an over-long line
        self._skipping_json = False
        self._list_line = 0  # the line that is being cut between the elements of a list

    def cut(self, chunks: Iterable[bytes]) -> Iterator[tuple[RawLines, int]]:
        """Yield lines, each run with how many it holds. A run ends before each multiple of the block's size."""
        missing = self._block_bytes
        for chunk in chunks:
            start = 0
            while start + missing <= len(chunk):
                yield from self._end_block(chunk, start, start + missing)
                start, missing = start + missing, self._block_bytes
            self._buffer += chunk[start:]
            missing -= len(chunk) - start
        yield from self._drain(keep=0)

    def _end_block(self, chunk: bytes, start: int, stop: int) -> Iterator[tuple[RawLines, int]]:
        buffer, view, end = self._buffer, memoryview(chunk), chunk.rfind(b"\n", start, stop) + 1
        if end and not self._skipping and len(buffer) + end - start <= self._record_bytes:
            yield from self._runs_of(b"".join((buffer, view[start:end])))  # as below, with one copy instead of two
            buffer[:] = view[end:stop]
            return
        buffer += view[start:stop]
        if not self._skipping and 0 < (end := buffer.rfind(b"\n") + 1) <= self._record_bytes:
            yield from self._take(end)
        else:
            yield from self._drain(keep=self._record_bytes + _GAP_BYTES)

    def _drain(self, keep: int) -> Iterator[tuple[RawLines, int]]:
        buffer = self._buffer
        while len(buffer) > keep:
            if self._skipping:
                self._skip(final=not keep)
                continue
            end = buffer.rfind(b"\n", 0, self._block_bytes) + 1 or buffer.find(b"\n", 0, self._record_bytes + 1) + 1
            if end:
                yield from self._take(end)
            elif len(buffer) <= self._record_bytes:
                yield from self._take(len(buffer))
            else:
                yield from self._shorten_line()

    def _shorten_line(self) -> Iterator[tuple[RawLines, int]]:
        limit = self._record_bytes
        if gap := last_record_gap(self._buffer, limit):
            yield from self._take(gap)
        elif (self._list_line == self._line or _OPENS_LIST.match(self._buffer)) and (
            gap := last_record_gap(self._buffer, limit, _ELEMENT_GAP)
        ):
            self._list_line = self._line
            yield from self._take(gap)
        elif (overwritten := self._buffer.rfind(b"\r", 0, limit - 1) + 1) > 1:
            self._drop(overwritten)  # a progress bar: nobody saw this part
        else:
            self._skipping = True
            self._skipping_json = self._buffer.startswith(b"{")
            ((lines, count),) = self._take(limit)
            lines.cut = True
            yield lines, count

    def _skip(self, final: bool) -> None:
        buffer = self._buffer
        newline = buffer.find(b"\n")
        gap = RECORD_GAP.search(buffer, 0, len(buffer) if newline < 0 else newline) if self._skipping_json else None
        if gap:
            self._drop(gap.end())
        elif newline >= 0:
            self._drop(newline + 1)
            self._line += 1
        else:
            self._drop(len(buffer) if final else len(buffer) - _GAP_BYTES)
            return
        self._skipping = False

    def _take(self, size: int) -> Iterator[tuple[RawLines, int]]:
        with memoryview(self._buffer) as view:
            data = bytes(view[:size])
        del self._buffer[:size]
        return self._runs_of(data)

    def _runs_of(self, data: bytes) -> Iterator[tuple[RawLines, int]]:
        newlines, ended = count_lines(data), data.endswith(b"\n")
        if newlines > _MOST_LINES:
            cut = data.rfind(b"\n", 0, len(data) // 2) + 1 or data.index(b"\n") + 1
            yield from self._runs_of(data[:cut])
            yield from self._runs_of(data[cut:])
            return
        lines = RawLines(data if ended else data + b"\n", self._line, self._offset, self._encoding)
        self._line += newlines
        self._offset += stored_length(data, self._encoding)
        yield lines, newlines + (not ended)

    def _drop(self, size: int) -> None:
        self._offset += stored_length(self._buffer[:size], self._encoding)
        del self._buffer[:size]
