"""Goes through the sources and the containers in them, and accounts for every file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

import xxhash

from cisift.model.config import Limits
from cisift.model.result import MemberCoverage
from cisift.read.archive import content, tar
from cisift.read.archive import zip as zip_format
from cisift.read.archive.budget import Budget
from cisift.read.archive.compression import compression_of, decompress
from cisift.read.archive.member import Container, Entry, Member, add_note
from cisift.read.archive.source import Source, folder_entries
from cisift.read.archive.stream import Damage, Stream, zeros

_LONGEST_NAME = 1000
_SHORTENED_NAME = 100
_NAME_BYTES = 1 << 23  # once the names add up to this, the rest are shortened
_BLANK = b"\0\t\n\r \xef\xbb\xbf\xfe\xff"  # also byte order marks
_SELF_EXTRACTING = "not read: a self-extracting zip, or a zip behind other data; upload the zip or its files"


class _File:
    """A file on its way to being recognised, with the streams that it has been unwrapped through."""

    __slots__ = ("container", "coverage", "depth", "name", "path", "streams")

    def __init__(self, name: str, path: tuple[str, ...], container: Container, depth: int, stream: Stream) -> None:
        self.name = name
        self.path = path
        self.container = container
        self.depth = depth  # how many archives it is in
        self.streams = [stream]
        self.coverage: MemberCoverage | None = None  # an archive gets an entry only if something is wrong with it


def _parts(path: str) -> tuple[str, ...]:
    parts = path.split("/")
    if "" in parts or "." in parts:
        parts = [part for part in parts if part and part != "."] or ["(no name)"]
    return tuple(parts)


class Walk:
    """Iterate once for the members that are text. Afterwards `coverage` and `digest` are final."""

    def __init__(
        self, sources: Sequence[Source], limits: Limits, out_of_time: Callable[[], bool] | None = None
    ) -> None:
        self.coverage: list[MemberCoverage] = []
        self._sources = sources
        self._limits = limits
        self._budget = Budget(limits, out_of_time)
        self._hash = xxhash.xxh3_128()
        self._names: dict[str, int] = {}
        self._name_bytes = 0
        self._found_text = False
        self._halted = False

    @property
    def digest(self) -> str:
        """Of the bytes as stored. It tells uploads apart; it is not made to withstand a forger."""
        return self._hash.hexdigest()

    def __iter__(self) -> Iterator[Member]:
        for source in self._sources:
            if self._halted:
                self._account(source.name, f"not read: {self._budget.stopped}", lost=True)
            else:
                yield from self._source(source)
            if self._halted:
                self._hash.update(str(source.size).encode())  # all that is known of the rest
        if not self._found_text:
            self._account_for_nothing()

    def _source(self, source: Source) -> Iterator[Member]:
        file = _File(source.name, (source.name,), Container(), 0, Stream(()))
        if source.stream is None and source.path and source.path.is_dir():
            yield from self._entries(file, folder_entries(source.path, self._open_stored), depth=0)
        else:
            file.streams = [self._open_stored("", source.chunks())]
            yield from self._file(file)
        if self._halted:
            self._note(file, f"{self._budget.stopped}; the rest was not read")

    def _open_stored(self, name: str, chunks: Iterator[bytes]) -> Stream:
        def hashed() -> Iterator[bytes]:
            for chunk in self._budget.stored(chunks):
                self._hash.update(chunk)
                yield chunk

        self._hash.update(f"\0{name}\0".encode())
        return Stream(hashed())

    def _entries(self, holder: _File, entries: Iterator[Entry], depth: int) -> Iterator[Member]:
        container = Container(f"{holder.name}/" if holder.container.tops else "")
        for entry in entries:
            if not entry.path:
                self._note(holder, entry.note or "")
            elif not self._budget.admit_member():
                self._halted = True
            else:
                path = _parts(entry.path)
                name = container.prefix + "/".join(path)
                if content.is_litter(path, entry.content):
                    self._account(name, "skipped: operating-system litter", lost=False)
                    continue
                container.add(path)
                if entry.content:
                    yield from self._file(_File(name, path, container, depth, entry.content))
                else:
                    self._account(name, entry.note, lost=entry.lost)
            if self._halted:
                return

    def _file(self, file: _File) -> Iterator[Member]:
        head = file.streams[0].peek(content.HEAD_BYTES)
        if content.is_short_ascii(head):
            yield self._text(file, head, (head,))
            self._note_faults(file)
            return
        while (is_compressed := compression_of(head) is not None) and self._may_unwrap(file):
            file.streams.append(Stream(self._budget.inflated(decompress(file.streams[-1], self._budget))))
            head = file.streams[-1].peek(content.HEAD_BYTES)
        stream = file.streams[-1]
        is_zip = zip_format.is_zip(head)
        if is_compressed:
            self._skip_too_deep(file)
        elif not is_zip and not tar.is_tar(head):
            if member := self._leaf(file, head):
                yield member
        elif file.depth >= self._limits.depth:
            self._skip_too_deep(file)
        else:
            entries = zip_format.entries(stream, self._budget) if is_zip else tar.entries(stream)
            yield from self._entries(file, entries, file.depth + 1)
            if not self._halted:
                stream.drain()  # the checksum of its compression comes last
        if file.depth == 0 and not self._halted:
            file.streams[0].drain()  # for the digest
        self._note_faults(file)

    def _may_unwrap(self, file: _File) -> bool:
        """A file's first layer of compression is free. With more, each counts as a level of nesting."""
        return len(file.streams) == 1 or file.depth + len(file.streams) <= self._limits.depth

    def _skip_too_deep(self, file: _File) -> None:
        self._skip(file, f"not read: nested deeper than the limit of {self._limits.depth} (limits.depth)", lost=True)

    def _leaf(self, file: _File, head: bytes) -> Member | None:
        stream = file.streams[-1]
        if unsupported := content.unsupported_format(head):
            self._skip(file, f"not read: {unsupported} files are not supported", lost=True)
        elif head.startswith(content.STUBS) and content.holds_zip(stream.peek(content.STUB_BYTES)):
            self._skip(file, _SELF_EXTRACTING, lost=True)
        elif binary := content.binary_format(head):
            self._skip(file, f"skipped: binary ({binary})", lost=False)
        elif not head and any(layer.fault for layer in file.streams):
            self._skip(file, None, lost=True)
        elif content.is_text(head):
            return self._text(file, head, self._watched(file, head, stream))
        else:
            # A log that was rotated while open starts with a hole.
            hole = stream.skip_zeros() if head.startswith(bytes(16)) else 0
            sample = stream.peek(content.SECOND_LOOK_BYTES)
            if content.has_lines_of_text(sample):
                return self._text(file, head, self._watched(file, head, chain(zeros(hole), stream)))
            if content.holds_zip(sample):
                self._skip(file, _SELF_EXTRACTING, lost=True)
            else:
                self._skip(file, "skipped: binary" if sample else "skipped: binary (only NUL bytes)", lost=False)
        return None

    def _text(self, file: _File, head: bytes, chunks: Iterable[bytes]) -> Member:
        coverage = file.coverage = MemberCoverage(self._unique(file.name))
        self.coverage.append(coverage)
        self._found_text = self._found_text or len(head) == content.HEAD_BYTES or bool(head.strip(_BLANK))
        return Member(coverage.name, file.path, file.container, head, coverage, self._read(file, chunks))

    def _read(self, file: _File, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """A text's chunks. Once they end, its coverage says what was wrong with them."""
        try:
            yield from self._budget.text(chunks)
        except Damage as limit:
            self._note(file, str(limit))
        self._note_faults(file)

    def _watched(self, file: _File, head: bytes, chunks: Iterable[bytes]) -> Iterator[bytes]:
        garbage = content.GarbageWatch(head)
        for chunk in chunks:
            garbage.feed(chunk)
            yield chunk
        if garbage.start is not None and garbage.reaches_end:
            self._note(file, f"turns to garbage near byte {garbage.start:,}, and was understood only that far")
        elif garbage.start is not None and file.coverage:
            add_note(file.coverage, f"has binary data near byte {garbage.start:,}", lost=False)
        elif garbage.ends_in_zeros and file.coverage:  # or else its writer only reserved the room
            add_note(file.coverage, "ends in zero bytes, as a file does whose last writes were lost", lost=False)

    def _skip(self, file: _File, note: str | None, *, lost: bool) -> None:
        file.coverage = self._account(file.name, note, lost=lost)

    def _account(self, name: str, note: str | None, *, lost: bool) -> MemberCoverage:
        self.coverage.append(MemberCoverage(self._unique(name), note=note, complete=not lost, read=False))
        return self.coverage[-1]

    def _note_faults(self, file: _File) -> None:
        # Damage to an outer layer is the cause of any in the layers inside it.
        for stream in file.streams:
            if stream.fault:
                self._note(file, stream.fault)
                return

    def _note(self, file: _File, fault: str) -> None:
        if stopped := self._budget.stopped:
            self._halted = True
            if file.coverage and stopped in (file.coverage.note or ""):
                return
            fault = f"{stopped}; the rest was not read"  # what looks like damage is only where the reading ended
        file.coverage = file.coverage or self._account(file.name, None, lost=True)
        if len(file.coverage.note or "") < _LONGEST_NAME:
            add_note(file.coverage, fault)

    def _account_for_nothing(self) -> None:
        for coverage in self.coverage:
            if coverage.read:
                coverage.read = False
                add_note(coverage, "empty", lost=False)
        if any(not coverage.complete for coverage in self.coverage):
            return
        note = "no text to read: it holds only binary or empty files" if self.coverage else "empty: it holds no files"
        for source in self._sources:
            if own := next((coverage for coverage in self.coverage if coverage.name == source.name), None):
                add_note(own, "no text to read")
            else:
                self._account(source.name, note, lost=True)

    def _unique(self, name: str) -> str:
        longest = _LONGEST_NAME if self._name_bytes < _NAME_BYTES else _SHORTENED_NAME
        if len(name) > longest:
            name = f"{name[: longest // 3]}...{name[-2 * longest // 3 :]}"
        self._name_bytes += len(name) * (1 if name.isascii() else 4)
        unique = name
        while unique in self._names:
            self._names[name] += 1
            unique = f"{name} ({self._names[name]})"
        self._names[unique] = 1
        return unique
