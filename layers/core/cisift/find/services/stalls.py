"""Finds waits that repeat without progress, and splits them into episodes."""

from functools import lru_cache

from msgspec import Struct

from cisift.find.records import Record
from cisift.find.records.times import parse_time
from cisift.find.services.evidence import evidence_of
from cisift.find.services.names import mask_names
from cisift.find.services.phrases import says
from cisift.find.services.subjects import Subject, named_in, subject_of
from cisift.find.services.titles import fit, join_titles
from cisift.match.masks import fingerprint
from cisift.match.redaction import redact
from cisift.match.regex import regex
from cisift.match.rules import RuleSet, apply_rule
from cisift.model.result import Candidate, Period

SHORTEST_STALL = 60.0
MAX_OPEN = 1024

_FEWEST_REPEATS = 4
_LONGEST_SILENCE = 65.0  # a longer one ends the episode, unless the repeats were already backing off
_BACKOFF_FACTOR = 2.5
_SILENCE_BETWEEN_POLLS = 30.0
_MISSED_POLLS = 10
_LONGEST_BACKOFF = 330.0
_READ_LENGTH = 300
_MASKED_LENGTH = 160
_RECENT = 16
_ANY_OBJECT = "x7k2q9w4/z1m8n3-b6v5c0"  # random, so that it is taken for a secret wherever a real name could be one

_COUNTER = regex(
    r"""(?ix) \b(?:attempts?|retry|retries|try|tries|iteration|poll|check|elapsed|waited|after|in)
    \W{1,3} [\d.]+ (?:(?:/|\ of\ )\d+)?                                               # attempt 3 of 10
    | [\d.]+ [ ]? (?:ms|s|secs?|seconds?|m|mins?|minutes?|attempts|retries|times)\b   # 1.5s"""
)
_NUMBER = regex(r"(?<![\w.:-])\d{1,15}(?![\w.:-]\w|[a-zA-Z])")
_PROGRESS_FIELD = regex(
    r"""(?ix) ready|replica|generation|remaining|desired|current|observed|expected|count|total|done|progress|pending
    | avail|percent|pct|processed|migrated|copied|complete|left|offset | ^(?:pods|nodes|items|rows|bytes|lag)$"""
)
_NOT_PROGRESS_FIELD = regex(r"(?i)retry|attempt|time|second")
_COUNT = regex(r"(?<= )(?![45]\d\d\b)\d{1,5}(?=,? |$)")
_KEPT_COUNT = regex(r"(?<![\w.-])(?![45]\d\d\b)\d++(?![\w.])")  # as in "want 5", but no HTTP status
_SUCCEEDED = regex(r"(?i)\breconcil\w+ (?:was )?succe|successfully reconciled")  # not just one step of it
_FOR_A_STATE = regex(r"(?i)ready|healthy|available|roll ?out|accepted|enforced|programmed|settle|stab|converge")
_STEM = regex(r"[a-z]{4,5}")
_FILLER = frozenset(
    {"wait", "waiti", "await", "still", "until", "will", "retry", "name", "with", "ready", "avail", "beco"}
)


class _Wait(Struct, frozen=True):
    message: str
    numbers: tuple[int, ...]
    masked: str
    named: str | None  # the object that the message says is waited for
    first_name: str | None
    stems: frozenset[str]


class _Episode(Struct):
    wait: _Wait
    subject: str | None
    first: Record
    last: Record
    start: float
    end: float
    zoned: bool
    numbers: tuple[int, ...]
    latest_message: str
    repeats: int = 1
    pause: float = 0.0

    def goes_on(self, now: float, numbers: tuple[int, ...]) -> bool:
        is_in_time = abs(now - self.end) <= _SILENCE_BETWEEN_POLLS or not self.has_lapsed(now)
        return is_in_time and (numbers == self.numbers or not _has_progressed(self.numbers, numbers))

    def has_lapsed(self, now: float) -> bool:
        allowed = min(max(_LONGEST_SILENCE, self.pause * _BACKOFF_FACTOR), _LONGEST_BACKOFF)
        if self.subject is None and self.pause:  # once quick polls have stopped, the next may be for something else
            allowed = min(allowed, max(_SILENCE_BETWEEN_POLLS, self.pause * _MISSED_POLLS))
        return not -_LONGEST_SILENCE <= now - self.end <= allowed


def _start_of(message: str) -> str:
    start = message[:_READ_LENGTH].rpartition(" ")[0]  # half a secret would not be recognised
    open_list = start.rfind(" [")
    return start[: open_list + 2] if open_list > start.rfind("]") else start


@lru_cache(maxsize=2048)
def _read_wait(message: str) -> _Wait:
    line = message.partition("\n")[0]
    # Masking is slow, and most waits differ only in their object and in counts, which it would take out.
    own = named_in(line)
    general = line.replace(f" {own} ", f" {_ANY_OBJECT} ", 1) if own else line
    masked, named, first_name, stems = _what_is_waited_for(_COUNT.sub("1", general))
    return _Wait(line, _numbers_in(general), masked, str(own) if named == _ANY_OBJECT else named, first_name, stems)


@lru_cache(maxsize=2048)
def _numbers_in(line: str) -> tuple[int, ...]:
    return tuple(map(int, _NUMBER.findall(_COUNTER.sub("", line.partition("[")[0] or line))))


