"""Streams the objects in the lists that a format asks for out of a JSON report."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import orjson

from cisift.find.tests.collector import TestCollector
from cisift.find.tests.printout import LINE_CHARS
from cisift.find.tests.reports.xml_text import Piece, clean_pieces
from cisift.match.excerpt import shorten
from cisift.model.result import Line
from cisift.read.text.decorations import undecorate

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(
    rf"""(?P<key>{_STRING}) \s*+:\s*+ (?: (?P<text>{_STRING}) | (?=[^"]) )   # "title": "cart", or "tests":
       | {_STRING} (?=\s*+[,\]])                                            # a string in a list
       | (?P<sign>[{{}}\[\]"])                                              # a bracket, or an unfinished string
    """.encode(),
    re.VERBOSE | re.DOTALL,
)
_UP_TO_A_BRACKET = re.compile(rf'(?:[^"{{}}\[\]]++|{_STRING})*+([{{}}\[\]])'.encode(), re.DOTALL)
_LONGEST_ITEM = 4 << 20  # each is held whole
_DEEPEST = 100
_MOST_LINES = 200  # of one message


@dataclass(slots=True)
class Item:
    list_name: str
    value: dict[str, Any]
    titles: list[str]  # of the objects around it, outermost first
    place: Line

    def lines(self, *texts: object) -> list[Line]:
        """Texts from within it, as lines. JSON has all of a text on one line."""
        joined = "\n".join(text for text in texts if text and isinstance(text, str))
        lines = undecorate(joined.encode()).decode(errors="replace").split("\n", _MOST_LINES)[:_MOST_LINES]
        return [
            Line(self.place.number, self.place.offset, shorten(line.rstrip(), LINE_CHARS)) for line in lines if joined
        ]

    def error_lines(self, error: object) -> list[Line]:
        """Of a JavaScript error, whose stack starts with its message."""
        return self.lines(error.get("stack") or error.get("message")) if isinstance(error, dict) else []


def objects(value: object) -> list[dict[str, Any]]:
    """The objects in a list. A report may have anything else in its place."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def items(chunks: Iterable[bytes], tests: TestCollector, lists: Collection[str]) -> Iterator[Item]:
    """Stops with a note where the JSON is broken."""
    parser = _Parser(lists)
    try:
        for piece in clean_pieces(chunks):
            yield from parser.feed(piece)
        fault = "the JSON is cut short" if parser.around else None
    except ValueError as error:
        fault = f"not read past line {parser.place.number:,}: {str(error).partition(': line')[0]}"
    if fault:
        tests.note_damage(f"{fault}; test cases read: {tests.coverage.records:,}")


@dataclass(slots=True)
class _Open:
    key: str
    title: str | None = None


class _Parser:
    """Follows the brackets, and leaves the decoding of each item to orjson."""

    def __init__(self, lists: Collection[str]) -> None:
        self.around: list[_Open] = []
        self.place = Line(1, 0, "")  # of the latest item
        self._lists = lists
        self._key = ""  # of the value that comes next
        self._rest = b""  # of the last piece: an unfinished item or string
        self._has_ended = False

    def feed(self, piece: Piece) -> Iterator[Item]:
        data, position = self._rest + piece.data, 0
        line, counted = piece.first_line - self._rest.count(b"\n"), 0
        while not self._has_ended and (token := _TOKEN.search(data, position)):
            position = token.start()
            if token["sign"] == b"{" and self.around and self.around[-1].key in self._lists and not self._key:
                line, counted = line + data.count(b"\n", counted, position), position
                self.place = Line(line, piece.offset_of(position - len(self._rest)), "")
                if not (end := _end_of_object(data, position)):
                    break
                titles = [each.title for each in self.around if each.title is not None]
                yield Item(self.around[-1].key, orjson.loads(data[position:end]), titles, self.place)
                position = end
            elif token["sign"] == b'"':
                break
            else:
                self._follow(token)
                position = token.end()
        self._rest = data[position:].lstrip()
        if self._has_ended and self._rest:
            raise ValueError("there is text after the JSON")
        if len(self._rest) > _LONGEST_ITEM:
            raise ValueError(f"an entry is larger than the limit of {_LONGEST_ITEM >> 20} MiB")

    def _follow(self, token: re.Match[bytes]) -> None:
        if token["sign"] in (b"{", b"["):
            self.around.append(_Open(self._key))
        elif token["sign"]:
            del self.around[-1:]
            self._has_ended = not self.around
        elif token["key"] == b'"title"' and token["text"] and self.around:
            self.around[-1].title = orjson.loads(token["text"])
        self._key = token["key"][1:-1].decode() if token["key"] and not token["text"] else ""
        if len(self.around) > _DEEPEST:
            raise ValueError("the JSON is nested too deeply")


def _end_of_object(data: bytes, position: int) -> int | None:
    depth = 0
    while bracket := _UP_TO_A_BRACKET.match(data, position):
        depth, position = depth + (1 if bracket[1] in b"{[" else -1), bracket.end()
        if not depth:
            return position
    return None
