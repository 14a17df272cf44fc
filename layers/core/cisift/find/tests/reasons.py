"""Finds the line of a failed test's output that says why, in the styles of the common assertion libraries."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from cisift.find.tests.comparison import compared_values, has_elided_values
from cisift.find.tests.lazy_pattern import pattern

_EXCEPTION = pattern(
    r"""(?:[\w$]++\.)*+ [\w$]* (?:Error|Exception|Failure|Failed|Exit|Interrupt|Timeout) \w*+
        (?: \ ?: | \ \[ | $        # KeyError: 'fr'    AssertionError [ERR_ASSERTION]: no
          | \ at\ \w+\.\w+:\d+$    # IOException at Cart.java:5
        )""",
    re.VERBOSE,
)
_PACKAGE = pattern(r"(?<![\w.$/-])(?:[a-z_]\w*+\.)++(?=[A-Z][\w$]*+(?::| at |$))")  # java.io. of java.io.IOException
_FRAME = pattern(
    r"""at\ \S | ❯\  | File\ " | \S+\.\w+:\d+$            # a place
      | >?\ *\d+\ ?\|                                   # > 12 | expect(total).toBe(90)
      | \.\.\.\ \d+\ more | stack\ backtrace: | note:\  | \[gw\d+\]\  | [-+]{15}
    """,
    re.VERBOSE,
)
_WITHOUT_VALUES = pattern(
    r"""AssertionError:?$
      | (?:AssertionError:\ )? assert (?:\ (?:not|is|==|None|True|False|0|''|\[\]))+$
      | AssertionError:\ \w+\ is\ not\ (?:true|false)$
    """,
    re.VERBOSE,
)
_RUST_PANIC = pattern(
    r"""thread\ '.*?'\ (?:\(\d+\)\ )? panicked\ at\   # thread 'adds' (812) panicked at src/cart.rs:3:5:
        (?: '(.*?) (?:',\ \S+:\d+(?::\d+)?)? $ )?     # ... at 'no cart', src/cart.rs:3:5
    """,
    re.VERBOSE,
)
_GO_MESSAGE = pattern(r"[\w.-]+\.go:\d+:(?: |$)")
_GO_COMPLAINT = pattern(r"(?i)\b(?:want(?:ed)?|(?:un)?expected|got|mismatch)\b")
_GO_CRASH = pattern(r"panic: |fatal error: |WARNING: DATA RACE")
_GINKGO_VERDICT = pattern(r"\[(?:FAILED|PANICKED|TIMEDOUT|INTERRUPTED|ABORTED)\] (?!in \[|\[\d)")
_GOMEGA_TYPE = pattern(r"<[^<>]{1,120}>: ?")
_GOMEGA_ERROR = ("Unexpected error:", "Expected success, but got an error:")
_COMPLAINTS = (
    "expect(",
    "Failed asserting ",
    "Failure/Error: ",
    "Test timeout of ",
    "thrown: ",
    "Fatal Python error: ",
)
_ROOT_CAUSE = pattern(r"^(?:Caused by: *|---> |-{4,} (?=[\w.]+Exception : ))+")  # the JVM's, .NET's and xUnit's
_PYTHON_EXCEPTION = pattern(r"(?:\w++\.)*+[A-Z]\w*+(?:: |$)")  # of any name, such as Member.DoesNotExist
_FIRST_VALUE = pattern(r"(?:expected )?[\[{('\"<]")
_ONLY_SAYS_FAILED = pattern(r"(?i)(?:Error: )?Command failed|[\w ]{0,30} failed\.?$")
_ERROR_LINE = pattern(r"(?i)(?:\w*error|fatal)\b[^:]{0,20}: \S")
_LONG_COMPARISON = 80
_REPORT_LINES = 60
_CONTINUED_LINES = 6


class Reason(NamedTuple):
    line: int
    message: str
    recognized: bool = True  # False where it is merely the first line


def find_reason(lines: Sequence[str]) -> Reason | None:
    texts = [line.strip().removeprefix("##[error]").lstrip() for line in lines]
    if any(text.startswith("+ Exception Group Traceback") for text in texts):  # Python draws a box around it
        texts = [text.lstrip("|+ ") for text in texts]
    for style in (_pytest, _python_traceback, _rust, _gomega, _go, _exception):
        if reason := style(texts):
            return reason
    filled = [index for index, text in enumerate(texts) if text]
    first = next((index for index in filled if not _FRAME.match(texts[index])), filled[0] if filled else None)
    return None if first is None else Reason(first, _statement(texts, first), recognized=False)


def is_frame(text: str) -> bool:
    return _FRAME.match(text.lstrip()) is not None


def _pytest(texts: list[str]) -> Reason | None:
    """The last group of `E` lines: earlier groups are the exceptions that led to it."""
    first = last = next((at for at in reversed(range(len(texts))) if texts[at].startswith("E ")), -1)
    if last < 0:
        return None
    while first and texts[first - 1].partition(" ")[0] == "E":
        first -= 1
    group = [text[1:].strip() for text in texts[first : last + 1]]
    # A syntax error shows its source first, and the failure of another process comes with its own traceback.
    reason = _python_traceback(group) or Reason(0, _statement(group, 0))
    source = next((text[1:].strip() for text in reversed(texts[:first]) if text.startswith("> ")), texts[first - 1])
    return Reason(first + reason.line, _with_source(reason.message, source))


def _python_traceback(texts: list[str]) -> Reason | None:
    frames = [index for index, text in enumerate(texts) if text.startswith('File "')]
    below = range(frames[-1] + 1, len(texts)) if frames else ()
    at = next((at for at in below if _PYTHON_EXCEPTION.match(texts[at]) or _EXCEPTION.match(texts[at])), None)
    return None if at is None else Reason(at, _with_source(_statement(texts, at), texts[frames[-1] + 1]))


def _with_source(message: str, source: str) -> str:
    """`assert False` says nothing without the statement that failed."""
    says_more = source.startswith(("assert ", "self.assert")) and not source.endswith(("(", "[", "{", "\\"))
    return f"AssertionError: {source}" if says_more and _WITHOUT_VALUES.match(message) else message


def _rust(texts: list[str]) -> Reason | None:
    for index, text in enumerate(texts):
        if not (found := _RUST_PANIC.match(text)):
            continue
        if found[1]:  # before Rust 1.73, the message was on this line
            return Reason(index, _statement([found[1], *texts[index + 1 :]], 0))
        return Reason(index + 1, _statement(texts, index + 1)) if _continuation(texts, index) else Reason(index, text)
    return None


def _gomega(texts: list[str]) -> Reason | None:
    verdict = next((index for index, text in enumerate(texts) if _GINKGO_VERDICT.match(text)), None)
    if verdict is not None:
        texts = [*texts[:verdict], _GINKGO_VERDICT.sub("", texts[verdict]), *texts[verdict + 1 :]]
    start = verdict or 0
    for index in range(start, len(texts) - 1):
        if texts[index] in _GOMEGA_ERROR and _GOMEGA_TYPE.match(texts[index + 1]):
            return _gomega_error(texts, index)
        if texts[index] == "Expected" and _GOMEGA_TYPE.match(texts[index + 1]):
            first = index if verdict is None else verdict
            return Reason(first, _GOMEGA_TYPE.sub("", " ".join([texts[first], *_continuation(texts, first)])))
    if verdict is None:
        return None
    return Reason(verdict, " ".join([texts[verdict], *_continuation(texts, verdict)[:1]]))


def _gomega_error(texts: list[str], index: int) -> Reason:
    """Gomega dumps the error's fields, with its message above them or, in old versions, below."""
    if texts[index + 1].endswith("{"):
        ends = (at for at in range(index + 2, len(texts)) if texts[at] in ("occurred", ""))
        at = next(ends, len(texts)) - 1
    else:
        at = index + (1 if _GOMEGA_TYPE.sub("", texts[index + 1]) else 2)
    at = min(at, len(texts) - 1)
    return Reason(at, _GOMEGA_TYPE.sub("", texts[at]))


