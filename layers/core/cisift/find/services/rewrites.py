"""Finds an object that its owners keep rewriting in turn, each undoing the other's change."""

from collections import Counter
from collections.abc import Callable, Container, Iterator
from itertools import takewhile
from operator import attrgetter

from msgspec import Struct

from cisift.find.records import Record
from cisift.find.records.times import UNKNOWN_YEAR_ENDS, parse_time, with_year_of
from cisift.find.services.evidence import evidence_on_demand
from cisift.find.services.rivalry import FEWEST_TURNS, POD_SUFFIX, SHORTEST_BREAK, Fight, Turn, fights_in
from cisift.find.services.subjects import Subject
from cisift.find.services.titles import fit
from cisift.find.services.writers import GUESSED, Owner
from cisift.find.services.writes import Target, writes_of
from cisift.match.masks import fingerprint, mask
from cisift.match.regex import regex
from cisift.model.result import Candidate, Evidence, MemberCoverage, Period
from cisift.read.archive.member import add_note

MAX_FOLLOWED = 2048
MAX_WRITES = 6000  # of all the objects that are followed; each takes about 600 bytes
_TOO_MANY = f"more than {MAX_FOLLOWED:,} written objects or {MAX_WRITES:,} writes"
LOST_TRACK = f"{_TOO_MANY} had to be followed at once, so rewrites may be missing"

_NOT_COMPARED = f"the archive has {_TOO_MANY}, so rewrites between this file and others may be missing"
_MAX_WRITES_OF_ONE = 4096
_MAX_OWNERS = 10
_EXTENSION = regex(r"(?:\.(?:log|txt|jsonl?|out|gz))++(?=$| \()")


class _History(Struct):
    """The writes of one object in one member."""

    target: Target
    member: str
    zoned: bool
    incident: str | None = None  # of the latest write: one attempt that writes twice is one owner
    writes: list[Turn] = []
    evidence: dict[tuple[Owner, str], Callable[[], Evidence]] = {}  # by owner and source
    counts: dict[tuple[Owner, str], int] = {}
    has_fight: bool = False


class SharedObjects:
    """Compares what the members of an archive write, since two operators each have a log of their own."""

    def __init__(self) -> None:
        self._by_name: dict[str, list[_History]] = {}
        self._histories = self._writes = 0
        self._has_room_for: dict[str, bool] = {}  # by member

    def add(self, history: _History) -> None:
        if self._histories >= MAX_FOLLOWED or self._writes + len(history.writes) > MAX_WRITES:
            self._has_room_for[history.member] = False
            return
        self._has_room_for.setdefault(history.member, True)
        self._histories, self._writes = self._histories + 1, self._writes + len(history.writes)
        self._by_name.setdefault(history.target.name, []).append(history)

    def note_what_was_left_out(self, members: list[MemberCoverage]) -> None:
        for member in members if len(self._has_room_for) > 1 else ():
            if not self._has_room_for.get(member.name, True):
                add_note(member, _NOT_COMPARED, lost=False)

    def fights(self, left_out: Container[str]) -> Iterator[Candidate]:
        for namesakes in self._by_name.values():
            for same in _by_object([history for history in namesakes if history.member not in left_out]):
                if len({history.member for history in same}) > 1 and not any(history.has_fight for history in same):
                    yield from _candidates(_joined(same), across_files=True)


class Rewrites:
    def __init__(self, member: str, shared: SharedObjects) -> None:
        self.found: list[Candidate] = []  # one for each episode
        self.lost_track = False
        self._member, self._shared = member, shared
        self._histories: dict[Target, _History] = {}  # the most recently written last
        self._writes = 0

    def written(self, record: Record, subject: Subject | None, incident: str | None, prefix: bytes) -> None:
        if not (writes := writes_of(record, subject)) or not (time := parse_time(record.time)):
            return
        now, zoned = time
        source = prefix.decode("utf-8", "replace").strip("[]|: ") if prefix else ""
        for write in writes:
            history = self._histories.pop(write.target, None)
            if history and len(history.writes) >= _MAX_WRITES_OF_ONE:
                self._close(history)
                history = None
            history = self._histories[write.target] = history or _History(write.target, self._member, zoned)
            earlier, history.incident = history.incident, incident
            if not incident or incident != earlier:
                history.writes.append(Turn(now, write, source))
                self._writes += 1
                if len(history.evidence) < _MAX_OWNERS:
                    self._keep_evidence(history, (write.owner, source), record)
        while len(self._histories) > MAX_FOLLOWED or self._writes > MAX_WRITES:
            oldest = self._histories.pop(next(iter(self._histories)))
            self.lost_track |= len(oldest.writes) > 1 and abs(now - oldest.writes[-1].time) <= SHORTEST_BREAK
            self._close(oldest)

    def close(self) -> None:
        for history in self._histories.values():
            self._close(history)

    def _keep_evidence(self, history: _History, writer: tuple[Owner, str], record: Record) -> None:
        """Only of an owner that keeps coming back, or of an object that does."""
        count = history.counts[writer] = history.counts.get(writer, 0) + 1
        if count == FEWEST_TURNS or (not history.evidence and len(history.writes) == FEWEST_TURNS):
            history.evidence[writer] = evidence_on_demand(record, self._member)

    def _close(self, history: _History) -> None:
        self._writes -= len(history.writes)
        if len(history.writes) < FEWEST_TURNS:
            return
        if found := _candidates(history, across_files=False):
            self.found += found
            history = _History(history.target, history.member, history.zoned, has_fight=True)
        history.counts = {}
        self._shared.add(history)


