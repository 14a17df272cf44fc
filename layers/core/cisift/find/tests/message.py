"""Takes out of the reason for a failure what nobody would quote."""

import re
from functools import lru_cache

from cisift.match.locations import repository_path
from cisift.match.regex import regex
from cisift.match.titles import shortened
from cisift.match.titles.advice import without_advice

MESSAGE_CHARS = 180

_WRAPPED = regex(
    r"""^failed\ on\ (?:setup|teardown)\ with\ "(.*?)"?$                   # pytest's JUnit file
      | ^.{0,30}The\ following\ error\ originated\ .*?\ >\ (.*)            # Cypress
      | ^ExceptionInInitializerError:\ Exception\ (.*)\ \[in\ thread\ .*   # the JVM, at a class's later uses
      | ^\{"message":"[^"]*","stack":"(.*?)\\n.*                           # jest-junit, for a hook
      | ^Error:\ the\ string\ "(.*)"\ was\ thrown,\ throw\ an\ Error\ :\)  # Mocha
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
                  | \ \[(?:ERR_ASSERTION|Error)\]:
                )""",
    re.VERBOSE,
)
_AFTERWORD = regex(
    r""" ;\ please\ .*$ | ,\ where$ | (?<=undefined)\ in\ [\d.]+s$
      | \ for\ \[\w*ContextConfiguration@.*$        # Spring's settings
      | \ \[type=\w+,\ input_value=.*$              # Pydantic's input
    """,
    re.VERBOSE,
)
_ABSOLUTE_PATH = regex(r"(?<![\w:/.…])(?:file://)?/(?:[\w@.+-]++/){3,}+")


@lru_cache(maxsize=64)  # many tests fail alike
def tidy_message(message: str) -> str:
    """The form that is stored, and that tests with one cause share."""
    message = _WRAPPED.sub(r"\1\2\3\4\5", message[:4000])
    message = _PYTHON_OBJECT.sub(r"<\1>", _PREAMBLE.sub("", " ".join(message.split())))
    if len(message) > MESSAGE_CHARS:
        message = _MESSAGE_OF_OBJECT.sub(r"\2", message)
    message = _AFTERWORD.sub("", _SOCKET_ERROR.sub(r"(\1)", _REPEATED_TYPE.sub(r"\1:", message)))
    message = _ABSOLUTE_PATH.sub(lambda path: repository_path(path[0].removeprefix("file://")), message)
    return shortened(without_advice(message), MESSAGE_CHARS)
