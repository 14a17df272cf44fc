"""Bytes as text: UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""

import codecs
import io
import json
from collections.abc import Iterable, Iterator
from functools import lru_cache

# Not UTF-32: the hole that a rotation leaves at the start of a log, and the headers of Docker's raw stream.
_BINARY_STARTS = (b"\0\0\0\0", b"\1\0\0\0", b"\2\0\0\0")


def sniff_encoding(head: bytes) -> str:
    """The codec of text that starts with `head`. It keeps a byte order mark as text, so that offsets stay true."""
    return _encoding_of(head[:4])


@lru_cache(maxsize=256)
def _encoding_of(start: bytes) -> str:
    name = "utf-8" if start in _BINARY_STARTS else json.detect_encoding(start).removesuffix("-sig")
    return name + ("-le" if start[0] == 0xFF else "-be") if name in ("utf-16", "utf-32") else name


def decode_document(data: bytes) -> str:
    """A small file that a person may have saved in any editor, with "\\n" for its line ends."""
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), "replace").read()


def as_utf8(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    for chunk in chunks:
        yield decoder.decode(chunk).encode()
    yield decoder.decode(b"", final=True).encode()


def stored_length(utf8: bytes | bytearray, encoding: str) -> int:
    """How many bytes this text took in the member, before `as_utf8`."""
    return len(utf8) if encoding == "utf-8" else len(utf8.decode("utf-8", "ignore").encode(encoding))
