"""Divides a log into steps. Each method in `MEANINGS` is what one kind of marker does."""

from collections import deque
from collections.abc import Callable
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from cisift.find.ci.recent import RecentLines
from cisift.find.ci.step import State, Step, main_command
from cisift.match.regex import regex

_KEPT_STEPS = 200  # from the start of a log, and as many from its end
_LONGEST_SCRIPT = 2000  # lines
_NAMED_SCRIPT = 200  # lines; a longer one goes by its first
_SHORT_SCRIPT = 3  # lines; a longer group is an echoed script only if the runner's own lines in it say so
_SAME_FAILURE = 2  # lines between two markers that tell of it
_ACTIONS_LAST_WORDS = 10  # lines that an action may print after the error with which it fails
_EXIT_CODE = regex(rb"(?:code|status|with)\W{1,3}(\d{1,10})\b(?!\")")
_NO_OUTPUT = regex(rb"##\[|\s+at ")
_ACTION = regex(r"(?:[\w.-]+/\S+@|docker://)\S+")  # actions/checkout@v4


class MarkedLine(Struct, frozen=True):
    at: int  # its index among the member's clean lines
    number: int
    time: float | None
    text: bytes
    name: str | None  # of the step
    closes_job: bool


class Steps:
    def __init__(self, recent: RecentLines) -> None:
        self.current = Step(0, 0)
        self.all = [self.current]
        self.last_work: Step | None = None  # the latest that ended without a verdict, and is no clean-up
        self.first_failure: Step | None = None  # of the current job
        self.last_step_passed = False
        self._recent = recent
        self._failures: deque[Step] = deque(maxlen=20)  # of the current job
        self._attempts: deque[Step] = deque(maxlen=20)  # earlier tries of the current step
        self._script: MarkedLine | None = None  # the start of an open group that may be an echoed script
        self._script_kind: str | None = None
        self._is_action = False  # the current step has no exit code, and fails by an error alone
        self._error: tuple[int, int] | None = None  # its latest, and how many lines may follow it if it is fatal
        self._has_own_prompts = False
        self._work_hung = False  # it was silent until the clean-up began, if the job turns out to be cancelled

    @property
    def settled(self) -> int:
        """The index of the first line that may yet turn out to belong to another step."""
        latest = self._recent.count - _SAME_FAILURE
        return self._script.at if self._script and latest - self._script.at < _LONGEST_SCRIPT else latest

    def forget_the_middle(self) -> None:
        """Keeps memory flat, whatever the number of steps."""
        middle = slice(_KEPT_STEPS, -_KEPT_STEPS)
        self.all[middle] = [step for step in self.all[middle] if step.state == "failed"][:_KEPT_STEPS]

    def finish(self, *, is_one_whole_step: bool) -> None:
        was_seen_to_pass = self.current.cleanup and self.last_work and self.last_work.state == "passed"
        self._close(self._recent.count - 1, 0, self._verdict(self._recent.count - 1))
        self.all.pop()
        if self.last_work and not any(step.state == "failed" for step in self.all):
            self.last_work.state = "passed" if was_seen_to_pass or is_one_whole_step else "presumed"

    def start_job(self, line: MarkedLine) -> None:
        self.start_step(line)
        self.current.cleanup = self.last_step_passed = False
        self.current.first_failure = self.first_failure = None
        self._failures.clear()

    def start_step(self, line: MarkedLine) -> None:
        self._close(line.at - 1, line.number, self._verdict(line.at - 1))
        self.current.logged_name, self.current.started = line.name, line.time

    def start_cleanup(self, line: MarkedLine) -> None:
        if not self.current.cleanup:
            self._work_hung = self._recent.follows_a_hang(line.at)
        self.start_step(line)
        self.current.cleanup = True

    def prompt(self, line: MarkedLine) -> None:
        if not self._has_own_prompts:
            self.start_step(line)

    def start_own_prompts(self, line: MarkedLine) -> None:
        self._has_own_prompts = True

    def end_own_prompts(self, line: MarkedLine) -> None:
        self._has_own_prompts = False

    def start_script(self, line: MarkedLine) -> None:
        self._script, self._script_kind = line, None

    def note_shell(self, line: MarkedLine) -> None:
        if self._script and not self._script_kind and line.at - self._script.at < _NAMED_SCRIPT:
            echoed = self._recent.backwards(line.at - 1, self._script.at + 1)
            if script := [text[:3000].decode(errors="replace").strip() for text, _ in echoed]:
                self._script = replace(self._script, name=main_command(script[::-1]))
        self._script_kind = "shell"

    def note_inputs(self, line: MarkedLine) -> None:
        self._script_kind = self._script_kind or "action"

    def end_script(self, line: MarkedLine) -> None:
        script, kind, self._script = self._script, self._script_kind, None
        if script and line.at - script.at <= (_LONGEST_SCRIPT if kind else _SHORT_SCRIPT):
            self.start_step(script)
            self.current.script, self.current.start = script.at, line.at
            self._is_action = kind == "action" or bool(_ACTION.fullmatch(script.name or ""))

    def note_error(self, line: MarkedLine) -> None:
        if not self._just_failed(line):
            self._note_error(line, _ACTIONS_LAST_WORDS if self._is_action else 0)

    def note_error_in_a_file(self, line: MarkedLine) -> None:
        if self._is_action:
            self.note_error(line)

    def note_fatal_error(self, line: MarkedLine) -> None:
        self._note_error(line, _LONGEST_SCRIPT)

    def forget_error(self, line: MarkedLine) -> None:
        self._error = None

    def pass_step(self, line: MarkedLine) -> None:
        self._close(line.at, line.number + 1, "passed")

    def pass_last_step(self, line: MarkedLine) -> None:
        self.pass_step(line)
        self.last_step_passed = True

    def retry(self, line: MarkedLine) -> None:
        attempt = self.current
        self._close(line.at, line.number + 1, "retried")
        self._attempts.append(attempt)
        self.current.logged_name = attempt.logged_name

    def fail(self, line: MarkedLine) -> Step:
        if step := self._just_failed(line):  # the same failure in other words
            step.end, step.last_line = line.at, line.number
            self.current.start, self.current.first_line = line.at + 1, line.number + 1
            return step
        if line.closes_job and self.first_failure:
            return self._failures[-1]
        step = self.current
        step.exit_code, step.logged_name = _exit_code(line), line.name or step.logged_name
        if line.closes_job and step.cleanup and self.last_work:
            step.logged_name = self.last_work.logged_name
        self._close(line.at, line.number + 1, "failed")
        return step

    def fail_work(self, line: MarkedLine) -> None:
        """The job has failed, and its clean-up may have run since."""
        if self.current.cleanup and self.last_work:
            self.skip(line)
        elif not self.first_failure:
            self.fail(line)

    def skip(self, line: MarkedLine) -> None:
        """This step is left out because the one before has failed."""
        if self.last_work and not self.first_failure:
            step, self.last_work = self.last_work, None
            step.state, step.exit_code = "failed", _exit_code(line)
            self._add_failure(step)
            self.current.first_failure = step
        self.current.cleanup = True

    def cancel(self, line: MarkedLine) -> None:
        step = self._just_failed(line)
        if step and step.cancelled:  # said twice, and perhaps only now with a time
            step.timed_out |= self._recent.follows_a_hang(line.at)
        elif not step and not self._stopped_step() and not (line.closes_job and self.first_failure):
            hung = self._recent.follows_a_hang(line.at)
            if line.closes_job and self.current.cleanup and self.last_work:
                step, hung = self.last_work, self._work_hung
                step.cancelled = True
                self.skip(line)
            else:
                self.current.cancelled = True
                step = self.fail(line)
            step.timed_out = hung

    def time_out(self, line: MarkedLine) -> None:
        step = self._stopped_step()
        if not step or self._just_failed(line):
            if line.closes_job and self.current.cleanup and self.last_work and not self.first_failure:
                self.last_work.timed_out = True
                self.skip(line)
            step = self.fail(line)
        step.timed_out, step.cancelled = True, False

    def _stopped_step(self) -> Step | None:
        return next((step for step in self._failures if step.cancelled or step.timed_out), None)

    def _just_failed(self, line: MarkedLine) -> Step | None:
        if self._failures and not self.current.logged_name and line.at - self._failures[-1].end <= _SAME_FAILURE:
            return self._failures[-1] if self._failures[-1].end + 1 == self.current.start else None
        return None

    def _note_error(self, line: MarkedLine, may_follow: int) -> None:
        self._error = line.at, max(may_follow, self._error[1] if self._error else 0)

    def _verdict(self, end: int) -> State:
        """Of a step that no marker closes. It has failed if it ends in an error."""
        if self._error:
            error, may_follow = self._error
            lines = ((text, self._recent.time(at)) for text, at in self._recent.backwards(end, error))
            *following, (_, stamped) = [*lines] or [(b"", None)]
            # The error's own further lines do not count: they have no time, or are the frames of its stack.
            printed = (text for text, time in following if (time or not stamped) and not _NO_OUTPUT.match(text))
            if next(islice(printed, may_follow, None), None) is None:
                return "failed"
        return "ended"

    def _close(self, end: int, next_line: int, state: State) -> None:
        step = self.current
        if end < step.start:  # it has no line, so the next step takes its place
            step.first_line = next_line
        else:
            step.end, step.last_line, step.state = end, next_line - 1 if next_line else None, state
            self._file(step)
            self.current = Step(step.number + 1, end + 1, next_line, cleanup=step.cleanup)
            self.current.first_failure = self.first_failure
            self.all.append(self.current)
            if state == "failed" and step is self.first_failure:
                step.cleanup = False
        self._script, self._error, self._is_action, self._has_own_prompts = None, None, False, False

    def _file(self, step: Step) -> None:
        if step.state == "failed":
            self._add_failure(step)
        elif step.state == "ended" and not step.cleanup:
            self.last_work = step
            if step.script is not None:  # a runner that echoes scripts also marks every failure
                step.state = "passed"
        while step.state != "retried" and self._attempts:
            self._attempts.pop().state = "retried" if step.state == "failed" else "passed"

    def _add_failure(self, step: Step) -> None:
        if step.script is not None and not step.cancelled and not step.is_aftermath:
            for earlier in self._failures:
                earlier.survived = True
                earlier.far_shorter |= step.length > 10 * (earlier.length + 1)
        self._failures.append(step)
        self.first_failure = self.first_failure or step


