"""Holds one walk to its limits and its deadline."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from cisift.model.config import Limits
from cisift.read.archive.stream import Damage

_MIB = 1 << 20
_WINDOW_BYTES = 136 * _MIB  # for all the open decompressors: enough for `zstd --long`, or for two of `xz -9`


def size_in_words(size: int) -> str:
    for unit, name in ((1 << 30, "GiB"), (_MIB, "MiB")):
        if size >= unit and size % unit == 0:
            return f"{size // unit:,} {name}"
    return f"{size:,} bytes"


class Budget:
    def __init__(self, limits: Limits, out_of_time: Callable[[], bool] | None) -> None:
        self.stopped: str | None = None  # why nothing more may be read
        self._limits = limits
        self._out_of_time = out_of_time
        self._left = {"stored": limits.stored_bytes, "inflated": limits.unpacked_bytes, "text": limits.unpacked_bytes}
        self._members = 0
        self._windows = 0

    def stored(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        return self._meter(chunks, "stored", "stored_bytes")

    def inflated(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """All that decompressors make counts, also what is skipped: a bomb need not be text."""
        return self._meter(chunks, "inflated", "unpacked_bytes")

    def text(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        return self._meter(chunks, "text", "unpacked_bytes")

    def admit_member(self) -> bool:
        self._members += 1
        if self._members > self._limits.members:
            self.stopped = f"stopped at the limit of {self._limits.members:,} members (limits.members)"
            return False
        return self._in_time()

    @contextmanager
    def window(self, size: int, codec: str) -> Iterator[None]:
        """Reserve the memory in which a decompressor keeps its recent output."""
        if self._windows + size > _WINDOW_BYTES:
            raise Damage(f"its {codec} window of {size_in_words(size)} is past the limit on memory")
        self._windows += size
        try:
            yield
        finally:
            self._windows -= size

    def _in_time(self) -> bool:
        if self._out_of_time and self._out_of_time():
            self.stopped = "stopped near the deadline (out of time)"
            return False
        return True

    def _meter(self, chunks: Iterable[bytes], counter: str, setting: str) -> Iterator[bytes]:
        for chunk in chunks:
            left = self._left[counter]
            self._left[counter] = max(0, left - len(chunk))
            if len(chunk) > left:
                yield chunk[:left]
                size = size_in_words(getattr(self._limits, setting))
                self.stopped = f"stopped at the limit of {size} {setting.removesuffix('_bytes')} (limits.{setting})"
                raise Damage(self.stopped)
            if not self._in_time():
                raise Damage(self.stopped)
            yield chunk