def _go(texts: list[str]) -> Reason | None:
    for index, text in enumerate(texts):
        if text.startswith("Error:") and any(above.startswith("Error Trace:") for above in texts[:index]):
            return Reason(index, _testify(texts[index:]))
        if _GO_CRASH.match(text):
            return Reason(index, text.partition(" [recovered")[0])
    # t.Log and t.Error print alike, so go by the wording, or else take the last.
    messages = [index for index, text in enumerate(texts) if _GO_MESSAGE.match(text)]
    if not messages:
        return None
    following = [*texts[1:], ""]
    complaints = (at for at in messages if _GO_COMPLAINT.search(texts[at]) or _GO_COMPLAINT.match(following[at]))
    at = next(complaints, messages[-1])
    below = takewhile(lambda text: not _GO_MESSAGE.match(text) and not text.startswith("--- "), texts[at + 1 :])
    return Reason(at, _statement([_GO_MESSAGE.sub("", texts[at], 1), *below], 0))


def _testify(texts: list[str]) -> str:
    report = list(takewhile(lambda text: not text.startswith("Error Trace:"), texts))
    said = list(takewhile(lambda text: not text.startswith("Test:"), report))
    notes = [text.removeprefix("Messages:") for text in report if text.startswith("Messages:")]
    return "; ".join([_statement([said[0].removeprefix("Error:").strip(), *said[1:]], 0), *notes[:1]])


