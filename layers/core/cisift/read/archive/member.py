"""What containers yield, and what a walk makes of it."""

from collections.abc import Iterator

from msgspec import Struct

from cisift.model.result import MemberCoverage
from cisift.read.archive.stream import Stream


class Entry(Struct, frozen=True):
    """A file in a container; or, without content, the reason why there is none."""

    path: str  # empty for a fault of the container itself
    content: Stream | None = None
    note: str | None = None
    lost: bool = False  # it could have held log text


class Container(Struct, eq=False):
    """An archive or a folder. A file that was given by itself has one of its own."""

    prefix: str = ""  # of its members' names; empty for the upload itself
    tops: set[str] = set()  # its first two top-level names, litter aside

    def add(self, path: tuple[str, ...]) -> None:
        if len(self.tops) < 2:
            self.tops.add(path[0])


class Member(Struct):
    """A file of text. It can be read once, and only until the walk moves on."""

    name: str  # unique in its walk
    path: tuple[str, ...]  # inside its own container
    container: Container
    head: bytes
    coverage: MemberCoverage
    _chunks: Iterator[bytes]

    def chunks(self) -> Iterator[bytes]:
        """All of the content. Damage ends it early, with a note on `coverage`."""
        return self._chunks


def add_note(coverage: MemberCoverage, note: str, *, lost: bool = True) -> None:
    if note not in (coverage.note or ""):
        coverage.note = f"{coverage.note}; {note}" if coverage.note else note
    coverage.complete &= not lost


def decode_path(raw: bytes, legacy: str) -> str:
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode(legacy, "replace")
