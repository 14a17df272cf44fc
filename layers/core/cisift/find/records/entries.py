"""Puts a record's lines together, counts every record, and hands on the few that are worth a closer look."""

from collections.abc import Container, Mapping
from typing import Protocol

from cisift.find.records import traces
from cisift.find.records.place import Place
from cisift.find.records.record import ERROR, Record
from cisift.find.records.text_formats import is_stamped
from cisift.match.regex import regex
from cisift.read.text import Block
from cisift.read.text.decorations import without_quoted_colours

_LOGGED = regex(
    rb"""(?xsi) :\d\d:\d\d .{0,60}? \b(?:info|debug)\b                    # these, unlike errors, are only ever logged
    | "(?:ts|@?time(?:stamp)?)":[^{}]{0,200}? "(?:msg|@?message)":       # a time and a message, in either order
    | "(?:msg|@?message|textPayload|line)":\s?"[^{}]{0,500}? "(?:ts|@?time(?:stamp)?)":
    | \[\s*"\d{19}",                                                     # Loki"""
)
_YAML_ENTRY = regex(rb"(?m)^severity: [A-Z](?:.*+\n){1,20}?timestamp: '\d")  # as `gcloud logging read` prints it
_STAMPED_FRAMINGS = frozenset({"cri", "docker", "kubectl", "clock"})
_NEWLINE = ord("\n")  # as a number it is found several times as fast
_CONTEXT_BYTES = 4096
_MAX_WRITERS = 256
_MAX_BLANKS = 2
_FEWEST_LINES_TO_TELL = 3
_MOST_LINES_TO_TELL = 20


class Interest(Protocol):
    """What the reader's client wants besides every error."""

    dull_messages: Container[str]  # a cache: these are never notable, and hold no other entry
    objects: Mapping[str, Container[str]]  # records about these: names, each with its namespaces
    object_keys: tuple[str, str]  # the fields that hold a name and a namespace

    def is_notable(self, message: str) -> bool: ...

    def may_be_notable(self, line: bytes) -> bool:
        """A quick look at a text entry that has not been parsed."""

    def take(self, record: Record) -> None:
        """Gets every record that was read in full, which may be more than it asked for."""


class Writer:
    """The latest entry of one program, while continuation lines can still follow it."""

    __slots__ = ("blanks", "in_entry", "prefix", "record")

    def __init__(self, prefix: bytes = b"") -> None:
        self.prefix = prefix
        self.in_entry = False
        self.record: Record | None = None  # None also where the entry was only counted
        self.blanks = 0


