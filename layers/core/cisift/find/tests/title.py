"""Fits a test's name and its reason into one line. What a colleague would not quote goes first, the reason last."""

import re
from functools import lru_cache, partial

from cisift.match.excerpt import without_middle
from cisift.match.locations import repository_path
from cisift.match.regex import regex
from cisift.model.result import LONGEST_TITLE, Location

_EASY_CHARS = 100  # a longer title loses what says least
_LONG_CHARS = 125  # and one that is still longer than this, the middle of its values
_MESSAGE_CHARS = 180
_LONG_VALUE, _SHORT_VALUE = 64, 40
_SENTENCE_CHARS = 60  # first sentences of this length can stand for a message
_PLAIN_NAME = 40  # up to here, a name keeps its class or file
_LONG_NAME = 72
_SHORTEST_NAME = 20
_CUT_NAME = 56  # beside a long reason, or as an example
_PLACE_CHARS = 32

_PREAMBLE = regex(
    r"""^(?: Error:\ (?=\S) | AssertionError:\ (?=assert\ .*\ (?:[=!<>]=?|in|is)\ ) | thrown:\ "?
           | (?: \w{3}\ +\d+ | [\d/-]{10} ) \ [\d:.]{8,15} :?\     # Dec  8 17:08:48.006:
        )""",
    re.VERBOSE,
)
_QUOTED_REASON = regex(
    r"""^failed\ on\ (?:setup|teardown)\ with\ "(.*?)"?$    # pytest's JUnit file
      | ^.{0,30}The\ following\ error\ originated\ .*?\ >\ (.*)              # Cypress
      | ^ExceptionInInitializerError:\ Exception\ (.*)\ \[in\ thread\ .*   # the JVM, at a class's later uses
      | ^\{"message":"[^"]*","stack":"(.*?)\\n.*             # jest-junit, for a hook
    """,
    re.VERBOSE,
)
_PYTHON_OBJECT = regex(r"<(?:function )?(?:\w++\.)*+(\w++)(?: object)? at 0x[0-9a-fA-F]++>")
_SOCKET_ERROR = regex(r"""\(Caused by \w+\(.*\[(?:Errno|WinError) -?\d+\] ([^'"()]+)['")]*$""")  # urllib3's
_REPEATED_TYPE = regex(
    r"""^(\w++) (?: :\ \([\w.]+\.\1\)        # OperationalError: (sqlite3.OperationalError)
                | \ \[ERR_ASSERTION\]: )""",
    re.VERBOSE,
)
_MESSAGE_OF_OBJECT = regex(r"""\{.{0,200}?(['"])(?:message|detail)\1: ?\1((?:(?!\1).){20,})\1.*\}$""")  # from an API
_ABSOLUTE_PATH = regex(r"(?<![\w:/.…])(?:file://)?/(?:[\w@.+-]++/){3,}+")
_ADVICE = regex(
    r"""(?<=[.!])\ (?: For | If | Please | Use | See | Add | Try | Make\ sure | Ensure | Pay\ attention | Consider
                     | Check | Operating\ system\ logs
                     | This\ (?:could|can|may|might|usually|is\ (?:likely|usually|probably)) | You\ (?:can|may|might)
                   ) \ (?:[^:]|:\ ?https?:|://)*$                                                 # . See the docs.
      | \ for\ \[\w*ContextConfiguration@.*$                                              # Spring's
      | ;\ please\ .*$
      | \ \[type=\w+,\ input_value=.*$                                                   # Pydantic's
    """,
    re.VERBOSE,
)
# What a message loses while its title is long, in this order.
_TRIMS = (
    (
        regex(
            r"""(?<!\S) (?: Assert(?:ion(?:Failed)?)?Error  | ComparisonFailure
                | MultipleFailuresError | TestingLibraryElementError | Exception | Message
                ) :\ (?=\S++\ \S++\ \S)""",
            re.VERBOSE,
        ),
        "",
    ),
    (regex(r"expect\([\w.]+(?:\(\))?\)\.([\w.]+)\([\w., ]*\)(?: failed)?(?= (?!is not))"), r"\1:"),
    (regex(r"(toBe(\w+):.*) Expected: (?i:\2)\b"), r"\1"),  # toBeVisible: … Expected: visible
    (regex(r"(crashed while running) '.*'$"), r"\1 it"),
    (regex(r"(resolved to \d+ elements):.*"), r"\1"),
    (regex(r"Snapshot `.* \d+` mismatched"), "Snapshot mismatched"),  # it is named after the test
    (regex(r"called (`Result::unwrap\(\)`) on an `Err` value"), r"\1"),
    (regex(r"^False is not true : "), ""),
    (regex(r"Locator: (?=\w+\()"), ""),
    # Values that the difference, which follows them, repeats: Vitest's and AssertJ's.
    (regex(r"(called with arguments:) \[ .*? \](?= -| Expected)"), r"\1"),
    (regex(r"^Expecting(?>.*? (to(?: [a-z]++)++)).* (but (?:could not find|some elements))"), r"Expecting \1, \2"),
    (regex(r"(?<![\w:/.…])/(?:[\w@.+-]++/){3,}(?=[\w@.+-]++/[\w@.+-]++(?![/…]))"), "…/"),
    (regex(r"(?<= in | as )(?:[a-z]\w*+\.){3,}+(?=[A-Z])"), ""),  # a lambda in org.shop.cart.CartTest
    (regex(r"(cannot import name .* from '[\w.]+') \([^()]+\.py\)"), r"\1"),
)
_VALUE = regex(r"""(?<![\w'"])(?:'[^'…]*+'|"[^"…]*+"|<[^<>…]*+>|\[[^\[\]…]*+\]|\w++://[^\s…]++(?!…))""")
_PROSE = regex(r"(?: [a-z]{2,}){3}")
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


