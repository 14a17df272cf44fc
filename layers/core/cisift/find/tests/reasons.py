"""Finds the line of a failed test's output that says why, in the styles of the common assertion libraries."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

_EXCEPTION = re.compile(
    r"(?:[\w$]++\.)*+[\w$]*(?:Error|Exception|Failure|Failed|Exit|Interrupt|Timeout)\w*+(?::| \[|$)"
)
_PACKAGE = re.compile(r"(?<![\w.$/-])(?:[a-z_]\w*+\.)++(?=[A-Z][\w$]*+(?::|$))")
_FRAME = re.compile(r"at \S|❯ |\.\.\. \d+ more|File \"|>? *\d+ ?\||stack backtrace:|note: ")
_RUST_PANIC = re.compile(r"thread '.*?' (?:\(\d+\) )?panicked at (?:'(.*?)(?:', \S+:\d+(?::\d+)?)?$)?")
_GO_MESSAGE = re.compile(r"[\w.-]+\.go:\d+:(?: |$)")
_GO_COMPLAINT = re.compile(r"(?i)\b(?:want(?:ed)?|(?:un)?expected|got|mismatch)\b")
_GO_CRASH = re.compile(r"panic: |fatal error: |WARNING: DATA RACE")
_GINKGO_VERDICT = re.compile(r"\[(?:FAILED|PANICKED|TIMEDOUT|INTERRUPTED|ABORTED)\] (?!in \[|\[\d)")
_GOMEGA_TYPE = re.compile(r"<[^<>]{1,120}>: ?")
_GOMEGA_ERROR = ("Unexpected error:", "Expected success, but got an error:")
_JEST_VALUE = re.compile(r"(?:Expected|Received)[\w ]{0,30}: ")
_CONTINUED_LINES = 4


class Reason(NamedTuple):
    line: int
    message: str
    recognized: bool = True  # False where it is merely the first line


def find_reason(lines: Sequence[str]) -> Reason | None:
    texts = [line.strip() for line in lines]
    for style in (_pytest, _python_traceback, _rust, _gomega, _go, _exception):
        if reason := style(texts):
            return reason
    first = next((index for index, text in enumerate(texts) if text), None)
    return None if first is None else Reason(first, _statement(texts, first), recognized=False)


def is_frame(text: str) -> bool:
    return _FRAME.match(text.lstrip()) is not None


def _pytest(texts: list[str]) -> Reason | None:
    """The last group of `E` lines: earlier groups are the exceptions that led to it."""
    marked = [index for index, text in enumerate(texts) if text == "E" or text.startswith("E ")]
    if not marked:
        return None
    first = marked[-1]
    while first and texts[first - 1].partition(" ")[0] == "E":
        first -= 1
    group = [text[1:].strip() for text in texts[first : marked[-1] + 1]]
    at = 0
    if group[0].startswith('File "'):  # a syntax error shows its source first
        at = next((index for index, text in enumerate(group) if _EXCEPTION.match(text)), 0)
    return Reason(first + at, _statement(group, at))


def _python_traceback(texts: list[str]) -> Reason | None:
    frames = [index for index, text in enumerate(texts) if text.startswith('File "')]
    return _exception(texts, frames[-1]) if frames else None


def _rust(texts: list[str]) -> Reason | None:
    for index, text in enumerate(texts):
        if found := _RUST_PANIC.match(text):
            message = [found[1] or "", *_continuation(texts, index)]
            return Reason(index if found[1] or len(message) == 1 else index + 1, " ".join(message).strip() or text)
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
            return Reason(first, _GOMEGA_TYPE.sub("", " ".join([texts[first], *_continuation(texts, first, 6)])))
    if verdict is None:
        return None
    return Reason(verdict, " ".join([texts[verdict], *_continuation(texts, verdict, 1)]))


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
            details = takewhile(lambda line: not line.startswith(("Diff:", "Test:")), _continuation(texts, index))
            return Reason(index, " ".join([text.removeprefix("Error:"), *details]))
        if _GO_CRASH.match(text):
            return Reason(index, text.partition(" [recovered")[0])
    # t.Log and t.Error print alike, so go by the wording, or else take the last.
    messages = [index for index, text in enumerate(texts) if _GO_MESSAGE.match(text)]
    if not messages:
        return None
    values = {at: list(takewhile(_GO_COMPLAINT.match, texts[at + 1 : at + 3])) for at in messages}
    at = next((at for at in messages if values[at] or _GO_COMPLAINT.search(texts[at])), messages[-1])
    message = [_GO_MESSAGE.sub("", text, 1) for text in texts[at : at + 6]]
    return Reason(at, " ".join([message[0], *values[at]]) if values[at] else _statement(message, 0))


def _exception(texts: list[str], start: int = 0) -> Reason | None:
    for index in range(start, len(texts)):
        if texts[index].startswith(("expect(", "Error: expect(")):
            values = [text for text in texts[index + 1 : index + 8] if _JEST_VALUE.match(text)]
            matcher = texts[index].removeprefix("Error: ").partition(" // ")[0]
            return Reason(index, " ".join([matcher, *values[:2]]))
        if _EXCEPTION.match(texts[index]):
            return Reason(index, _with_root_cause(_statement(texts, index), texts[index + 1 :]))
    return None


def _with_root_cause(statement: str, below: list[str]) -> str:
    roots = [text.removeprefix("Caused by: ") for text in below if text.startswith("Caused by: ")]
    root = _PACKAGE.sub("", roots[-1].removeprefix("Caused by: ")) if roots else ""
    return statement if root.rpartition(": ")[2] in statement else f"{statement}, caused by {root}"


def _statement(texts: list[str], index: int) -> str:
    """A line, and the next few if it only introduces them."""
    text = texts[index]
    if not text or text.endswith(":"):
        rest = index + 1 if texts[index + 1 : index + 2] == [""] else index
        text = " ".join([text, *_continuation(texts, rest)]).removesuffix(":")
    return _PACKAGE.sub("", text).strip()


def _continuation(texts: list[str], index: int, count: int = _CONTINUED_LINES) -> list[str]:
    below = texts[index + 1 : index + 1 + count]
    return list(takewhile(lambda text: text and not _FRAME.match(text) and not text.startswith("In ["), below))
