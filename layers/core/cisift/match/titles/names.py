"""Shortens the name of a test, or of whatever else failed."""

import re

from cisift.match.regex import regex
from cisift.match.titles.values import start_of, without_middle

PLAIN_NAME = 40  # up to here, a name keeps its class or file
_LONG_NAME = 72
_SHORTEST_NAME = 20
_SLACK = 25  # how far a plain name may exceed its room
_WORTH_A_CUT = 8

GO_TEST = regex(r"(?:Test|Fuzz|Example|Benchmark)\w*/")
_DISPENSABLE = regex(
    r"""^(?:[a-z_]\w*+\.)++ (?=[A-Z])                                                 # a package
      | (?<=\w) \( (?:[A-Z]\w*+|int|long|boolean|double|\[\]|,\ )++ \) (?=\[|$)       # rounds(int, String)[2]
      | \ ?\( (?:\w++\.)++ [A-Z]\w++ \)$                                              # rounds (shop.CartTest)
    """,
    re.VERBOSE,
)
_OUTER_PART = regex(
    r""".*?\ [›>]\  | [^\[(\ :]*? (?:::|/|\\|\#(?=test))                      # a suite, a module or a folder
      | [\w$]++ \. (?! (?:\w++\.)*+ (?:[cm]?[jt]sx?|rs|py) \b ) (?=[\w$])   # a package or a class, but no file's stem
    """,
    re.VERBOSE,
)
_BEFORE_SHOULD = regex(r".{20,}? (?=should .{20})")  # where nothing else divides a title from those of its suites
_WITH_ARGUMENTS = regex(r"([^\s(\[]+[(\[])(.{20,})[)\]]")


def inner_name(name: str, room: int) -> str:
    """A long name loses its packages, folders, classes and suites."""
    if len(name) <= room:
        return name
    name = _DISPENSABLE.sub("", name)
    while len(name) > min(max(PLAIN_NAME, room), room + _SLACK) and not GO_TEST.match(name):
        outer = _OUTER_PART.match(name) or (len(name) > _LONG_NAME and _BEFORE_SHOULD.match(name))
        if not outer or len(name) - outer.end() < _SHORTEST_NAME // (1 if " " in name else 2):
            break
        name = name[outer.end() :]
    return name


def cut_name(name: str, room: int, shortest: int = 0) -> str:
    """The end of its arguments goes, or else its middle: tests of one suite tend to differ at their ends."""
    length = max(room, shortest)
    if len(name) <= length + _WORTH_A_CUT * (shortest >= _LONG_NAME):
        return name
    if found := _WITH_ARGUMENTS.fullmatch(name):
        closing = ")" if found[1].endswith("(") else "]"
        name = found[1] + start_of(found[2], max(1, length - len(found[1]) - 1)) + closing
    return without_middle(name, length, length * 2 // 5)


def short_name(name: str, length: int) -> str:
    return cut_name(inner_name(name, length), length)
