"""Finds the records among a member's lines, in whatever format and wrapping they come."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from msgspec import MsgspecError

from cisift.find.records import documents, json_format, traces
from cisift.find.records.documents import Document, Found
from cisift.find.records.entries import Entries, Interest
from cisift.find.records.fields import structured_record
from cisift.find.records.place import Place
from cisift.find.records.record import Record
from cisift.find.records.text_formats import LOGFMT_LEVEL, is_quiet_entry, text_formats, text_record, time_in
from cisift.match.patterns import line_finder, verbose
from cisift.read.text import Block
from cisift.read.text.decorations import undecorate
from cisift.read.text.lines import RECORD_GAP

_BLANK_LINE = re.compile(rb"\n(?=[ \t]*+\n)")
_JSON_START = re.compile(rb'\{ ?"')
# After these, JSON is what a command or a test says, and nobody has logged it.
_QUOTES_JSON = re.compile(rb"""(?i)\b(?:echo|printf|assert\w*|expected|received|actual|want|got)\b|^[-+] |['"`=(,]$""")
_HEAD_BYTES = 4096
_LONGEST_SINGLE_RECORD = 1 << 16  # a longer line is most likely many, and orjson would reserve memory for all of it


@cache
def _possible_entries() -> Callable[..., Iterator[int]]:
    """Finds the lines that may hold an entry, so that a build's other output is passed over in one search."""
    openings = [r"\[$|\[\[?\{|\{", verbose(traces.CRASH_OPENING), *sorted({each.opening for each in text_formats()})]
    return line_finder("^(?:" + re.sub(r"\?P<\w+>", "?:", "|".join(openings)) + r')|\{ ?".*\} *$|' + LOGFMT_LEVEL)


class RecordReader:
    def __init__(self, interest: Interest) -> None:
        self.entries = Entries(interest)
        self._interest = interest
        self._glance = json_format.Glance()
        self._document: Document | None = None  # one that began in an earlier block
        self._document_has_entries = False
        self._block: Block

    def feed(self, block: Block) -> set[int]:
        """Returns the indexes of the block's lines that belong to error records."""
        self._block = block
        entries, text, may_be_notable = self.entries, block.text, self._interest.may_be_notable
        entries.begin_block(block)
        position, index = self._read_document(0, 0) if self._document else (0, 0)
        while position < len(text):
            if block.interleaved:
                entries.turn_to(block.source(index))
            elif text.startswith(b'{"', position):
                position, index = self._pass_dull_lines(position, index)
                if position == len(text):
                    break
            end = text.index(b"\n", position)
            line = text[position:end]
            if line.startswith((b"{", b"[")) and self._opens_document(line, position):
                position, index = self._read_document(position, index)
                continue
            if not line.startswith(b"{") and is_quiet_entry(line) and not may_be_notable(line):
                entries.count_quiet(1)
            else:
                self._read_line(line, Place(block, index, position))
            position, index = end + 1, index + 1
            if not entries.expects_more(block.interleaved):
                position, index = self._pass_plain_lines(position, index)
        return entries.error_lines

    def close(self) -> None:
        if self._document:
            self._take(self._document.read(b"", 0, Place(self._block, 0, 0), is_last=True))
        self.entries.close()

    def _pass_plain_lines(self, position: int, index: int) -> tuple[int, int]:
        text = self._block.text
        end = next(_possible_entries()(text, position), len(text))
        if end > position:
            lines = text.count(b"\n", position, end)
            self.entries.plain_lines += lines - len(_BLANK_LINE.findall(text, position - 1, end))
            index += lines
        return end, index

    def _pass_dull_lines(self, position: int, index: int) -> tuple[int, int]:
        lines = io.BytesIO(self._block.text)
        lines.seek(position)
        dull, line = self._pass_dull(lines)
        return lines.tell() - len(line), index + dull

    def _pass_dull(self, entries: Iterator[bytes]) -> tuple[int, bytes]:
        """The hot loop: count JSON records up to the first that needs more than a glance, and return that."""
        interest = self._interest
        self._glance.watch(interest.object_keys)
        decode, quiet_levels = self._glance.decode, self._glance.quiet_levels
        dull_messages, is_notable, objects = interest.dull_messages, interest.is_notable, interest.objects
        count, unfinished = 0, self.entries.writer.record is not None
        for entry in entries:
            try:
                seen = decode(entry)
            except (MsgspecError, ValueError, RecursionError):
                break
            if unfinished:
                self.entries.end()  # may add to `objects`, and change the fields that name them
                unfinished = False
                if self._glance.watch(interest.object_keys):
                    break
            if seen.level not in quiet_levels or (seen.message not in dull_messages and is_notable(seen.message)):
                break
            if seen.name in objects and seen.namespace in objects[seen.name]:
                break
            count += 1
        else:
            entry = b""
        if count:
            self.entries.count_quiet(count)
        return count, entry

    def _read_line(self, line: bytes, place: Place) -> None:
        if line.startswith((b'{"', b'{ "')):
            fields = json_format.decode(line) if len(line) < _LONGEST_SINGLE_RECORD else None
            self._read_object(fields, line, place) if fields else self._read_run_together(line, place)
            return
        brace = _JSON_START.search(line)
        if brace and RECORD_GAP.search(line) and text_record(line[:_HEAD_BYTES]):
            self._read_run_together(line, place)
            return
        record = text_record(line)
        is_prefix = record is None or record.message.startswith("{")  # a logger whose whole message is another's record
        if brace and is_prefix and self._read_after_prefix(line, brace.start(), place):
            return
        if record:
            self.entries.start(record, place)
        else:
            self.entries.add_other_line(line, place)

    def _read_after_prefix(self, line: bytes, column: int, place: Place) -> bool:
        prefix, text = line[:column], line[column:].rstrip()
        if not text.endswith(b"}") or _QUOTES_JSON.search(prefix[-_HEAD_BYTES:]):
            return False
        place = place.after(prefix)._replace(time=time_in(prefix) or place.time)
        if (fields := json_format.decode(text)) is None:
            if is_damaged_record := json_format.starts_like_record(text):
                self._read_run_together(text, place)
            return is_damaged_record
        found = documents.read_object(fields, text, place, on_its_own_line=not prefix.strip())
        return bool(
            found and (isinstance(found[0], Record) or documents.starts_with_entry(found[0])) and self._take([found])
        )

    def _read_run_together(self, line: bytes, place: Place) -> None:
        starts = [0, *(gap.end() for gap in RECORD_GAP.finditer(line)), len(line)]
        pieces = (line[start:end] for start, end in pairwise(starts))
        number = 0
        while True:
            dull, piece = self._pass_dull(pieces)
            if not piece:
                return
            number += dull
            self._read_piece(piece.rstrip(b" \t\x1e"), place.right(starts[number]))
            number += 1

    def _read_piece(self, piece: bytes, place: Place) -> None:
        if fields := json_format.decode(piece):
            self._read_object(fields, piece, place)
            return
        for start, entry in json_format.separate(piece):
            if entry.startswith(b"{"):
                record = structured_record(json_format.decode(entry) or json_format.salvage(entry), entry)
            else:
                record = text_record(entry)
            self.entries.start(record, place.right(start)) if record else self.entries.count_plain(1)

    def _read_object(self, fields: dict[str, Any], text: bytes, place: Place) -> None:
        if found := documents.read_object(fields, text, place, on_its_own_line=True):
            if isinstance(found[0], Record):
                self._glance.learn(fields)
            self._take([found])
        elif not documents.may_hold_entries(text) or not self._take(Document().read(text, 0, place, is_last=True)):
            self.entries.count_plain(1)

    def _opens_document(self, line: bytes, position: int) -> bool:
        goes_on = line.startswith(b'{"') and line.endswith(b",") and not json_format.starts_like_record(line)
        return goes_on or documents.opens_document(self._block.text, position)

    def _read_document(self, position: int, index: int) -> tuple[int, int]:
        """Returns the first line after it. Where it holds no entries, its lines are plain ones."""
        block, began_earlier = self._block, self._document is not None
        if self._document is None:
            self._document, self._document_has_entries = Document(), False
        document = self._document
        self._document_has_entries |= self._take(document.read(block.text, position, Place(block, index, position)))
        end = document.end
        if document.is_open or end is None or end.block is not block:
            after = len(block.text), block.line_count
        elif document.broke_off and (end.line_index > index or began_earlier):
            after = end.line_start, end.line_index
        else:
            after = block.text.index(b"\n", end.line_start) + 1, end.line_index + 1
        if not document.is_open:
            self._document = None
        if not self._document_has_entries and end is not None:
            self.entries.count_plain(after[1] - index)
        return after

    def _take(self, found: Iterable[Found]) -> bool:
        """Returns whether there was anything."""
        taken = False
        for item, place in found:
            taken = True
            if isinstance(item, Record):
                self.entries.start(item, place)
            else:
                for line in undecorate(item).removesuffix(b"\n").split(b"\n"):
                    self._read_line(line, place)
        return taken
