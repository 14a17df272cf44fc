"""Groups a member's error records by cause, in bounded memory."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from cisift.find.records import Level, Record
from cisift.find.records.times import parse_time
from cisift.find.services.causes import cause_of, code_of, error_text
from cisift.find.services.evidence import evidence_of
from cisift.find.services.names import mask_own_name
from cisift.find.services.recovery import Recovery
from cisift.find.services.subjects import Subject, incident_of, named_in, subject_of
from cisift.match.masks import fingerprint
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
_NOT_FOUND = re.compile(r'(?:^|: )[\w.]{1,200} "([^"]{1,253})" not found$')
_CRASH_WORDS = ("observed a panic", "recovered from panic", "outofmemoryerror", "oomkilled", "uncaught exception")


class _Classified(NamedTuple):
    fingerprint: str
    title: str
    root: str  # the title, once records with other wrappers have joined
    rule: Rule | None
    crash: bool

    @classmethod
    def of_rule(cls, rule: Rule, crash: bool = False) -> "_Classified":
        return cls(fingerprint("error", "rule", rule.id), rule.title, rule.title, rule, crash)


@dataclass(slots=True)
class _Group:
    candidate: Candidate
    subjects: dict[str, None] = field(default_factory=dict)
    stride: int = 1  # every how many incidents one is kept as a period


@lru_cache(maxsize=1)
def _built_in() -> RuleSet:
    return RuleSet(service_rules())


def _tells_of_a_crash(text: str) -> bool:
    start = text[:200].lower()
    return start.startswith(("panic:", "panic ")) or any(words in start for words in _CRASH_WORDS)


@lru_cache(maxsize=1024)
def _classify(message: str, error: str, code: str, crash: bool, own_name: str, user_rules: RuleSet) -> _Classified:
    crash = crash or _tells_of_a_crash(message) or _tells_of_a_crash(error)
    rule = user_rules.first_match(message) or (user_rules.first_match(error) if error else None)
    if rule is None and not crash:
        rule = _built_in().first_match(f"{message}: {error}" if error else message)
    if rule:
        return _Classified.of_rule(rule, crash)
    if own_name:
        message, error = mask_own_name(message, own_name), mask_own_name(error, own_name)
    root, title = cause_of(message, error, crash)
    # The same id is all digits in one run, hex in the next and like a name in a third.
    alike = root.replace("<id>", "<name>").replace("<n>", "<name>")
    return _Classified(fingerprint("error", alike + code), title + code, root + code, None, crash)


class ErrorGroups:
    def __init__(self, member: str, user_rules: RuleSet, limit: int, recovery: Recovery) -> None:
        self._member = member
        self._user_rules = user_rules
        self._limit = limit
        self._recovery = recovery
        self._groups: dict[str, _Group] = {}
        self._recent: dict[str, list[tuple[str, _Classified]]] = {}  # by incident: each error so far, and its cause
        self.dropped: list[Candidate] = []  # squeezed out by more important causes; the caller takes them

    def add(self, record: Record) -> None:
        error, incident, subject = error_text(record), incident_of(record), subject_of(record)
        earlier = self._remember(incident)
        cause = _same_as_earlier(error, earlier) or self._cause(record, error, subject)
        group = self._groups.get(cause.fingerprint) or self._new_group(cause)
        candidate = group.candidate
        candidate.records += 1
        if candidate.title != cause.title:
            candidate.title = cause.root
        candidate.crash |= cause.crash or record.level is Level.FATAL
        is_new_incident = all(cause.fingerprint != known.fingerprint for _, known in earlier)
        if is_new_incident or len(earlier) < 4:
            earlier.append((error[-_LONGEST_CACHED:], cause))
            del earlier[:-16]
        if subject := subject or named_in(record.message) or named_in(error):
            self._recovery.failed(subject, cause.fingerprint, incident)
        if is_new_incident:
            self._count_incident(group, record, error, str(subject) if subject else None)

    def finish(self) -> list[Candidate]:
        for key, group in self._groups.items():
            failing = [subject for subject in group.subjects if not self._recovery.has_cleared(subject, key)]
            group.candidate.subjects = list(group.subjects)[:MAX_SUBJECTS]
            group.candidate.subject_count = len(group.subjects)
            group.candidate.unrecovered = failing[:MAX_SUBJECTS]
            group.candidate.unrecovered_count = len(failing)
        return [group.candidate for group in self._groups.values()]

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
        cause = classify(record.message, error, code_of(record), record.crash, own_name, self._user_rules)
        # A missing Secret is a cause. The reconciled object itself missing only means that it was deleted.
        missing = _NOT_FOUND.search(error) if error.endswith("not found") and not cause.rule else None
        if missing and subject and missing[1] == subject.name and _is_own_kind(record, missing[0]):
            return _Classified.of_rule(next(rule for rule in service_rules() if rule.id == _OBJECT_GONE))
        return cause

    def _new_group(self, cause: _Classified) -> _Group:
        if len(self._groups) >= 2 * self._limit:
            ranked = sorted(
                self._groups.values(), key=lambda group: (not group.candidate.crash, -group.candidate.records)
            )
            for group in ranked[self._limit :]:
                self.dropped.append(self._groups.pop(group.candidate.fingerprint).candidate)
        candidate = Candidate(cause.fingerprint, "error", cause.title, incidents=0)
        if cause.rule:
            apply_rule(candidate, cause.rule)
        group = self._groups[cause.fingerprint] = _Group(candidate)
        return group

    def _count_incident(self, group: _Group, record: Record, error: str, subject: str | None) -> None:
        candidate = group.candidate
        is_new_subject = subject is not None and subject not in group.subjects
        if subject and is_new_subject and len(group.subjects) < _MAX_COUNTED_SUBJECTS:
            group.subjects[subject] = None
        if not candidate.evidence or (is_new_subject and len(candidate.evidence) < _MAX_EVIDENCE):
            candidate.evidence.append(evidence_of(record, self._member, error))
        if candidate.incidents % group.stride == 0 and (time := parse_time(record.time)):
            candidate.periods.append(Period(time[0], time[0], subject, zoned=time[1]))
            if len(candidate.periods) > _MAX_PERIODS:
                del candidate.periods[1::2]
                group.stride *= 2
        candidate.incidents += 1


def _same_as_earlier(error: str, earlier: list[tuple[str, _Classified]]) -> _Classified | None:
    """A failed attempt often logs its error twice, the second time wrapped."""
    for known, cause in earlier:
        if error and known and (error.endswith(known) or known.endswith(error)):
            return cause
    return None


def _is_own_kind(record: Record, missing: str) -> bool:
    kind = record.fields.get("controllerKind") or record.fields.get("reconciler kind")
    resource = missing.removeprefix(": ").lower()
    if isinstance(kind, str):
        return resource.startswith(kind.lower()[:-1])
    return "." in resource.partition(" ")[0] and not resource.partition(" ")[0].endswith((".apps", ".k8s.io", ".batch"))
