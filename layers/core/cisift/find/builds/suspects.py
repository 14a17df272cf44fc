"""The lines of one step that may say why it failed. Their number is bounded."""

from collections import deque
from itertools import islice

from msgspec import Struct, field

from cisift.find.builds.kinds import ABOUT_TESTS, STRONG, telling

_FIRST_LINES = 4  # of each kind
_LAST_LINES = 4
_OPENERS = 2  # of each later burst
_BURST_GAP = 60  # lines
_LINES_OF_OTHER_STEPS = 6
MAX_ERRORS = 3700  # different ones; about as many as a baseline remembers, so more would tell nothing
_MAX_SHAPES = 5000
_MAX_ECHOES = 200
_RETRY_REACH = 120  # lines between a failure and its retry, and between that and its success


class SuspectLine(Struct):
    """A line that may be the cause."""

    index: int
    kind: str
    shape: int
    burst: int = 0
    ordinal: int = 0  # how many different lines of its kind came before it in its burst
    last_seen: int = 0
    strong_before: int = 0
    repeats: int = 1


class LinesOfKind(Struct):
    """A step's suspect lines of one kind. They come in bursts, and the first of a burst tends to cause the rest."""

    count: int = 0
    latest: deque[SuspectLine] = field(default_factory=lambda: deque(maxlen=_LAST_LINES))
    _first: list[SuspectLine] = []
    _openers: deque[SuspectLine] = field(default_factory=lambda: deque(maxlen=_LAST_LINES))

    def add(self, line: SuspectLine) -> None:
        if self.latest:
            previous = self.latest[-1]
            # The entries of one report can be far apart, and none is the less for it.
            if line.kind in ("test", "lint") or line.index - previous.last_seen <= _BURST_GAP:
                line.burst, line.ordinal = previous.burst, previous.ordinal + 1
            else:
                line.burst = previous.burst + 1
        if self.count < _FIRST_LINES:
            self._first.append(line)
        elif line.ordinal < _OPENERS:
            self._openers.append(line)
        self.latest.append(line)
        self.count += 1

    def kept(self) -> list[SuspectLine]:
        return list({line.index: line for line in (*self._first, *self._openers, *self.latest)}.values())


class Suspects(Struct):
    by_kind: dict[str, LinesOfKind] = {}
    strong: int = 0
    echoes: list[int] = []
    last_success: int = -1
    _excused: range = range(0)  # the latest list of tests that are printed like failures, but are none
    _retry: tuple[int, int] | None = None  # the latest: its line, and how many strong lines came before it
    _recoveries: deque[int] = field(default_factory=lambda: deque(maxlen=_MAX_ECHOES))
    _remnant: list[SuspectLine] | None = None
    _by_shape: dict[int, SuspectLine] = {}

    def note(self, index: int, kind: str, shape: int) -> None:
        if kind == "excuse" or self.excuses(index, kind):
            self._excused = range(index if kind == "excuse" else self._excused.start, index + _BURST_GAP)
            return
        if kind in ("summary", "echo", "success") and index in self._excused:
            self._excused = range(self._excused.start, index)
        if kind == "echo":
            if len(self.echoes) < _MAX_ECHOES:
                self.echoes.append(index)
        elif kind == "success":
            self.last_success = index
            if self._retry and self._retry[1] == self.strong and index - self._retry[0] <= _RETRY_REACH:
                self._recoveries.append(self._retry[0])
            self._retry = None
        elif kind == "retry":
            self._retry = index, self.strong
        else:
            known = self._by_shape.get(shape)
            if known and index - known.last_seen <= _BURST_GAP:
                known.repeats += 1
                known.last_seen = index
            else:
                self._add(SuspectLine(index, kind, shape, last_seen=index, repeats=known.repeats + 1 if known else 1))

    def _add(self, line: SuspectLine) -> None:
        of_kind = self.by_kind.get(line.kind) or self.by_kind.setdefault(line.kind, LinesOfKind())
        line.strong_before = self.strong
        if line.kind in STRONG:
            self.strong += 1
        of_kind.add(line)
        if len(self._by_shape) < _MAX_SHAPES + (MAX_ERRORS if line.kind in STRONG else 0):
            self._by_shape[line.shape] = line

    def excuses(self, index: int, kind: str) -> bool:
        return kind in ABOUT_TESTS and index in self._excused

    def recovered_from(self, line: SuspectLine) -> bool:
        """Whether a retry soon after the line ended in success."""
        return any(0 <= retry - line.last_seen <= _RETRY_REACH for retry in self._recoveries)

    def kept(self) -> list[SuspectLine]:
        if self._remnant is not None:
            return self._remnant
        return [line for of_kind in self.by_kind.values() for line in of_kind.kept()]

    def distinct_errors(self) -> list[SuspectLine]:
        """One strong line of each shape, wherever in the step it is."""
        return list(islice((line for line in self._by_shape.values() if line.kind in STRONG), MAX_ERRORS))

    def thin_out(self) -> None:
        """Keep the little that could still matter of a step that did not fail."""
        self._by_shape = {}
        strong = [line for line in self.kept() if line.kind in STRONG]
        self._remnant = sorted(strong, key=lambda line: (-telling(line.kind), -line.index))[:_LINES_OF_OTHER_STEPS]