@lru_cache(maxsize=2048)
def _what_is_waited_for(message: str) -> tuple[str, str | None, str | None, frozenset[str]]:
    message = redact(message)
    masked = _KEPT_COUNT.sub("<n>", mask_names(message))
    if len(masked) > _MASKED_LENGTH:
        masked = masked[:_MASKED_LENGTH].rpartition(" ")[0] + "…"
    named = named_in(message)
    return masked, str(named) if named else None, _unmasked(message, masked), _stems(masked)


def _title(message: str) -> str:
    return fit(redact(message) + ("…]" if message.endswith("[") else ""))


def _stems(text: str) -> frozenset[str]:
    return frozenset(found[0] for word in text.lower().split() if (found := _STEM.match(word))) - _FILLER


@lru_cache(maxsize=256)
def _progress_keys(keys: tuple[str, ...]) -> list[str]:
    return [key for key in keys if _PROGRESS_FIELD.search(key) and not _NOT_PROGRESS_FIELD.search(key)]


def _has_progressed(before: tuple[int, ...], now: tuple[int, ...]) -> bool:
    """Any change is progress, except that the highest number alone rises: that is the goal moving away."""
    if before == now or len(before) != len(now) or len(now) == 1:
        return before != now
    changed = [(old, new) for old, new in zip(before, now, strict=True) if old != new]
    return len(changed) == len(now) or any(new < old or old < max(before) for old, new in changed)


class Stalls:
    def __init__(self, member: str, user_rules: RuleSet) -> None:
        self._member = member
        self._user_rules = user_rules
        self._open: dict[tuple[str, str | None], _Episode] = {}  # the most recently repeated last
        self.found: list[Candidate] = []  # one for each episode
        self.lost_track = False
        self._longest: dict[str, float] = {}  # by fingerprint

    @property
    def is_waiting(self) -> bool:
        return bool(self._open)

    def waiting(self, record: Record) -> None:
        time = parse_time(record.time)
        if time is None:
            return
        now, zoned = time
        wait = _read_wait(record.message if len(record.message) <= _READ_LENGTH else _start_of(record.message))
        subject = wait.named or (str(owner) if (owner := subject_of(record)) else wait.first_name)
        fields = record.fields
        numbers = wait.numbers
        if keys := _progress_keys(tuple(fields)):
            values = (str(fields[key]) for key in keys)
            numbers += tuple(int(value) for value in values if value.isdecimal() and len(value) < 16)
        key = wait.masked, subject
        episode = self._open.pop(key, None)
        if episode and episode.goes_on(now, numbers):
            if (silence := now - episode.end) > 0:
                episode.end, episode.pause = now, silence if silence >= 1 else episode.pause
            episode.last, episode.numbers, episode.latest_message = record, numbers, wait.message
            episode.repeats += 1
            self._open[key] = episode
            return
        if episode:
            self._close(episode)
        self._open[key] = _Episode(wait, subject, record, record, now, now, zoned, numbers, wait.message)
        oldest = next(iter(self._open))
        if len(self._open) > MAX_OPEN or now - self._open[oldest].end > _LONGEST_BACKOFF:
            self.lost_track |= not self._open[oldest].has_lapsed(now) and len(self._open) > MAX_OPEN
            self._close(self._open.pop(oldest))

    def succeeded(self, record: Record, owner: Subject | None) -> None:
        """End the waits that this record answers, so that many short ones do not add up to a long one."""
        stems = _stems(record.message[:_READ_LENGTH])
        all_went_well = owner is not None and _SUCCEEDED.search(record.message, 0, _READ_LENGTH) is not None
        for key, _ in list(zip(reversed(self._open), range(_RECENT), strict=False)):
            episode = self._open[key]
            names_it = episode.subject and episode.subject in record.message
            same_owner = episode.subject == (str(owner) if owner else None)
            is_about_it = names_it or (same_owner and (all_went_well or stems & episode.wait.stems))
            if is_about_it and (all_went_well or not _is_only_written(record.message, episode.wait)):
                self._close(self._open.pop(key))

    def close(self) -> None:
        for episode in self._open.values():
            self._close(episode)

    def _close(self, episode: _Episode) -> None:
        seconds = episode.end - episode.start
        if seconds < SHORTEST_STALL or episode.repeats < _FEWEST_REPEATS:
            return
        rule = self._user_rules.first_match(episode.first.message)
        key = fingerprint("stall", "rule", rule.id) if rule else fingerprint("stall", episode.wait.masked)
        subjects = [episode.subject] if episode.subject else []
        candidate = Candidate(
            key,
            "stall",
            join_titles(_title(episode.wait.message), _title(episode.latest_message)),
            seconds=int(seconds),
            subjects=subjects,
            subject_count=len(subjects),
            subject_weights=[int(seconds)] * len(subjects),
            periods=[Period(episode.start, episode.end, episode.subject, episode.zoned)],
        )
        if seconds > self._longest.get(key, 0):  # only that one's evidence is shown
            if len(self._longest) < MAX_OPEN:
                self._longest[key] = seconds
            candidate.evidence = [evidence_of(record, self._member) for record in (episode.first, episode.last)]
        if rule:
            apply_rule(candidate, rule)
        self.found.append(candidate)


def _is_only_written(message: str, wait: _Wait) -> bool:
    """That an object was updated successfully does not say that it has become ready."""
    return says(message).write and bool(_FOR_A_STATE.search(wait.masked)) and not _FOR_A_STATE.search(message)


def _unmasked(message: str, title: str) -> str | None:
    """The first name that masking took out of the message: waits for different things are different waits."""
    for word, masked in zip(message.split(), title.split(), strict=False):
        if "<name>" in masked:
            return word.strip("\"'`()[]{},.;:")
    return None
