"""Reads zip as a stream, by the header in front of each file.

So it needs no seeking and no temporary file, and a zip that was cut short gives all that comes before the cut.
The directory at the end only serves to check that nothing was missed or changed.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct
from zlib_ng import zlib_ng

from cisift.read.archive import compression
from cisift.read.archive.budget import Budget
from cisift.read.archive.member import Entry, decode_path
from cisift.read.archive.stream import CHUNK_BYTES, Damage, Stream

_FILE, _LISTED, _END, _END64, _DESCRIPTOR = b"PK\3\4", b"PK\1\2", b"PK\5\6", b"PK\6\6", b"PK\7\x08"
_FILE_HEADER = struct.Struct("<4xHHH4xIIIHH")
_LISTED_HEADER = struct.Struct("<8xH6xI8xHHH12x")
_STORED, _LZMA = 0, 14
_DECODERS = {8: compression.inflate, 12: compression.bzip2, 93: compression.zstd, 95: compression.xz}
_METHOD_NAMES = {9: "Deflate64", 98: "PPMd"}
_TOO_LARGE = 0xFFFFFFFF
_FAULTY = "faulty"  # in place of the checksum of a file that has a note already
_CUT_SHORT = "the zip archive is cut short (truncated): later files may be missing"


class _Header(NamedTuple):
    path: str
    flags: int
    method: int
    checksum: int
    packed: int
    size: int

    @property
    def encrypted(self) -> bool:
        return bool(self.flags & 1)

    @property
    def sizes_follow(self) -> bool:
        """Written to a pipe: the checksum and the sizes are in a descriptor after the data."""
        return bool(self.flags & 8)


class _Progress(Struct):
    """What the reader of an entry's data and the search for its descriptor tell each other."""

    checksum: int  # as the header states it, or later the descriptor
    is_over: bool = False  # the decompressor has reached its end, or has failed


def is_zip(head: bytes) -> bool:
    return head.startswith((_FILE, _END, _DESCRIPTOR + _FILE, b"PK00" + _FILE))


def entries(source: Stream, budget: Budget) -> Iterator[Entry]:
    source.skip_to(_FILE, _END)
    seen: set[int] = set()  # of paths, and of each path with its checksum
    explained = False  # the last file's own note accounts for any bytes that make no sense after it
    while (signature := source.peek(4)) not in (_LISTED, _END, _END64):
        if signature == _FILE and (header := _read_header(source)):
            progress = _Progress(header.checksum)
            entry, remains = _open(source, header, progress, budget)
            if not header.path.endswith(("/", "\\")):
                seen.add(hash(header.path))
                yield entry
            remains.drain()
            explained = bool(remains.fault or (entry.content and entry.content.fault))
            seen.add(hash((header.path, _FAULTY if explained or entry.lost else progress.checksum)))
            continue
        source.read(1)
        if not source.skip_to(_FILE, _LISTED):
            yield Entry("", note=_CUT_SHORT, lost=True)
            return
        if not explained:
            yield Entry("", note="a zip header is corrupt, and the data behind it was not read", lost=True)
        explained = True
    yield from _check_directory(source, seen)


def _read_header(source: Stream) -> _Header | None:
    fixed = source.peek(_FILE_HEADER.size)
    if len(fixed) < _FILE_HEADER.size:
        return None
    version, flags, method, checksum, packed, size, name_bytes, extra_bytes = _FILE_HEADER.unpack(fixed)
    if version & 0xFF > 100 or method > 99:
        return None
    name = source.peek(_FILE_HEADER.size + name_bytes)[_FILE_HEADER.size :]
    if b"\0" in name:  # its length is wrong, and to read that far could pass the next header
        return None
    source.read(_FILE_HEADER.size)
    name, extras = source.read(name_bytes), _extra_fields(source.read(extra_bytes))
    large = extras.get(1, b"")
    if size == _TOO_LARGE:
        size, large = int.from_bytes(large[:8], "little"), large[8:]
    elif len(large) >= 16:
        large = large[8:]
    if packed == _TOO_LARGE:
        packed = int.from_bytes(large[:8], "little")
    return _Header(decode_path(name, "cp437") or "(no name)", flags, method, checksum, packed, size)


def _extra_fields(data: bytes) -> dict[int, bytes]:
    fields = {}
    start = 0
    while start + 4 <= len(data):
        kind, size = struct.unpack_from("<HH", data, start)
        fields[kind] = data[start + 4 : start + 4 + size]
        start += 4 + size
    return fields


def _open(source: Stream, header: _Header, progress: _Progress, budget: Budget) -> tuple[Entry, Stream]:
    """The entry, and the stream that has to be drained to get past it."""
    path = header.path.replace("\\", "/")
    packed = Stream(_until_descriptor(source, progress) if header.sizes_follow else source.take(header.packed))
    if header.encrypted:
        return Entry(path, note="not read: it is encrypted", lost=True), packed
    if header.method not in (_STORED, _LZMA, *_DECODERS):
        method = _METHOD_NAMES.get(header.method, f"method {header.method}")
        return Entry(path, note=f"not read: zip's {method} compression is not supported", lost=True), packed
    return Entry(path, Stream(_content(packed, header, progress, budget))), packed


