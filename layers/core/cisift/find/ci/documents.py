"""Reads the small files in which a run is described."""

import json
from typing import Any

from cisift.read.archive import Member
from cisift.read.text import decode_document

Identity = dict[str, object]  # facts by name, as a CI system spells them

MAX_DOCUMENT_BYTES = 1 << 20


def read_start(member: Member) -> bytes:
    """Just over the most that a document may have, so that a larger one shows."""
    data = b""
    for chunk in member.chunks():
        data += chunk
        if len(data) > MAX_DOCUMENT_BYTES:
            break
    return data


def read_json(member: Member) -> dict[str, Any] | None:
    try:
        document = json.loads(decode_document(read_start(member)))
    except (ValueError, RecursionError):
        return None
    return document if isinstance(document, dict) else None


def dig(document: Any, *path: str | int) -> Any:
    """The value at `path`, or None where the document has another shape."""
    try:
        for step in path:
            document = document[step]
    except (LookupError, TypeError):
        return None
    return document
