"""Finds the records among a member's lines, in whatever format and wrapping they come."""

import io
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Any

from msgspec import MsgspecError

from cisift.find.records import documents, json_format, traces
from cisift.find.records.documents import MAY_BE_AN_ENTRY, Document, Found
from cisift.find.records.entries import Entries, Interest
from cisift.find.records.fields import structured_record
from cisift.find.records.json_format import QUOTES_JSON
from cisift.find.records.place import Place
from cisift.find.records.record import ERROR, Record
from cisift.find.records.text_formats import (
    LOGFMT_LEVEL,
    MAY_BE_LOGFMT,
    is_quiet_entry,
    text_formats,
    text_record,
    time_in,
)
from cisift.find.records.unknown_prefixes import LearnedPrefixes
from cisift.match.patterns import LineFinder, compile_pattern, is_in, verbose
from cisift.match.regex import regex
from cisift.read.text import Block
from cisift.read.text.decorations import undecorate
from cisift.read.text.lines import RECORD_GAP

_JSON_START = regex(rb'\{ ?"')
_PASSED_ON = regex(rb" STD(?:OUT|ERR): ")  # Testcontainers logs each line of a container after this
# Fluent Bit's own way to print a record: [0] shop: [[1772446504.1, {}], {"level"=>"error"}]
_FLUENT_BIT = regex(rb': \[(?:\d{10}[.\d]*+|\[\d{10}[.\d]*+, \{.{0,1000}?\}\]), (?=\{"[^"]*+"=>)')
_TRAILER = b"] \t\r0123456789"  # Fluent Bit's `tag: [time, {...}]`; the last column of the AWS CLI's text output
_HEAD_BYTES = 4096
_MOST_ENVELOPES = 8
_LONGEST_SINGLE_RECORD = 1 << 16  # a longer line is most likely many, and orjson would reserve memory for all of it


@cache
def _possible_entries(with_logfmt: bool) -> LineFinder:
    """Finds the lines that may hold an entry, so that a build's other output is passed over.

    With logfmt the search must read every byte, so that is only for a block that may have some.
    """
    openings = [
        r'\[$|\["|\[\[?\{|\{',
        r' *"(?:\{\\"|[^:]+:\d\d:)',
        verbose(traces.CRASH_OPENING),
        *sorted({each.opening for each in text_formats()}),
    ]
    pattern = "^(?:" + "|".join(openings) + r')|\{ ?".*\}(?:[\] \t\d]*$|[ \t])'
    return LineFinder(f"{pattern}|{LOGFMT_LEVEL}" if with_logfmt else pattern)


def _only_passes_on(record: Record) -> bool:
    """Whether its whole message is another program's record, or it is logfmt that was found inside a JSON string."""
    is_in_json = "level" in record.fields and record.text.find(b"level=") > record.text.find(b'{"')
    return is_in_json or record.message.startswith("{")


def _is_passed_on(before: bytes, text: bytes) -> bool:
    """Whether `text` is another program's entry, and not the output that an error quotes."""
    outer = None if b'{"' in before else text_record(before)
    return outer is not None and (outer.level < ERROR or text.startswith(b'{"')) and documents.starts_with_entry(text)


def _inner_entry(line: bytes, record: Record, place: Place) -> tuple[bytes, Place]:
    """The entry that is this record's message. Unless it is quoted, the pairs after it are its own."""
    inner = record.message.encode()
    column = max(line.rfind(inner), 0)
    is_quoted = not column or line[column - 1] == ord('"')
    return inner if is_quoted else line[column:], place.right(column).at(record.time or place.time)


def _is_dated_record(text: bytes, words_after: bytes) -> bool:
    """JSON in the middle of a line is mostly an argument or a quotation, so only a time shows that it was logged."""
    fields = json_format.decode(text) if words_after[:1].isspace() else None
    record = structured_record(fields, text) if fields else None
    return bool(record and record.time and (record.message or record.error))


