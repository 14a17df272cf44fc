"""Cuts log text down to what a reader is shown. Secrets are masked first, since half of one is not recognized."""

from collections.abc import Iterable, Sequence

from cisift.match.redaction import redact
from cisift.model.result import Evidence, Line

_MARGIN = 2000  # characters beyond a cut that are masked too, so that the cost does not grow with the line


def shorten(text: str, length: int, around: int = 0) -> str:
    """At most `length` characters, with "…" at each cut. Keeps the start, and the part at the position `around`."""
    if len(text) <= length:
        return text
    if around < length * 2 // 3:
        return _cut(redact(text[: length + _MARGIN]), length, len(text) > length + _MARGIN)
    head = shorten(text, length // 5)
    start, end = max(0, around - _MARGIN), around + length + _MARGIN
    position = max(0, len(redact(text[start:around])) - length // 8)
    return head + _cut(redact(text[start:end])[position:], length - len(head), len(text) > end)


def _cut(text: str, length: int, is_partial: bool) -> str:
    if is_partial and len(text) < length + _MARGIN // 2:  # masks have pulled the end near, and it may be half a secret
        text = text.rpartition(" ")[0]
    return text[: length - 1] + "…" if is_partial or len(text) > length else text


def masked(lines: Sequence[Line]) -> list[Line]:
    """The lines without secrets. They are masked together, since a value's name can be on an earlier line."""
    whole = "\n".join([line.text for line in lines])
    if (safe := redact(whole)) == whole:
        return list(lines)
    texts = safe.split("\n")
    return [line if line.text == text else line.saying(text) for line, text in zip(lines, texts, strict=False)]


def excerpt(
    member: str, lines: Sequence[Line], shown: slice = slice(None), *, context: int = 0, width: int = 1000
) -> Evidence:
    """Evidence of `lines[shown]`, each cut to `width`, with up to `context` of their neighbours on either side.

    Pass all the lines at hand: those that are not shown still help to recognize secrets.
    """
    lines = masked(lines)
    start, stop, _ = shown.indices(len(lines))
    first, last = lines[start], lines[stop - 1]
    evidence = Evidence(member, first.number, last.number, first.offset, _joined(lines[start:stop], width))
    if context:  # readers number it by counting from the evidence, so it ends where a line is missing
        above = [line for at, line in enumerate(lines[:start]) if first.number - line.number == start - at <= context]
        below = [line for at, line in enumerate(lines[stop:], 1) if line.number - last.number == at <= context]
        evidence.before = _joined(above, width).lstrip("\n") or None
        evidence.after = _joined(below, width).rstrip("\n") or None
    return evidence


def _joined(lines: Iterable[Line], width: int) -> str:
    return "\n".join([shorten(line.text, width) for line in lines])
