"""Tells a JUnit file from other text by its root element, whatever the file is called."""

import re
from functools import cache

from cisift.read.text import sniff_encoding


def is_junit(head: bytes) -> bool:
    encoding = sniff_encoding(head)
    return root_position(head if encoding == "utf-8" else head.decode(encoding, "replace").encode()) is not None


def root_position(utf8: bytes) -> int | None:
    """Where the root element starts, if only declarations and comments come before it."""
    found = _prolog().match(utf8) if b"testsuite" in utf8 else None
    return found.end() if found else None


@cache
def _prolog() -> re.Pattern[bytes]:
    return re.compile(
        rb"(?:\s|\xef\xbb\xbf|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*+)?>)*+"
        rb"(?=<(?:\w++:)?testsuites?[\s>/])",
        re.DOTALL,
    )
