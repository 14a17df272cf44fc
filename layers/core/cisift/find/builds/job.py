"""Follows a job from step to step, and keeps a bounded number of them."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import takewhile

from cisift.find.builds.kinds import STRONG
from cisift.find.builds.step import State, Step

_FIRST_FAILED_STEPS = 2
_LAST_FAILED_STEPS = 3
_OTHER_STEPS = 5
_MAX_HELD = 200
_DWARFING = 10  # times as many lines
_SHORT_SCRIPT = 2  # lines; a longer group is an echoed script only if the runner's own lines say so

# A line with any other marker is only structure, whatever words it has.
SPEAKING_MARKERS = frozenset({None, "annotation", "failed", "job_failed"})

_EXIT_CODE = re.compile(rb"(?:code|status|with)\W{1,3}(\d{1,10})\b(?!\")")


class Job:
    def __init__(self) -> None:
        self.current = Step(0, 0)
        self.passed_job = False
        self._failures = 0
        self._failures_in_job = 0
        self._failed: list[Step] = []
        self._others: deque[Step] = deque(maxlen=_OTHER_STEPS)
        self._latest: Step | None = None  # the last work, until it is known not to be what failed the job
        self._script: tuple[int, bytes] | None = None  # an open group that may be an echoed script
        self._held: list[tuple[int, str, int]] = []  # its cues
        self._runs_shell: bool | None = None  # None until the runner confirms that the group is its own
        self._is_shell_step = False
        self._annotated = False
        self._on_actions = False
        self._nested = False

    def note(self, index: int, kind: str, shape: int) -> None:
        if self._script is None:
            self.current.note(index, kind, shape)
            return
        self._held.append((index, kind, shape))
        if len(self._held) > _MAX_HELD:
            self._release_held()

    def mark(self, marker: str, index: int, line: bytes) -> None:
        """Take a line that a rule of steps.toml matched; `marker` is the rule's kind."""
        getattr(self, f"_on_{marker}")(index, line)

    def kept(self) -> Iterator[Step]:
        yield from self._failed
        yield from self._others
        if self._latest:
            yield self._latest
        yield self.current

    def held_lines(self) -> list[int]:
        return [index for index, _, _ in self._held] + ([self._script[0]] if self._script else [])

    def finish(self, line_count: int) -> list[Step]:
        self._end(line_count - 1)
        if not self._failures and self._latest:
            self._latest.state = "presumed"
        elif self._latest:
            self._latest.thin_out()
        return sorted((step for step in self.kept() if step.state != "open"), key=lambda step: step.number)

    def _on_job(self, index: int, line: bytes) -> None:
        self._begin(index, b"")
        self.current.cleanup = self._on_actions = self._nested = False
        self._failures_in_job = 0

    def _on_start(self, index: int, line: bytes) -> None:
        self._begin(index, line)

    def _on_prompt(self, index: int, line: bytes) -> None:
        if not self._nested and not self._on_actions:
            self._begin(index, line)

    def _on_nested(self, index: int, line: bytes) -> None:
        self._nested = True  # Yarn prints a prompt of its own

    def _on_nested_end(self, index: int, line: bytes) -> None:
        self._nested = False

    def _on_script(self, index: int, line: bytes) -> None:
        self._release_held()
        self._script, self._runs_shell = (index, line), None

    def _on_shell(self, index: int, line: bytes) -> None:
        self._runs_shell = True

    def _on_inputs(self, index: int, line: bytes) -> None:
        self._runs_shell = bool(self._runs_shell)

    def _on_script_end(self, index: int, line: bytes) -> None:
        if self._script and (self._runs_shell is not None or index - self._script[0] <= _SHORT_SCRIPT + 1):
            self._held.clear()
            script, command = self._script
            self._begin(script, command)
            self.current.script = script
            self.current.start = index
            self._on_actions, self._is_shell_step = True, bool(self._runs_shell)
        self._release_held()

    def _on_annotation(self, index: int, line: bytes) -> None:
        self._annotated = True

    def _on_passed(self, index: int, line: bytes) -> None:
        self._close(index, "passed")

    def _on_retried(self, index: int, line: bytes) -> None:
        command = self.current.command
        self._close(index, "retried")
        self.current.command = command

    def _on_failed(self, index: int, line: bytes) -> None:
        self._release_held()
        if self._failed and self._failed[-1].end >= index - 2 and not self.current.cues():
            return  # the same failure in other words
        self.current.exit_code = _exit_code(line)
        self.current.cancelled = line.endswith(b"was canceled.")
        self._close(index, "failed")

    def _on_skipped(self, index: int, line: bytes) -> None:
        self._fail_latest(line)
        self.current.cleanup = True

    def _on_job_failed(self, index: int, line: bytes) -> None:
        if self._failures_in_job:
            return
        self._release_held()
        if any(cue.index == index and cue.kind in STRONG for cue in self.current.cues()):
            self.current.cleanup = False  # the line itself says why: a lost runner, a time limit
        if self.current.cleanup and self._latest:
            self._fail_latest(line)
        else:
            self._on_failed(index, line)

    def _on_job_passed(self, index: int, line: bytes) -> None:
        self.passed_job = True

    def _on_cleanup(self, index: int, line: bytes) -> None:
        self._begin(index, line)
        self.current.cleanup = True

    def _release_held(self) -> None:
        for held in self._held:
            self.current.note(*held)
        self._script, self._held = None, []

    def _begin(self, index: int, command: bytes) -> None:
        self._end(index - 1)
        self.current.command = command[:300]

    def _end(self, index: int) -> None:
        """End a step that no line has given a verdict. An action fails by its annotation alone."""
        failed = self._on_actions and self._annotated and not self._is_shell_step
        self._close(index, "failed" if failed else "ended")

    def _close(self, index: int, state: State) -> None:
        self._release_held()
        step = self.current
        step.close(index, state)
        if state in ("ended", "passed"):
            for attempt in takewhile(lambda other: other.state == "retried", reversed(self._others)):
                if attempt.command == step.command:
                    attempt.state = "passed"
        if state == "failed":
            self._keep_failed(step)
        elif state == "ended" and not step.cleanup and index >= step.start:
            if self._latest:
                if self._on_actions and self._latest.command.startswith(b"##[group]"):
                    self._latest.state = "passed"
                self._keep_other(self._latest)
            self._latest = step
        else:
            self._keep_other(step)
        self.current = Step(step.number + 1, index + 1, cleanup=step.cleanup, failures_before=self._failures_in_job)
        self._annotated = self._is_shell_step = self._nested = False

    def _fail_latest(self, line: bytes) -> None:
        if self._latest and not self._failures_in_job:
            step, self._latest = self._latest, None
            step.state, step.exit_code = "failed", _exit_code(line)
            self._keep_failed(step)
            self.current.failures_before = 1

    def _keep_failed(self, step: Step) -> None:
        if self._on_actions and self._failures_in_job:
            failed_before = self._failed[-self._failures_in_job :]
            step.longest_failure_before = max(earlier.length for earlier in failed_before)
            for earlier in failed_before:
                earlier.survived |= not step.is_aftermath
                earlier.dwarfed |= earlier.survived and step.length > _DWARFING * (earlier.length + 1)
        self._failures += 1
        self._failures_in_job += 1
        self._failed.append(step)
        if len(self._failed) > _FIRST_FAILED_STEPS + _LAST_FAILED_STEPS:
            del self._failed[_FIRST_FAILED_STEPS]

    def _keep_other(self, step: Step) -> None:
        if step.strong:
            step.thin_out()
            self._others.append(step)


def _exit_code(line: bytes) -> int | None:
    codes = _EXIT_CODE.findall(line[-200:])
    return int(codes[-1]) if codes else None
