"""The one reading of a log as a CI job: which system wrote it, its steps, and from them its outcome."""

from bisect import bisect_right
from collections.abc import Iterable
from operator import attrgetter

from cisift.find.ci.recent import RecentLines, time_of
from cisift.find.ci.step import Step
from cisift.find.ci.steps import MEANINGS, TELLING, MarkedLine, Steps
from cisift.find.ci.system import Marker, marker_search
from cisift.model.run import Outcome
from cisift.read.text import Block

_LAST_LINES = 12  # a closing line that more follow is only quoted


class Job:
    """Feed it every block of a member, before any scanner that asks it about the block's lines."""

    def __init__(self) -> None:
        self.system: str | None = None
        self.outcome: Outcome | None = None  # with several jobs in one log, the worst
        self.started: float | None = None
        self.cut_off: str | None = None  # a note, if the CI system dropped the rest of the log
        self.structure: set[int] = set()  # the latest block's markers that are no cause, by index in the member
        self._lines = RecentLines()
        self.steps = Steps(self._lines)
        self._endings: list[tuple[int, Marker]] = []  # the latest markers that may end the job, with their indexes
        self._only_a_closing_line_failed = False
        self._unread: Block | None = None

    @property
    def line_count(self) -> int:
        return self._lines.count

    @property
    def timed_out(self) -> bool:
        return self.outcome == "failed" and any(step.timed_out for step in self.steps.all)

    def feed(self, block: Block, has_output: bool = True) -> None:
        """Of a log of nothing but a service's records, only the first and the last block are searched."""
        self.steps.forget_the_middle()
        is_first = not self.line_count
        self._lines.add(block)
        self.structure, self._unread = set(), block
        if has_output or is_first or self.system:
            self._read_block()

    def finish(self, *, is_one_whole_step: bool = False) -> None:
        self._read_block()
        self.steps.finish(is_one_whole_step=is_one_whole_step)
        self._conclude(self.line_count - 1)

    def step_at(self, index: int) -> Step | None:
        """The step that printed a line. None for the echo of a script."""
        step = self.steps.all[bisect_right(self.steps.all, index, key=attrgetter("start")) - 1]
        return step if step.start <= index and (step.state == "open" or index <= step.end) else None

    def step_at_line(self, number: int) -> Step | None:
        """The same by a line's number, once the log has ended."""
        position = bisect_right(self.steps.all, number, key=attrgetter("first_line"))
        step = self.steps.all[position - 1] if position else None
        return step if step and number <= (step.last_line or number) else None

    def _read_block(self) -> None:
        block, self._unread = self._unread, None
        if not block:
            return
        first, text = self.line_count - block.line_count, block.text
        position: int | None = 0
        while position is not None:  # once more from where the system becomes known
            known, search = self.system, marker_search(self.system)
            starts, position = search.possible.starts(text, position), None
            for start in starts:
                end = text.index(b"\n", start)
                if not (found := search.read(text[start:end])):
                    continue
                (marker, name), index = found, block.index_at(start)
                number, time = block.locate(index)[0], time_of(block, index) if marker.identifies else None
                line = MarkedLine(first + index, number, time, text[start:end], name, bool(marker.outcome))
                self._read_marker(marker, line)
                self.system = self.system or (marker.system if marker.identifies else None)
                if self.system != known:
                    position = end + 1
                    break

    def _read_marker(self, marker: Marker, line: MarkedLine) -> None:
        if marker.means == "job_starts" and self._closing_markers(line.at - 1):
            self._conclude(line.at - 1)
        elif marker.means == "job_starts" and self.system:
            self.outcome = worst([self.outcome, self._outcome_of_steps()])
        if marker.means == "job_starts":
            self.started = self.started or line.time
        if marker.means not in TELLING:
            self.structure.add(line.at)
        if marker.outcome or marker.cut_off or marker.means in ("failed", "cancelled", "timed_out"):
            self._endings = [*self._endings[-_LAST_LINES:], (line.at, marker)]
        if marker.means:
            if not self.steps.first_failure:
                self._only_a_closing_line_failed = line.closes_job
            MEANINGS[marker.means](self.steps, line)

    def _closing_markers(self, end: int) -> list[Marker]:
        """Those among the last lines, last first. In a log of no known system, nothing may follow a success."""
        closing = []
        for index, marker in reversed(self._endings):
            reach = _LAST_LINES if self.system or marker.outcome != "passed" else 0
            if end - index < 100 and sum(1 for _ in self._lines.backwards(end, index + 1)) <= reach:
                closing.append(marker)
        return closing

    def _conclude(self, end: int) -> None:
        closing, self._endings = self._closing_markers(end), []
        self.system = self.system or next((marker.system for marker in closing), None)
        self.cut_off = next((marker.cut_off for marker in closing if marker.cut_off), None)
        by_steps = self._outcome_of_steps() if self.system else None
        stated = next((marker.outcome for marker in closing if marker.outcome), None)
        if stated == "aborted" and any(step.timed_out for step in self.steps.all):
            stated = "failed"
        self.outcome = worst([self.outcome, stated or by_steps])

    def _outcome_of_steps(self) -> Outcome | None:
        if (failure := self.steps.first_failure) and not self._only_a_closing_line_failed:
            return "aborted" if failure.cancelled and not failure.timed_out else "failed"
        return "passed" if self.steps.last_step_passed else None


def worst(outcomes: Iterable[Outcome | None]) -> Outcome | None:
    seen = set(outcomes)
    order: tuple[Outcome, ...] = ("failed", "aborted", "passed")
    return next((outcome for outcome in order if outcome in seen), None)
