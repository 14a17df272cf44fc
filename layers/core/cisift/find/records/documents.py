"""Finds records inside JSON: printed over several lines, in an array, or in a shipper's or a cloud's envelope.

No envelope is known by name. An object is a record, or holds a logged line, or is looked into. A line is known by a
usual key, or by being an entry itself. Only one unfinished object is held in memory, however large the document is.
"""

import re
from collections.abc import Generator, Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain
from typing import Any

from msgspec.structs import replace

from cisift.find.records import json_format
from cisift.find.records.fields import LEVEL_KEYS, is_log_entry, structured_record, time_of
from cisift.find.records.place import Place
from cisift.find.records.record import ERROR, Level, Record, level_named
from cisift.find.records.text_formats import DOT_NET, text_record
from cisift.match.regex import regex
from cisift.read.text.block import STAMP

# A record, or logged text that has yet to be read.
Found = tuple[Record | bytes, Place]

# Beside these, a level is the shipper's guess: Google Cloud calls all of standard error ERROR.
_RAW_LINE_KEYS = ("log", "textPayload", "MESSAGE")
_LINE_KEYS = (*_RAW_LINE_KEYS, "message", "line", "@message", "_raw", "content", "LogMessage", "LogEntry")
_SPLUNK_KEYS = frozenset({"sourcetype", "source", "host"})  # elsewhere, an `event` is only a name
_NAME = regex(r"[\w.:/-]*+")
_RUNTIME_HEADER = regex(STAMP + rb" (?P<stream>std(?:out|err) F )?")
_LONGEST_HELD = 1 << 20
_DEEPEST = 12

_STRING = rb'"(?:[^"\\\n]++|\\.)*+"'
# All but brackets. After a colon there can be anything, since a CI's masking breaks JSON: `"key": ***`.
_SCALARS = _STRING + rb'(?:[ ]*+:[ \t]*+(?:[^\s"{}\[][^\n"{}\],]*+)?)?|[\s,\d.+eE-]++|true|false|null'
_TIMED_LINE = rb'\[\s*+"(?P<time>\d{19})"\s*+,\s*+(?P<line>%s)' % _STRING  # Loki: ["1772446504000000000", "the line"
_STEP = rb"(?:%s)*+(?:%s|(?P<bracket>[\[\]{}]))?" % (_SCALARS, _TIMED_LINE)
_NEXT_STRING = rb"[\s,]*+(?P<line>%s)" % _STRING
WHOLE_STRING = regex(rb" *+(%s),?\s*+\Z" % _STRING)
_LABELS = regex(rb'"stream"\s*+:\s*+\Z')  # Loki's, which come before the lines that they apply to
_ONLY_JSON = rb"(?:%s|[\[\]{}])*+\Z" % _SCALARS
_MAY_HOLD_ENTRIES = (
    rb'"(?:%s|values|value|event|msg|lines|logs)"\s*:' % "|".join(map(re.escape, LEVEL_KEYS + _LINE_KEYS)).encode()
    + rb'|"\{ ?\\"|:\d\d:[\d.,:Z+-]++(?:[^"]{5}|\\")'  # a string that holds JSON, or a time and more
)
_FIRST_COLON = 48  # an entry has one by then: after a JSON key, or in a time that words follow
MAY_BE_AN_ENTRY = regex(rf'[^:]{{1,{_FIRST_COLON - 1}}}+:(?:(?<=\d:)\d[\d:.,Z+-]++.{{5}}|(?<=":))')
_DOT_NET_ENTRY = regex(DOT_NET.encode())
_OPENS = regex(
    rb"""(?x) \[ \s*+ (?:\[\s*+)? \{ \s*+ "                 # an array of objects
    | \[ \s*+ " (?: \{\\" | [^"\n]{0,60}? (?:\d:\d\d|level=) )   # an array of logged lines
    | \{ [ \t]*+ \n \s*+ "                                  # an object over several lines
    | \{ [ ]?" [^\n]{0,2000}? [\[{] [ \t]*+ \n \s*+ ["{\[]  # {"events": [
    | (?:\[\s*+)? [\[{] \s*+ \Z                             # the block ends here"""
)


def opens_document(line: bytes, text: bytes, position: int) -> bool:
    """Whether the `line` at this position of a block's text starts JSON that is more than one record a line."""
    if line.startswith((b'{"', b'{ "')) and not line[-200:].rstrip().endswith((b"{", b"[")):
        # More keys follow below, or it is a long line that was cut in pieces.
        goes_on = text.startswith((b" ", b"\t"), position + len(line) + 1) or not json_format.starts_like_record(line)
        return line.endswith(b",") and goes_on
    return _OPENS.match(text, position) is not None


def may_hold_entries(text: bytes) -> bool:
    return _compiled(_MAY_HOLD_ENTRIES).search(text) is not None


