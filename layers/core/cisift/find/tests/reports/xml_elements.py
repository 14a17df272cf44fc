"""Streams the elements that a format asks for out of an XML report."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from cisift.find.tests.collector import TestCollector
from cisift.find.tests.reports import PROLOG
from cisift.find.tests.reports.xml_text import LONGEST_TAG, SAFE_PROLOG, Piece, Text, clean_pieces
from cisift.model.result import Line

_DEEPEST = 100


@dataclass(slots=True)
class Element:
    tag: str
    attributes: dict[str, str]
    place: Line
    depth: int
    parent: "Element | None"  # the nearest that was asked for
    has_children: bool = False  # of those that were asked for
    has_failures: bool = False  # for its reader to set
    texts: dict[str, Text] = field(default_factory=dict)

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def lines(self, *tags: str) -> list[Line]:
        return [line for tag in tags if tag in self.texts for line in self.texts[tag].lines]


def elements(
    chunks: Iterable[bytes], tests: TestCollector, root: str, tags: Collection[str], texts: Collection[str]
) -> Iterator[Element]:
    """Each element named in `tags` as it ends, with the text of those in it that `texts` names.

    Reading starts at the pattern `root`, and stops with a note where the XML is broken.
    """
    parser = _Parser(tags, texts)
    try:
        for piece in clean_pieces(chunks):
            yield from parser.feed(piece, root)
        fault = "the XML is cut short" if parser.depth else parser.fault
    except expat.ExpatError as error:
        yield from parser.ended
        fault = f"broken XML at line {parser.place()[0]:,}: {str(error).partition(': line')[0]}"
    parser.close()
    if fault:
        yield from parser.unfinished()
        tests.note_damage(f"{fault}; test cases read: {tests.coverage.records:,}")


class _Parser:
    def __init__(self, tags: Collection[str], texts: Collection[str]) -> None:
        self.depth = 0
        self.fault: str | None = None
        self.ended: list[Element] = []
        self._tags, self._texts = tags, texts
        self._element: Element | None = None
        self._text: Text | None = None
        self._piece = Piece(b"", 0, 0, "utf-8")
        self._piece_index = 0  # where the piece starts, by the parser's count of bytes
        self._first_line = 0  # where the parser started
        self._expat = expat.ParserCreate("utf-8")
        self._expat.Parse(SAFE_PROLOG)
        self._expat.StartElementHandler, self._expat.EndElementHandler = self._start, self._end

    def feed(self, piece: Piece, root: str) -> list[Element]:
        start, self.ended = 0, []
        self._piece_index += len(self._piece.data)
        self._piece = piece
        if not self._first_line:
            prolog = re.match(PROLOG.encode(), piece.data, re.DOTALL)
            found = re.compile(root.encode()).search(piece.data, prolog.end() if prolog else 0)
            start = found.start() if found else 0
            self._first_line = piece.first_line + piece.data.count(b"\n", 0, start)
            self._piece_index = len(SAFE_PROLOG) - start
        self._expat.Parse(piece.data[start:])
        if self._piece_index + len(piece.data) - self._expat.CurrentByteIndex > LONGEST_TAG:
            raise expat.ExpatError(f"a tag of over {LONGEST_TAG >> 20} MiB")
        return self.ended

    def close(self) -> None:
        del self._expat  # its handlers refer back to this; without the cycle, its memory is free at once

    def unfinished(self) -> list[Element]:
        """These formats state a case's result in its first tag, so half a case still tells it."""
        return [self._element] if self._element and not self._element.has_children else []

    def place(self) -> tuple[int, int]:
        offset = self._piece.offset_of(self._expat.CurrentByteIndex - self._piece_index)
        return self._first_line + self._expat.CurrentLineNumber - 1, max(0, offset)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        if self.depth > _DEEPEST:
            raise expat.ExpatError("elements are nested too deeply")
        tag, parent = tag.rpartition(":")[2], self._element
        if tag in self._tags:
            self._element = Element(tag, attributes, Line(*self.place(), ""), self.depth, parent)
            if parent:
                parent.has_children = True
        elif parent and tag in self._texts and tag not in parent.texts:
            text = self._text = parent.texts[tag] = Text()
            self._expat.CharacterDataHandler = lambda fragment: text.add(fragment, self.place)

    def _end(self, tag: str) -> None:
        if self._text:
            self._text = self._expat.CharacterDataHandler = None
        if self._element and self._element.depth == self.depth:
            self.ended.append(self._element)
            self._element = self._element.parent
        self.depth -= 1
        if not self.depth:
            self._expat.CharacterDataHandler = self._watch_for_stray_text

    def _watch_for_stray_text(self, fragment: str) -> None:
        if not self.depth and fragment.strip(" \t\n\x7f"):
            self.fault = "text after the XML was not analyzed"
