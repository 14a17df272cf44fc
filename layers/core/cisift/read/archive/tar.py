"""Reads tar as a stream: V7, ustar, GNU and pax.

`tarfile` takes a cut between entries for the end, gives up at a damaged header, keeps every header in memory,
and needs several times as long for each.
"""

from collections.abc import Iterator
from functools import lru_cache

from zlib_ng import zlib_ng

from cisift.read.archive.member import Entry, decode_path
from cisift.read.archive.stream import Stream

_BLOCK = 512
_EMPTY_BLOCK = bytes(_BLOCK)
_MAGICS = (b"ustar\0", b"ustar ")
_HEADER_BYTES = 1 << 20  # of an extended header, the part that is looked at
_NOT_FILES = {b"1": "a hard link", b"2": "a symbolic link", b"3": "a device", b"4": "a device", b"6": "a pipe"}


def is_tar(head: bytes) -> bool:
    if b"\0" not in head[:_BLOCK]:
        return False
    return _is_header(head[:_BLOCK]) or any(head.startswith(_MAGICS, at) for at in range(257, len(head), _BLOCK))


def entries(source: Stream) -> Iterator[Entry]:
    extended: dict[bytes, bytes] = {}
    ended = False
    while len(header := source.read(_BLOCK)) == _BLOCK:
        if ended := header == _EMPTY_BLOCK:
            continue  # the end, unless another archive was appended
        if (size := _stated_size(header)) < 0:
            skipped = _skip_damage(source)
            yield Entry("", note=f"a tar header is corrupt: {skipped:,} bytes were not read", lost=True)
            extended, ended = {}, True
            continue
        kind = header[156:157]
        is_extension = kind in b"xXLKg"
        if kind in b"123456":
            size = 0
        elif extended and not is_extension:
            size = _size(extended.get(b"size", b""), size)
        if kind == b"S" and header[482]:
            _skip_sparse_map(source)
        content = source.part(size)
        if is_extension:
            extended |= _extension(kind, content.read(_HEADER_BYTES))
        else:
            path, extended = _path(header, extended), {}
            if kind in _NOT_FILES:
                yield Entry(path, note=f"skipped: {_NOT_FILES[kind]}")
            elif kind not in b"5DV" and not path.endswith("/"):
                yield Entry(path or "(no name)", content)
        content.drain()
        source.read(-size % _BLOCK)
    if not ended or header.strip(b"\0\r\n"):
        yield Entry("", note="the tar archive is cut short (truncated): later files may be missing", lost=True)


def _is_header(header: bytes) -> bool:
    return len(header) == _BLOCK and _stated_size(header) >= 0


def _stated_size(header: bytes) -> int:
    """Negative if the block is no header."""
    field = header[148:156]
    # Adler-32 starts with one plus the sum of the bytes, which cannot wrap round in half a block.
    total = (zlib_ng.adler32(header[:256]) & 0xFFFF) + (zlib_ng.adler32(header[256:]) & 0xFFFF) - 2
    total += 8 * ord(" ") - sum(field)
    stated = _number(field)
    if stated != total and stated != total - 256 * sum(byte > 127 for byte in header):  # old tars summed signed bytes
        return -1
    return _number(header[124:136]) if stated > 0 else -1


@lru_cache(maxsize=1024)
def _number(field: bytes) -> int:
    """Octal, or base 256 for large values. Negative if it is neither."""
    if field[0] == 0x80:
        return int.from_bytes(field[1:], "big")
    try:
        return int(field.partition(b"\0")[0].strip() or b"0", 8)
    except ValueError:
        return -1


def _size(extended: bytes, stated: int) -> int:
    return int(extended) if extended.isdigit() and len(extended) < 20 else stated


def _path(header: bytes, extended: dict[bytes, bytes]) -> str:
    raw = extended.get(b"GNU.sparse.name") or extended.get(b"path")
    if not raw:
        raw = header[:100].partition(b"\0")[0]
        if header[345] and header.startswith(b"ustar\0", 257):
            raw = header[345:500].partition(b"\0")[0] + b"/" + raw
    return decode_path(raw, "cp1252")


def _extension(kind: bytes, data: bytes) -> dict[bytes, bytes]:
    if kind == b"L":
        return {b"path": data.partition(b"\0")[0]}
    fields = {}
    start = 0
    while kind in b"xX" and (space := data.find(b" ", start, start + 12)) > 0 and data[start:space].isdigit():
        end = start + int(data[start:space])
        if not space < end <= len(data):
            break
        key, _, value = data[space + 1 : end - 1].partition(b"=")
        if key in (b"path", b"size", b"GNU.sparse.name"):
            fields[key] = value
        start = end
    return fields


def _skip_sparse_map(source: Stream) -> None:
    while source.read(_BLOCK)[504:505] not in (b"", b"\0"):
        pass


def _skip_damage(source: Stream) -> int:
    skipped = _BLOCK
    while (block := source.peek(_BLOCK)) and not (block.startswith(_MAGICS, 257) and _is_header(block)):
        skipped += len(source.read(_BLOCK))
    return skipped
