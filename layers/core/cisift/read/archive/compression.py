"""Decompressors. Each makes a bounded chunk at a time, and hands over what came before any damage."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from zlib_ng import zlib_ng

from cisift.match.regex import regex
from cisift.read.archive.budget import Budget
from cisift.read.archive.stream import CHUNK_BYTES, Damage, Stream

_INPUT_BYTES = 1 << 15
_CAREFUL_BYTES = 1 << 10  # the output of a call that meets damage is lost, so these decoders get short calls
_XZ_WINDOW = 66 << 20  # what `xz -9` needs
_BLOCK_BYTES = 1 << 17  # the most that a zstd block holds

_InflateError: Any = zlib_ng.error  # its stubs mistype this, and lack `copy`

Decoder = Callable[[Stream, Budget], Iterator[bytes]]


class _Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int = ...) -> bytes: ...


def inflate(source: Stream, budget: Budget) -> Iterator[bytes]:
    """One raw deflate stream, as gzip and zip hold them."""
    inflater: Any = zlib_ng.decompressobj(-zlib_ng.MAX_WBITS)
    fresh = True
    while not inflater.eof:
        data = source.some(_INPUT_BYTES)
        before = None if fresh else inflater.copy()
        fresh = False
        try:
            chunk = inflater.decompress(data, CHUNK_BYTES)
        except _InflateError:
            source.give_back(len(data))
            before = before or zlib_ng.decompressobj(-zlib_ng.MAX_WBITS)
            yield _salvage(before.decompress, source, len(data))
            raise Damage("its compressed data is corrupt") from None
        if not data and not chunk and not inflater.eof:
            raise Damage("cut short inside its compressed data")
        source.give_back(len(inflater.unused_data if inflater.eof else inflater.unconsumed_tail))
        yield chunk


def _salvage(decompress: Callable[[bytes], bytes], source: Stream, size: int) -> bytes:
    """Repeat a failed call in small steps, to keep the text before the damage."""
    pieces = []
    with suppress(_InflateError):
        for _ in range(0, size, 8):
            pieces.append(decompress(source.read(8)))
    return b"".join(pieces)


def gzip(source: Stream, budget: Budget) -> Iterator[bytes]:
    _skip_gzip_header(source)
    checksum = size = 0
    for chunk in inflate(source, budget):
        checksum = zlib_ng.crc32(chunk, checksum)
        size += len(chunk)
        yield chunk
    trailer = source.read(8)
    if len(trailer) < 8:
        raise Damage("cut short before its gzip checksum")
    if trailer != (checksum | (size & 0xFFFFFFFF) << 32).to_bytes(8, "little"):
        raise Damage("failed its gzip checksum (CRC), so some of it is corrupt")


def _skip_gzip_header(source: Stream) -> None:
    flags = source.read(10).ljust(10, b"\0")[3]
    if flags & 4:
        source.read(int.from_bytes(source.read(2), "little"))
    for name_or_comment in (8, 16):
        if flags & name_or_comment and source.skip_to(b"\0"):
            source.read(1)
    if flags & 2:
        source.read(2)


def bzip2(source: Stream, budget: Budget) -> Iterator[bytes]:
    import bz2

    return _decode(source, bz2.BZ2Decompressor(), OSError, "bzip2")


def xz(source: Stream, budget: Budget) -> Iterator[bytes]:
    import lzma

    with budget.window(_XZ_WINDOW, "xz"):
        yield from _decode(source, lzma.LZMADecompressor(memlimit=_XZ_WINDOW), lzma.LZMAError, "xz")


def zip_lzma(source: Stream, budget: Budget, size: int | None) -> Iterator[bytes]:
    """LZMA as zip stores it, with `size` where it has no end marker."""
    import lzma

    header = source.read(9)[4:] + (-1 if size is None else size).to_bytes(9, "little", signed=True)[:8]
    with budget.window(_XZ_WINDOW, "LZMA"):
        decompressor = lzma.LZMADecompressor(lzma.FORMAT_ALONE, memlimit=_XZ_WINDOW)
        yield from _decode(source, decompressor, lzma.LZMAError, "LZMA", header)


def _decode(
    source: Stream, decompressor: _Decompressor, error: type[Exception], name: str, header: bytes = b""
) -> Iterator[bytes]:
    pending = bytearray()
    fault = None
    while not decompressor.eof and not fault:
        starved = decompressor.needs_input
        data, header = header or (source.some(_INPUT_BYTES) if starved else b""), b""
        try:
            chunk = decompressor.decompress(data, _CAREFUL_BYTES)
        except error as cause:
            too_large = "limit" in str(cause)
            fault = f"its {name} window is past the limit on memory" if too_large else f"its {name} data is corrupt"
            break
        if starved and not data and not chunk and not decompressor.eof:
            fault = f"cut short inside its {name} data"
        pending += chunk
        if len(pending) >= CHUNK_BYTES:
            yield bytes(pending)
            pending.clear()
    if not fault:
        source.give_back(len(decompressor.unused_data))
    yield bytes(pending)
    if fault:
        raise Damage(fault)


def zstd(source: Stream, budget: Budget) -> Iterator[bytes]:
    """One frame, fed a block at a time: the library has no other way to bound its output."""
    import zstandard

    head = source.peek(18)
    if head[0] & 0xF0 == 0x50:  # a skippable frame
        Stream(source.take(int.from_bytes(source.read(8)[4:], "little"))).drain()
        return
    try:
        frame = zstandard.get_frame_parameters(head)
        with budget.window(min(frame.window_size, frame.content_size), "zstd"):
            decompressor = zstandard.ZstdDecompressor(max_window_size=1 << 31).decompressobj()
            decompressor.decompress(source.read(zstandard.frame_header_size(head)))
            for block in _zstd_blocks(source):
                yield decompressor.decompress(block)
            if frame.has_checksum:
                decompressor.decompress(source.read(4))
    except zstandard.ZstdError as cause:
        failed = "checksum" in str(cause)
        raise Damage("failed its zstd checksum" if failed else "its zstd data is corrupt or cut short") from None
    if not decompressor.eof:
        raise Damage("cut short inside its zstd data")


def _zstd_blocks(source: Stream) -> Iterator[bytes]:
    while len(header := source.peek(3)) == 3:
        fields = int.from_bytes(header, "little")
        is_run = fields >> 1 & 3 == 1
        yield source.read(3 + (1 if is_run else min(fields >> 3, _BLOCK_BYTES)))
        if fields & 1:
            return


class Compression(NamedTuple):
    name: str
    magic: bytes
    decode: Decoder


_COMPRESSIONS = (
    Compression("gzip", rb"\x1f\x8b\x08", gzip),
    Compression("bzip2", rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)", bzip2),
    Compression("xz", rb"\xfd7zXZ\x00", xz),
    Compression("zstd", rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", zstd),
)
_MAGIC = regex(b"|".join(b"(" + compression.magic + b")" for compression in _COMPRESSIONS))


def compression_of(head: bytes) -> Compression | None:
    match = _MAGIC.match(head)
    return _COMPRESSIONS[match.lastindex - 1] if match and match.lastindex else None


def decompress(source: Stream, budget: Budget) -> Iterator[bytes]:
    """Every member, stream or frame in turn, as `cat a.gz b.gz` makes them. One bad one does not lose the next."""
    fault = None
    while compression := compression_of(source.peek(10)):
        try:
            yield from compression.decode(source, budget)
        except Damage as damage:
            fault = fault or str(damage)
            if compression.name != "gzip" or not source.skip_to(b"\x1f\x8b\x08"):
                break
        if source.peek(1) == b"\0":
            source.skip_zeros()
    if fault:
        raise Damage(fault)
    if source.peek(8).strip():
        raise Damage("data after the end of its compressed stream was not read")
