"""Makes a file's bytes acceptable to an XML parser, whatever the encoding and whatever the tests printed."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from cisift.find.tests.printout import LINE_CHARS, Printout
from cisift.match.excerpt import shorten
from cisift.model.result import Line
from cisift.read.text import sniff_encoding

# The file's own prolog is never parsed, so it can declare no entity. This one names a DTD that is never loaded,
# which makes a reference to an unknown entity harmless, and its root lets several documents follow each other.
SAFE_PROLOG = b'<!DOCTYPE file SYSTEM "none"><file>'
LONGEST_TAG = 4 << 20  # the parser holds a tag in memory whole, unlike text

# XML forbids most control characters. DEL stands in for them, so that nothing moves, and `visible` drops it.
# A carriage return becomes a space because the parser would count it as a line's end.
_STAND_IN = b"\x7f"
_CONTROLS = bytes(code for code in range(32) if code not in b"\t\n\r")
_CLEAN = bytes.maketrans(_CONTROLS + b"\r", _STAND_IN * len(_CONTROLS) + b" ")
_FORBIDDEN_REFERENCE = re.compile(
    rb"""(?i) &\# (?: 0{0,6} (?: [0-8] | 1[124-9] | 2\d | 3[01]                # controls, such as &#27;
                            | 5[56]\d{3} | 57[0-3]\d\d | 6553[45] )        # surrogates and non-characters
                 | x0{0,6} (?: [0-8bcef] | 1[0-9a-f] | d[89a-f][0-9a-f]{2} | fff[ef] ) ) ;
    """,
    re.VERBOSE,
)
_INVISIBLE = re.compile(r"(?:\x7f++|#x1B|\ufffd)\[[0-9;]*+[A-Za-z]|\x7f++")  # pytest and Jest respell ESC
_DECLARED = re.compile(r"""(?i)<\?xml[^>]{0,80}encoding=["'](iso-8859-(?:[1-9]|15)|windows-125[0-8]|gbk|gb18030)["']""")
_PIECE_BYTES = 1 << 17
_LONGEST_TOKEN = 16  # of those that must not be split between pieces: a reference, or the start of a tag


@dataclass(slots=True)
class Piece:
    data: bytes  # valid UTF-8
    first_line: int
    offset: int  # in the member
    encoding: str
    _measured: tuple[int, int] = (0, 0)

    def offset_of(self, position: int) -> int:
        """The offset in the member of a position in `data`. It is negative for a tag begun in the last piece."""
        if self.encoding == "utf-8":
            return self.offset + position
        if position < 0:
            return self.offset + position * len(" ".encode(self.encoding))
        start, size = self._measured if self._measured[0] <= position else (0, 0)
        size += len(self.data[start:position].decode("utf-8", "ignore").encode(self.encoding, "replace"))
        self._measured = position, size
        return self.offset + size


class Text:
    """An element's text, which the parser delivers in fragments, as lines."""

    def __init__(self) -> None:
        self._printout = Printout()
        self._start: tuple[int, int] | None = None
        self._partial = ""

    def add(self, fragment: str, place: Callable[[], tuple[int, int]]) -> None:
        self._start = self._start or place()
        if fragment == "\n":  # always a fragment of its own
            self.end_line()
        elif len(self._partial) < 8 * LINE_CHARS:  # enough to see a secret that straddles the cut
            self._partial += fragment

    def end_line(self) -> None:
        if self._start:
            self._printout.add(Line(*self._start, self._partial))
        self._start, self._partial = None, ""

    @property
    def lines(self) -> list[Line]:
        self.end_line()
        return [line.saying(shorten(visible(line.text), LINE_CHARS)) for line in self._printout.lines]


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text).rstrip()


def clean_pieces(chunks: Iterable[bytes]) -> Iterator[Piece]:
    slices = _even_slices(chunks)
    head = next(slices)
    encoding = sniff_encoding(head)
    start = head.decode(encoding, "replace")
    # The bytes come before the declaration, which is often wrong after a file was saved again.
    if "\ufffd" in start[:-1] and (declared := _DECLARED.match(start)):
        encoding = declared[1]
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    line_end = "\r" if b"\r" in head and b"\n" not in head else "\n"
    line, offset, consumed, held = 1, 0, 0, ""
    for stored in chain([head], slices):
        last = len(stored) < _PIECE_BYTES
        text = held + decoder.decode(stored, last).replace(line_end, "\n")
        edge = max(0, len(text) - _LONGEST_TOKEN)
        cut = -1 if last else max(text.rfind("<", edge), text.rfind("&", edge))
        text, held = (text, "") if cut < 0 else (text[:cut], text[cut:])
        data = text.replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd").encode("utf-8", "replace").translate(_CLEAN)
        yield Piece(_FORBIDDEN_REFERENCE.sub(lambda found: _STAND_IN * len(found[0]), data), line, offset, encoding)
        line += data.count(b"\n")
        consumed += len(stored)
        offset = consumed - len(decoder.getstate()[0]) - len(held.encode(encoding, "replace"))


def _even_slices(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Slices of one size, so that the result cannot depend on how the stream arrives. The last is shorter."""
    waiting = bytearray()
    for chunk in chunks:
        waiting += chunk
        while len(waiting) >= _PIECE_BYTES:
            yield bytes(waiting[:_PIECE_BYTES])
            del waiting[:_PIECE_BYTES]
    yield bytes(waiting)
