"""OpenShift's must-gather. Several trees, and a job's own `pod-logs/`, can hold the same container's log."""

from array import array
from typing import NamedTuple

from msgspec import Struct

from cisift.read.archive import Member

_COMPARED_LINES = 2000  # at the end of each log
_KEPT_LINES = 2_000_000  # in all; past that, only whole copies are found
_OPENING_BYTES = 2048
_COPIES = 32  # of one pod's logs that are compared with each other


class PodLog(NamedTuple):
    namespace: str
    pod: str
    previous: bool  # of the run before a restart
    container: str | None = None  # known only in a must-gather tree


class _Copy(Struct):
    name: str
    container: str | None
    size: int
    opening: int
    lines: "array[int]"  # hashes
    all_lines: bool


def pod_log(member: Member) -> PodLog | None:
    path = member.path
    if len(path) >= 8 and path[-2] == "logs" and path[-6] == "pods" and path[-8] == "namespaces":
        if path[-1].startswith(("current.", "previous.")):
            return PodLog(path[-7], path[-5], path[-1].startswith("previous."), path[-4])
    elif len(path) >= 3 and path[-3] == "pod-logs" and path[-1].endswith(".log"):
        return PodLog(path[-2], path[-1].partition(".")[0], path[-1].endswith(".previous.log"))
    return None


def repeated_events(member: Member) -> str | None:
    """The page that shows the events of a tree's `events.yaml` files again."""
    return "repeats the events.yaml files" if member.path[-1] == "event-filter.html" else None


class PodLogs:
    """A path only says which logs may overlap. Their text has to show that they do."""

    def __init__(self) -> None:
        self._pods: dict[int, list[_Copy]] = {}
        self._kept_lines = 0

    def add(self, name: str, log: PodLog, size: int, head: bytes, tail: bytes) -> None:
        copies = self._pods.setdefault(hash(log[:3]), [])
        if not size or len(copies) >= _COPIES:
            return
        lines = tail.strip(b"\n").rsplit(b"\n", _COMPARED_LINES) if self._kept_lines < _KEPT_LINES else []
        self._kept_lines += len(lines)
        all_lines = size == len(tail) and 0 < len(lines) <= _COMPARED_LINES
        copies.append(
            _Copy(name, log.container, size, hash(head[:_OPENING_BYTES]), array("q", map(hash, lines)), all_lines)
        )

    def superseded(self) -> dict[str, str]:
        notes = {}
        for copies in self._pods.values():
            kept: list[_Copy] = []
            # Longest first; but a file of all of a pod's containers goes last, as it may repeat several others.
            for copy in sorted(
                copies, key=lambda copy: (copy.container is None and copy.all_lines, -copy.size, copy.name)
            ):
                if original := _original(copy, kept):
                    notes[copy.name] = f"repeats part of {original.name}"
                    continue
                for shorter in [other for other in kept if _original(other, [copy])]:
                    notes[shorter.name] = f"repeats part of {copy.name}"
                    kept.remove(shorter)
                kept.append(copy)
        return notes


def _original(copy: _Copy, kept: list[_Copy]) -> _Copy | None:
    related = [
        other for other in kept if None in (other.container, copy.container) or other.container == copy.container
    ]
    for other in related:
        same_end = other.container == copy.container is not None or (copy.lines and copy.lines[-1] in other.lines)
        if other.opening == copy.opening and other.size >= copy.size and same_end:
            return other
    if not copy.all_lines or sum(other.size for other in related) < copy.size:
        return None
    if set(copy.lines) <= {line for other in related for line in other.lines}:
        return next(other for other in related if copy.lines[-1] in other.lines)
    return None
