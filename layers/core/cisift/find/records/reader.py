"""Counts every record of a member, and hands on the few that are worth a closer look."""

import io
import re
from collections.abc import Callable, Container, Iterator, Mapping
from functools import cache
from itertools import pairwise
from typing import Protocol

from msgspec import MsgspecError

from cisift.find.records import json_format, traces
from cisift.find.records.fields import structured_record
from cisift.find.records.record import Level, Record
from cisift.find.records.text_formats import LOGFMT_OPENING, is_quiet_entry, text_formats, text_record
from cisift.match.patterns import line_finder, verbose
from cisift.read.text import Block
from cisift.read.text.decorations import without_quoted_colours
from cisift.read.text.lines import RECORD_GAP

_BLANK_LINE = re.compile(rb"\n(?=[ \t]*+\n)")
_CONTEXT_BYTES = 4096
_MAX_SOURCES = 256
_MAX_BLANKS = 2


class Interest(Protocol):
    """What the reader's client wants besides every error."""

    dull_messages: Container[str]  # a cache: `is_notable` has said no to these
    objects: Mapping[str, Container[str]]  # records about these: names, each with its namespaces
    object_keys: tuple[str, str]  # the fields that hold a name and a namespace

    def is_notable(self, message: str) -> bool: ...

    def may_be_notable(self, line: bytes) -> bool:
        """A quick look at a text entry that has not been parsed."""

    def take(self, record: Record) -> None: ...


@cache
def _possible_entries() -> Callable[..., Iterator[int]]:
    """Finds the lines that start like an entry, so that a build's other output is passed over in one search."""
    openings = {text_format.opening for text_format in text_formats()}
    choices = [r'\{ ?"', LOGFMT_OPENING, verbose(traces.CRASH_OPENING), *sorted(openings)]
    return line_finder("^(?:" + re.sub(r"\?P<\w+>", "?:", "|".join(choices)) + ")")


class _Source:
    """The latest entry of one writer, while continuation lines can still follow it."""

    __slots__ = ("blanks", "in_entry", "record")

    def __init__(self) -> None:
        self.in_entry = False
        self.record: Record | None = None
        self.blanks = 0