class Entries:
    def __init__(self, interest: Interest) -> None:
        self.count = 0  # records with a level of their own
        self.plain_lines = 0  # other lines that continue nothing; each is a record too
        self.errors = 0
        self.error_lines: set[int] = set()  # indexes in the current block
        self.writer = Writer()
        self._writers = {b"": self.writer}
        self._interest = interest
        self._block: Block | None = None
        self._start = self._earlier_text = b""

    @property
    def is_service_log(self) -> bool:
        return self.count > 0 and self.count >= self.plain_lines

    @property
    def has_unknown_format(self) -> bool:
        """Its entries carry times, as a logger's do, but none has a level that was understood."""
        if self.count or self._block is None:
            return False
        if len(_YAML_ENTRY.findall(self._start)) >= _FEWEST_LINES_TO_TELL:
            return True
        lines = [line for line in self._start.split(b"\n")[:-1] if line[:1].strip() and line.strip(b"{},")]
        del lines[_MOST_LINES_TO_TELL:]
        if len(lines) < _FEWEST_LINES_TO_TELL:  # all is indented or on one line, as in a document
            return len(_LOGGED.findall(self._start)) >= _FEWEST_LINES_TO_TELL
        stamped = len(lines) if self._block.framing & _STAMPED_FRAMINGS else sum(map(is_stamped, lines))
        return stamped >= max(_FEWEST_LINES_TO_TELL, len(lines) / 2)

    def expects_more(self, interleaved: bool) -> bool:
        """Whether the next lines can continue an entry."""
        if self.writer.in_entry or not interleaved:
            return self.writer.in_entry
        return self.is_service_log or any(writer.record for writer in self._writers.values())

    def begin_block(self, block: Block) -> None:
        if self._block:
            self._earlier_text = (self._earlier_text + self._block.text[-_CONTEXT_BYTES:])[-_CONTEXT_BYTES:]
        self._start += block.text[: 4 * _CONTEXT_BYTES - len(self._start)]
        self._block, self.error_lines = block, set()

    def turn_to(self, writer: bytes) -> None:
        if writer not in self._writers and len(self._writers) < _MAX_WRITERS:
            self._writers[writer] = Writer(writer)
        self.writer = self._writers.get(writer, self.writer)

    def count_quiet(self, count: int) -> None:
        """Entries that nobody wants."""
        if self.writer.record:
            self.end()
        self.count += count
        self.writer.in_entry, self.writer.blanks = True, 0

    def count_plain(self, count: int) -> None:
        self.end()
        self.plain_lines += count

    def start(self, record: Record, place: Place) -> None:
        writer, block = self.writer, place.block
        if writer.record:
            self.end()
        self.count += 1
        writer.record, writer.in_entry, writer.blanks = record, True, 0
        record.line, record.offset = place.locate(record.text)
        record.last_line = record.line
        if _NEWLINE in record.text and not place.stored:
            record.last_line += record.text.count(_NEWLINE)
        if record.level >= ERROR and block is self._block:
            self._note_error(record, place)
        if "[" in record.message or "[" in record.error:
            _remove_colours(record)
        if (place.time or block.framing) and not _has_year(record.time):
            record.time = place.time or block.time(place.line_index) or record.time

    def _note_error(self, record: Record, place: Place) -> None:
        index, start = place.line_index, place.line_start
        self.error_lines.update(range(index, index + record.last_line - record.line + 1))
        if place.column:
            return
        if start >= _CONTEXT_BYTES:
            record.before = place.block.text[start - _CONTEXT_BYTES : start]
        else:
            record.before = (self._earlier_text + place.block.text[:start])[-_CONTEXT_BYTES:]

    def add_other_line(self, line: bytes, place: Place) -> None:
        """A line in no record's format: a crash, more of the entry before it, or plain output."""
        writer = self.writer
        # In a build's console a trace is output like any other, and weighed with the rest.
        if self.is_service_log and (crash := traces.crash_record(line, writer.record)):
            self.start(crash, place)
        elif not line.strip():
            writer.blanks += 1
            if writer.blanks > _MAX_BLANKS:
                self.end()
        elif writer.in_entry and traces.continues(writer.record, line):
            if record := writer.record:
                for kept in [b""] * writer.blanks + [line]:
                    traces.extend(record, kept)
                if record.level >= ERROR:
                    record.last_line = place.block.locate(place.line_index)[0]
                    self.error_lines.add(place.line_index)
            writer.blanks = 0
        else:
            self.count_plain(1)

    def end(self) -> None:
        writer = self.writer
        record, writer.record, writer.in_entry, writer.blanks = writer.record, None, False, 0
        if record is None:
            return
        if record.crash and not record.trace and not record.text.startswith((b"panic", b"fatal", b"FATAL")):
            self.count -= 1  # "Error: ..." with no stack under it is only a line
            self.plain_lines += 1
            self.error_lines.discard(max(self.error_lines, default=0))
            return
        if record.trace and not record.message and not record.error:  # .NET gives it below the level and any scopes
            lines = (line.decode("utf-8", "replace").strip() for line in record.trace)
            record.message = next((line for line in lines if line and not line.startswith("=> ")), "")
        self.errors += record.level >= ERROR
        self._interest.take(record)

    def close(self) -> None:
        for writer in self._writers.values():
            self.writer = writer
            self.end()


def _remove_colours(record: Record) -> None:
    """Inside a quoted string they are spelled out, so the text reader has left them."""
    said = record.message + record.error
    if "\x1b" not in said and not ("\\" in said and "1b[" in said.lower()):
        return
    record.message, record.error = without_quoted_colours(record.message), without_quoted_colours(record.error)
    record.text = without_quoted_colours(record.text.decode("latin-1")).encode("latin-1")


def _has_year(time: object) -> bool:
    return time is not None and (not isinstance(time, str) or time[4:5] in ("-", "/") or time[:10].isdecimal())
