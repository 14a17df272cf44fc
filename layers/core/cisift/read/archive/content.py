"""Tells text from what is not worth reading, by its first bytes."""

import re

from cisift.read.archive.stream import Stream
from cisift.read.text import sniff_encoding

HEAD_BYTES = 1 << 13
SECOND_LOOK_BYTES = 1 << 16
STUB_BYTES = 1 << 20  # the program in front of a self-extracting zip is smaller
STUBS = (b"MZ", b"\x7fELF", b"#!")

_UNSUPPORTED = {
    b"7z\xbc\xaf\x27\x1c": "7z",
    b"Rar!\x1a\x07": "RAR",
    b"\x04\x22\x4d\x18": "LZ4",
    b"LZIP\x01": "lzip",
    b"\x89LZO\x00": "lzop",
    b"\x5d\x00\x00": "LZMA",
    b"\x1f\x9d": "compress (.Z)",
    b"\xff\x06\x00\x00sNaPpY": "Snappy",
    b"MSCF\x00": "cabinet",
    b"Salted__": "OpenSSL-encrypted",
    b"age-encryption.org/v1\n": "age-encrypted",
    b"\x1f\xef\xbf\xbd\x08": "re-encoded gzip",
    b"LPKSHHRH": "systemd journal",
}
_BINARY = {
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF87a": "an image",
    b"GIF89a": "an image",
    b"%PDF-": "a PDF",
    b"\x1a\x45\xdf\xa3": "a video",
    b"\x7fELF": "a program or a core dump",
    b"\xcf\xfa\xed\xfe": "a program",
    b"\xca\xfe\xba\xbe": "a program",
    b"\0asm": "a program",
    b"!<arch>\n": "a library",
    b"SQLite format 3\0": "a database",
    b"JAVA PROFILE 1.": "a heap dump",
}
_UNSUPPORTED_MAGICS, _BINARY_MAGICS = tuple(_UNSUPPORTED), tuple(_BINARY)
_ASCII_TEXT = bytes(range(32, 127)) + b"\t\n\r\x1b"
_CONTROLS = bytes(byte for byte in range(32) if byte not in b"\a\b\t\n\v\f\r\x1b\x1e")
# A zip's first header: signature, version, flags, method, 16 bytes of time and sizes, two lengths, a name.
_ZIP_HEADER = rb"(?s)PK\x03\x04[\x0a-\x3f]...[\x00\x08\x09\x0c\x0e\x5d\x5f]\x00.{16}[^\x00]\x00..[^\x00-\x1f]"
_NOISE = rb"(?:[\x01-\x06\x0e-\x1a\x1c-\x1f][^\x01-\x06\x0e-\x1a\x1c-\x1f]{0,60}+){20}"  # as in 200 random bytes
_SOME_CONTROLS = b"\x01\x02\x03\x04\x05\x06"
_NARROW_TEXT = rb"[ -~]{20}\r?\n[ -~]{20}"  # which another program has appended to a file in UTF-16
_TAIL_BYTES = 1024
_LITTER = frozenset({".ds_store", "thumbs.db", "ehthumbs.db", "desktop.ini"})
_LITTER_FOLDERS = frozenset({"__MACOSX", ".Spotlight-V100", ".fseventsd", ".Trashes", "$RECYCLE.BIN"})


def is_litter(path: tuple[str, ...], content: Stream | None) -> bool:
    is_apple_double = path[-1].startswith("._") and (not content or b"\0" in (content.peek(32) or b"\0"))
    return is_apple_double or path[-1].lower() in _LITTER or not _LITTER_FOLDERS.isdisjoint(path)


def is_short_ascii(head: bytes) -> bool:
    """Whether this is a whole file of plain text. Most members are, and need no other test."""
    is_ascii = 0 < len(head) < HEAD_BYTES and not head.translate(None, _ASCII_TEXT)
    return is_ascii and not unsupported_format(head) and not binary_format(head)


def unsupported_format(head: bytes) -> str | None:
    """The name of a format that could hold logs, but that cisift cannot open."""
    return _named(_UNSUPPORTED, head) if head.startswith(_UNSUPPORTED_MAGICS) else None


def binary_format(head: bytes) -> str | None:
    return _named(_BINARY, head) if head.startswith(_BINARY_MAGICS) else None


def _named(formats: dict[bytes, str], head: bytes) -> str:
    return next(name for magic, name in formats.items() if head.startswith(magic))


def holds_zip(start: bytes) -> bool:
    return re.search(_ZIP_HEADER, start) is not None


class GarbageWatch:
    """Notices where a text stops being text. A program may dump something binary, after which the log goes on."""

    def __init__(self, head: bytes) -> None:
        self.start: int | None = None
        self._encoding = sniff_encoding(head)
        self._size = 0
        self._tail = b""

    def feed(self, chunk: bytes) -> None:
        if self.start is None and (found := self._find(chunk)):
            self.start = self._size + found.start()
        self._size += len(chunk)
        self._tail = (self._tail + chunk[-_TAIL_BYTES:])[-_TAIL_BYTES:]

    @property
    def ends_in_zeros(self) -> bool:
        return self._tail == bytes(_TAIL_BYTES)

    @property
    def reaches_end(self) -> bool:
        return self._find(self._tail) is not None

    def _find(self, chunk: bytes) -> re.Match[bytes] | None:
        if self._encoding != "utf-8" and (narrow := re.search(_NARROW_TEXT, chunk)):
            return narrow
        if chunk.isascii() or (self._encoding == "utf-8" and not any(map(chunk.__contains__, _SOME_CONTROLS))):
            return None  # far quicker to tell than by decoding
        if chunk.decode(self._encoding, "replace").count("\ufffd") < 8:
            return None
        return re.search(_NOISE, chunk)  # text in a code page is not UTF-8 either, but has no control characters


def is_text(head: bytes) -> bool:
    """Random bytes are 9% control characters. A log may have a few."""
    if (encoding := sniff_encoding(head)) != "utf-8":
        text = head.decode(encoding, "replace")
        if text.count("\ufffd") > 1 + len(text) * 0.01:
            return False
        head = text.encode()
    return len(head) - len(head.translate(None, _CONTROLS)) <= len(head) * 0.03 + (len(head) >= 16)


def has_lines_of_text(sample: bytes) -> bool:
    """A second look, for a log into which a program has dumped something binary."""
    sample = re.sub(rb"\x00{16,}", b"", sample) if sample.count(0) > len(sample) // 4 else sample
    lines = re.findall(rb"[\t\x1b -~]{8,}+(?:\r?\n|)", sample.replace(b"\0", b"", len(sample) // 8))
    readable = sum(len(line) for line in lines if line.endswith(b"\n"))
    starts_as_text = re.match(rb"(?:[\t\x1b -~]{4,}+\r?\n++){5}", sample) is not None
    return starts_as_text or readable > len(sample) * 0.4 or readable > SECOND_LOOK_BYTES // 4