def _content(packed: Stream, header: _Header, progress: _Progress, budget: Budget) -> Iterator[bytes]:
    if header.method == _STORED or not packed.peek(1):
        chunks = iter(packed)
    elif header.method == _LZMA:
        chunks = budget.inflated(compression.zip_lzma(packed, budget, None if header.flags & 2 else header.size))
    else:
        chunks = budget.inflated(_DECODERS[header.method](packed, budget))
    checksum = 0
    try:
        for chunk in chunks:
            checksum = zlib_ng.crc32(chunk, checksum)
            yield chunk
    except Damage:
        progress.is_over = True
        raise
    progress.is_over = True
    packed.drain()
    if packed.fault:
        raise Damage(packed.fault)
    if checksum != progress.checksum:
        raise Damage("failed its checksum (CRC), so some of it is corrupt")


def _until_descriptor(source: Stream, progress: _Progress) -> Iterator[bytes]:
    """Data of unknown length. It ends at the descriptor that states that very length."""
    count = 0
    window = 1 << 12
    while data := source.peek(window):
        last = len(data) < window
        # A descriptor and the signature after it are at most 28 bytes, and must be seen whole.
        safe = len(data) if last else window - 32
        at = data.find(b"PK")
        while 0 <= at < window - 4:
            if data.startswith((_FILE, _LISTED), at) and (found := _descriptor_before(data, at, count)):
                start, progress.checksum = found
                yield source.read(at)[:start]
                return
            if data.startswith(_DESCRIPTOR, at) and at < safe:
                if at:  # stop short of it, so that the decompressor can tell whether it needs more
                    safe, last = at, False
                    break
                # A damaged header makes the length wrong, or leaves no signature after the descriptor.
                missing = int.from_bytes(data[8:12], "little") - count % (1 << 32)
                # A name's wrong length can swallow some data. The descriptors of a zip inside state less, never more.
                was_swallowed = 0 < missing < 1 << 17 and any(data.startswith((_FILE, _LISTED), n) for n in (16, 24))
                if progress.is_over or missing == 0 or was_swallowed:
                    progress.checksum = int.from_bytes(data[4:8], "little")
                    source.read(24 if data.startswith((_FILE, _LISTED), 24) else 16)  # with sizes of 8 or 4 bytes
                    return
            at = data.find(b"PK", at + 2)
        if last and (found := _descriptor_at_end(data, count)):
            start, progress.checksum = found
            yield source.read(safe)[:start]
            return
        count += safe
        yield source.read(safe)
        window = 1 << 12 if safe == at else min(window * 4, CHUNK_BYTES)
    raise Damage(f"cut short after {count:,} stored bytes")


def _descriptor_at_end(data: bytes, count: int) -> tuple[int, int] | None:
    """For an archive that was cut before the end of the next signature."""
    return next(filter(None, (_descriptor_before(data, len(data) - cut, count) for cut in range(4))), None)


def _descriptor_before(data: bytes, at: int, count: int) -> tuple[int, int] | None:
    """Where it starts, and its checksum, if a descriptor without the optional signature ends at `at`."""
    for width in (8, 4):
        start = at - 2 * width - 4
        packed = int.from_bytes(data[start + 4 : start + 4 + width], "little")
        if start >= 0 and packed and packed == (count + start) % (1 << 8 * width):
            return start, int.from_bytes(data[start : start + 4], "little")
    return None


def _check_directory(source: Stream, seen: set[int]) -> Iterator[Entry]:
    while source.peek(4) == _LISTED and len(fixed := source.read(_LISTED_HEADER.size)) == _LISTED_HEADER.size:
        flags, checksum, name_bytes, extra_bytes, comment_bytes = _LISTED_HEADER.unpack(fixed)
        name = source.read(name_bytes)
        source.read(extra_bytes + comment_bytes)
        path = decode_path(name, "cp437")
        if len(name) < name_bytes or path.endswith(("/", "\\")) or hash((path, _FAULTY)) in seen:
            continue
        if hash(path) not in seen:
            yield Entry(path, note="not read: the zip lists it, but its header is corrupt or missing", lost=True)
        elif flags & 1:
            yield Entry("", note=f"the zip's directory lists {path} as encrypted, unlike its header", lost=True)
        elif hash((path, checksum)) not in seen:
            yield Entry("", note=f"{path} failed the checksum (CRC) in the zip's directory", lost=True)
    if not source.skip_to(_END) or len(source.read(22)) < 22:
        yield Entry("", note="the zip archive's directory is cut short (truncated) or corrupt", lost=True)
    elif source.skip_to(_FILE):
        yield Entry("", note="more zip data follows the end of the archive, and was not read", lost=True)
