"""Groups a member's error records by cause, in bounded memory."""

from collections import Counter
from functools import cache, lru_cache
from heapq import nlargest

from msgspec import Struct, field

from cisift.find.records import Record
from cisift.find.records.record import ERROR
from cisift.find.records.times import parse_time
from cisift.find.services.causes import cause_of, detail_in_fields, error_text
from cisift.find.services.evidence import evidence_of
from cisift.find.services.recovery import Recovery
from cisift.find.services.subjects import Subject, incident_of, named_in, subject_of
from cisift.find.services.titles import join_titles
from cisift.match.masks import fingerprint
from cisift.match.regex import regex
from cisift.match.rules import RuleSet, apply_rule, service_rules
from cisift.model.config import Rule
from cisift.model.result import Candidate, Period

MAX_SUBJECTS = 50
_MAX_COUNTED_SUBJECTS = 1000
_MAX_EVIDENCE = 3
_MAX_PERIODS = 64
_RECENT_INCIDENTS = 4096
_LONGEST_CACHED = 2000

_OBJECT_GONE = "k8s-object-gone"
_NOT_FOUND = regex(r'[\w.]{1,200}+ "([^"]{1,253})" not found')
_CRASH_WORDS = ("observed a panic", "recovered from panic", "outofmemoryerror", "oomkilled", "uncaught exception")


class _Classified(Struct, frozen=True):
    fingerprint: str
    title: str
    rule: Rule | None
    crash: bool


class _Group(Struct):
    candidate: Candidate
    subjects: Counter[str] = field(default_factory=Counter)  # incidents of each
    latest: tuple[object, str | None] | None = None  # the time and the subject of a last incident that is no period
    stride: int = 1  # every how many incidents one is kept as a period


@cache
def _built_in() -> RuleSet:
    return RuleSet(service_rules())


@lru_cache(maxsize=256)
def _of_rule(rule: Rule, crash: bool = False) -> _Classified:
    return _Classified(fingerprint("error", "rule", rule.id), rule.title, rule, crash)


@cache
def _object_gone() -> _Classified:
    return _of_rule(next(rule for rule in service_rules() if rule.id == _OBJECT_GONE))


def _tells_of_a_crash(text: str) -> bool:
    start = text[:200].lower()
    return start.startswith(("panic:", "panic ")) or any(map(start.__contains__, _CRASH_WORDS))


@lru_cache(maxsize=1024)
def _classify(message: str, error: str, detail: str, crash: bool, own_name: str, user_rules: RuleSet) -> _Classified:
    crash = crash or _tells_of_a_crash(message) or _tells_of_a_crash(error)
    rule = user_rules.first_match(message) or (user_rules.first_match(error) if error else None)
    if rule is None and not crash:
        rule = _built_in().first_match(f"{message}: {error}" if error else message)
    if rule:
        return _of_rule(rule, crash)
    masked, title = cause_of(message, error, crash, own_name, detail)
    return _Classified(fingerprint("error", masked), title, None, crash)


