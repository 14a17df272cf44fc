"""A forward-only stream of bytes, on which every container is both read and built."""

from collections.abc import Iterable, Iterator

CHUNK_BYTES = 1 << 18
_ZEROS = bytes(CHUNK_BYTES)
_ENDED: Iterator[bytes] = iter(())


class Damage(Exception):
    """The content cannot be read any further. The message is a note for the user."""


class Stream:
    """Reads what a generator yields. If that raises `Damage`, the stream just ends there and keeps the reason."""

    __slots__ = ("_buffer", "_chunks", "_position", "fault")

    def __init__(self, chunks: Iterable[bytes], start: bytes = b"") -> None:
        self._chunks = iter(chunks)
        self._buffer = start
        self._position = 0
        self.fault: str | None = None

    def __iter__(self) -> Iterator[bytes]:
        while chunk := self.some():
            yield chunk

    def some(self, most: int = CHUNK_BYTES) -> bytes:
        """Up to `most` bytes, without joining chunks. Nothing means the end."""
        if self._position == len(self._buffer):
            self._buffer, self._position = self._next(), 0
        data = self._buffer[self._position : self._position + most]
        self._position += len(data)
        return data

    def peek(self, size: int) -> bytes:
        """The next `size` bytes, or fewer at the end."""
        available = len(self._buffer) - self._position
        if available < size and self._chunks is not _ENDED:
            pieces = [self._buffer[self._position :]] if available else []
            while available < size and (chunk := self._next()):
                pieces.append(chunk)
                available += len(chunk)
            self._buffer, self._position = b"".join(pieces), 0
        return self._buffer[self._position : self._position + size]

    def read(self, size: int) -> bytes:
        data = self._buffer[self._position : self._position + size]
        if len(data) < size:
            data = self.peek(size)
        self._position += len(data)
        return data

    def give_back(self, size: int) -> None:
        """Undo the last `size` bytes of the latest `some` or `read`."""
        self._position -= size

    def take(self, size: int) -> Iterator[bytes]:
        """Exactly `size` bytes."""
        left = size
        while left:
            chunk = self.some(min(left, CHUNK_BYTES))
            if not chunk:
                raise Damage(f"cut short after {size - left:,} of {size:,} bytes")
            left -= len(chunk)
            yield chunk

    def part(self, size: int) -> "Stream":
        """The same as a stream, which must be drained before this one is read again."""
        is_at_hand = self._position + size <= len(self._buffer)
        return Stream(_ENDED, self.read(size)) if is_at_hand else Stream(self.take(size))

    def drain(self) -> None:
        self._position = len(self._buffer)
        while self._chunks is not _ENDED and self.some():
            self._position = len(self._buffer)

    def skip_zeros(self) -> int:
        skipped = 0
        while chunk := self.some():
            rest = 0 if _ZEROS.startswith(chunk) else len(chunk.lstrip(b"\0"))
            skipped += len(chunk) - rest
            if rest:
                self.give_back(rest)
                break
        return skipped

    def skip_to(self, *signatures: bytes) -> bool:
        """Move to the nearest of the signatures. False if the stream ends first."""
        overlap = max(map(len, signatures)) - 1
        window = 512  # grows, so that a near signature is cheap and a far one takes few steps
        while True:
            data = self.read(window)
            if found := [at for signature in signatures if (at := data.find(signature)) >= 0]:
                self.give_back(len(data) - min(found))
                return True
            if len(data) < window:
                return False
            self.give_back(overlap)
            window = min(window * 2, CHUNK_BYTES)

    def _next(self) -> bytes:
        try:
            for chunk in self._chunks:
                if chunk:
                    return chunk
        except Damage as damage:
            self.fault = str(damage)
        self._chunks = _ENDED
        return b""


def zeros(count: int) -> Iterator[bytes]:
    for start in range(0, count, CHUNK_BYTES):
        yield _ZEROS[: count - start]
