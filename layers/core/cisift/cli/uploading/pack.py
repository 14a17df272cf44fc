"""Packs files into a tar.gz whose bytes depend only on their names, their content and the manifest."""

import gzip
import io
import json
import os
import shutil
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO

from tqdm.utils import CallbackIOWrapper

from cisift.model.errors import UsageError
from cisift.model.run import RunFacts
from cisift.read.facts import MANIFEST_NAME

STANDARD_INPUT = Path("-")

_COMPRESSION_LEVEL = 6
_CHUNK_BYTES = 1 << 20


@dataclass(slots=True)
class Packing:
    files: dict[str, Path] = field(default_factory=dict)  # by their names in the archive
    own_manifest: Path | None = None
    left_out: list[str] = field(default_factory=list)  # each with its reason

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.files.values() if path.is_file())


def gather(paths: Sequence[str]) -> Packing:
    """A single folder's content goes at the top of the archive. Several paths keep the names that tell them apart."""
    packing = Packing()
    if "-" in paths:
        packing.files["stdin.log"] = STANDARD_INPUT
    named = [path for path in paths if path != "-"]
    for path in named:
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on odd names
            raise UsageError(f"{path}: no such file or folder")
    roots = sorted({Path(os.path.abspath(path)) for path in named})  # noqa: PTH100 - resolve() would rename links
    if not roots:
        return packing
    top = roots[0] if len(roots) == 1 and roots[0].is_dir() else Path(os.path.commonpath([r.parent for r in roots]))
    for root in roots:
        for file in _files_in(root, packing.left_out) if root.is_dir() else [root]:
            name = file.relative_to(top).as_posix()
            if name.lower() == MANIFEST_NAME or (file == root and file.name.lower() == MANIFEST_NAME):
                packing.own_manifest = file
            else:
                packing.files[name] = file
    return packing


def _files_in(folder: Path, left_out: list[str]) -> Iterator[Path]:
    try:
        children = sorted(folder.iterdir())
    except OSError as error:
        left_out.append(f"{folder}: {error.strerror}")
        return
    for child in children:
        if child.is_symlink():  # a job could otherwise be made to upload any file of its runner
            left_out.append(f"{child}: a link, which is followed only if given as a PATH")
        elif child.name == ".git":
            left_out.append(f"{child}: not logs, and it may hold a token")
        elif child.is_dir():
            yield from _files_in(child, left_out)
        elif child.is_file():
            yield child
        else:
            left_out.append(f"{child}: not a regular file")


def manifest_of(facts: RunFacts) -> bytes:
    stated = {fact: value for fact, value in asdict(facts).items() if value is not None and fact != "outcome_source"}
    return json.dumps(stated).encode() + b"\n"


def pack(
    packing: Packing, facts: RunFacts, name: str | None, target: IO[bytes], progress: Callable[[int], object]
) -> None:
    """The manifest goes first, so that an archive that is cut short or past a limit still names its run."""
    manifest = manifest_of(facts)
    first = _header(MANIFEST_NAME, len(manifest))
    if name:  # two shards with the same logs must still differ, or they would count as one of the run's parts
        first.pax_headers = {"comment": name}
    with (
        gzip.GzipFile("", "wb", _COMPRESSION_LEVEL, target, mtime=0) as compressed,
        tarfile.open(fileobj=compressed, mode="w") as archive,
    ):
        archive.addfile(first, io.BytesIO(manifest))
        for member, path in sorted(packing.files.items()):
            try:
                opened = nullcontext(sys.stdin.buffer) if path is STANDARD_INPUT else path.open("rb")
            except OSError as error:  # the other files may still say why the run failed
                packing.left_out.append(f"{path}: {error.strerror}")
                continue
            with opened as stream, _measured(stream) as (file, size):
                archive.addfile(_header(member, size), CallbackIOWrapper(progress, file, "read"))


@contextmanager
def _measured(stream: IO[bytes]) -> Iterator[tuple[IO[bytes], int]]:
    """A tar header states the size first, which a pipe tells only at its end. What a log gains later is left out."""
    if stream.seekable():
        start = stream.tell()
        size = stream.seek(0, os.SEEK_END) - start
        stream.seek(start)
        yield stream, size
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy, _CHUNK_BYTES)
        size = copy.tell()
        copy.seek(0)
        yield copy, size


def _header(name: str, size: int) -> tarfile.TarInfo:
    header = tarfile.TarInfo(name)
    header.size = size
    return header
