"""Reads the first line of a text record, by the formats in `formats.toml` or as logfmt."""

import re
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import rtoml
from msgspec import Struct

from cisift.find.records import json_format
from cisift.find.records.fields import error_of, structured_record, time_of
from cisift.find.records.record import Level, Record, level_named
from cisift.match.patterns import pattern_set, verbose
from cisift.match.regex import regex

LOGFMT_LEVEL = r"(?:^|[\s:|\]])(?:level|lvl|severity)=\"?(?:[A-Za-z]|[1-6]\d)"
MAY_BE_LOGFMT = "v(?:el|l|erity)="  # from a rare letter, which a search skips to
DOT_NET = r"(?:info|warn|fail|crit): \S+\[\d"  # the one format that needs no time

_PART = regex(r"<<(\w+)>>")
_PAIR = regex(r'(?<!\S)([\w.@/-]{1,64})=(?:"((?:[^"\\]++|\\.)*+)"?|(\S*+))')  # pod=web, err="disk full"
_QUOTED = regex(r'"((?:[^"\\]++|\\.)*+)"')
_BETWEEN_BRACKETS = regex(r'("(?:[^"\\]++|\\.)*+"?)|\] \[')  # or a quoted string, which may hold the same
_CLOCK = regex(rb":\d\d")  # a quick look for what every time has
_FULL_CLOCK = regex(rb":\d\d:\d\d")
_OTHER_STAMP = regex(
    rb"""(?x) ts= | time= | \[? (?: \d{10}(?:\d{3})?\b       # seconds since the epoch
    | 20\d\d\W?\d\d\W?\d\d [T_ -]? \d\d[:.-]?\d\d          # no seconds, or no colons
    | [ ]*+\d++\.\d++\]?[ ]\[?(?:INFO|ERROR|WARN|DEBUG) )   # seconds since the start"""
)
_NUMBERED_LEVEL = regex(rb'(?:level|lvl|severity)="?0')  # in a shape, which has lost the number
_FIRST_PAIR = regex(r"(?:^| )[\w.-]{1,64}=")
_JOINED_PREFIX = regex(r"[^\s=]{1,200}[:|\]](?=\w++=)")  # with no space after it: "api.log:level=error"
_PHP_EXCEPTION = regex(r"\[object\] \(([\w\\]++)\(code: \w++\): (.*?)(?: at /|$)")  # [object] (X(code: 0): why at
_PREFIX_BYTES = 200
_SHAPE_BYTES = 48
_ANY_DIGIT = bytes.maketrans(b"123456789", b"000000000")


class TextFormat(Struct, dict=True):  # a dict, for the cached pattern
    name: str
    opening: str
    samples: list[str]
    head: str = ""
    needs: str = ""
    rest: str = "pairs"
    levels: dict[str, str] = {}

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.opening + self.head)

    def read(self, line: str, text: bytes) -> Record | None:
        if not (head := self.pattern.match(line)):
            return None
        named = head.groupdict()
        word, time = named.pop("level", None) or "info", named.pop("time", None)
        level = level_named(self.levels.get(word, word)) or Level.INFO
        message, fields = _REST_READERS[self.rest](line[head.end() :].strip(" "))
        error = error_of(fields) if fields and level >= Level.ERROR else ""
        return Record(level, message, text, error, time, named | fields if named else fields)


@cache
def _definitions() -> dict[str, Any]:
    return rtoml.load(Path(__file__).with_name("formats.toml"))


@cache
def _expand(pattern: str) -> str:
    return _PART.sub(lambda part: _expand(_definitions()["parts"][part[1]]), verbose(pattern))


@cache
def text_formats() -> list[TextFormat]:
    return [
        TextFormat(**entry | {key: _expand(entry.get(key, "")) for key in ("opening", "head", "needs")})
        for entry in _definitions()["formats"]
    ]


@cache
def _matching_openings() -> Callable[[bytes], list[int]]:
    openings = [f"{each.opening}.*{each.needs}" if each.needs else each.opening for each in text_formats()]
    return pattern_set(openings, anchored=True)


def text_record(text: bytes) -> Record | None:
    """Read the first line of an entry, or return None if it is no entry."""
    line = text.decode("utf-8", "replace")
    for position in sorted(_matching_openings()(text)):
        if record := text_formats()[position].read(line, text):
            return record
    return _logfmt_record(line, text) if "level=" in line or "lvl=" in line or "severity=" in line else None


