"""Tells from the order and the timing of an object's writes whether their owners are undoing each other's work.

The less the records say outright, the more the pattern has to show.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from math import sqrt
from operator import methodcaller
from typing import TypeVar

from msgspec import Struct

from cisift.find.services.subjects import kind_in
from cisift.find.services.writers import GUESSED
from cisift.find.services.writes import Claim, Write
from cisift.match.masks import mask
from cisift.match.regex import regex

FEWEST_TURNS = 4  # of each owner. One that writes a shared object once or twice is only adding its part.
SHORTEST_BREAK = 90.0
BY_SOURCE = "file or prefix"

_ANY_WAY = "any"
_LONGEST_SILENCE = 900.0
_BREAK_FACTOR = 4  # a silence of this many usual ones ends an episode
_ONE_GO = 1.0  # seconds within which an owner's records are taken for one write
_ANSWERED_SHARE = 0.7  # of one owner's writes
_LEAST_SHARE = 0.3  # of each one's
_BEYOND_CHANCE = 2.5  # standard deviations: 8 writes that alternate strictly
_BEYOND_DOUBT = 3.3  # 12 such writes
_PROMPT_SHARE = 0.1  # of the time between an owner's turns
_TIMER_JITTER = 0.12
_QUICKEST_TIMER = {Claim.UNKNOWN: 0.0, Claim.APPLIED: 14.0, Claim.CHANGED: 28.0}  # seconds
_SLOW_TIMER = 55.0
_MOST_ROUNDS = 10
_MOST_WAYS = 16
# "Triggered by" can also say what woke one and the same writer.
_NO_OWNER = regex(
    r"""(?ix) timer|tick(?:er)?|schedule|cron|poll(?:ing)?|resync|requeue|periodic|watch|event|webhook
    | true|false|on|off|up|down|spec|status | (?:worker|thread).?\d+"""
)
POD_SUFFIX = regex(r"(?:-[a-z0-9]{8,10})?-[bcdfghjklmnpqrstvwxz2456789]{5}(?![a-z0-9])")
_NUMBERING = regex(rf"{POD_SUFFIX.pattern}|[-_./]?(?:\d+|previous)| \(\d+\)")
_WHERE_IT_RUNS = regex(r"(?i)pod|host|node|instance|identity")


class Turn(Struct, frozen=True, gc=False):
    time: float
    write: Write
    source: str  # the prefix of its line or, where members are compared, its program

    def by(self, way: str) -> str:
        if way == BY_SOURCE:
            return self.source
        for its_way, name in self.write.owner:
            if its_way == way or (way == _ANY_WAY and not its_way.startswith(("logger", GUESSED))):
                return name
        return ""


class Fight(Struct, frozen=True):
    way: str  # in which the records tell its owners apart
    turns: list[Turn]


def fights_in(writes: list[Turn], across_files: bool) -> list[Fight]:
    """One for each episode. Unknown verbs get their chance last, or a bystander would spoil a plain case."""
    if len({(turn.write.owner, turn.source) for turn in writes}) < 2:
        return []
    known = [turn for turn in writes if turn.write.claim]
    for attempt in (known, writes) if len(known) < len(writes) else (known,):
        for way in _ways_to_tell_apart(attempt) if len(attempt) >= 2 * FEWEST_TURNS else ():
            episodes = _episodes(attempt, way)
            if fights := [Fight(way, turns) for turns, own in episodes if _is_fight(turns, own, way, across_files)]:
                return fights
    return []


def _ways_to_tell_apart(writes: list[Turn]) -> list[str]:
    owners = Counter(turn.write.owner for turn in writes)
    counts: Counter[tuple[str, str]] = Counter()
    for owner, count in owners.items():
        for way_and_name in owner:
            counts[way_and_name] += count
    frequent = Counter(way for (way, _), count in counts.items() if count >= FEWEST_TURNS)
    ways = [way for way, names in frequent.items() if names > 1][:_MOST_WAYS]
    if len({turn.source for turn in writes}) > 1:
        ways.append(BY_SOURCE)
    # Two programs each name the owner in their own field: `controller=hpa` and `application=shop`.
    if len(owners) > 1 and len(counts) == sum(map(len, owners)):
        ways.append(_ANY_WAY)
    return sorted(ways, key=lambda way: way.startswith(GUESSED))


_Number = TypeVar("_Number", bound=float)
_Named = list[tuple[str, Turn]]


def _episodes(writes: list[Turn], way: str) -> Iterator[tuple[list[Turn], _Named]]:
    """Stretches in which owners that differ in this way keep taking the object back, each with all that they wrote."""
    named = [(name, turn) for turn in writes if (name := turn.by(way))]
    if not (turns := _of_rivals(named)):
        return
    silences = [abs(later.time - earlier.time) for (_, earlier), (_, later) in pairwise(turns)]
    usual = sorted(silences)[len(silences) * 3 // 4]  # not the median: every other one may be an answer at once
    longest = min(max(SHORTEST_BREAK, usual * _BREAK_FACTOR), _LONGEST_SILENCE)
    starts = [0, *(at for at, silence in enumerate(silences, 1) if silence > longest), len(turns)]
    places = {id(pair): at for at, pair in enumerate(named)}
    for start, end in pairwise(starts):
        episode = turns[start:end]
        # The write that the first one takes back was counted with those of its owner before the silence.
        if start and abs((opening := named[places[id(episode[0])] - 1])[1].time - episode[0][1].time) <= longest:
            episode.insert(0, opening)
        if episode := _of_rivals(episode):
            rivals, first, last = {name for name, _ in episode}, places[id(episode[0])], places[id(episode[-1])]
            yield [turn for _, turn in episode], [pair for pair in named[first : last + 1] if pair[0] in rivals]


def _of_rivals(named: _Named) -> _Named:
    """The writes that take the object from another. Leaves out the owners that seldom come back, until all do."""
    for _ in range(_MOST_ROUNDS):
        named = [next(same) for _, same in groupby(named, lambda pair: pair[0])]
        counts = Counter(name for name, _ in named)
        rivals = [pair for pair in named if counts[pair[0]] >= FEWEST_TURNS]
        if len(rivals) == len(named):
            return rivals
        named = rivals
    return []


def _is_fight(turns: list[Turn], writes: _Named, way: str, across_files: bool) -> bool:
    names, target = {turn.by(way) for turn in turns}, turns[0].write.target
    is_apart = len({turn.source for turn in turns}) > 1
    of_each = [list(own) for _, own in groupby(sorted(turns, key=methodcaller("by", way)), methodcaller("by", way))]
    wordings = [set(map(mask, {turn.write.message for turn in own})) for own in of_each]
    is_worded_alike = len(set().union(*wordings)) < sum(map(len, wordings))
    is_owner_guessed = way.startswith(GUESSED) or (way == BY_SOURCE and is_worded_alike)
    if not _may_be_rivals(names, bool(target.namespace)) or (is_owner_guessed and _are_replicas(names, way)):
        return False
    if all(map(_goes_one_way, of_each)):  # a rollout
        return False
    rhythm = _Rhythm.of(turns, writes, way)
    claims = [_median([turn.write.claim for turn in own]) for own in of_each]
    is_undone = Claim.UNDID in claims or _values_flip(turns)
    if across_files and is_worded_alike and (is_owner_guessed or way in ("namespace", "object")) and not is_undone:
        return False  # one program in two clusters
    guesses = is_owner_guessed + (Claim.UNKNOWN in claims and not is_undone) + any(t.write.is_guessed for t in turns)
    if guesses > 1 or not rhythm.is_answered:
        return False
    if guesses:
        is_object = any(kind_in(turn.write.kind) for turn in turns) or bool(target.namespace)  # of Kubernetes
        claim = min(claims) if target.namespace else Claim.UNKNOWN  # each may have an object of that name
        # Writes that come in pairs are two steps of one pass, or one step that is seen twice.
        is_telling = rhythm.alternation >= _BEYOND_DOUBT and not rhythm.followers
        return is_object and is_telling and (is_undone or not rhythm.is_on_timers(claim))
    if is_undone:
        return True
    only_watches = any(turn.write.may_be_noticed and turn.by(way) in rhythm.followers for turn in turns)
    if (is_apart and only_watches) or rhythm.alternation < (_BEYOND_DOUBT if is_apart else _BEYOND_CHANCE):
        return False
    # Two timers that started together look like one timer and its answer, but they tend to be slow and worded alike.
    is_slow_twin = is_worded_alike and (rhythm.quickest_timer or 0) >= _SLOW_TIMER
    is_answer = bool(rhythm.followers) and max(claims) is Claim.CHANGED and not is_slow_twin
    return is_answer or not rhythm.is_on_timers(min(claims))


class _Rhythm(Struct, frozen=True):
    is_answered: bool  # some owner's writes are seldom left standing
    alternation: float  # by how many standard deviations the owner changes more often than in a random order
    followers: set[str]  # those who write at once after another, and then rest
    quickest_timer: float | None  # its period, if every owner writes like clockwork

    @classmethod
    def of(cls, turns: list[Turn], writes: _Named, way: str) -> "_Rhythm":
        times: dict[str, list[float]] = {}
        for (before, earlier), (name, turn) in pairwise([("", turns[0]), *writes]):
            if name != before or turn.time - earlier.time > _ONE_GO:
                times.setdefault(name, []).append(turn.time)
        delays: dict[str, list[float]] = {}
        for earlier, turn in pairwise(turns):
            delays.setdefault(turn.by(way), []).append(abs(turn.time - earlier.time))
        usual_delay = {name: _median(each) for name, each in delays.items()}
        periods = list(map(_period, times.values()))
        shares = [(len(delays[name]) + 1) / len(own) for name, own in times.items()]
        # A timer writes whether or not it was overwritten, so it is the one that has to be answered.
        telling = [share for share, period in zip(shares, periods, strict=True) if period] or shares
        return cls(
            max(telling) >= _ANSWERED_SHARE and min(shares) >= _LEAST_SHARE,
            _alternation(len(turns) - 1, list(map(len, times.values()))),
            {name for name, delay in usual_delay.items() if delay <= _PROMPT_SHARE * sum(usual_delay.values())},
            min(periods) if all(periods) else None,
        )

    def is_on_timers(self, claim: Claim) -> bool:
        """Two timers of one period alternate for ever. But nobody sets a quick one to repeat a change."""
        return self.quickest_timer is not None and self.quickest_timer >= _QUICKEST_TIMER[claim]


def _alternation(changes: int, writes_of_each: list[int]) -> float:
    total = sum(writes_of_each)
    chance = 1 - sum((count / total) ** 2 for count in writes_of_each)  # that two writes have different owners
    return (changes - chance * (total - 1)) / sqrt(chance * (1 - chance) * (total - 1))


def _period(times: list[float]) -> float:
    """Zero unless most of the intervals are the same."""
    intervals = [later - earlier for earlier, later in pairwise(times)]
    period = _median(intervals) if intervals else 0.0
    leeway = max(_TIMER_JITTER * period, _ONE_GO if period > 10 * _ONE_GO else 0.0)  # times may be in whole seconds
    return period if sum(abs(each - period) <= leeway for each in intervals) >= 0.8 * len(intervals) else 0.0


def _median(values: list[_Number]) -> _Number:
    return sorted(values)[len(values) // 2]


def _values_flip(turns: list[Turn]) -> bool:
    """2, 5, 2, 5."""
    values = [turn.write.value for turn in turns]
    flips = sum(one == third != other for one, other, third in zip(values, values[1:], values[2:], strict=False))
    return all(values) and flips > len(values) / 2


def _goes_one_way(turns: list[Turn]) -> bool:
    """10, 20, 30, 40."""
    numbers = [int(value) for turn in turns if (value := turn.write.value).isdecimal()]
    is_one_way = numbers in (sorted(numbers), sorted(numbers, reverse=True))
    return len(numbers) == len(turns) and len(set(numbers)) >= FEWEST_TURNS and is_one_way


def _are_replicas(names: set[str], way: str) -> bool:
    stems = [_NUMBERING.sub("", name) for name in names]
    if _WHERE_IT_RUNS.search(way):  # sync-a and sync-b
        stems = [stem[:-2] if stem[-2:-1] == "-" else stem for stem in stems]
    return len(set(stems)) < len(names)


def _may_be_rivals(names: set[str], has_namespace: bool) -> bool:
    if any(map(_NO_OWNER.fullmatch, names)):
        return False
    # Where many write a bare name, each has an object of that name, or they all add to it as to a queue.
    outer = min(names, key=len)
    is_logger_and_child = any(name.startswith((f"{outer}.", f"{outer}::")) for name in names)
    return (has_namespace or len(names) == 2) and not is_logger_and_child