def read_object(fields: dict[str, Any], text: bytes, place: Place, *, on_its_own_line: bool) -> Found | None:
    """The record that an object is, or the text that it wraps. Inside other text, a level alone makes no record."""
    record = structured_record(fields, text)
    if record and not on_its_own_line and not is_log_entry(record):
        return None
    if not record:
        keys = _line_keys_of(fields)
    elif record.message.find(":", 0, _FIRST_COLON) > 0 and passes_on_an_entry(record):
        fields = record.fields
        keys = [key for key, value in fields.items() if value == record.message]
    elif "log" in fields or "textPayload" in fields or "MESSAGE" in fields:
        keys = _RAW_LINE_KEYS
    else:
        return record, place
    for key in keys:
        if isinstance(wrapped := fields.get(key), str):
            logged = _without_runtime_header(wrapped.encode("utf-8", "replace"))
            if not record or starts_with_entry(logged) or (record.level < ERROR and _has_json_entry(logged)):
                value = _string_under(key).search(text)
                inside = _inside(place.after(text[: value.start(1) + 1]), value[1]) if value else _inside(place, text)
                return logged, inside.at(time_of(fields) or place.time)
    return (record, place) if record else None


def read_string(line: bytes, place: Place) -> Found | None:
    """The entry in a line that is one JSON string: from `jq` without -r, or in a list that another tool prints."""
    if (string := WHOLE_STRING.match(line)) and _is_entry((logged := _unquoted(string[1])).decode()):
        return logged, _inside(place.right(string.start(1) + 1), string[1])
    return None


def passes_on_an_entry(record: Record) -> bool:
    """Whether its message is another program's entry. An error that says more, or has more lines, only quotes one."""
    is_quoting = record.level >= ERROR and (record.error or "\n" in record.message.strip())
    return not is_quoting and _is_entry(record.message)


def _is_entry(value: object) -> bool:
    if not isinstance(value, str) or not MAY_BE_AN_ENTRY.match(value):
        return False
    return is_unmistakable_entry(_without_runtime_header(value.encode("utf-8", "replace")).partition(b"\n")[0])


def is_unmistakable_entry(line: bytes) -> bool:
    """A level word alone can open any sentence, and any data can have a level."""
    if line.startswith(b"{"):
        record = structured_record(json_format.decode(line) or {}, line)
        return record is not None and is_log_entry(record)
    record = text_record(line)
    return record is not None and (record.time is not None or _DOT_NET_ENTRY.match(line) is not None)


def _line_keys_of(fields: dict[str, Any]) -> Iterable[str]:
    if fields.get("field") == "@message":  # CloudWatch Logs Insights
        return ("value",)
    is_splunks = not _SPLUNK_KEYS.isdisjoint(fields) and isinstance(fields.get("event"), str)
    usual = (*_LINE_KEYS, "event") if is_splunks and not _NAME.fullmatch(fields["event"]) else _LINE_KEYS
    if "Action" in fields:  # `go test -json`, whose output belongs to its test
        return usual
    return chain(usual, _keys_of_entries(fields))


def _keys_of_entries(fields: dict[str, Any]) -> Iterator[str]:
    """None beside a list that may hold more of them: that object has to be looked into."""
    firsts = [value[0] for value in fields.values() if isinstance(value, list) and value]
    if not any(isinstance(first, dict) or _is_entry(first) for first in firsts):
        yield from (key for key, value in fields.items() if _is_entry(value))


def starts_with_entry(logged: bytes) -> bool:
    line = logged.partition(b"\n")[0]
    fields = json_format.decode(line) if line.startswith(b"{") else None
    if fields:
        return structured_record(fields, line) is not None
    return json_format.starts_like_record(line) if line.startswith(b'{"') else text_record(line) is not None  # damaged


def _has_json_entry(logged: bytes) -> bool:
    """Also after a prefix."""
    return (start := logged.find(b'{"')) >= 0 and json_format.starts_like_record(logged[start:])


def _without_runtime_header(logged: bytes) -> bytes:
    """A shipper that has no parser for a container runtime's files passes their lines on whole."""
    header = _RUNTIME_HEADER.match(logged)
    return logged[header.end() :] if header and (header["stream"] or not starts_with_entry(logged)) else logged


def _unquoted(string: bytes) -> bytes:
    return json_format.unescape(string[1:-1].decode("utf-8", "replace")).encode()


def _inside(place: Place, string: bytes) -> Place:
    return replace(place, stored=place.stored or string.removeprefix(b'"'))