@lru_cache(maxsize=64)  # many tests fail alike
def tidy_message(message: str) -> str:
    """Without what nobody would quote."""
    message = _QUOTED_REASON.sub(r"\1\2\3\4", message[:4000])
    message = _PYTHON_OBJECT.sub(r"<\1>", _PREAMBLE.sub("", " ".join(message.split())))
    if len(message) > _MESSAGE_CHARS:
        message = _MESSAGE_OF_OBJECT.sub(r"\2", message)
    message = _ADVICE.sub("", _SOCKET_ERROR.sub(r"(\1)", _REPEATED_TYPE.sub(r"\1:", message)))
    message = _ABSOLUTE_PATH.sub(lambda path: repository_path(path[0].removeprefix("file://")), message)
    return _fitted(_trimmed(message, _MESSAGE_CHARS), _MESSAGE_CHARS)


def title_of(name: str, message: str) -> str:
    if _GO_TEST.match(name):  # a table's test often begins its message with the row's name
        start, _, rest = message.partition(": ")
        message = rest if rest and name.endswith("/" + start.replace(" ", "_")) else message
    elif "." in name and " " not in name and name in message and len(name) + len(message) > _EASY_CHARS:
        return _trimmed(message, _EASY_CHARS)  # it names the file that could not be loaded
    message = _trimmed(message, _EASY_CHARS - len(name))
    name = _inner_name(name, _EASY_CHARS - len(message))
    message = _with_short_data(message, _LONG_CHARS - len(name))
    message = ": " + _fitted(message, LONGEST_TITLE - min(len(name), _PLAIN_NAME) - len(": "))
    room = max(_LONG_NAME, _LONG_CHARS - len(message)) if len(message) < _EASY_CHARS else _CUT_NAME
    return _cut_name(name, min(room, LONGEST_TITLE - len(message))) + message


def cause_title(message: str, location: Location | None, example: str = "") -> str:
    """How tests failed, without their names, or with one as an example: "no column named currency (conftest.py:6)"."""
    such_as = f", such as {_cut_name(_inner_name(example, _PLAIN_NAME), _CUT_NAME)}" if example else ""
    message = _trimmed(message, _EASY_CHARS - _PLACE_CHARS - len(such_as))
    message = _fitted(_with_short_data(message, _LONG_CHARS - len(such_as)), _MESSAGE_CHARS - len(such_as))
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


def _trimmed(message: str, length: int) -> str:
    for dispensable, replacement in _TRIMS:
        if len(message) > length:
            message = dispensable.sub(replacement, message)
    return message


def _with_short_data(message: str, length: int) -> str:
    """Quoted words are spared, since they may be the reason."""
    if len(message) <= length:
        return message
    return _VALUE.sub(lambda value: value[0] if _PROSE.search(value[0]) else _short_value(value, _LONG_VALUE), message)


def _short_value(value: re.Match[str], length: int) -> str:
    text, end = value[0], length // 3
    return text if len(text) <= length else f"{text[: length - end - 1]}…{text[-end:]}"


def _fitted(message: str, length: int) -> str:
    """A long message loses the middle of its values, then its last sentences, then words from its middle."""
    whole = message
    for value_chars in (_LONG_VALUE, _SHORT_VALUE):
        if len(message) > length:
            message = _VALUE.sub(partial(_short_value, length=value_chars), whole)
    if len(message) <= length:
        return message
    sentences, stop, _ = message[:length].rpartition(". ")
    if stop and len(sentences) > _SENTENCE_CHARS:
        return sentences + "."
    ends = without_middle(message, length * 2 // 3 - len(" … "), length // 3)  # errors wrap from left to right
    return ends.replace(" … … ", " … ")