def _exit_code(line: MarkedLine) -> int | None:
    codes = _EXIT_CODE.findall(line.text[-200:])
    return int(codes[-1]) if codes else None


MEANINGS: dict[str, Callable[[Steps, MarkedLine], object]] = {
    "job_starts": Steps.start_job,
    "step_starts": Steps.start_step,
    "cleanup_starts": Steps.start_cleanup,  # all later steps of the job are clean-up too
    "prompt": Steps.prompt,  # starts a step, unless a tool is printing prompts of its own
    "own_prompts_start": Steps.start_own_prompts,
    "own_prompts_end": Steps.end_own_prompts,
    "script_starts": Steps.start_script,  # a group in which the runner may be echoing a step's script
    "script_is_shell": Steps.note_shell,
    "script_has_inputs": Steps.note_inputs,
    "script_ends": Steps.end_script,
    "error": Steps.note_error,  # fails its step if the step ends in it
    "error_in_a_file": Steps.note_error_in_a_file,  # the same, but not in a shell step, which has an exit code
    "fatal_error": Steps.note_fatal_error,  # fails its step whatever follows
    "error_was_harmless": Steps.forget_error,
    "passed": Steps.pass_step,
    "last_step_passed": Steps.pass_last_step,  # the job has passed, unless an earlier step failed
    "retried": Steps.retry,  # this attempt failed, and another follows
    "failed": Steps.fail,  # the current step did
    "work_failed": Steps.fail_work,  # the last step before any clean-up did
    "skipped": Steps.skip,
    "cancelled": Steps.cancel,
    "timed_out": Steps.time_out,
}
# The markers whose own words may say why a step failed. Others only give the log its structure.
TELLING = frozenset({"error", "error_in_a_file", "fatal_error", "failed", "work_failed", "cancelled", "timed_out"})
