"""Makes one statement of a message and the lines below it, in any language."""

import re
from itertools import takewhile
from typing import NamedTuple

from cisift.find.tests.reasons.comparison import (
    begins_with_values,
    compared_values,
    joined_pair,
    without_unreadable_values,
)
from cisift.match.regex import regex

_FRAME = regex(
    r"""at\ \S | ❯\  | File\ " | \S+\.\w+:\d+$ | goroutine\ \d+\ \[   # a place
      | >?\ *\d+\ ?\|                                               # > 12 | expect(total).toBe(90)
      | \.\.\.\ \d+\ more | (?i:stack(?:\ ?(?:back)?trace(?:back)?)?):$ | note:\  | \[gw\d+\]\  | [-+]{15} | FAIL$ | ╭─
      | -+Backtrace-
      | \|(?:\ {2}|$)                                                 # Spock's diagram of a condition
    """,
    re.VERBOSE,
)
_PACKAGE = regex(
    r"""(?<![\w.$/-])
        (?: (?:[a-z_]\w*+\.)++ (?= [A-Z][\w$.]*+ (?::|\ at\ ) | [A-Z][\w$]*+ (?<=Error)$ )   # java.io.
          | (?:\w++\.)++ (?= \w++ (?<=Exception) (?:\ ?:|$) )                                # System.IO.
        )""",
    re.VERBOSE,
)
_INTRODUCTION = regex(
    r"(?:^|[:\[{(]|\d validation errors? for \S+|called with arguments|expected, not|, not from Cypress\..*)$"
)
_ONLY_SAYS_FAILED = regex(r"(?i)(?:Error: )?Command failed|[\w ]{0,30} failed\.?$")
_GOES_ON = regex(r"should(?: [a-z]+){1,5}|(?:due to .* )?with (?:expansion|messages?):")  # Shouldly, Catch2
_ONLY_A_TYPE = regex(r"[\w.$]+:$")
_MATCHER = regex(r"(?:not )?to [a-z]")
_ONLY_A_MATCHER = regex(r"(?:Error: )?expect(?:\(\S*\))?\.\S+\)$")
_MESSAGE_FIELD = regex(r"""["']?message["']?: ["'](.+)["'],?$""")
ERROR_LINE = regex(r"(?i)(?:[\w.]*(?:error|exception)|fatal)\b[^:]{0,20}: \S")
_LONG_VALUES = 80
_REPORT_LINES = 60
_CONTINUED_LINES = 6


class Reason(NamedTuple):
    line: int
    message: str
    recognized: bool = True  # False where it is merely the first line


def is_frame(text: str) -> bool:
    return _FRAME.match(text.lstrip()) is not None


def statement(texts: list[str], index: int) -> str:
    """A line with the values that it compared, or with the next lines if it only introduces them."""
    text = texts[index].partition(" // ")[0]
    report = list(takewhile(lambda below: not _FRAME.match(below), texts[index + 1 : index + _REPORT_LINES]))
    if pair := joined_pair(text, report):
        return without_packages(pair)
    if begins_with_values(text, report) and (values := compared_values("", [text, *report])):
        return values
    if report and _GOES_ON.fullmatch(report[0]):
        return without_packages(" ".join([text, *continuation(texts, index)]))
    said = [below for below in report if below]
    is_below = _ONLY_A_TYPE.match(text) and said and not _INTRODUCTION.search(said[0][-100:])
    if is_below and compared_values(said[0], said[1:]):
        return f"{without_packages(text)} {statement(report, report.index(said[0]))}"
    details = compared_values(text, report)
    if _INTRODUCTION.search(text[-100:]):
        introduced = continuation(texts, index + 1 if report[:1] == [""] else index)
        # A long value or a diff is better told by what differs, and a long object by its message.
        is_long = len(introduced) == _CONTINUED_LINES or sum(map(len, introduced)) > _LONG_VALUES
        if not details and is_long and (field := next(filter(None, map(_MESSAGE_FIELD.match, report)), None)):
            text, details = text.rstrip("[{( "), field[1] + _path_field(report)
        elif introduced and not (details and (is_long or any(line[0] in "+-" for line in introduced))):
            details = " ".join(up_to_the_matcher(introduced, report))
    elif details:
        text = without_unreadable_values(text)
    elif _ONLY_SAYS_FAILED.match(text):
        details = next((f"({below})" for below in report if ERROR_LINE.match(below)), "")
    elif _ONLY_A_MATCHER.match(text):
        details = next((below for below in said if not below.startswith("Snapshot name: ")), "").partition(". ")[0]
    return without_packages(f"{text} {details}".strip().removesuffix(":"))


def continuation(texts: list[str], index: int) -> list[str]:
    """The rest of the paragraph, without the places that Mockito and Go put into it."""
    below = [text for text in texts[index + 1 : index + 2 + _CONTINUED_LINES] if not text.startswith("-> at ")]
    lines = list(takewhile(lambda text: text and not _FRAME.match(text) and not text.startswith("In ["), below))
    is_function = 1 < len(lines) < len(below) and ".go:" in below[len(lines)] and " " not in lines[-1]
    return (lines[:-1] if is_function else lines)[:_CONTINUED_LINES]


def up_to_the_matcher(start: list[str], whole: list[str]) -> list[str]:
    """AssertJ and Gomega name the matcher after the actual value, however long that is."""
    at = next((at for at, text in enumerate(whole) if _MATCHER.match(text)), None)
    if at is None or whole[at] in start or not (words := [text for text in start if text.startswith("Expect")]):
        return start
    return [*start[: start.index(words[0]) + 1], "…", whole[at], *continuation(whole, at)]


def without_packages(text: str) -> str:
    """Those of exceptions. That of a class which was not found is the point of its message."""
    return _PACKAGE.sub("", text).replace("Exception : ", "Exception: ", 1)


def _path_field(report: list[str]) -> str:
    """A validation error names its field apart from its message."""
    below = report[report.index('"path": [') + 1 :] if '"path": [' in report else []
    path = ".".join(part.strip('",') for part in takewhile(lambda part: not part.startswith("]"), below))
    return f" (at {path})" if path else ""
