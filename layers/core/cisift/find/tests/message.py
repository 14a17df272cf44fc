"""Shortens the reason for a failure, beginning with what nobody would quote."""

import re
from functools import lru_cache, partial

from cisift.match.excerpt import without_middle
from cisift.match.locations import repository_path
from cisift.match.regex import regex

MESSAGE_CHARS = 180
_LONG_VALUE, _SHORT_VALUE = 64, 40
_SENTENCE_CHARS = 60  # first sentences of this length can stand for a message

_WRAPPED = regex(
    r"""^failed\ on\ (?:setup|teardown)\ with\ "(.*?)"?$                   # pytest's JUnit file
      | ^.{0,30}The\ following\ error\ originated\ .*?\ >\ (.*)            # Cypress
      | ^ExceptionInInitializerError:\ Exception\ (.*)\ \[in\ thread\ .*   # the JVM, at a class's later uses
      | ^\{"message":"[^"]*","stack":"(.*?)\\n.*                           # jest-junit, for a hook
    """,
    re.VERBOSE,
)
_PREAMBLE = regex(
    r"""^(?: Error:\ (?=\S) | AssertionError:\ (?=assert\ .*\ (?:[=!<>]=?|in|is)\ ) | thrown:\ "?
           | (?: \w{3}\ +\d+ | [\d/-]{10} ) \ [\d:.]{8,15} :?\     # Dec  8 17:08:48.006:
        )""",
    re.VERBOSE,
)
_PYTHON_OBJECT = regex(r"<(?:function )?(?:\w++\.)*+(\w++)(?: object)? at 0x[0-9a-fA-F]++>")
_MESSAGE_OF_OBJECT = regex(r"""\{.{0,200}?(['"])(?:message|detail)\1: ?\1((?:(?!\1).){20,})\1.*\}$""")  # from an API
_SOCKET_ERROR = regex(r"""\(Caused by \w+\(.*\[(?:Errno|WinError) -?\d+\] ([^'"()]+)['")]*$""")  # urllib3's
_REPEATED_TYPE = regex(
    r"""^(\w++) (?: :\ \([\w.]+\.\1\)      # OperationalError: (sqlite3.OperationalError)
                  | \ \[ERR_ASSERTION\]:
                )""",
    re.VERBOSE,
)
_ADVICE = regex(
    r"""(?<=[.!])\ (?: For | If | Please | Use | See | Add | Try | Make\ sure | Ensure | Pay\ attention | Consider
                     | Check | Operating\ system\ logs
                     | This\ (?:could|can|may|might|usually|is\ (?:likely|usually|probably)) | You\ (?:can|may|might)
                   ) \ (?:[^:]|:\ ?https?:|://)*$   # . See the docs.
      | ;\ please\ .*$
      | \ for\ \[\w*ContextConfiguration@.*$        # Spring's settings
      | \ \[type=\w+,\ input_value=.*$              # Pydantic's input
    """,
    re.VERBOSE,
)
_ABSOLUTE_PATH = regex(r"(?<![\w:/.…])(?:file://)?/(?:[\w@.+-]++/){3,}+")
_PLAIN_TYPE = regex(
    r"""(?<!\S) (?: Assert(?:ion(?:Failed)?)?Error | ComparisonFailure | MultipleFailuresError
                  | TestingLibraryElementError | Exception | Message
                ) :\ (?=\S++\ \S++\ \S)   # only before a sentence
    """,
    re.VERBOSE,
)
_TRIMS = (  # what a message loses while it is too long, in this order
    (_PLAIN_TYPE, ""),
    (regex(r"^False is not true : "), ""),
    # Matchers that repeat themselves: expect(received).toBe(expected), and toBeVisible: … Expected: visible
    (regex(r"expect\([\w.]+(?:\(\))?\)\.([\w.]+)\([\w., ]*\)(?: failed)?(?= (?!is not))"), r"\1:"),
    (regex(r"(toBe(\w+):.*) Expected: (?i:\2)\b"), r"\1"),
    (regex(r"Locator: (?=\w+\()"), ""),
    (regex(r"called (`Result::unwrap\(\)`) on an `Err` value"), r"\1"),
    # The test's own name.
    (regex(r"(crashed while running) '.*'$"), r"\1 it"),
    (regex(r"Snapshot `.* \d+` mismatched"), "Snapshot mismatched"),
    # Values that the rest of the message sums up: Playwright's, Vitest's and AssertJ's.
    (regex(r"(resolved to \d+ elements):.*"), r"\1"),
    (regex(r"(called with arguments:) \[ .*? \](?= -| Expected)"), r"\1"),
    (regex(r"^Expecting(?>.*? (to(?: [a-z]++)++)).* (but (?:could not find|some elements))"), r"Expecting \1, \2"),
    # Long folders, the package of a class in a sentence, and the file of a module.
    (regex(r"(?<![\w:/.…])/(?:[\w@.+-]++/){3,}(?=[\w@.+-]++/[\w@.+-]++(?![/…]))"), "…/"),
    (regex(r"(?<= in | as )(?:[a-z]\w*+\.){3,}+(?=[A-Z])"), ""),
    (regex(r"(cannot import name .* from '[\w.]+') \([^()]+\.py\)"), r"\1"),
)
_VALUE = regex(r"""(?<![\w'"])(?:'[^'…]*+'|"[^"…]*+"|<[^<>…]*+>|\[[^\[\]…]*+\]|\w++://[^\s…]++(?!…))""")
_PROSE = regex(r"(?: [a-z]{2,}){3}")


@lru_cache(maxsize=64)  # many tests fail alike
def tidy_message(message: str) -> str:
    """The form that is stored, and that tests with one cause share."""
    message = _WRAPPED.sub(r"\1\2\3\4", message[:4000])
    message = _PYTHON_OBJECT.sub(r"<\1>", _PREAMBLE.sub("", " ".join(message.split())))
    if len(message) > MESSAGE_CHARS:
        message = _MESSAGE_OF_OBJECT.sub(r"\2", message)
    message = _ADVICE.sub("", _SOCKET_ERROR.sub(r"(\1)", _REPEATED_TYPE.sub(r"\1:", message)))
    message = _ABSOLUTE_PATH.sub(lambda path: repository_path(path[0].removeprefix("file://")), message)
    return fitted(trimmed(message, MESSAGE_CHARS), MESSAGE_CHARS)


def trimmed(message: str, length: int) -> str:
    for dispensable, replacement in _TRIMS:
        if len(message) > length:
            message = dispensable.sub(replacement, message)
    return message


def with_short_data(message: str, length: int) -> str:
    """Quoted words are spared, since they may be the reason."""
    if len(message) <= length:
        return message
    return _VALUE.sub(lambda value: value[0] if _PROSE.search(value[0]) else _short_value(value, _LONG_VALUE), message)


def _short_value(value: re.Match[str], length: int) -> str:
    text, end = value[0], length // 3
    return text if len(text) <= length else f"{text[: length - end - 1]}…{text[-end:]}"


def fitted(message: str, length: int) -> str:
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
