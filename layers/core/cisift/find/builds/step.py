"""One step of a job, and a bounded number of its suspicious lines."""

import re
from collections import deque
from dataclasses import dataclass, field
from typing import Literal

from cisift.find.builds.kinds import ABOUT_TESTS, STRONG, telling

# "ended": the log does not say how. "presumed": the last step of a log that marks no failure.
State = Literal["open", "ended", "passed", "retried", "failed", "presumed"]

_FIRST_CUES = 4  # of each kind
_LAST_CUES = 4
_OPENERS = 2  # of each later burst
_BURST_GAP = 60  # lines
_CUES_OF_OTHER_STEPS = 6
_MAX_SHAPES = 5000
_MAX_ECHOES = 200
_RETRY_REACH = 120  # lines between a failure and its retry, and between that and its success

_MAIN_WORK = 200  # lines; a step that prints this much, and ten times more than a later one, did the job's work

_TIDYING = re.compile(rb"(?i)upload|artifact|clean.?up|tear.?down|codecov|coveralls|notify|slack")
_REPORTING = re.compile(
    rb"(?i)report|comment|summary|stats|metrics|\blogs?\b|docker(?:.compose)? (?:stop|rm|kill|down)"
    rb"|\b(?:cat|tail|dmesg|df|kill|pkill) "
)
_WORK = re.compile(rb"\b(?:make|ninja|npm|yarn|pnpm|pytest|tox|nox|cargo|go|gradlew?|mvnw?|bazel|dotnet|rake|ctest) ")


@dataclass(slots=True)
class Cue:
    """A line that may be the cause."""

    index: int
    kind: str
    shape: int
    burst: int = 0
    ordinal: int = 0  # how many different lines of its kind came before it in its burst
    last_seen: int = 0
    strong_before: int = 0
    repeats: int = 1


@dataclass(slots=True)
class Series:
    """A step's cues of one kind. They come in bursts, and the first of a burst tends to cause the rest."""

    count: int = 0
    latest: deque[Cue] = field(default_factory=lambda: deque(maxlen=_LAST_CUES))
    _first: list[Cue] = field(default_factory=list)
    _openers: deque[Cue] = field(default_factory=lambda: deque(maxlen=_LAST_CUES))

    def add(self, cue: Cue) -> None:
        if self.latest:
            previous = self.latest[-1]
            # The entries of one report can be far apart, and none is the less for it.
            if cue.kind in ("test", "lint") or cue.index - previous.last_seen <= _BURST_GAP:
                cue.burst, cue.ordinal = previous.burst, previous.ordinal + 1
            else:
                cue.burst = previous.burst + 1
        if self.count < _FIRST_CUES:
            self._first.append(cue)
        elif cue.ordinal < _OPENERS:
            self._openers.append(cue)
        self.latest.append(cue)
        self.count += 1

    def kept(self) -> list[Cue]:
        return list({cue.index: cue for cue in (*self._first, *self._openers, *self.latest)}.values())


@dataclass(slots=True, eq=False)
class Step:
    number: int
    start: int
    command: bytes = b""
    script: int | None = None  # the line at which the runner starts to echo it
    cleanup: bool = False
    state: State = "open"
    end: int = 0  # its last line
    exit_code: int | None = None
    failures_before: int = 0
    longest_failure_before: int = 0  # in lines; only where later steps run on a condition
    cancelled: bool = False
    survived: bool = False  # it failed, but the job went on and failed in later work
    dwarfed: bool = False  # and that work printed far more
    series: dict[str, Series] = field(default_factory=dict)
    strong: int = 0
    echoes: list[int] = field(default_factory=list)
    last_success: int = -1
    _excused: range = range(0)  # the latest list of tests that are printed like failures, but are none
    _retry: tuple[int, int] | None = None  # the latest: its line, and how many strong cues came before it
    _recoveries: deque[int] = field(default_factory=lambda: deque(maxlen=_MAX_ECHOES))
    _remnant: list[Cue] | None = None
    _by_shape: dict[int, Cue] = field(default_factory=dict)

    @property
    def has_failed(self) -> bool:
        return self.state in ("failed", "presumed")

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def is_aftermath(self) -> bool:
        """Tidying or reporting after an earlier failure, which often fails only because of it."""
        if not self.failures_before:
            return False
        if self.cleanup or _TIDYING.search(self.command):
            return True
        is_minor = self.longest_failure_before > max(_MAIN_WORK, 10 * self.length)
        return not _WORK.search(self.command + b" ") and (is_minor or bool(_REPORTING.search(self.command)))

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
                self._add(Cue(index, kind, shape, last_seen=index, repeats=known.repeats + 1 if known else 1))

    def _add(self, cue: Cue) -> None:
        series = self.series.get(cue.kind) or self.series.setdefault(cue.kind, Series())
        cue.strong_before = self.strong
        self.strong += cue.kind in STRONG
        series.add(cue)
        if len(self._by_shape) < _MAX_SHAPES:
            self._by_shape[cue.shape] = cue

    def excuses(self, index: int, kind: str) -> bool:
        return kind in ABOUT_TESTS and index in self._excused

    def recovered_from(self, cue: Cue) -> bool:
        """Whether a retry soon after the line ended in success."""
        return any(0 <= retry - cue.last_seen <= _RETRY_REACH for retry in self._recoveries)

    def cues(self) -> list[Cue]:
        if self._remnant is not None:
            return self._remnant
        return [cue for series in self.series.values() for cue in series.kept()]

    def close(self, end: int, state: State) -> None:
        self.end, self.state = max(end, self.start), state
        self._by_shape = {}

    def thin_out(self) -> None:
        """Keep the little that could still matter of a step that did not fail."""
        strong = [cue for cue in self.cues() if cue.kind in STRONG]
        self._remnant = sorted(strong, key=lambda cue: (-telling(cue.kind), -cue.index))[:_CUES_OF_OTHER_STEPS]
