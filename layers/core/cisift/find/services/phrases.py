"""What a message below error level says: that something is waited for, has worked, or was written."""

import re
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path

from msgspec import Struct

from cisift.find.services.subjects import kind_in
from cisift.match.patterns import pattern_set, verbose

PHRASES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

READ_LENGTH = 300
_CACHED_MESSAGES = 4096
_NAMES = list(PHRASES)
_TELLING = frozenset(map(_NAMES.index, ("waiting", "success", "requeue", "write", "possible_write")))


class Says(Struct, frozen=True):
    waiting: bool = False
    success: bool = False
    write: bool = False


_said: dict[str, Says] = {}  # across members, since the pods of one service say the same things
dull_messages: set[str] = set()  # those of them that say nothing


def says(message: str) -> Says:
    start = message[:READ_LENGTH]
    if (said := _said.get(start)) is None:
        if len(_said) >= _CACHED_MESSAGES:
            dull_messages.clear()
            _said.clear()
        said = _said[start] = _read(start)
        if said == Says():
            dull_messages.add(start)
    return said


def _read(message: str) -> Says:
    found = phrases_in(message.encode("utf-8", "replace"))
    if "pause" in found:
        found = phrases_in(re.sub(_pattern("pause"), "requeue ", message).encode("utf-8", "replace"))
    share = re.search(_pattern("share_ready"), message) if "share_ready" in found else None
    waits = "waiting" in found or ("requeue" in found and "lack" in found) or (share and int(share[1]) < int(share[2]))
    if waits and "idle" not in found:
        return Says(waiting=True)
    is_write = "write" in found and "routine_write" not in found and _did_write(message)
    if "possible_write" in found and found.isdisjoint(("write", "routine_write", "idle", "denied_write")):
        is_write = bool(kind_in(message))
    is_write |= "changed_object" in found and "denied_write" not in found
    return Says(success="success" in found and "doubt" not in found, write=is_write)


def _did_write(message: str) -> bool:
    """What comes before the last comma can be the reason: "not up to date, updating"."""
    readings = (phrases_in(part.encode("utf-8", "replace")) for part in (message, message.rpartition(", ")[2]))
    return any("write" in found and found.isdisjoint(("idle", "denied_write")) for found in readings)


def may_say_something(line: bytes) -> bool:
    """False if no message within this line can."""
    return not _TELLING.isdisjoint(_all_phrases()(line))


def phrases_in(text: bytes) -> set[str]:
    return {_NAMES[position] for position in _all_phrases()(text)}


@cache
def _all_phrases() -> Callable[[bytes], list[int]]:
    return pattern_set(map(_pattern, PHRASES))


@cache
def _pattern(name: str) -> str:
    return "(?i)" + verbose(PHRASES[name]["match"])
