"""A record as evidence."""

from cisift.find.records import Record
from cisift.find.services.causes import is_wrapper
from cisift.match.redaction import redact
from cisift.model.result import Evidence

_TEXT_LENGTH = 4000
_HEAD_LENGTH = 400
_GIST_LENGTH = 400
_CONTEXT_LINES = 2
_CONTEXT_LENGTH = 300


def evidence_of(record: Record, member: str, error: str = "") -> Evidence:
    text = redact(b"\n".join([record.text, *record.trace]).decode("utf-8", "replace"))
    message, error = redact(record.message).strip().partition("\n")[0], redact(error)
    said = [message] if error in message else [message, error]
    if error and (message in error or is_wrapper(message)):
        said = [error]
    return Evidence(
        member,
        record.line,
        record.last_line,
        record.offset,
        _cut_around(text, error or message),
        gist="\n".join(_shorten(part, _GIST_LENGTH) for part in said),
        before=_context(record.before),
    )


def _cut_around(text: str, important: str) -> str:
    if len(text) <= _TEXT_LENGTH:
        return text
    # In JSON the quotes are escaped, so only a stretch without them can be found as it is.
    position = text.rfind(max(important[:400].replace("\\", '"').split('"'), key=len))
    if position < _TEXT_LENGTH - 2 * _HEAD_LENGTH:
        return text[:_TEXT_LENGTH] + "…"
    start = position - _HEAD_LENGTH
    return f"{text[:_HEAD_LENGTH]} … {_shorten(text[start:], _TEXT_LENGTH - _HEAD_LENGTH)}"


def _context(before: bytes) -> str | None:
    # The first line may be the end of a longer one, and half a secret would not be recognised.
    lines = before.decode("utf-8", "replace").split("\n")[1:-1]
    shown = redact("\n".join(lines[-_CONTEXT_LINES:])).split("\n")
    return "\n".join(_shorten(line, _CONTEXT_LENGTH) for line in shown) or None


def _shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"
