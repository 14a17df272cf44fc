"""Framings that split one line of the log over several of their own: CRI, Docker's json-file and GitLab."""

import re
from abc import ABC, abstractmethod

import orjson
from msgspec import Struct

from cisift.read.text.block import STAMP, Block, Origin
from cisift.read.text.lines import last_record_gap

CRI_HEADER = STAMP + rb" (stdout|stderr) ([FP])(?: |(?=\r?$))"
GITLAB_HEADER = STAMP + rb" ([0-9a-f]{2}[OE])([ +]|(?=\r?$))"
DOCKER_HEADER = rb'\{ ?"(?:log": ?".*"stream"|stream": ?"std(?:out|err)".*"log"|log": ?"[^\n]{4000})'


class JoinedLine(Struct):
    stream: bytes
    origin: Origin
    text: bytearray
    cut: bool = False


class Joiner(ABC):
    """Joins fragments per stream. A line that is still open when a block ends moves to the next block."""

    def __init__(self, record_bytes: int) -> None:
        self._record_bytes = record_bytes
        self._done: list[JoinedLine] = []
        self._open: dict[bytes, JoinedLine] = {}

    def unwrap(self, block: Block, last: bool) -> None:
        for index, line in enumerate(block.text.split(b"\n")[:-1]):
            self._read(line, block.origin(index))
        ready = self._release(last)
        block.text = b"".join([line.text + b"\n" for line in ready])
        block.origins = [line.origin for line in ready]
        block.line_count = len(ready)
        block.cut_lines += sum(line.cut for line in ready)

    @abstractmethod
    def _read(self, line: bytes, origin: Origin) -> None: ...

    def _release(self, last: bool) -> list[JoinedLine]:
        if last:
            self._done += self._open.values()
        ready, self._done = self._done, []
        return ready

    def _add(self, stream: bytes, origin: Origin, text: bytes, ends: bool) -> None:
        line = self._open.pop(stream, None) or JoinedLine(stream, origin, bytearray())
        overflows = len(line.text) + len(text) > self._record_bytes
        # Once a line is cut, searching it again for each further fragment would cost its whole length.
        if overflows and not line.cut and (gap := last_record_gap(line.text, len(line.text))):
            self._done.append(JoinedLine(stream, line.origin, line.text[:gap]))
            line = JoinedLine(stream, origin, line.text[gap:])
        self._extend(line, text)
        if ends:
            self._done.append(line)
        else:
            self._open[stream] = line

    def _extend(self, line: JoinedLine, text: bytes) -> None:
        room = self._record_bytes - len(line.text)
        line.cut |= len(text) > room
        line.text += text[:room]


class CriJoiner(Joiner):
    _HEADER = re.compile(CRI_HEADER)

    def _read(self, line: bytes, origin: Origin) -> None:
        if header := self._HEADER.match(line):
            self._add(header[1], origin, line[header.end() :].removesuffix(b"\r"), ends=header[2] == b"F")
        else:
            self._add(b"", origin, line, ends=True)


class DockerJoiner(Joiner):
    def _read(self, line: bytes, origin: Origin) -> None:
        try:
            entry = orjson.loads(line.decode("utf-8", "replace"))
            text, stream = entry["log"].encode(), b"err" if entry.get("stream") == "stderr" else b"out"
        except (ValueError, LookupError, TypeError, AttributeError):
            self._add(b"", origin, line, ends=True)
            return
        origin = Origin(origin.line, origin.offset, str(entry.get("time", "")).encode())
        *whole, rest = text.split(b"\n")
        for part in whole:
            self._add(stream, origin, part, ends=True)
        if rest:
            self._add(stream, origin, rest, ends=False)


class GitLabJoiner(Joiner):
    """Here it is the continuation that is marked, so the last few lines are always held back."""

    _HEADER = re.compile(GITLAB_HEADER)
    _REACH = 8

    def _read(self, line: bytes, origin: Origin) -> None:
        header = self._HEADER.match(line)
        stream, text = (header[1], line[header.end() :]) if header else (b"", line)
        if header and header[2] == b"+":
            for earlier in reversed(self._done[-self._REACH :]):
                if earlier.stream == stream:
                    self._extend(earlier, text)
                    return
        self._done.append(JoinedLine(stream, origin, bytearray(text)))

    def _release(self, last: bool) -> list[JoinedLine]:
        held = len(self._done) if last else max(0, len(self._done) - self._REACH)
        ready, self._done = self._done[:held], self._done[held:]
        return ready
