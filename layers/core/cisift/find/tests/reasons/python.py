"""Python's tracebacks, pytest's form of them, and doctests."""

import re
from collections.abc import Iterable
from functools import lru_cache

from cisift.find.tests.reasons.exceptions import EXCEPTION
from cisift.find.tests.reasons.statement import ERROR_LINE, Reason, statement, without_packages
from cisift.match.regex import regex

_ANY_EXCEPTION = regex(r"(?:\w++\.)*+[A-Z]\w*+(?:: |$)")  # such as Member.DoesNotExist
_WITHOUT_VALUES = regex(
    r"""AssertionError:?$
      | (?:AssertionError:\ )? assert (?:\ (?:not|is|==|None|True|False|0|''|\[\]))+$
      | AssertionError:\ \w+\ is\ not\ (?:true|false)$
    """,
    re.VERBOSE,
)
_SHORT_ASSERTION = regex(r"(?:AssertionError: )?assert (\S{1,20}) ([=!<>]=?|is) \S{1,20}$")
_HELD_ERROR = regex(r"\+ +where \S+ = <\w+ (\w+(?:Error|Exception)\(.*\))>\.\w+$")  # in the result of a Click command
_ECHOED_WARNING = regex(r"PytestUn\w+ExceptionWarning")
_CHILD_FAILED = regex(r"CalledProcessError: Command .* (returned non-zero exit status \d+)\.$")
_DOCTEST_EXAMPLE = regex(r"\d{3,} +((?:>>>|\.\.\.) .*)")
_DIRECT_CAUSE = "The above exception was the direct cause of the following exception:"
_UNREADABLE = "AssertionError: values differ"
_SHORT_MESSAGE = 60
_SHORT_SOURCE = 40
_LONG_SOURCE = 100


def python_reason(texts: list[str], output: Iterable[str]) -> Reason | None:
    reason = _doctest(texts) or _pytest(texts) or _traceback(texts)
    if not reason:
        return None
    message = reason.message
    if _ECHOED_WARNING.match(message):
        return _pytest(texts[: reason.line]) or reason
    if child := _CHILD_FAILED.match(message):
        if errors := [text for text in output if ERROR_LINE.match(text)]:
            message = f"CalledProcessError: {child[1]} ({without_packages(errors[-1])})"
    elif message.endswith(("sub-exception)", "sub-exceptions)")):
        inner = next((text for text in texts[reason.line + 1 :] if EXCEPTION.match(text)), None)
        message = f"{message}: {without_packages(inner)}" if inner else message
    elif len(message) < _SHORT_MESSAGE and _DIRECT_CAUSE in texts[: reason.line]:
        above = texts[: texts.index(_DIRECT_CAUSE)]
        root = _pytest(above) or _traceback(above)
        if root and root.message.partition(": ")[2] not in message:
            message += f", caused by {root.message}"
    return Reason(reason.line, message)


def _pytest(texts: list[str]) -> Reason | None:
    """The last group of `E` lines: earlier groups are the exceptions that led to it."""
    first = last = next((at for at in reversed(range(len(texts))) if texts[at].startswith("E ")), -1)
    if last < 0:
        return None
    while first and texts[first - 1].partition(" ")[0] == "E":
        first -= 1
    group = [text[1:].strip() for text in texts[first : last + 1]]
    reason = _reason_of_group(tuple(group))
    if held := next(filter(None, map(_HELD_ERROR.match, group[1:2])), None):
        return Reason(first, f"{reason.message} ({held[1]})")
    marked = next((at for at in reversed(range(first)) if texts[at].startswith("> ")), first - 1)
    source = " ".join(text for text in texts[marked:first] if text.strip("^~")).removeprefix("> ").strip()
    return Reason(first + reason.line, _with_source(reason.message, source))


@lru_cache(maxsize=64)  # many tests fail alike
def _reason_of_group(group: tuple[str, ...]) -> Reason:
    """A syntax error shows its source first, and the failure of another process comes with its own traceback."""
    return _traceback(list(group)) or Reason(0, statement(list(group), 0))


def _traceback(texts: list[str]) -> Reason | None:
    frames = [index for index, text in enumerate(texts) if text.startswith('File "')]
    below = range(frames[-1] + 1, len(texts)) if frames else ()
    at = next((at for at in below if _ANY_EXCEPTION.match(texts[at]) or EXCEPTION.match(texts[at])), None)
    return None if at is None else Reason(at, _with_source(statement(texts, at), texts[frames[-1] + 1]))


def _doctest(texts: list[str]) -> Reason | None:
    at = next((texts.index(label) for label in ("Expected:", "Expected nothing") if label in texts), 0)
    example = _DOCTEST_EXAMPLE.match(texts[at - 1]) if at else None
    if not example and not (at > 1 and texts[at - 2] == "Failed example:"):
        return None
    return Reason(at - 1, statement([example[1] if example else texts[at - 1], *texts[at:]], 0))


def _with_source(message: str, source: str) -> str:
    """`assert False` says nothing without the statement that failed, and `assert 500 == 200` little."""
    is_whole = not source.endswith(("(", "[", "{", "\\")) and len(source) <= _LONG_SOURCE
    if not (is_whole and source.startswith(("assert ", "self.assert"))):
        return message
    if _WITHOUT_VALUES.match(message):
        return f"AssertionError: {source}"
    if values := _SHORT_ASSERTION.match(message):
        subject, is_found, _ = source.removeprefix("assert ").partition(f" {values[2]} ")
        if is_found and subject != values[1] and len(subject) <= _SHORT_SOURCE:
            return f"{message} ({subject})"
    return message.replace(_UNREADABLE, f"{source}:", 1) if len(source) <= _SHORT_SOURCE else message
