"""Where an upload's bytes come from: a file, a folder, standard input or any stream."""

import os
import stat
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from cisift.model.errors import UsageError
from cisift.read.archive.member import Entry, decode_path
from cisift.read.archive.stream import CHUNK_BYTES, Damage, Stream

_VERSION_CONTROL = frozenset({".git", ".hg", ".svn"})


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Source(Struct, frozen=True):
    name: str
    size: int | None = None
    path: Path | None = None
    stream: Readable | None = None

    @classmethod
    def from_path(cls, path: str | os.PathLike[str]) -> "Source":
        if os.fspath(path) == "-":
            return cls.from_stream("stdin", sys.stdin.buffer)
        try:
            status = os.stat(path)  # noqa: PTH116 - Path("") would be the current folder
        except OSError as error:
            raise UsageError(f"cannot read {_printable(os.fspath(path))}: {error.strerror}") from None
        name = _printable(Path(path).name or Path(path).resolve().name or "/")
        return cls(name, status.st_size if stat.S_ISREG(status.st_mode) else None, path=Path(path))

    @classmethod
    def from_stream(cls, name: str, stream: Readable, size: int | None = None) -> "Source":
        """Whatever `stream.read` raises reaches the caller of the walk, since a retry may cure it."""
        return cls(name.rstrip("/").rpartition("/")[2] or "upload", size, stream=stream)

    def chunks(self) -> Iterator[bytes]:
        if self.stream is not None:
            return _even_chunks(self.stream)
        assert self.path is not None
        return _file_chunks(self.path)


def folder_entries(root: Path, open_file: Callable[[str, Iterator[bytes]], Stream]) -> Iterator[Entry]:
    """The files under `root` in the order of their names. Links to folders are not followed."""
    pending = [("", root, True)]
    while pending:
        name, path, is_folder = pending.pop()
        if not is_folder:
            yield _file_entry(name, path, root, open_file)
        elif name and path.name in _VERSION_CONTROL:
            yield Entry(name, note="skipped: version control data")
        else:
            try:
                with os.scandir(path) as listing:
                    children = sorted(
                        ((item.name, item.is_dir(follow_symlinks=False)) for item in listing), reverse=True
                    )
            except OSError as error:
                yield Entry(name, note=f"not read: {error.strerror}", lost=True)
                continue
            pending += [(f"{name}/{_printable(child)}", path / child, folder) for child, folder in children]


def _file_entry(name: str, path: Path, root: Path, open_file: Callable[[str, Iterator[bytes]], Stream]) -> Entry:
    try:
        mode = path.lstat().st_mode
        if stat.S_ISLNK(mode):
            mode = path.stat().st_mode
            if path.resolve().is_relative_to(root.resolve()) or root.resolve().is_relative_to(path.resolve()):
                return Entry(name, note="skipped: a symbolic link within the folder")
            if stat.S_ISDIR(mode):
                return Entry(name, note="not read: a symbolic link to another folder", lost=True)
    except OSError as error:
        if path.is_symlink():
            return Entry(name, note="skipped: a symbolic link that leads nowhere")
        return Entry(name, note=f"not read: {error.strerror}", lost=True)
    if not stat.S_ISREG(mode):
        return Entry(name, note="skipped: a pipe, a socket or a device")
    return Entry(name, open_file(name, _file_chunks(path)))


def _file_chunks(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb", buffering=0) as file:
            yield from _even_chunks(file)
    except OSError as error:
        raise Damage(f"could not be read: {error.strerror}") from None


def _even_chunks(stream: Readable) -> Iterator[bytes]:
    """Chunks of one size, so that nothing downstream can depend on how a network or a pipe cut the data."""
    while chunk := stream.read(CHUNK_BYTES):
        pieces, missing = [chunk], CHUNK_BYTES - len(chunk)
        while missing > 0 and (chunk := stream.read(missing)):
            pieces.append(chunk)
            missing -= len(chunk)
        yield b"".join(pieces)
        if missing > 0:
            return


def _printable(name: str) -> str:
    return name if name.isascii() else decode_path(os.fsencode(name), "cp1252")
