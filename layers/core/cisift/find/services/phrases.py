"""What a message below error level says: that something is waited for, has worked, or was written."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

import rtoml
from msgspec import Struct

from cisift.find.records.documents import MAY_BE_AN_ENTRY
from cisift.find.services.subjects import kind_in
from cisift.match.patterns import pattern_set, verbose
from cisift.match.regex import regex

PHRASES = rtoml.load(Path(__file__).with_suffix(".toml"))

READ_LENGTH = 300
_CACHED_MESSAGES = 4096
_NAMES = list(PHRASES)
_TELLING = frozenset(map(_NAMES.index, ("waiting", "success", "requeue", "write", "possible_write")))
_OTHER_VERB, _NO_WRITE = _NAMES.index("other_verb"), _NAMES.index("no_write")
_WRITING = frozenset({"write", "possible_write", "other_verb", "changed_object"})
_NAME = regex(
    r"""(?x) ( (?<![\w./-]) (?=[a-z][\w-]*+/) | / | (?<=[ ])["'](?=[\w./-]++["'])   # a/b, "b"
    | (?:[a-z][A-Z][a-z]++|[Dd]eployment|[Ss]ervice|[Ss]ecret|Ingress) [ ] (?=\w++-) )     # ConfigMap a-b
    [a-z][\w.-]*+"""
)
_PROSE = regex(
    r"""(?x) .*? "msg"="(?P<quoted>[^"]*+)                       # klogr: "msg"="updated" "a"="b"
    | (?: (?:[\w ]++\{[^{}]*+\}:)++ [ ] (?:[\w:]+:[ ])? )?     # tracing's spans: sync{a=b}: shop::sync: updated
      (?P<plain>.*?) (?: [ ][\w.-]{1,64}+= | $ )""",
    re.DOTALL,
)


class Says(Struct, frozen=True):
    waiting: bool = False
    success: bool = False
    write: bool = False


_said: dict[str, Says] = {}  # across members, since the pods of one service say the same things
dull_messages: set[str] = set()  # those of them that say nothing, and pass no other entry on


def says(message: str) -> Says:
    start = message[:READ_LENGTH]
    if (said := _said.get(start)) is None:
        if len(_said) >= _CACHED_MESSAGES:
            dull_messages.clear()
            _said.clear()
        said = _said[start] = _read(start)
        if said == Says() and not MAY_BE_AN_ENTRY.match(start):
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
    is_write = not _WRITING.isdisjoint(found) and _tells_of_a_write(prose_of(message) if "=" in message else message)
    return Says(success="success" in found and "doubt" not in found, write=is_write)


def prose_of(message: str) -> str:
    """Without the key=value pairs around it."""
    found = _PROSE.match(message)
    return found["quoted"] or found["plain"] or "" if found else message


def phrases_beside_names(message: str) -> set[str]:
    """To update `shop/status-page` is not to update a status."""
    return phrases_in(_NAME.sub(lambda name: f"{name[1]}x", message).encode("utf-8", "replace"))


def _tells_of_a_write(message: str) -> bool:
    found = phrases_beside_names(message)
    if "changed_object" in found and "denied_write" not in found:
        return True
    if "routine_write" in found:
        return False
    if "write" in found:  # what comes before the last comma or semicolon can be the reason: "not up to date, updating"
        readings = found, phrases_beside_names(message.replace("; ", ", ").rpartition(", ")[2])
        return any("write" in each and each.isdisjoint(("idle", "denied_write")) for each in readings)
    may_be_one = "possible_write" in found or ("other_verb" in found and "no_write" not in found)
    return may_be_one and found.isdisjoint(("idle", "denied_write")) and bool(kind_in(message))


def may_say_something(line: bytes) -> bool:
    """False if no message within this line can, or if it could only be guessed to be a write."""
    found = _all_phrases()(line)
    return not _TELLING.isdisjoint(found) or (_OTHER_VERB in found and _NO_WRITE not in found)


def phrases_in(text: bytes) -> set[str]:
    return {_NAMES[position] for position in _all_phrases()(text)}


@cache
def _all_phrases() -> Callable[[bytes], list[int]]:
    return pattern_set(map(_pattern, PHRASES))


@cache
def _pattern(name: str) -> str:
    return "(?i)" + verbose(PHRASES[name]["match"])