class RecordReader:
    def __init__(self, interest: Interest) -> None:
        self.entries = Entries(interest)
        self._interest = interest
        self._glance = json_format.Glance()
        self._document: Document | None = None  # one that began in an earlier block
        self._document_has_entries = False
        self._document_lines = 0  # that have not been counted yet
        self._envelopes = 0  # around the line that is being read
        self._block: Block

    def feed(self, block: Block) -> set[int]:
        """Returns the indexes of the block's lines that belong to error records."""
        self._block = block
        entries, text = self.entries, block.text
        entries.begin_block(block)
        next_entry = None
        position, index = self._read_document(0, 0) if self._document else (0, 0)
        while position < len(text):
            if block.interleaved:
                entries.turn_to(block.source(index))
            elif text.startswith(b'{"', position):
                position, index = self._read_json_lines(position, index)
                if position == len(text):
                    break
            end = text.index(b"\n", position)
            line = text[position:end]
            if line.startswith((b"{", b"[")) and documents.opens_document(line, text, position):
                position, index = self._read_document(position, index)
                continue
            self._read_line(line, Place(block, index, position))
            position, index = end + 1, index + 1
            if not entries.expects_more(block.interleaved):
                next_entry = next_entry or _possible_entries(is_in(compile_pattern(MAY_BE_LOGFMT), text)).cursor(text)
                position, index = self._pass_plain_lines(position, index, next_entry(position))
        return entries.error_lines

    def close(self) -> None:
        if self._document:
            rest = self._document.read(b"", 0, Place(self._block, 0, 0), is_last=True)
            self._document_has_entries |= self._take(rest)
            self._count_document_lines()
        self.entries.close()

    def _pass_plain_lines(self, position: int, index: int, end: int) -> tuple[int, int]:
        if end > position:
            lines = self._block.lines()[index : self._block.index_at(end)]
            self.entries.plain_lines += len(lines) - sum(map(bytes.isspace, lines))
            index += len(lines)
        return end, index

    def _read_json_lines(self, position: int, index: int) -> tuple[int, int]:
        """Returns the first line that is not one JSON object."""
        block = self._block
        lines = io.BytesIO(block.text)
        lines.seek(position)
        for number, line in self._worth_a_look(lines):
            position = lines.tell() - len(line)
            if len(line) >= _LONGEST_SINGLE_RECORD or not (fields := json_format.decode(line)):
                return position, index + number
            self._read_object(fields, line[:-1], Place(block, index + number, position))
        return len(block.text), block.line_count

    def _worth_a_look(self, texts: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
        """The hot loop: counts the JSON records that need only a glance, and yields the rest, numbered."""
        interest, entries, glance = self._interest, self.entries, self._glance
        dull_messages, is_notable, objects = interest.dull_messages, interest.is_notable, interest.objects
        decode, quiet_levels, may_be_entry = glance.decode, glance.quiet_levels, MAY_BE_AN_ENTRY.match
        counted, number, is_unfinished = 0, -1, True
        for number, text in enumerate(texts):
            try:
                seen = decode(text)
                if is_unfinished:
                    entries.end()  # may add to `objects`, and change the fields that name them
                    is_unfinished = False
                    if interest.object_keys != glance.object_keys:
                        glance.watch(interest.object_keys)
                        decode = glance.decode
                        seen = decode(text)
                if (
                    seen.level in quiet_levels
                    and (seen.message in dull_messages or not (is_notable(seen.message) or may_be_entry(seen.message)))
                    and not (seen.name in objects and seen.namespace in objects[seen.name])
                ):
                    continue
            except (MsgspecError, UnicodeDecodeError, RecursionError):
                pass
            if number > counted:
                entries.count_quiet(number - counted)
            counted = number + 1
            yield number, text
            decode, is_unfinished = glance.decode, True
        if number >= counted:
            entries.count_quiet(number + 1 - counted)

    def _read_line(self, line: bytes, place: Place) -> None:
        if line.startswith((b'{"', b'{ "')):
            fields = json_format.decode(line) if len(line) < _LONGEST_SINGLE_RECORD else None
            self._read_object(fields, line, place) if fields else self._read_run_together(line, place)
        elif is_quiet_entry(line) and not self._interest.may_be_notable(line):
            self.entries.count_quiet(1)
        elif found := documents.read_string(line, place):
            self._take([found])
        else:
            self._read_text(line, place)

    def _read_text(self, line: bytes, place: Place) -> None:
        passed = _PASSED_ON.search(line, 0, _HEAD_BYTES)
        if passed and _is_passed_on(line[: passed.end()], line[passed.end() :]):
            line, place = line[passed.end() :], place.right(passed.end()).at(time_in(line) or place.time)
        brace = _JSON_START.search(line)
        if brace and RECORD_GAP.search(line) and text_record(line[:_HEAD_BYTES]):
            self._read_run_together(line, place)
            return
        record = text_record(line)
        if record and documents.passes_on_an_entry(record):
            line, place = _inner_entry(line, record, place)
            brace, record = _JSON_START.search(line), text_record(line)
        if (
            brace
            and (record is None or _only_passes_on(record))
            and self._read_after_prefix(line, brace.start(), place)
        ):
            return
        if record:
            self.entries.start(record, place)
        else:
            self.entries.add_other_line(line, place)

    def _read_after_prefix(self, line: bytes, column: int, place: Place) -> bool:
        fluent_bit = _FLUENT_BIT.search(line, 0, _HEAD_BYTES)
        column = fluent_bit.end() if fluent_bit else column  # past the metadata
        end = line.rfind(b"}") + 1
        prefix, text, trailer = line[:column], line[column:end], line[end:].rstrip(_TRAILER)
        if fluent_bit or text.startswith(b'{"log"=>'):
            text = text.replace(b'"=>', b'": ')
        trailer = b"" if fluent_bit else trailer
        if not text or QUOTES_JSON.search(prefix[-_HEAD_BYTES:]) or (trailer and not _is_dated_record(text, trailer)):
            return False
        place = place.after(prefix).at(time_in(prefix) or place.time)
        if (fields := json_format.decode(text)) is None:
            if is_damaged_record := json_format.starts_like_record(text):
                self._read_run_together(text, place)
            return is_damaged_record
        found = documents.read_object(fields, text, place, on_its_own_line=not prefix.strip())
        return bool(
            found and (isinstance(found[0], Record) or documents.starts_with_entry(found[0])) and self._take([found])
        )

    def _read_run_together(self, line: bytes, place: Place) -> None:
        starts = [0, *map(re.Match.end, RECORD_GAP.finditer(line)), len(line)]
        pieces = map(line.__getitem__, map(slice, starts, starts[1:]))
        for number, piece in self._worth_a_look(pieces):
            self._read_piece(piece.rstrip(b" \t\x1e"), place.right(starts[number]))

    def _read_piece(self, piece: bytes, place: Place) -> None:
        if fields := json_format.decode(piece):
            self._read_object(fields, piece, place)
            return
        for start, entry in json_format.separate(piece):
            if entry.startswith(b"{"):
                self._read_object(json_format.decode(entry) or json_format.salvage(entry), entry, place.right(start))
            elif record := text_record(entry):
                self.entries.start(record, place.right(start))
            else:
                self.entries.count_plain(1)

    def _read_object(self, fields: dict[str, Any], text: bytes, place: Place) -> None:
        found = documents.read_object(fields, text, place, on_its_own_line=True)
        if found and isinstance(record := found[0], Record):
            if record.level < ERROR:
                self._glance.learn(fields)
            self.entries.start(record, place)
        elif found:
            self._take([found])
        elif not documents.may_hold_entries(text) or not self._take(Document().read(text, 0, place, is_last=True)):
            self.entries.count_plain(1)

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
        self._document_lines += after[1] - index
        if end is not None:
            self._count_document_lines()
        return after

    def _count_document_lines(self) -> None:
        if not self._document_has_entries:
            self.entries.count_plain(self._document_lines)
        self._document_lines = 0

    def _take(self, found: Iterable[Found]) -> bool:
        """Returns whether there was anything."""
        taken = False
        for item, place in found:
            taken = True
            if isinstance(item, Record):
                self.entries.start(item, place)
            elif self._envelopes == _MOST_ENVELOPES:
                self.entries.count_plain(1)
            else:
                self._envelopes += 1
                for line in undecorate(item).removesuffix(b"\n").split(b"\n"):
                    self._read_line(self._prefixes_in_envelopes.strip(line), place)
                self._envelopes -= 1
        return taken

    @cached_property
    def _prefixes_in_envelopes(self) -> LearnedPrefixes:
        return LearnedPrefixes()
