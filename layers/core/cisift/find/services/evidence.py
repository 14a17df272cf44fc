"""A record as evidence."""

from cisift.find.records import Record
from cisift.find.services.causes import is_wrapper
from cisift.match.excerpt import shorten
from cisift.model.result import Evidence

_TEXT_LENGTH = 4000
_GIST_LENGTH = 400
_CONTEXT_LINES = 2
_CONTEXT_LENGTH = 300


def evidence_of(record: Record, member: str, error: str = "") -> Evidence:
    text = b"\n".join([record.text, *record.trace]).decode("utf-8", "replace")
    message = record.message.strip().partition("\n")[0]
    said = [message] if error in message else [error] if message in error or is_wrapper(message) else [message, error]
    # In JSON the quotes are escaped, so only a stretch without them can be found as it is.
    position = text.rfind(max((error or message)[:_GIST_LENGTH].replace("\\", '"').split('"'), key=len))
    # The first line of the context may be the end of a longer one, and half a secret would not be recognised.
    context = record.before.decode("utf-8", "replace").split("\n")[1:-1][-_CONTEXT_LINES:]
    return Evidence(
        member,
        record.line,
        record.last_line,
        record.offset,
        shorten(text, _TEXT_LENGTH, around=position),
        gist="\n".join(shorten(part, _GIST_LENGTH) for part in said),
        before="\n".join(shorten(line, _CONTEXT_LENGTH) for line in context) or None,
    )
