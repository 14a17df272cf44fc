"""The zip in which GitHub Actions gives a run's logs. It holds each job twice: whole, and step by step."""

import re
from dataclasses import dataclass, field

from cisift.model.result import MemberCoverage
from cisift.read.archive import Member
from cisift.read.text import decode_document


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
    """`<n>_<job>.txt` beside `<job>/<n>_<step>.txt`, of which either can be missing."""

    def __init__(self) -> None:
        self._jobs: dict[tuple[str, str], _Job] = {}
        self._files: dict[str, _File] = {}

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
        return None

    def measure(self, name: str, size: int) -> None:
        if file := self._files.get(name):
            file.size = size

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


def _job_key(member: Member, folder: tuple[str, ...], job: str) -> tuple[str, str]:
    """A job's file and its folder lose different characters of its name."""
    return (member.container.prefix + "/".join(folder))[-500:], re.sub(r'[/:<>|*?"\\_. ]', "", job)[:90]
