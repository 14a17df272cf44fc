"""Tells UTF-8 from UTF-16 and UTF-32, with or without a byte order mark."""

import codecs
from collections.abc import Iterable, Iterator

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # before UTF-16, whose mark is its first half
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def sniff_encoding(head: bytes) -> str:
    """Name the codec of text that starts with `head`. Decoding with it leaves any mark in place."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    sample = head[:1024]
    pairs = len(sample) // 2
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if pairs >= 2 and odd > pairs * 0.5 and even < pairs * 0.1:
        return "utf-16-le"
    if pairs >= 2 and even > pairs * 0.5 and odd < pairs * 0.1:
        return "utf-16-be"
    return "utf-8"


def decode_document(data: bytes) -> str:
    """Decode a small file that a person may have saved in any editor."""
    encoding = sniff_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252" if encoding == "utf-8" else encoding, "replace")
    return text.removeprefix("\ufeff")


def as_utf8(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    for chunk in chunks:
        yield decoder.decode(chunk).encode()
    yield decoder.decode(b"", final=True).encode()


def stored_length(utf8: bytes | bytearray, encoding: str) -> int:
    """How many bytes this text took in the member, before `as_utf8`."""
    return len(utf8) if encoding == "utf-8" else len(utf8.decode("utf-8", "ignore").encode(encoding))