class ErrorGroups:
    def __init__(self, member: str, user_rules: RuleSet, recovery: Recovery) -> None:
        self._member = member
        self._user_rules = user_rules
        self._recovery = recovery
        self._groups: dict[str, _Group] = {}
        self._recent: dict[str, list[tuple[str, _Classified]]] = {}  # by incident: each error so far, and its cause

    def add(self, record: Record) -> None:
        error, incident, subject = error_text(record), incident_of(record), subject_of(record)
        earlier = self._remember(incident)
        cause = _same_as_earlier(error, earlier) or self._cause(record, error, subject)
        group = self._groups.get(cause.fingerprint) or self._new_group(cause)
        candidate = group.candidate
        candidate.records += 1
        if candidate.title != cause.title:
            candidate.title = join_titles(candidate.title, cause.title)
        candidate.crash |= cause.crash or record.level > ERROR
        is_new_incident = not earlier or all(cause.fingerprint != known.fingerprint for _, known in earlier)
        if is_new_incident or len(earlier) < 4:
            earlier.append((error[-_LONGEST_CACHED:], cause))
            del earlier[:-16]
        if subject := subject or named_in(record.message) or named_in(error):
            self._recovery.failed(subject, cause.fingerprint, incident)
        if is_new_incident:
            self._count_incident(group, record, error, str(subject) if subject else None)

    def hand_over(self, keep: int) -> list[Candidate]:
        """Gives up all but the `keep` most frequent causes, once there are twice as many."""
        if len(self._groups) <= 2 * keep:
            return []
        kept = dict(nlargest(keep, self._groups.items(), key=lambda item: item[1].candidate.records))
        groups, self._groups = self._groups, kept
        return [self._completed(group) for key, group in groups.items() if key not in kept]

    def _completed(self, group: _Group) -> Candidate:
        candidate = group.candidate
        hit_most = group.subjects.most_common()
        failing = [name for name, _ in hit_most if not self._recovery.has_cleared(name, candidate.fingerprint)]
        candidate.subjects = [name for name, _ in hit_most[:MAX_SUBJECTS]]
        candidate.subject_weights = [incidents for _, incidents in hit_most[:MAX_SUBJECTS]]
        candidate.subject_count = len(hit_most)
        candidate.unrecovered, candidate.unrecovered_count = failing[:MAX_SUBJECTS], len(failing)
        if group.latest:
            candidate.periods += _period_at(*group.latest)
        return candidate

    def _remember(self, incident: str | None) -> list[tuple[str, _Classified]]:
        if incident is None:
            return []
        if len(self._recent) > _RECENT_INCIDENTS:
            self._recent = dict(list(self._recent.items())[_RECENT_INCIDENTS // 2 :])
        return self._recent.setdefault(incident, [])

    def _cause(self, record: Record, error: str, subject: Subject | None) -> _Classified:
        classify = _classify if len(record.message) + len(error) < _LONGEST_CACHED else _classify.__wrapped__
        name = subject.name if subject and not subject.name.isdigit() else ""
        own_name = name if name in record.message or name in error else ""  # or it would only defeat the cache
        cause = classify(record.message, error, detail_in_fields(record), record.crash, own_name, self._user_rules)
        return _object_gone() if subject and not cause.rule and _misses_itself(record, error, subject) else cause

    def _new_group(self, cause: _Classified) -> _Group:
        candidate = Candidate(cause.fingerprint, "error", cause.title, incidents=0)
        if cause.rule:
            apply_rule(candidate, cause.rule)
        group = self._groups[cause.fingerprint] = _Group(candidate)
        return group

    def _count_incident(self, group: _Group, record: Record, error: str, subject: str | None) -> None:
        candidate = group.candidate
        is_new_subject = subject is not None and subject not in group.subjects
        if subject and (not is_new_subject or len(group.subjects) < _MAX_COUNTED_SUBJECTS):
            group.subjects[subject] += 1
        if not candidate.evidence or (is_new_subject and len(candidate.evidence) < _MAX_EVIDENCE):
            candidate.evidence.append(evidence_of(record, self._member, error))
        if candidate.incidents % group.stride and candidate.periods:
            group.latest = (record.time, subject) if record.time else group.latest
        elif periods := _period_at(record.time, subject):
            candidate.periods += periods
            group.latest = None
            if len(candidate.periods) > _MAX_PERIODS:
                del candidate.periods[1::2]
                group.stride *= 2
        candidate.incidents += 1


def _period_at(logged_time: object, subject: str | None) -> list[Period]:
    return [Period(time[0], time[0], subject, zoned=time[1])] if (time := parse_time(logged_time)) else []


def _same_as_earlier(error: str, earlier: list[tuple[str, _Classified]]) -> _Classified | None:
    """A failed attempt often logs its error twice, the second time wrapped."""
    for known, cause in earlier:
        if error and known and (error.endswith(known) or known.endswith(error)):
            return cause
    return None


def _misses_itself(record: Record, error: str, subject: Subject) -> bool:
    """A missing Secret is a cause. The reconciled object itself missing only means that it was deleted."""
    missing = _NOT_FOUND.fullmatch(error.rpartition(": ")[2])
    if not missing or missing[1] != subject.name:
        return False
    kind = record.fields.get("controllerKind") or record.fields.get("reconciler kind")
    resource = missing[0].lower()
    if isinstance(kind, str):
        return resource.startswith(kind.lower()[:-1])
    return "." in resource.partition(" ")[0] and not resource.partition(" ")[0].endswith((".apps", ".k8s.io", ".batch"))
