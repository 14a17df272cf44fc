"""One log entry."""

from enum import IntEnum
from functools import lru_cache
from typing import Any

from msgspec import Struct


class Level(IntEnum):
    INFO = 0  # and below
    WARNING = 1
    ERROR = 2
    FATAL = 3


INFO, ERROR = Level.INFO, Level.ERROR  # asked of every record, and a member of an enum is slow to look up

_NAMES = {
    Level.INFO: "trace debug info information informational notice verbose fine finer finest config default"
    " i trac debu dbg inf trc vrb",
    Level.WARNING: "warn warning w wrn",
    Level.ERROR: "error err severe e erro eror fail dpanic critical crit alert",
    Level.FATAL: "fatal panic emerg emergency f fata pani ftl pnc",
}
_LEVELS = {name: level for level, names in _NAMES.items() for name in names.split()}


@lru_cache(maxsize=256)
def level_named(name: str) -> Level | None:
    # OpenTelemetry has ERROR2, slog has ERROR+4, and zap has Level(-2) for verbose output.
    word = name.strip().lower().rstrip("0123456789+-()")
    return Level.INFO if word == "level" else _LEVELS.get(word)


class Record(Struct, gc=False):
    level: Level
    message: str
    text: bytes  # its first line, as logged
    error: str = ""  # the error that it carries apart from its message
    time: object = None  # as logged; see `times.parse_time`
    fields: dict[str, Any] = {}
    crash: bool = False  # a runtime's own last words, which have no level
    trace: list[bytes] = []  # continuation lines; the middle of a long one is left out
    line: int = 0
    last_line: int = 0
    offset: int = 0
    before: bytes = b""  # of an error: the lines that precede it
