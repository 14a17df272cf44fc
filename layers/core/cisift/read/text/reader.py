"""Runs a member's bytes through decoding, cutting, unframing and cleaning."""

from collections.abc import Iterable, Iterator
from itertools import chain

from cisift.match.regex import regex
from cisift.read.text.block import Block, RawLines
from cisift.read.text.decorations import undecorate
from cisift.read.text.encoding import as_utf8, sniff_encoding
from cisift.read.text.framing import LEVEL, detect
from cisift.read.text.lines import LineCutter, count_lines
from cisift.read.text.prefixes import Prefixes

_HEAD_BYTES = 1 << 16
_END = RawLines(b"", 1, 0)  # flushes the fragments that layers still hold
_PROGRESS_BYTES = b"0123456789 .,:%#=>-|/\\[]()kKMGiB"
_MEASURES_PROGRESS = regex(rb"\d ?/ ?\d|\d ?[kKMG]|/s\b|[#=.]{3}|(?<!\S)[|/\\-](?!\S)|^\W*$")
_IS_LOGGED = regex(rb'\{"|^[IWEF]\d{4} |\b%s\b' % LEVEL)


def read_blocks(chunks: Iterable[bytes], *, record_bytes: int = 1 << 20, block_bytes: int = 1 << 18) -> Iterator[Block]:
    head, stream = _peek(chunks)
    encoding = sniff_encoding(head)
    if encoding != "utf-8":
        head, stream = _peek(as_utf8(stream, encoding))
    if _ends_lines_with_returns(head):
        head, stream = _peek(chunk.replace(b"\r", b"\n") for chunk in stream)
    framings = detect(head, record_bytes)
    names = frozenset([framing.name for framing in framings])
    layers = [framing.layer(record_bytes) for framing in framings]
    prefixes = Prefixes()

    runs: Iterable[tuple[RawLines, int]]
    if 0 < len(head) < min(_HEAD_BYTES, block_bytes, record_bytes):  # most files need no cutting
        whole = head if head.endswith(b"\n") else head + b"\n"
        runs = [(RawLines(whole, 1, 0, encoding), count_lines(whole))]
    else:
        runs = LineCutter(encoding, record_bytes, block_bytes).cut(stream)
    for raw, count in chain(runs, [(_END, 0)]) if layers else runs:
        block = Block(raw.data.removeprefix(b"\xef\xbb\xbf"), count, raw, names, cut_lines=int(raw.cut))
        for layer in layers:
            layer.unwrap(block, raw is _END)
        if block.line_count or block.cut_lines:
            block.text = undecorate(block.text)
            prefixes.remove(block)
            yield block


def _peek(chunks: Iterable[bytes]) -> tuple[bytes, Iterator[bytes]]:
    rest = iter(chunks)
    taken: list[bytes] = []
    size = 0
    while size < _HEAD_BYTES and (chunk := next(rest, None)) is not None:
        taken.append(chunk)
        size += len(chunk)
    start = b"".join(taken)
    return start[:_HEAD_BYTES], chain([start], rest)


def _ends_lines_with_returns(head: bytes) -> bool:
    """True for classic Mac text, but not for a progress bar that redraws one line."""
    if b"\n" in head or b"\r" not in head:
        return False
    if len(head) < _HEAD_BYTES:  # the whole file, so no newline follows
        return True
    frame, shapes = head.split(b"\r", 2)[1], set(head.translate(None, _PROGRESS_BYTES).split(b"\r"))
    is_bar = b"%" in frame or (len(shapes) <= 3 and _MEASURES_PROGRESS.search(frame))
    return not is_bar or _IS_LOGGED.search(frame) is not None
