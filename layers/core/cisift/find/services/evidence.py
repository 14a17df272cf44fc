"""A record as evidence."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from cisift.find.records import Record
from cisift.find.services.causes import is_wrapper
from cisift.match.excerpt import excerpt, shorten
from cisift.model.result import Evidence, Line

_TEXT_LENGTH = 4000
_GIST_LENGTH = 400
_CONTEXT_LINES = 2
_LINES_WITH_NAMES = 3  # above the context: they may say that a value in it is secret
_CONTEXT_LENGTH = 300


def evidence_of(record: Record, member: str, error: str = "") -> Evidence:
    text = b"\n".join([record.text, *record.trace]).decode("utf-8", "replace")
    message = record.message.strip().partition("\n")[0]
    said = [message] if error in message else [error] if message in error or is_wrapper(message) else [message, error]
    # In JSON the quotes are escaped, so only a stretch without them can be found as it is.
    position = text.rfind(max((error or message)[:_GIST_LENGTH].replace("\\", '"').split('"'), key=len))
    evidence = excerpt(member, _down_to(record), slice(-1, None), context=_CONTEXT_LINES)
    evidence.text, evidence.last_line = shorten(text, _TEXT_LENGTH, around=position), record.last_line
    evidence.gist = "\n".join(shorten(part, _GIST_LENGTH) for part in said)
    return evidence


def evidence_on_demand(record: Record, member: str) -> Callable[[], Evidence]:
    """To make it takes time, and to keep a long record takes memory."""
    if len(record.text) <= _TEXT_LENGTH and not record.trace:
        return partial(evidence_of, replace(record, fields={}), member)
    evidence = evidence_of(record, member)
    return lambda: evidence


def _down_to(record: Record) -> list[Line]:
    """The lines above a record, and an empty one in its place."""
    # The first may be the end of a longer one, and half a secret would not be recognised.
    above = record.before.decode("utf-8", "replace").rsplit("\n", _CONTEXT_LINES + _LINES_WITH_NAMES + 1)[1:] or [""]
    return [
        Line(record.line + distance, record.offset, shorten(text, _CONTEXT_LENGTH) if distance else "")
        for distance, text in enumerate(above, 1 - len(above))
        if distance >= -_CONTEXT_LINES or len(text) <= _CONTEXT_LENGTH
    ]
