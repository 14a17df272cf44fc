"""GitHub Actions. A log has no closing line, and a download holds each job twice: whole, and step by step."""

import re
from dataclasses import dataclass, field

from cisift.find.ci.console import Console, Ending, Identity, Tail, find, last_line, ref_identity, worst
from cisift.model.result import MemberCoverage
from cisift.model.run import Outcome
from cisift.read.archive import Member
from cisift.read.text import Block, decode_document

_JOB_OPENINGS = (b"Current runner version: ", b"Requested labels: ")
_STEP, _ERROR = b"##[group]Run ", b"##[error]"
_EXITED = _ERROR + b"Process completed with exit code "
_HOOK = b"A job completed hook has been configured"
_JOB_END = b"Cleaning up orphan processes"
_WIND_UP = (
    b"Post job cleanup.",
    b"Print service container logs: ",
    b"Stop and remove container: ",
    b"Evaluate and set ",
    b"Uploading runner diagnostic logs",
    _HOOK,
    _JOB_END,
)
_MARKER = b"\n(" + b"|".join(map(re.escape, (_STEP, _ERROR, *_WIND_UP, _JOB_OPENINGS[0]))) + rb")([^\n]*)"
_INTERRUPTION = rb"has timed out|exceeded the maximum execution time|received a shutdown signal|lost communication"
_STEP_FAILURE = rb"Process completed with exit code|The process '.{0,500}' failed with exit code|Docker run failed"
_CANCELLED = rb"The (?:operation|run) was cancell?ed"
_MESSAGE_LINES = 200


class ActionsConsole(Console):
    """A job has failed if its last own step ends in an error. One further up may be `continue-on-error`."""

    name = "actions"
    closings = (_EXITED,)

    def __init__(self) -> None:
        self._confirmed = False
        self._earlier_jobs: list[Outcome | None] = []  # `gh run view --log` prints one after the other
        self._outcome: Outcome | None = None  # as the runner has said it of the latest step
        self._interrupted = False
        self._error_lines: int | None = None  # while an error is the last thing printed: the lines it has had
        self._winding_up = False
        self._in_hook = False

    @staticmethod
    def opens(head: bytes, framing: frozenset[str]) -> bool:
        return "actions" in framing or (b"\n" + _STEP in head) or head.lstrip().startswith(_JOB_OPENINGS)

    def is_confirmed(self) -> bool:
        return self._confirmed  # .NET services stamp their lines as the runner does

    def feed(self, block: Block) -> None:
        text = b"\n" + block.text
        done = 0  # the newline before the first line not yet dealt with
        index = 0  # of that line
        for marker in re.finditer(_MARKER, text):
            if marker[1] in _WIND_UP or marker[1] in _JOB_OPENINGS:
                self._follow_error(block, index, text[done : marker.start()])
            self._read_marker(marker[1], marker[2])
            index += text.count(b"\n", done, marker.end())
            done = marker.end()
        self._follow_error(block, index, text[done:-1])

    def _read_marker(self, marker: bytes, message: bytes) -> None:
        self._confirmed = True
        if marker in _JOB_OPENINGS:
            self._earlier_jobs = [self.ending(Tail(b"", [])).outcome]
            self._in_hook = False
            self._start_step()
        elif marker == _STEP:
            if not self._in_hook:
                self._start_step()
        elif marker != _ERROR:
            self._winding_up = True
            self._in_hook |= marker == _HOOK
        elif not self._winding_up:
            self._read_error(message[:1000])

    def _start_step(self) -> None:
        self._outcome, self._error_lines, self._winding_up = None, None, False

    def _read_error(self, message: bytes) -> None:
        if re.search(_INTERRUPTION, message):
            self._outcome, self._interrupted = "failed", True
        elif re.match(_CANCELLED, message):
            self._outcome = "failed" if self._interrupted else "aborted"
        elif re.match(_STEP_FAILURE, message):
            self._outcome = self._outcome or "failed"
        else:
            self._error_lines = 0

    def _follow_error(self, block: Block, first: int, lines: bytes) -> None:
        """An action fails with a message of its own. It ends the step if only its further, unstamped lines follow."""
        if self._error_lines is None or self._winding_up:
            return
        for index, line in enumerate(lines.split(b"\n", _MESSAGE_LINES + 2)[1:], first):
            self._error_lines += 1
            is_output = line.strip() and not line.startswith(b"##[")
            if self._error_lines > _MESSAGE_LINES or (is_output and _starts_a_message(block, index)):
                self._error_lines = None
                return

    def identity(self, head: bytes) -> Identity:
        ref = find(rb"\n\[command\][^\n]{0,200} checkout --progress --force (?:-B \S+ )?(refs/\S+)", head)
        return {
            "job": find(rb"\nComplete job name: ([^\n]+)", head) if head.count(b"\nComplete job name: ") == 1 else None,
            "commit": find(rb" log -1 --format='?%H'?[ \t]{0,9}\n'?([0-9a-f]{40})", head),
            **ref_identity(ref),
        }

    def ending(self, tail: Tail) -> Ending:
        outcome = self._outcome or ("failed" if self._error_lines is not None else None)
        if not self._confirmed and last_line(tail).startswith(_EXITED):  # only the end of a log, without stamps
            outcome = "failed"
        cut = tail.lines and tail.lines[-1].startswith(b"This step has been truncated due to its large size")
        return Ending(worst([outcome, *self._earlier_jobs]), "cut off by GitHub Actions for its size" if cut else None)


