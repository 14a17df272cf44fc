"""Builds containers with the standard library, and walks them."""

import bz2
import gzip
import io
import lzma
import random
import tarfile
import warnings
import zipfile

import zstandard

from cisift.model.config import Limits
from cisift.read.archive import Source, Walk

PNG = b"\x89PNG\r\n\x1a\n" + random.Random(1).randbytes(300)


def log(lines, seed=0):
    """Text that does not compress to nothing."""
    generator = random.Random(seed)
    return b"".join(b"line %d request %032x\n" % (number, generator.getrandbits(128)) for number in range(lines))


def pairs(files):
    return files.items() if isinstance(files, dict) else files


def tar(files, **options):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", **options) as archive:
        for name, data in pairs(files):
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


class Pipe(io.BytesIO):
    """Makes zipfile put the sizes after each file."""

    def seek(self, *arguments):
        raise OSError("not seekable")


def zipped(files, method=zipfile.ZIP_DEFLATED, *, piped=False, zip64=False):
    buffer = Pipe() if piped else io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in pairs(files):
            with archive.open(name, "w", force_zip64=zip64) as entry:
                entry.write(data)
    return buffer.getvalue()


def gz(data):
    return gzip.compress(data, 1, mtime=0)


def in_parts(compress):
    return lambda data: b"".join(compress(part) for part in (data[:700], b"", data[700:]))


COMPRESSIONS = {
    "gzip": gz,
    "bzip2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": lambda data: zstandard.ZstdCompressor(write_checksum=True).compress(data),
}
CONTAINERS = {
    "tar": tar,
    "gnu tar": lambda files: tar(files, format=tarfile.GNU_FORMAT),
    **{f"tar {name}": lambda files, c=compress: c(tar(files)) for name, compress in COMPRESSIONS.items()},
    **{
        f"tar {name} in parts": lambda files, c=compress: in_parts(c)(tar(files))
        for name, compress in COMPRESSIONS.items()
    },
    "zip": zipped,
    "zip stored": lambda files: zipped(files, zipfile.ZIP_STORED),
    "zip bzip2": lambda files: zipped(files, zipfile.ZIP_BZIP2),
    "zip lzma": lambda files: zipped(files, zipfile.ZIP_LZMA),
    "zip64": lambda files: zipped(files, zip64=True),
    "zip piped": lambda files: zipped(files, piped=True),
    "zip piped and stored": lambda files: zipped(files, zipfile.ZIP_STORED, piped=True),
    "zip64 piped": lambda files: zipped(files, piped=True, zip64=True),
    "gzipped zip": lambda files: gz(zipped(files)),
}


class Trickle:
    def __init__(self, data, size):
        self._data, self._size = io.BytesIO(data), size

    def read(self, size):
        return self._data.read(min(size, self._size))


class Walked:
    def __init__(self, *sources, out_of_time=None, **limits):
        sources = [Source.from_stream("upload", io.BytesIO(s)) if isinstance(s, bytes) else s for s in sources]
        walk = Walk(sources, Limits(**limits), out_of_time)
        self.texts = {member.name: b"".join(member.chunks()) for member in walk}
        self.coverage = walk.coverage
        self.digest = walk.digest
        self.notes = {entry.name: entry.note for entry in walk.coverage if entry.note}
        self.lost = {entry.name: entry.note for entry in walk.coverage if not entry.complete}


def flipped(data, position):
    changed = bytearray(data)
    changed[position] ^= 0xFF
    return bytes(changed)