def _logfmt_record(line: str, text: bytes) -> Record | None:
    """Anything can stand before the pairs. Then it takes a message too, or a command's `level=debug` would be one."""
    if joined := _JOINED_PREFIX.match(line):
        line = line[joined.end() :]
    record = structured_record(_pairs(line), text)
    if record is None or not (record.message or record.error or line.startswith(("level=", "lvl=", "time=", "ts="))):
        return None
    record.time = record.time or time_in(text.partition(b"=")[0])
    return record


def is_stamped(line: bytes) -> bool:
    """Whether a line has a time near its start or, if it is JSON, in a field."""
    if line.startswith(b"{"):
        return time_of(json_format.salvage(line)) is not None or time_in(line) is not None
    return _OTHER_STAMP.match(line) is not None or time_in(line[:_SHAPE_BYTES]) is not None


def time_in(prefix: bytes) -> str | None:
    if not _CLOCK.search(prefix, 0, _PREFIX_BYTES):
        return None
    found = re.search(_expand("<<time>>"), prefix[:_PREFIX_BYTES].decode("utf-8", "replace"))
    return found[0] if found else None


def is_quiet_entry(line: bytes) -> bool:
    """True if the start of a line already shows an entry below warning level. Few starts differ in more than digits."""
    after_time = _quiet_shape(line[:_SHAPE_BYTES].translate(_ANY_DIGIT))
    # With JSON, a stream's name or another time it may pass an entry on. `in` is half as fast on bytes.
    if after_time is None or line.find(b'{"') >= 0 or line.find(b" STD") >= 0:
        return False
    return not _FULL_CLOCK.search(line, after_time, _PREFIX_BYTES)


@lru_cache(maxsize=4096)
def _quiet_shape(shape: bytes) -> int | None:
    """From where on a time is not the entry's own. None unless it is a quiet entry."""
    record = text_record(shape.rpartition(b" ")[0] + b" ")  # without a last word that may be half of one
    if record is None or record.level is not Level.INFO or _NUMBERED_LEVEL.search(shape):
        return None
    return shape.find(b":") + 1 if record.time else 0


def _pairs(text: str) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, quoted, bare in _PAIR.findall(text):
        fields.setdefault(key, json_format.unescape(quoted) if quoted else bare)
    return fields


def _with_pairs(rest: str) -> tuple[str, dict[str, Any]]:
    """A message that key=value pairs may follow."""
    if rest.startswith('"') and (quoted := _QUOTED.match(rest)):
        return json_format.unescape(quoted[1]), _pairs(rest[quoted.end() :])
    first = _FIRST_PAIR.search(rest) if "=" in rest else None
    if not first:
        return rest, {}
    fields = _pairs(rest[first.start() :])
    prose_follows = _PAIR.sub("", rest[first.start() :]).strip()
    is_entry = not first.start() and "level" in fields and "msg" in fields
    ends_message = not (prose_follows or is_entry) and ("error" in fields or "err" in fields)
    return rest[: first.start()].rstrip() if ends_message else rest, fields


def _in_columns(rest: str) -> tuple[str, dict[str, Any]]:
    """The logger and the caller are optional, so the message is the last column before the fields."""
    columns, tab, tail = rest.partition("\t{")
    encoded = ("{" + tail).encode()
    fields = (json_format.decode(encoded) or json_format.salvage(encoded)) if tab else {}
    logger, tab, _ = columns.partition("\t")
    if tab and ":" not in logger:
        fields.setdefault("logger", logger)
    return columns.rpartition("\t")[2], fields


def _with_context(rest: str) -> tuple[str, dict[str, Any]]:
    """Monolog ends a line in two JSON values, which are `[]` when empty."""
    message, brace, tail = rest.removesuffix(" []").removesuffix(" []").partition(' {"')
    fields = json_format.salvage(b'{"' + tail.encode()) if brace else {}
    if thrown := _PHP_EXCEPTION.match(str(fields.get("exception"))):
        fields["exception"] = "" if thrown[2] in message else f"{thrown[1]}: {thrown[2]}"
    return message, fields


def _bracketed(rest: str) -> tuple[str, dict[str, Any]]:
    """["sync failed"] [error="disk full"]"""
    return _with_pairs(_BETWEEN_BRACKETS.sub(lambda found: found[1] or " ", rest[1:].removesuffix("]")))


_REST_READERS = {"pairs": _with_pairs, "columns": _in_columns, "context": _with_context, "bracketed": _bracketed}
