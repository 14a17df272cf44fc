"""Reads an S3 object's user metadata."""

from collections.abc import Mapping
from urllib.parse import unquote

from cisift.model.run import RunFacts
from cisift.read.facts.fields import read_fields


def from_metadata(metadata: Mapping[str, str]) -> RunFacts:
    """Headers are ASCII, so uploaders percent-encode other text, and S3 returns what they did not as RFC 2047."""
    fields = {name.lower().removeprefix("x-amz-meta-"): _decode(value) for name, value in metadata.items()}
    return read_fields(fields, "metadata")[0]


def _decode(value: str) -> str:
    if value.startswith("=?") and value.endswith("?="):
        from email.errors import HeaderParseError
        from email.header import decode_header, make_header

        try:
            return str(make_header(decode_header(value)))
        except (HeaderParseError, LookupError, ValueError):
            return value
    if value.lower().startswith(("http://", "https://")):
        return value  # not encoded by the uploader, so its escapes are its own
    try:
        return unquote(value, errors="strict")
    except UnicodeDecodeError:
        return value
