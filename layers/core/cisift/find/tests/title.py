"""Fits a test's name and its reason into one line. What a colleague would not quote goes first, the reason last."""

import re

from cisift.find.tests.message import MESSAGE_CHARS, fitted, trimmed, with_short_data
from cisift.match.regex import regex
from cisift.model.result import LONGEST_TITLE, Location

_EASY_CHARS = 100  # a longer title loses what says least
_LONG_CHARS = 125  # and one that is still longer than this, the middle of its values
_PLAIN_NAME = 40  # up to here, a name keeps its class or file
_LONG_NAME = 72
_SHORTEST_NAME = 20
_CUT_NAME = 56  # beside a long reason, or as an example
_PLACE_CHARS = 32

_PACKAGES = regex(r"^(?:[a-z_]\w*+\.)++(?=[A-Z])")
_OUTER_PART = regex(
    r""".*?\ [›>]\  | [^\[(\ ]*? (?:::|/)                                    # a suite, a module or a folder
      | [\w$]++ \. (?! (?:\w++\.)*+ (?:[cm]?[jt]sx?|rs|py) \b ) (?=[\w$])   # a package or a class, but no file's stem
    """,
    re.VERBOSE,
)
_GO_TEST = regex(r"(?:Test|Fuzz|Example|Benchmark)\w*/")
_BEFORE_SHOULD = regex(r".{20,}? (?=should .{20})")  # where nothing else divides a title from those of its suites
_ARGUMENTS = regex(r"(?<=\w)\((?:[A-Z]\w*+|int|long|boolean|double|\[\]|, )++\)(?=\[|$)")  # rounds(int, String)[2]
_VARIANT = regex(r"(?: \[[^\[\]]{1,30}\])?$")


def title_of(name: str, message: str) -> str:
    if _GO_TEST.match(name):  # a table's test often begins its message with the row's name
        start, _, rest = message.partition(": ")
        message = rest if rest and name.endswith("/" + start.replace(" ", "_")) else message
    elif "." in name and " " not in name and name in message and len(name) + len(message) > _EASY_CHARS:
        return trimmed(message, _EASY_CHARS)  # it names the file that could not be loaded
    message = trimmed(message, _EASY_CHARS - len(name))
    name = _inner_name(name, _EASY_CHARS - len(message))
    message = with_short_data(message, _LONG_CHARS - len(name))
    message = ": " + fitted(message, LONGEST_TITLE - min(len(name), _PLAIN_NAME) - len(": "))
    room = max(_LONG_NAME, _LONG_CHARS - len(message)) if len(message) < _EASY_CHARS else _CUT_NAME
    return _cut_name(name, min(room, LONGEST_TITLE - len(message))) + message


def cause_title(message: str, location: Location | None, example: str = "") -> str:
    """How tests failed, without their names, or with one as an example: "no column named currency (conftest.py:6)"."""
    such_as = f", such as {_cut_name(_inner_name(example, _PLAIN_NAME), _CUT_NAME)}" if example else ""
    message = trimmed(message, _EASY_CHARS - _PLACE_CHARS - len(such_as))
    message = fitted(with_short_data(message, _LONG_CHARS - len(such_as)), MESSAGE_CHARS - len(such_as))
    place = str(location or "")
    file = place.rpartition("/")[2]
    if len(place) > _PLACE_CHARS and len(message + place + such_as) > _EASY_CHARS - _SHORTEST_NAME:
        place = file
    if file not in message and len(message + place + such_as) <= (_EASY_CHARS if example else _LONG_CHARS):
        message += f" ({place})"
    return message.removesuffix(".") + such_as if example else message


def _inner_name(name: str, room: int) -> str:
    """A long name loses its packages, folders, classes and suites."""
    if len(name) <= room:
        return name
    name = _PACKAGES.sub("", _ARGUMENTS.sub("", name))
    length = min(max(_PLAIN_NAME, room), room + _LONG_CHARS - _EASY_CHARS)
    while len(name) > length and not _GO_TEST.match(name):
        outer = _OUTER_PART.match(name) or (len(name) > _LONG_NAME and _BEFORE_SHOULD.match(name))
        if not outer or len(name) - outer.end() < _SHORTEST_NAME // (1 if " " in name else 2):
            break
        name = name[outer.end() :]
    return name


def _cut_name(name: str, length: int) -> str:
    """A very long name loses its end, though not the project that it ran in."""
    if len(name) <= length:
        return name
    variant = found[0] if (found := _VARIANT.search(name)) and length > _PLAIN_NAME else ""
    start = name[: length - len(variant)]
    whole_words = start.rpartition(" ")[0]
    return f"{whole_words if len(whole_words) > _PLAIN_NAME else start[:-1]}…{variant}"
