"""Finds the line of a failed test's output that says why, in the styles of the common assertion libraries."""

from collections.abc import Iterable, Sequence

from cisift.find.tests.reasons.comparison import unindented
from cisift.find.tests.reasons.exceptions import exception_reason, without_suppressed
from cisift.find.tests.reasons.go import go_reason, gomega_reason
from cisift.find.tests.reasons.openings import without_opening
from cisift.find.tests.reasons.python import python_reason
from cisift.find.tests.reasons.rust import rust_reason
from cisift.find.tests.reasons.statement import Reason, is_frame, statement

__all__ = ["Reason", "find_reason", "is_frame"]


def find_reason(lines: Sequence[str], output: Iterable[str] = ()) -> Reason | None:
    """`output` is what the test printed. It is read only for the error of a program that the test ran."""
    texts = unindented(without_suppressed([line.removeprefix("##[error]") for line in lines]))
    if "+ Exception Group Traceback (most recent call last):" in texts:  # Python draws a box around it
        texts = [text.lstrip("|+ ") for text in texts]
    if reason := python_reason(texts, output):
        return reason
    texts, whole = without_opening(texts), texts
    reason = rust_reason(texts) or gomega_reason(texts) or go_reason(texts) or exception_reason(texts)
    if reason:
        return reason
    filled = [index for index, text in enumerate(texts) if text]
    first = next((index for index in filled if not is_frame(texts[index])), filled[0] if filled else None)
    return None if first is None else Reason(first, statement(texts, first), recognized=texts is not whole)