class RecordReader:
    def __init__(self, interest: Interest) -> None:
        self.entries = 0  # records with a level of their own
        self.plain_lines = 0  # other lines that continue nothing; each is a record too
        self.errors = 0
        self._interest = interest
        self._glance = json_format.Glance()
        self._source = _Source()
        self._sources: dict[bytes, _Source] = {}
        self._block: Block
        self._earlier_text = b""

    @property
    def is_service_log(self) -> bool:
        return self.entries > 0 and self.entries >= self.plain_lines

    def feed(self, block: Block) -> None:
        self._block = block
        text = block.text
        if block.interleaved:
            self._read_interleaved(text)
        else:
            self._read(text)
        self._earlier_text = (self._earlier_text + text[-_CONTEXT_BYTES:])[-_CONTEXT_BYTES:]

    def close(self) -> None:
        for source in [self._source, *self._sources.values()]:
            self._source = source
            self._end_entry()

    def _read(self, text: bytes) -> None:
        position = index = 0
        may_be_notable = self._interest.may_be_notable
        while position < len(text):
            if text.startswith(b'{"', position):
                position, index = self._read_json_lines(text, position, index)
                continue
            end = text.index(b"\n", position)
            line = text[position:end]
            if is_quiet_entry(line) and not may_be_notable(line):
                if self._source.record:
                    self._end_entry()
                self._source.in_entry, self._source.blanks = True, 0
                self.entries += 1
            else:
                self._read_line(line, index, position)
            position, index = end + 1, index + 1
            if not self._source.in_entry:
                position, index = self._skip_plain_lines(text, position, index)

    def _skip_plain_lines(self, text: bytes, position: int, index: int) -> tuple[int, int]:
        end = next(_possible_entries()(text, position), len(text))
        if end > position:
            lines = text.count(b"\n", position, end)
            self.plain_lines += lines - len(_BLANK_LINE.findall(text, position - 1, end))
            index += lines
        return end, index

    def _read_interleaved(self, text: bytes) -> None:
        position = 0
        for index, line in enumerate(text.split(b"\n")[:-1]):
            name = self._block.source(index)
            if name in self._sources or len(self._sources) < _MAX_SOURCES:
                self._source = self._sources.setdefault(name, _Source())
            self._read_line(line, index, position)
            position += len(line) + 1

    def _read_json_lines(self, text: bytes, position: int, index: int) -> tuple[int, int]:
        lines = io.BytesIO(text)
        lines.seek(position)
        while True:
            dull, line = self._pass_dull(lines)
            index += dull
            position = lines.tell() - len(line)
            if not line.startswith(b'{"'):
                return position, index
            self._read_line(line[:-1], index, position)
            index += 1

    def _pass_dull(self, entries: Iterator[bytes]) -> tuple[int, bytes]:
        """The hot loop: count JSON records up to the first that needs more than a glance, and return that."""
        interest = self._interest
        decode, quiet_levels = self._glance.decode, self._glance.quiet_levels
        dull_messages, is_notable, objects = interest.dull_messages, interest.is_notable, interest.objects
        count, unfinished = 0, self._source.record is not None
        for entry in entries:
            try:
                seen = decode(entry)
            except (MsgspecError, ValueError, RecursionError):
                break
            if unfinished:
                self._end_entry()  # may add to `objects`, and change the fields that name them
                unfinished = False
                if decode is not self._glance.decode:
                    break
            if seen.level not in quiet_levels or (seen.message not in dull_messages and is_notable(seen.message)):
                break
            if seen.name in objects and seen.namespace in objects[seen.name]:
                break
            count += 1
        else:
            entry = b""
        if count:
            self.entries += count
            self._source.in_entry = True
        return count, entry

    def _read_line(self, line: bytes, index: int, position: int) -> None:
        record = self._whole_json(line) if line.startswith(b"{") else None
        if record is None and (b'{"' in line or line.startswith(b'{ "')):
            if line.startswith(b"{") or (RECORD_GAP.search(line) and text_record(line[:_CONTEXT_BYTES])):
                self._read_run_together(line, index, position)
                return
            record = self._whole_json(line.lstrip()) if line.lstrip().startswith(b"{") else None
        record = record or text_record(line) or self._crash(line)
        if record:
            self._start_entry(record, index, position)
        else:
            self._continue_entry(line, index)

    def _read_run_together(self, line: bytes, index: int, position: int) -> None:
        starts = [0, *(gap.end() for gap in RECORD_GAP.finditer(line)), len(line)]
        pieces = (line[start:end] for start, end in pairwise(starts))
        number = 0
        while True:
            dull, piece = self._pass_dull(pieces)
            if not piece:
                return
            number += dull
            self._read_piece(piece.rstrip(b" \t\x1e"), index, position, starts[number])
            number += 1

    def _read_piece(self, piece: bytes, index: int, position: int, column: int) -> None:
        if (fields := json_format.decode(piece)) is not None:
            self._glance.learn(fields)
            records = [(0, structured_record(fields, piece))]
        else:
            records = [(start, self._lone_entry(entry)) for start, entry in json_format.separate(piece)]
        for start, record in records:
            if record:
                self._start_entry(record, index, position, column + start)
            else:
                self._end_entry()
                self.plain_lines += 1

    def _lone_entry(self, entry: bytes) -> Record | None:
        if not entry.startswith(b"{"):
            return text_record(entry)
        return structured_record(json_format.decode(entry) or json_format.salvage(entry), entry)

    def _whole_json(self, line: bytes) -> Record | None:
        # A long line is most likely many records, and orjson would reserve memory for all of it.
        fields = json_format.decode(line) if len(line) < 1 << 16 else None
        if fields is None:
            return None
        self._glance.learn(fields)
        return structured_record(fields, line)

    def _crash(self, line: bytes) -> Record | None:
        # In a build's console a trace is output like any other, and weighed with the rest.
        return traces.crash_record(line, self._source.record) if self.is_service_log else None

    def _start_entry(self, record: Record, index: int, position: int, column: int | None = None) -> None:
        source = self._source
        if source.record:
            self._end_entry()
        self.entries += 1
        source.record, source.in_entry, source.blanks = record, True, 0
        if record.level >= Level.ERROR or self._interest.is_notable(record.message):
            record.line, record.offset = self._block.locate_record(index, position, column or 0, record.text)
            record.last_line = record.line
            if b"1b[" in record.text or b"1B[" in record.text:
                record.message, record.error = map(without_quoted_colours, (record.message, record.error))
                record.text = without_quoted_colours(record.text.decode("utf-8", "replace")).encode()
            if record.time is None or not _has_year(record.time):
                record.time = self._block.time(index) or record.time
            if column is None:
                before = self._block.text[max(0, position - _CONTEXT_BYTES) : position]
                record.before = (
                    before if position >= _CONTEXT_BYTES else (self._earlier_text + before)[-_CONTEXT_BYTES:]
                )

    def _continue_entry(self, line: bytes, index: int) -> None:
        source = self._source
        if not line.strip():
            source.blanks += 1
            if source.blanks > _MAX_BLANKS:
                self._end_entry()
        elif source.in_entry and traces.continues(source.record, line):
            if source.record and source.record.level >= Level.ERROR:
                for kept in [b""] * source.blanks + [line]:
                    traces.extend(source.record, kept)
                source.record.last_line = self._block.locate(index)[0]
            elif source.record:
                traces.extend(source.record, line)
            source.blanks = 0
        else:
            self._end_entry()
            self.plain_lines += 1

    def _end_entry(self) -> None:
        source = self._source
        record, source.record, source.in_entry, source.blanks = source.record, None, False, 0
        if record is None:
            return
        if record.crash and not record.trace and not record.text.startswith((b"panic", b"fatal", b"FATAL")):
            self.entries -= 1  # "Error: ..." with no stack under it is only a line
            self.plain_lines += 1
            return
        self.errors += record.level >= Level.ERROR
        if record.line or self._interest.objects:
            self._interest.take(record)
        if record.level >= Level.ERROR:
            self._glance.watch(self._interest.object_keys)


def _has_year(time: object) -> bool:
    return not isinstance(time, str) or time[4:5] in ("-", "/") or time[:10].isdecimal()
