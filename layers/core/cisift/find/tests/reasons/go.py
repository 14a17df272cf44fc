"""What Go's tests say: by the testing package, testify and Gomega, and as they crash."""

import re
from itertools import takewhile

from cisift.find.tests.reasons.statement import Reason, continuation, statement, up_to_the_matcher
from cisift.match.regex import regex

_MESSAGE = regex(r"[\w./-]+\.go:\d+:(?: |$)")
_COMPARISON = regex(r"(?i)(?<![\w/-])(?:want(?:ed)?|(?:un)?expected|mismatch)(?![\w/-])|[( ][-+]want\b")
_COMPLAINT = regex(
    r"""(?i) \b(?: fail(?:ed|ure)? | err(?:or)? | timed\ out | timeout | exit\ status
                 | unable | not | cannot | should | invalid | missing | wrong
               )\b | n't\b""",
    re.VERBOSE,
)
_LOG_RECORD = regex(r"\S+ .{0,24}?(?:\d\d:\d\d:\d\d|\b(?:DEBUG|INFO|WARN)\b|level=)")
_CRASH = regex(r"panic:(?: |$)|fatal error: ")
_OWN_FUNCTION = regex(r"(?!runtime\.|sync[./]|internal/|reflect\.)(?:\S*/)?(\S+)\(\)$")
_TYPE = regex(r"(?<!\S)\([\w.*]+\) (?:\(len=\d+\) |(?=\d|true|false))")  # (string) (len=4) "open"
_RESULTS = ("--- FAIL", "--- PASS", "--- SKIP")
_GINKGO_VERDICT = regex(r"\[(?:FAILED|PANICKED|TIMEDOUT|INTERRUPTED|ABORTED)\] (?!in \[|\[\d)")
_GOMEGA_TYPE = regex(r"<[^<>]{1,120}>: ?")
_GOMEGA_ERROR = ("Unexpected error:", "Expected error:", "Expected success, but got an error:")


def go_reason(texts: list[str]) -> Reason | None:
    for index, text in enumerate(texts):
        if text.startswith("Error:") and any(above.startswith("Error Trace:") for above in texts[:index]):
            return Reason(index, _testify(texts[index:]))
        if text == "WARNING: DATA RACE":
            function = next(filter(None, map(_OWN_FUNCTION.match, texts[index:])), None)
            return Reason(index, f"DATA RACE detected in {function[1]}" if function else text)
        if _CRASH.match(text):
            said = [text, *continuation(texts, index)[:2]] if text == "panic:" else [text]
            return Reason(index, " ".join(said).partition(" [recovered")[0])
    messages = [index for index, text in enumerate(texts) if _MESSAGE.match(text)]
    if not messages:
        return None
    # t.Log and t.Error print alike, so go by the wording: the first comparison, the last complaint, or the last.
    messages = [at for at in messages if not _LOG_RECORD.match(texts[at])] or messages
    following = [*texts[1:], ""]
    comparisons = [at for at in messages if _COMPARISON.search(texts[at]) or _COMPARISON.match(following[at])]
    complaints = comparisons[:1] or [at for at in messages if _COMPLAINT.search(texts[at])]
    at = (complaints or messages)[-1]
    below = list(takewhile(lambda text: not _MESSAGE.match(text) and not text.startswith(_RESULTS), texts[at + 1 :]))
    if verdict := next((text for text in below if text.startswith("FAIL: ")), None):  # the end of a script's log
        return Reason(texts.index(verdict, at), verdict.removeprefix("FAIL: "))
    return Reason(at, statement([_MESSAGE.sub("", texts[at], 1), *below], 0), recognized=bool(complaints))


def _testify(texts: list[str]) -> str:
    report = list(takewhile(lambda text: not text.startswith("Error Trace:"), texts))
    said = [_TYPE.sub("", text) for text in takewhile(lambda text: not text.startswith("Test:"), report)]
    error = statement([said[0].removeprefix("Error:").strip(), *said[1:]], 0)
    extras = [
        f"{text} {said[at + 2].rstrip(',')}"
        for at, text in enumerate(said[:-2])
        if text.startswith("extra elements in ")
    ]
    notes = [text.removeprefix("Messages:") for text in report if text.startswith("Messages:")]
    return "; ".join([error, *extras, *notes[:1]])


def gomega_reason(texts: list[str]) -> Reason | None:
    verdict = next((index for index, text in enumerate(texts) if _GINKGO_VERDICT.match(text)), None)
    if verdict is not None:
        texts = [*texts[:verdict], _GINKGO_VERDICT.sub("", texts[verdict]), *texts[verdict + 1 :]]
    start = verdict or 0
    for index in range(start, len(texts) - 1):
        if texts[index] in _GOMEGA_ERROR and _GOMEGA_TYPE.match(texts[index + 1]):
            return _gomega_error(texts, index)
        if texts[index] == "Expected" and _GOMEGA_TYPE.match(texts[index + 1]):
            first = index if verdict is None else verdict
            said = up_to_the_matcher([texts[first], *continuation(texts, first)], texts[index:])
            said = [text for text in said if not text.startswith("The function passed to ")]
            return Reason(first, _GOMEGA_TYPE.sub("", " ".join(said)))
    if verdict is None:
        return None
    if texts[verdict] == "Test Panicked" and (value := texts[verdict + 3 : verdict + 4]):  # below its place
        return Reason(verdict + 3, f"Test Panicked: {value[0]}")
    return Reason(verdict, " ".join([texts[verdict], *continuation(texts, verdict)[:1]]))


def _gomega_error(texts: list[str], index: int) -> Reason:
    """Gomega dumps the error's fields, with its message above them or, in old versions, below."""
    if texts[index + 1].endswith("{"):
        ends = (at for at in range(index + 2, len(texts)) if texts[at] in ("occurred", ""))
        at = next(ends, len(texts)) - 1
    else:
        at = index + (1 if _GOMEGA_TYPE.sub("", texts[index + 1]) else 2)
    at = min(at, len(texts) - 1)
    return Reason(at, _GOMEGA_TYPE.sub("", texts[at]))