def _starts_a_message(block: Block, index: int) -> bool:
    return "actions" not in block.framing or re.search(rb"\.\d{7}Z", block.origin(index).prefix) is not None


@dataclass(slots=True)
class _File:
    coverage: MemberCoverage
    number: int
    size: int = 0


@dataclass(slots=True)
class _Job:
    whole: list[_File] = field(default_factory=list)
    steps: list[_File] = field(default_factory=list)


class Download:
    """The zip of a run's logs: `<n>_<job>.txt` beside `<job>/<n>_<step>.txt`, of which either can be missing."""

    def __init__(self) -> None:
        self._jobs: dict[tuple[str, str], _Job] = {}
        self._files: dict[str, _File] = {}
        self._steps: dict[str, tuple[tuple[str, str], int]] = {}  # files that hold one step: its job and number

    def add(self, member: Member) -> str | None:
        """Take note of a member. Returns a note if it only repeats one that has been read."""
        name = re.fullmatch(r"(-?\d{1,12})_(.*)\.txt", member.path[-1], re.I) if "_" in member.path[-1] else None
        head = decode_document(member.head[:2048]) if name else ""
        if not name or not re.match(r"\d{4}-\d\d-\d\dT[\d:]{8}\.\d{7}Z", head):
            return None
        # Only its neighbours tell a job in a wrapping folder from a step, so it is entered as both.
        file = self._files[member.name] = _File(member.coverage, int(name[1]))
        self._jobs.setdefault(_job_key(member, member.path[:-1], name[2]), _Job()).whole.append(file)
        if len(member.path) < 2:
            return None
        key = _job_key(member, member.path[:-2], member.path[-2])
        job = self._jobs.setdefault(key, _Job())
        if whole := next((file for file in job.whole[:4] if file.coverage.complete), None):
            return f"repeats part of {whole.coverage.name}"
        job.steps.append(file)
        if not any(opening.decode() in head for opening in _JOB_OPENINGS):
            is_own = not re.match(r"(?i)post |complete (?:job|runner)\Z|stop containers\Z", name[2])
            self._steps[member.name] = key, file.number if is_own else -1
        return None

    def measure(self, name: str, size: int, tail: Tail) -> None:
        if file := self._files.get(name):
            file.size = size
            if _JOB_END in tail.text and _STEP in tail.text:
                self._steps.pop(name, None)

    def superseded(self) -> dict[str, str]:
        notes = {}
        for job in self._jobs.values():
            # Older runs list a job a second time, under a negative number.
            kept = [file for file in job.whole if file.number >= 0] or job.whole
            repeats = [file for file in job.whole if file.number < 0 <= kept[0].number]
            if kept and (kept[0].coverage.complete or kept[0].size >= sum(step.size for step in job.steps)):
                repeats += job.steps
            elif kept:
                notes[kept[0].coverage.name] = "damaged, so its step files were read instead"
            notes |= {file.coverage.name: f"repeats part of {kept[0].coverage.name}" for file in repeats}
        return notes

    def earlier_steps(self) -> set[str]:
        """The step files that have no say in the outcome: all but each job's last own one."""
        last: dict[tuple[str, str], int] = {}
        for key, number in self._steps.values():
            last[key] = max(last.get(key, 0), number)
        wrappers = {key for key, job in self._jobs.items() if job.whole and job.steps}
        jobs = {file.coverage.name for key in wrappers for file in self._jobs[key].whole}
        return {name for name, (key, number) in self._steps.items() if number < last[key] and name not in jobs}


def _job_key(member: Member, folder: tuple[str, ...], job: str) -> tuple[str, str]:
    """A job's file and its folder lose different characters of its name."""
    return (member.container.prefix + "/".join(folder))[-500:], re.sub(r'[/:<>|*?"\\_. ]', "", job)[:90]
