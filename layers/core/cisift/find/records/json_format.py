"""JSON records: whole, damaged, or run together on one line."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import msgspec
import orjson

from cisift.find.records.fields import LEVEL_KEYS, MESSAGE_KEYS, level_key_of, level_of
from cisift.find.records.record import Level
from cisift.match.regex import regex

# After these, JSON is what a command or a test says, and nobody has logged it.
QUOTES_JSON = regex(
    rb"""(?i)(?<![\w-])(?:echo|printf|assert\w*|expected|received|actual|want|got)(?![\w-])|^[-+] |['"`(,\[]$"""
    rb"|(?<!\bmsg)(?<!\bmessage)(?<!\blog)(?<!\bline)=$"
)
_PAIR = regex(
    r"""(?x) "([\w.@ -]{1,64})" [ ]?:[ ]?
    (?: "((?:[^"\\]++|\\.)*+)"?           # "msg": "sync fai
      | (-?\d{1,20}(?:\.\d{1,20})?) )     # "level": 50"""
)
_LAST_WINS = frozenset({"error", "err"})
_OPENING = regex(rb'\{ ?"[^"]{1,64}" ?:')
_TEXT_ENTRY = rb"[IWEF]\d{4} \d\d:\d\d:\d\d\.\d{6} |\d{4}-\d\d-\d\dT[\d:.]{8,18}Z\t|time=\"?\d{4}-"
_LEVEL_AHEAD = rb'\{(?=(?:[^{}]{0,300}, ?)?"(?:%s)" ?:)' % "|".join(map(re.escape, LEVEL_KEYS[:6])).encode()
_LEVEL_KEY = regex(rb'"(?:%s)" ?:' % "|".join(LEVEL_KEYS).encode())
_STRING_OR_BRACE = regex(rb'"(?:[^"\\]++|\\.)*+"?|[{}]')


def decode(text: bytes) -> dict[str, Any] | None:
    try:
        fields = orjson.loads(text)
    except orjson.JSONDecodeError:
        if text.isascii():
            return None
        try:
            fields = orjson.loads(text.decode("utf-8", "replace"))
        except orjson.JSONDecodeError:
            return None
    return fields if isinstance(fields, dict) else None


def starts_like_record(text: bytes) -> bool:
    """Whether an object names a level before it opens a list."""
    return _LEVEL_KEY.search(text[:2000].partition(b"[")[0]) is not None


def salvage(text: bytes) -> dict[str, Any]:
    """Pick the pairs out of JSON that was cut short, or broken by a CI's own masking."""
    fields: dict[str, Any] = {}
    for key, string, number in _PAIR.findall(text.decode("utf-8", "replace")):
        if key not in fields or key in _LAST_WINS:
            fields[key] = (float(number) if "." in number else int(number)) if number else unescape(string)
    return fields


def unescape(string: str) -> str:
    if "\\" not in string:
        return string
    try:
        return str(orjson.loads(f'"{string}"'))
    except orjson.JSONDecodeError:
        return string.replace('\\"', '"').replace("\\n", "\n")


def separate(piece: bytes) -> Iterator[tuple[int, bytes]]:
    """Split what lies between two gaps into entries, each with its position.

    It is more than one where text entries stand among the JSON, or where a record lost its end.
    """
    start = 0
    whole = _object_end(piece)
    pattern = _starts(with_text=whole is not None or not piece.startswith(b"{"))
    for found in pattern.finditer(piece, whole or 1):
        if entry := piece[start : found.start()].rstrip():
            yield start, entry
        start = found.start()
    yield start, piece[start:]


@lru_cache(maxsize=2)
def _starts(with_text: bool) -> re.Pattern[bytes]:
    json_start = rb"(?<![:,\[\\=])(?<![:,] )" + _LEVEL_AHEAD
    return re.compile(rb"(?<=[ }])(?:" + _TEXT_ENTRY + rb")|" + json_start if with_text else json_start)


def _object_end(piece: bytes) -> int | None:
    if not _OPENING.match(piece):
        return None
    depth = 0
    for token in _STRING_OR_BRACE.finditer(piece):
        depth += {b"{": 1, b"}": -1}.get(token[0], 0)
        if not depth:
            return token.end() if decode(piece[: token.end()]) else None
    return None


class Glance:
    """Reads only the level, the message and the object's name, which is all that most records are asked for.

    msgspec skips the other fields without building them, in less than half the time of a full decode.
    """

    def __init__(self) -> None:
        self.object_keys = ("name", "namespace")
        self._keys = ("level", "msg", *self.object_keys)
        self.decode = _decoder(*self._keys)
        self.quiet_levels: set[object] = {"info", "debug"}  # spares most small files any full decode
        self._known_levels: set[object] = set()

    def learn(self, fields: dict[str, Any]) -> None:
        """Follow the schema of a record that had to be decoded in full."""
        level_key, message_key, name_key, namespace_key = self._keys
        if isinstance(value := fields.get(level_key), str) and value in self._known_levels and message_key in fields:
            return
        if not isinstance(fields.get(level_key), str) or message_key not in fields:
            level_key = level_key_of(fields) or level_key
            message_key = next((key for key in MESSAGE_KEYS if key in fields), message_key)
            self._use((level_key, message_key, name_key, namespace_key))
        value = fields.get(level_key)
        if isinstance(value, (str, int)) and value not in self._known_levels and len(self._known_levels) < 64:
            self._known_levels.add(value)
            level = level_of(level_key, value)
            if level is not None and level < Level.ERROR:
                self.quiet_levels.add(value)

    def watch(self, object_keys: tuple[str, str]) -> None:
        self.object_keys = object_keys
        self._use((*self._keys[:2], *object_keys))

    def _use(self, keys: tuple[str, str, str, str]) -> None:
        if keys != self._keys:
            if keys[0] != self._keys[0]:
                self.quiet_levels.clear()
                self._known_levels.clear()
            self._keys = keys
            self.decode = _decoder(*keys)


@lru_cache(maxsize=64)
def _decoder(level_key: str, message_key: str, name_key: str, namespace_key: str) -> Callable[[bytes], Any]:
    fields: list[Any] = [("level", str | int), ("message", str), ("name", str, ""), ("namespace", str, "")]
    names = {"level": level_key, "message": message_key, "name": name_key, "namespace": namespace_key}
    return msgspec.json.Decoder(msgspec.defstruct("Glance", fields, rename=names, gc=False)).decode
