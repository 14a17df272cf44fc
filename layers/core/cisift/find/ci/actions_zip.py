"""The zip in which GitHub Actions gives a run's logs. It holds each job twice: whole, and step by step."""

import re
from datetime import datetime

from msgspec import Struct

from cisift.find.ci.step import Step
from cisift.match.regex import regex
from cisift.model.result import MemberCoverage, Result
from cisift.read.archive import Member
from cisift.read.text import decode_document

_SAME_MOMENT = 0.01  # seconds between the stamps that one line has in a job's file and in a step's
_STEP_OPENING = regex(r"\S+ (?:##\[group\]Run |Prepare all required actions|Post job cleanup)")
_NAMED_STEPS = 100  # of one file, from its end


class _File(Struct):
    coverage: MemberCoverage
    number: int
    name: str  # of the job or the step
    started: float
    is_step: bool
    size: int = 0
    steps: list[Step] = []


class _Job(Struct):
    whole: list[_File] = []
    steps: list[_File] = []
    unread_steps: list[_File] = []


class Download:
    """`<n>_<job>.txt` beside `<job>/<n>_<step>.txt`, of which either can be missing."""

    def __init__(self) -> None:
        self._jobs: dict[tuple[str, str], _Job] = {}
        self._files: dict[str, _File] = {}

    def add(self, member: Member) -> str | None:
        """Take note of a member. Returns a note if it only repeats one that has been read."""
        name = re.fullmatch(r"(-?\d{1,12})_(.*)\.txt", member.path[-1], re.I) if "_" in member.path[-1] else None
        if not name or not (started := _first_stamp(head := decode_document(member.head[:2048]))):
            return None
        is_step = len(member.path) > 1 and _STEP_OPENING.match(head) is not None
        # Only its neighbours tell a job in a wrapping folder from a step, so it is entered as both.
        file = self._files[member.name] = _File(member.coverage, int(name[1]), name[2], started, is_step)
        self._jobs.setdefault(_job_key(member, member.path[:-1], name[2]), _Job()).whole.append(file)
        if len(member.path) < 2:
            return None
        key = _job_key(member, member.path[:-2], member.path[-2])
        job = self._jobs.setdefault(key, _Job())
        if whole := next((file for file in job.whole[:4] if file.coverage.complete), None):
            job.unread_steps.append(file)
            return f"repeats part of {whole.coverage.name}"
        job.steps.append(file)
        return None

    def holds(self, name: str) -> bool:
        return name in self._files

    def holds_one_step(self, name: str) -> bool:
        return name in self._files and self._files[name].is_step

    def was_read(self, name: str, size: int, steps: list[Step]) -> None:
        if file := self._files.get(name):
            file.size, file.steps = size, steps[-_NAMED_STEPS:]

    def name_steps(self, found: Result) -> None:
        """A log gives a step's command. The name that its workflow gives it is only in that of the step's file."""
        names: dict[str, list[tuple[int, str | None]]] = {}  # by member: the line from which each holds
        for job in self._jobs.values():
            parts = [file for file in job.steps + job.unread_steps if file.is_step]
            for file in job.whole[:4] if parts else ():
                names[file.coverage.name] = [(step.first_line, _name_of(step, parts)) for step in file.steps]
            names |= {part.coverage.name: [(1, part.name)] for part in parts}

        def name_at(member: str, line: int, command: str | None) -> str | None:
            name = next((name for first, name in reversed(names.get(member, [])) if first <= line), None)
            is_default = name and name.startswith("Run ") and _letters(command or "").startswith(_letters(name[4:]))
            return command if is_default or not name else name  # a file's name has lost some of its characters

        for block in found.build_blocks:
            block.step_name = name_at(block.member, block.step_first_line, block.step_name)
        for test in found.candidates:
            if test.step and test.evidence:
                test.step = name_at(test.evidence[0].member, test.evidence[0].first_line, test.step)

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


def _first_stamp(head: str) -> float | None:
    stamp = re.match(r"\d{4}-\d\d-\d\dT[\d:]{8}\.\d{7}Z", head)
    try:
        return datetime.fromisoformat(stamp[0]).timestamp() if stamp else None
    except ValueError:
        return None


def _name_of(step: Step, parts: list[_File]) -> str | None:
    nearest = min(parts[:_NAMED_STEPS], key=lambda part: abs(part.started - (step.started or 0)))
    return nearest.name if abs(nearest.started - (step.started or 0)) < _SAME_MOMENT else None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)


def _job_key(member: Member, folder: tuple[str, ...], job: str) -> tuple[str, str]:
    """A job's file and its folder lose different characters of its name."""
    return (member.container.prefix + "/".join(folder))[-500:], re.sub(r'[/:<>|*?"\\_. ]', "", job)[:90]