def _exception(texts: list[str], start: int = 0) -> Reason | None:
    for index in range(start, len(texts)):
        if texts[index].startswith(_COMPLAINTS) or _EXCEPTION.match(texts[index]):
            return _root_cause(texts, index) or Reason(index, _statement(texts, index))
    return None


def _root_cause(texts: list[str], index: int) -> Reason | None:
    """The last `Caused by`. The exceptions that wrap it count only if it has no message."""
    at = next((at for at in range(len(texts) - 1, index, -1) if _ROOT_CAUSE.match(texts[at])), None)
    if at is None:
        return None
    root = _statement([_ROOT_CAUSE.sub("", texts[at]), *texts[at + 1 :]], 0)
    if ": " in root:
        return Reason(at, root)
    wrapper = _statement(texts, index)
    return Reason(index, wrapper if root.partition(" at ")[0] in wrapper else f"{wrapper}, caused by {root}")


def _statement(texts: list[str], index: int) -> str:
    """A line with the values that it compared, or with the next lines if it only introduces them."""
    text = texts[index].partition(" // ")[0]
    report = list(takewhile(lambda below: not _FRAME.match(below), texts[index + 1 : index + _REPORT_LINES]))
    details = compared_values(text, report)
    if details and len(text) > _LONG_COMPARISON and has_elided_values(text):
        start = _FIRST_VALUE.split(text, 1)[0].removesuffix("assert ").removesuffix(": ") or "AssertionError"
        text = f"{start}: values differ" if start.isidentifier() else start
    elif not details and _ONLY_SAYS_FAILED.match(text):
        details = next((f"({below})" for below in report if _ERROR_LINE.match(below)), "")
    if not text or text.endswith((":", "[", "{", "(")):
        introduced = _continuation(texts, index + 1 if report[:1] == [""] else index)
        # A long value or a diff is better told by what differs.
        if introduced and not (
            details and (len(introduced) == _CONTINUED_LINES or any(line[0] in "+-" for line in introduced))
        ):
            details = " ".join(introduced)
    return _PACKAGE.sub("", f"{text} {details}".strip().removesuffix(":"))


def _continuation(texts: list[str], index: int) -> list[str]:
    below = texts[index + 1 : index + 1 + _CONTINUED_LINES]
    return list(takewhile(lambda text: text and not _FRAME.match(text) and not text.startswith("In ["), below))
