"""Finds an object that its owners keep rewriting in turn, each undoing the other's change."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from msgspec import Struct

from cisift.find.records import Record
from cisift.find.records.times import parse_time
from cisift.find.services.evidence import evidence_of
from cisift.find.services.subjects import Subject
from cisift.find.services.titles import fit
from cisift.find.services.writes import Owner, Write, writes_of
from cisift.match.masks import fingerprint, mask
from cisift.match.regex import regex
from cisift.model.result import Candidate, Evidence, Period

MAX_FOLLOWED = 2048

_FEWEST_TURNS = 4  # of each owner. One that writes a shared object once or twice is only adding its part.
_LONGEST_SILENCE = 90.0
_MAX_WRITES = 4096
_MAX_OWNERS = 10
_MOST_ROUNDS = 10
_ANY_WAY = "any"
# "Triggered by" can also say what woke one and the same writer.
_OCCASION = regex(r"(?i)timer|tick(?:er)?|schedule|cron|poll(?:ing)?|resync|requeue|periodic|watch|event|webhook")


class _Turn(Struct, frozen=True, gc=False):
    time: float
    owner: Owner

    def by(self, way: str) -> str:
        for its_way, name in self.owner:
            if its_way == way or (way == _ANY_WAY and not its_way.startswith("logger")):
                return name
        return ""


class _History(Struct):
    """The writes of one object since the last long silence, without those that repeat the owner before."""

    first: Write
    zoned: bool
    incident: str | None = None  # of the latest write: one attempt that writes twice is one owner
    turns: list[_Turn] = []
    counts: dict[Owner, int] = {}
    evidence: dict[Owner, Evidence] = {}


class Rewrites:
    def __init__(self, member: str) -> None:
        self.found: list[Candidate] = []  # one for each episode
        self.lost_track = False
        self._member = member
        self._histories: dict[str, _History] = {}  # by `Write.key`; the most recently written last

    def written(self, record: Record, subject: Subject | None, incident: str | None) -> None:
        if not (writes := writes_of(record, subject)) or not (time := parse_time(record.time)):
            return
        now, zoned = time
        for write in writes:
            history = self._histories.pop(write.key, None)
            if history and (_has_lapsed(history, now) or len(history.turns) >= _MAX_WRITES):
                self._close(history)
                history = None
            history = self._histories[write.key] = history or _History(write, zoned)
            earlier, history.incident = history.incident, incident
            if not history.turns or (history.turns[-1].owner != write.owner and (not incident or incident != earlier)):
                history.turns.append(_Turn(now, write.owner))
                history.counts[write.owner] = history.counts.get(write.owner, 0) + 1
                is_suspect = history.counts[write.owner] == _FEWEST_TURNS - 1 or len(history.turns) == 2 * _FEWEST_TURNS
                if is_suspect and len(history.evidence) < _MAX_OWNERS:
                    history.evidence[write.owner] = evidence_of(record, self._member)
        while len(self._histories) > MAX_FOLLOWED:
            oldest = next(iter(self._histories))
            self.lost_track |= len(self._histories[oldest].turns) > 1 and not _has_lapsed(self._histories[oldest], now)
            self._close(self._histories.pop(oldest))

    def close(self) -> None:
        for history in self._histories.values():
            self._close(history)

    def _close(self, history: _History) -> None:
        if len(history.turns) < 2 * _FEWEST_TURNS:
            return
        for way in _ways_to_tell_apart(history.counts):
            episodes, target = list(_episodes(history.turns, way)), history.first.target
            if episodes := [turns for turns in episodes if _are_rivals({turn.by(way) for turn in turns}, target)]:
                self.found += [_candidate(turns, way, history) for turns in episodes]
                return


def _ways_to_tell_apart(counts: dict[Owner, int]) -> Iterator[str]:
    turns: dict[tuple[str, str], int] = {}
    for owner, count in counts.items():
        for way_and_name in owner:
            turns[way_and_name] = turns.get(way_and_name, 0) + count
    frequent = [way for (way, _), count in turns.items() if count >= _FEWEST_TURNS]
    yield from (way for way in dict.fromkeys(frequent) if frequent.count(way) > 1)
    # Two programs each name the owner in their own field: `controller=hpa` and `application=shop`.
    if len(turns) == sum(map(len, counts)):
        yield _ANY_WAY


def _has_lapsed(history: _History, now: float) -> bool:
    return abs(now - history.turns[-1].time) > _LONGEST_SILENCE


def _episodes(turns: list[_Turn], way: str) -> Iterator[list[_Turn]]:
    """Stretches in which owners that differ in this way keep taking the object back."""
    turns = _of_rivals(turns, way)
    starts = [at for at, turn in enumerate(turns) if not at or abs(turn.time - turns[at - 1].time) > _LONGEST_SILENCE]
    for start, end in zip(starts, [*starts[1:], len(turns)], strict=False):
        if episode := _of_rivals(turns[start:end], way):
            yield episode


def _of_rivals(turns: list[_Turn], way: str) -> list[_Turn]:
    """Leaves out the owners that seldom come back, until all that remain do."""
    named = [(turn.by(way), turn) for turn in turns]
    for _ in range(_MOST_ROUNDS):
        named = [next(same) for name, same in groupby(named, itemgetter(0)) if name]
        counts = Counter(name for name, _ in named)
        rivals = [(name, turn) for name, turn in named if counts[name] >= _FEWEST_TURNS]
        if len(rivals) == len(named):
            return [turn for _, turn in rivals] if len(counts) > 1 else []
        named = rivals
    return []


def _are_rivals(names: set[str], target: str) -> bool:
    if any(map(_OCCASION.fullmatch, names)):
        return False
    # Where many write a bare name, each has an object of that name, or they all add to it as to a queue.
    is_one_object = "/" in target or len(names) == 2
    outer = min(names, key=len)
    return is_one_object and not any(name.startswith(f"{outer}.") for name in names)  # a logger and its child


def _candidate(turns: list[_Turn], way: str, history: _History) -> Candidate:
    kind, target = history.first.kind, history.first.target
    names = [name for name, _ in Counter(turn.by(way) for turn in turns).most_common()]
    objects = [name for name, _ in Counter(turn.by("object") for turn in turns).most_common(_MAX_OWNERS)]
    by_namespace = way == "namespace"
    owners = objects if by_namespace and len(objects) == len(names) else names
    *others, last = owners if len(owners) <= 3 else [*owners[:2], f"{len(owners) - 2} more"]
    rivals = f"{', '.join(others)} and {last}"
    if by_namespace and owners is names:
        rivals = f"the namespaces {rivals}"
    first_of_each = {turn.by(way): history.evidence[turn.owner] for turn in turns if turn.owner in history.evidence}
    start, end = min(turn.time for turn in turns), max(turn.time for turn in turns)
    what = f"{kind} {target}" if kind.isalnum() else target
    return Candidate(
        fingerprint("stall", "rewritten", mask(what)),
        "stall",
        fit(f"{what} is rewritten in turn by {rivals}, {len(turns):,} times in {int(end - start):,} s"),
        evidence=list((first_of_each or history.evidence).values())[:3],
        seconds=int(end - start),
        subjects=[target],
        subject_count=1,
        periods=[Period(start, end, target, history.zoned)],
        writers=(objects if by_namespace else names)[:_MAX_OWNERS],
    )
