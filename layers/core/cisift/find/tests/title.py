"""Fits a test's name and its reason into one line. The name gives way first."""

import re
from functools import partial

from cisift.find.tests.lazy_pattern import pattern
from cisift.match.excerpt import shorten, without_middle
from cisift.match.locations import repository_path

_TITLE_CHARS = 200
_MESSAGE_CHARS = 180
_LONG_MESSAGE = 90
_EASY_CHARS = 100  # a longer title loses the parts of the test's name that say least
_LONGEST_NAME = 90
_NAME_CHARS = 60
_PLAIN_NAME = 45  # up to here, a name keeps its class or file
_SHORTEST_NAME = 20

_PREAMBLE = pattern(
    r"""^(?: Error:\ (?=\S) | AssertionError:\ (?=assert\ (?:…|.*\ (?:[=!<>]=?|in|is)\ )) | thrown:\ "?
           | (?: \w{3}\ +\d+ | [\d/-]{10} ) \ [\d:.]{8,15} :?\     # Dec  8 17:08:48.006:
        )""",
    re.VERBOSE,
)
_QUOTED_REASON = pattern(
    r"""^failed\ on\ (?:setup|teardown)\ with\ "(.*?)"?$    # pytest's JUnit file
      | ^\{"message":"[^"]*","stack":"(.*?)\\n.*             # jest-junit, for a hook
    """,
    re.VERBOSE,
)
_MATCHER = pattern(r"expect\(\w+\)\.([\w.]+)\(\w*\)(?= (?:Expected|Snapshot|Locator))")
_PYTHON_OBJECT = pattern(r"<(?:\w++\.)*+(\w++) object at 0x[0-9a-fA-F]++>")
_ABSOLUTE_PATH = pattern(r"(?<![\w:/.…])/(?:[\w@.+-]++/){3,}+")
_LONG_FOLDER = pattern(r"(?<![\w:/.…])/(?:[\w@.+-]++/){3,}(?=[\w@.+-]++/[\w@.+-]++(?![/…]))")
_ADVICE = pattern(
    r"""(?<=[.!])\ (?:For|If|Please|Use|See|Add|Try|Make\ sure|Pay\ attention|Consider)\ [^:]*$   # . See the docs.
      | ;\ please\ .*$
    """,
    re.VERBOSE,
)
_VALUE = pattern(r"""(?<![\w'"])(?:'[^']*+'|"[^"]*+"|<[^<>]*+>|\[[^\[\]]*+\]|\w++://\S++)""")
_OUTER_PART = pattern(r".*? [›>] |[^\[( ]*?(?:::|/|\.(?=[\w$]++(?! - )))")
_ARGUMENTS = pattern(
    r"(?<=\w)(?:\((?:[A-Z]\w*+|int|long|boolean|double|\[\]|, )++\)(?=\[|$))"
)  # rounds(int, String)[2]
_ASSERTION_TYPE = pattern(r"^(?:Assertion(?:Failed)?Error|ComparisonFailure): (?=\S++ \S++ \S)")
_VARIANT = pattern(r"(?: \[[^\[\]]{1,30}\])?$")
_VALUE_CHARS = 40


def tidy_message(message: str) -> str:
    """Without what nobody would quote."""
    message = _QUOTED_REASON.sub(r"\1\2", message[:4000])
    message = _PYTHON_OBJECT.sub(r"<\1>", _PREAMBLE.sub("", " ".join(message.split())))
    message = _ABSOLUTE_PATH.sub(lambda path: repository_path(path[0]), _ADVICE.sub("", message))
    if len(message) > _LONG_MESSAGE:
        message = _MATCHER.sub(r"\1:", message)
        message = _LONG_FOLDER.sub("…/", message)
    return _fitted(message, _MESSAGE_CHARS)


def title_of(name: str, message: str) -> str:
    if len(name) + len(message) > _EASY_CHARS:
        name, message = _ARGUMENTS.sub("", name), _ASSERTION_TYPE.sub("", message)
    while len(name) > max(_PLAIN_NAME, _EASY_CHARS - len(message)) and (outer := _OUTER_PART.match(name)):
        if len(name) - outer.end() < _SHORTEST_NAME:
            break
        name = name[outer.end() :]
    message = _fitted(message, _TITLE_CHARS - len(": ") - min(len(name), _NAME_CHARS))
    return f"{_short_name(name, len(message) + len(': '))}: {message}"


def _short_name(name: str, taken: int) -> str:
    """A very long name loses its end, though not the project that it ran in."""
    if len(name) <= min(max(_LONGEST_NAME, _EASY_CHARS - taken), _TITLE_CHARS - taken):
        return name
    variant = found[0] if (found := _VARIANT.search(name)) else ""
    return shorten(name.removesuffix(variant), max(_NAME_CHARS, _EASY_CHARS - taken) - len(variant)) + variant


def _fitted(message: str, length: int) -> str:
    """A long message loses the middle of its values, then its last sentences, then words from its middle."""
    for value_chars in (2 * _VALUE_CHARS, _VALUE_CHARS):
        if len(message) > length:
            message = _VALUE.sub(partial(_short_value, length=value_chars), message)
    if len(message) <= length:
        return message
    sentences, stop, _ = message[:length].rpartition(". ")
    if stop and len(sentences) > _NAME_CHARS:
        return sentences + "."
    return without_middle(message, length * 2 // 3 - len(" … "), length // 3)  # errors wrap from left to right


def _short_value(value: re.Match[str], length: int) -> str:
    text, end = value[0], length // 3
    return text if len(text) <= length else f"{text[: length - end - 1]}…{text[-end:]}"