def _by_object(namesakes: list[_History]) -> list[list[_History]]:
    """A program may leave out the kind or the namespace. Where the others agree on one, it is that."""
    kinds = {history.target.kind for history in namesakes} - {""}
    namespaces = {history.target.namespace for history in namesakes} - {""}
    same: dict[tuple[str, str, str], list[_History]] = {}
    for history in namesakes:
        target = history.target
        key = target.kind if len(kinds) > 1 else "", target.namespace if len(namespaces) > 1 else "", target.scope
        same.setdefault(key, []).append(history)
    return list(same.values())


def _joined(same: list[_History]) -> _History:
    same.sort(key=attrgetter("member"))
    programs = _programs([history.member for history in same])
    joined = _History(same[0].target, "", all(history.zoned for history in same))
    logged: set[tuple[float, str]] = set()  # by an earlier member, of which this one may be a copy
    for history, program in zip(same, programs, strict=True):
        own = [turn for turn in history.writes if (turn.time, turn.write.message) not in logged]
        logged.update((turn.time, turn.write.message) for turn in own)
        joined.writes += [Turn(turn.time, turn.write, program) for turn in own]
        joined.evidence |= {(owner, program): evidence for (owner, _), evidence in history.evidence.items()}
    joined.writes = sorted(_in_one_year(joined.writes), key=attrgetter("time"))
    return joined


def _programs(members: list[str]) -> list[str]:
    """What differs between the paths: `pods/a-x2k4q/0.log` and `pods/b-p8wzr/0.log` give `a` and `b`."""
    paths = [POD_SUFFIX.sub("", _EXTENSION.sub("", member)).split("/") for member in members]
    start, end = _shared_start(paths), _shared_start([path[::-1] for path in paths])
    return ["/".join(path[start : len(path) - end]) or path[-1] for path in paths]


def _shared_start(paths: list[list[str]]) -> int:
    return len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))))


def _in_one_year(writes: list[Turn]) -> list[Turn]:
    """klog writes no year, so it takes that of the other records."""
    times = [turn.time for turn in writes]
    if not min(times) < UNKNOWN_YEAR_ENDS <= (latest := max(times)):
        return writes
    return [
        Turn(with_year_of(turn.time, latest), turn.write, turn.source) if turn.time < UNKNOWN_YEAR_ENDS else turn
        for turn in writes
    ]


def _candidates(history: _History, across_files: bool) -> list[Candidate]:
    return [_candidate(fight, history) for fight in fights_in(_in_one_year(history.writes), across_files)]


def _candidate(fight: Fight, history: _History) -> Candidate:
    way, turns = fight.way, fight.turns
    kind = min((turn.write.kind for turn in turns if turn.write.kind), default="")  # capitals first
    target = str(Subject(max(turn.write.target.namespace for turn in turns), history.target.name))
    names = [name for name, _ in Counter(turn.by(way) for turn in turns).most_common()]
    if way.startswith(GUESSED) and way != GUESSED:  # the reader can judge the guess
        names = [f"{way.removeprefix(GUESSED)}={name}" for name in names]
    objects = [name for name, _ in Counter(turn.by("object") for turn in turns).most_common(_MAX_OWNERS)]
    by_namespace = way == "namespace"
    owners = objects if by_namespace and len(objects) == len(names) else names
    *others, last = owners if len(owners) <= 3 else [*owners[:2], f"{len(owners) - 2} more"]
    rivals = f"{', '.join(others)} and {last}"
    if by_namespace and owners is names:
        rivals = f"the namespaces {rivals}"
    of_each = {
        turn.by(way): piece for turn in turns if (piece := history.evidence.get((turn.write.owner, turn.source)))
    }
    start, end = min(turn.time for turn in turns), max(turn.time for turn in turns)
    what = f"{kind} {target}" if kind.isalnum() else target
    return Candidate(
        fingerprint("stall", "rewritten", mask(what)),
        "stall",
        fit(f"{what} is rewritten in turn by {rivals}, {len(turns):,} times in {int(end - start):,} s"),
        evidence=[make() for make in list((of_each or history.evidence).values())[:3]],
        seconds=int(end - start),
        subjects=[target],
        subject_count=1,
        periods=[Period(start, end, target, history.zoned)],
        writers=(objects if by_namespace else names)[:_MAX_OWNERS],
    )