class Document:
    """One JSON value, which can go on over any number of blocks."""

    def __init__(self) -> None:
        self.is_open = True
        self.broke_off = False  # at something that is no JSON
        self.end: Place | None = None  # None while an object is held
        self._depth = 0
        self._in_lines = False  # in an array of strings that began with a log entry
        self._labelled: Level | None = None  # the level of the lines of Loki's current stream
        self._text = b""  # between calls, the start of an object that has not ended yet
        self._places: list[tuple[int, Place]] = []  # of known positions in `_text`: the latest, and each later block's

    def read(self, text: bytes, start: int, place: Place, *, is_last: bool = False) -> Iterator[Found]:
        """Go on with `text[start:]`, which is at `place`. Afterwards `end` says how far the document reached."""
        if self._text:
            self._places.append((len(self._text), place))
            self._text, position = self._text + text[start:], 0
        else:
            self._text, self._places, position = text, [(start, place)], start
        text, next_step = self._text, _compiled(_STEP).match
        while self.is_open:
            while self._in_lines and (string := _compiled(_NEXT_STRING).match(text, position)):
                position = string.end()
                yield self._logged(string)
            if not (step := next_step(text, position)):
                break
            position = step.end()
            if step["line"]:
                self._depth += 1
                logged, inside = self._logged(step)
                yield self._with_label(logged), inside.at(step["time"].decode())
            elif step["bracket"] == b"{":
                found = _object_pattern().match(text, position - 1) or step
                if not found["closed"] and not is_last and self._is_unfinished(position):
                    self._hold(position - 1)
                    return
                position = yield from self._read_object(found)
            elif step["bracket"]:
                self._depth += 1 if step["bracket"] == b"[" else -1
                first = _compiled(_NEXT_STRING).match(text, position) if step["bracket"] == b"[" else None
                self._in_lines = first is not None and starts_with_entry(_unquoted(first["line"]))
            else:
                self.is_open, self.broke_off = position == len(text), position < len(text)
                break
            self.is_open = self._depth > 0 or text.startswith(b"{", position)
        self.end, self._text = self._place_of(position), b""

    def _logged(self, found: re.Match[bytes]) -> tuple[bytes, Place]:
        logged = _without_runtime_header(_unquoted(found["line"]))
        return logged, _inside(self._place_of(found.start("line") + 1), found["line"])

    def _with_label(self, logged: bytes) -> Record | bytes:
        if self._labelled is None or not logged[:1].strip() or logged.startswith(b"{") or starts_with_entry(logged):
            return logged
        return Record(self._labelled, logged.partition(b"\n")[0].decode("utf-8", "replace"), logged)

    def _read_object(self, found: re.Match[bytes]) -> Generator[Found, None, int]:
        """Returns where to go on: behind the object, or inside it. One that is damaged or cut short can be a record."""
        self._in_lines = False
        text, is_closed = found[0], bool(found["closed"])
        if _LABELS.search(found.string, max(0, found.start() - 16), found.start()):
            self._labelled = level_named(str(json_format.salvage(text).get("level")))
        if is_closed and not may_hold_entries(text):
            return found.end()
        fields = json_format.decode(text) if is_closed else None
        if fields is None and may_hold_entries(text[1:].partition(b"{")[0].partition(b"[")[0]):
            fields = json_format.salvage(text)
        if fields and (entry := read_object(fields, text, self._place_of(found.start()), on_its_own_line=False)):
            yield entry[0], self._in_its_block(entry[1])
            if is_closed:
                return found.end()
        self._depth += 1
        return found.start() + 1

    def _in_its_block(self, place: Place) -> Place:
        """A field can stand in a later block than the start of its object."""
        for _, later in self._places[1:]:
            if (index := place.line_index - place.block.line_count) >= 0:
                line_start = place.line_start - len(place.block.text)
                place = replace(place, block=later.block, line_index=index, line_start=line_start)
        return place

    def _is_unfinished(self, position: int) -> bool:
        is_short = len(self._text) - position < _LONGEST_HELD and self._depth < _DEEPEST
        return is_short and _compiled(_ONLY_JSON).match(self._text, position) is not None

    def _hold(self, position: int) -> None:
        self._place_of(position)
        self._places = [(known - position, place) for known, place in self._places]
        self._text, self.end = self._text[position:], None

    def _place_of(self, position: int) -> Place:
        while len(self._places) > 1 and self._places[1][0] <= position:
            del self._places[0]
        known, place = self._places[0]
        self._places[0] = position, place.after(self._text[known:position])
        return self._places[0][1]


@cache
def _object_pattern() -> re.Pattern[bytes]:
    """An object as far as it goes. A pattern cannot count braces, so this one is written out for each depth."""
    inside = b"(?!)"
    for _ in range(_DEEPEST):
        inside = rb"\{(?:%s|[\[\]]|%s)*+\}" % (_SCALARS, inside)
    return re.compile(inside.removesuffix(rb"\}") + rb"(?P<closed>\})?")


@lru_cache(maxsize=64)  # bounded, since the log chooses the key
def _string_under(key: str) -> re.Pattern[bytes]:
    return re.compile(rb'"%s"\s*:\s*(%s)' % (re.escape(key).encode(), _STRING))


@cache
def _compiled(pattern: bytes) -> re.Pattern[bytes]:
    """Most logs have no document, and should not pay for these patterns at start-up."""
    return re.compile(pattern)
