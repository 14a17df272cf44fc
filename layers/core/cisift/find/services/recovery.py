"""Follows each object that an error hit, to tell whether it was later seen working."""

from msgspec import Struct

from cisift.find.services.subjects import Subject

USUAL_KEYS = ("name", "namespace")  # the fields that name an object

_MAX_OBJECTS = 5000
_MAX_KINDS = 16


class _Health(Struct):
    failing: set[str] = set()  # fingerprints
    spelled: tuple[str, str] = ("", "")  # its entry in `Recovery.failing`
    failed_in: str | None = None
    cleared: set[str] = set()
    cleared_in: str | None = None


class Recovery:
    def __init__(self) -> None:
        self.failing: dict[str, set[str]] = {}  # as records spell them: names, each with its namespaces
        self.keys = USUAL_KEYS
        self._objects: dict[str, dict[str, _Health]] = {}  # by name, then by kind

    def failed(self, subject: Subject, fingerprint: str, incident: str | None) -> None:
        if (kinds := self._objects.get(key := str(subject))) is None:
            if len(self._objects) >= _MAX_OBJECTS:
                return
            kinds = self._objects[key] = {}
        kind = subject.kind if len(kinds) < _MAX_KINDS else ""
        health = kinds.get(kind) or kinds.setdefault(kind, _Health())
        if not health.failing:
            name, namespace = health.spelled = subject.spelled()
            self.failing.setdefault(name, set()).add(namespace)
            self.keys = subject.keys or self.keys
        if incident is not None and incident == health.cleared_in:
            health.failing |= health.cleared  # the attempt that looked fine failed in the end
        health.failing.add(fingerprint)
        health.failed_in = incident

    def seen(self, subject: Subject, incident: str | None, says_success: bool) -> None:
        """Note a record below error level. Another attempt that logs no error is as good as a word of success."""
        kinds = self._objects.get(str(subject), {})
        for kind, health in kinds.items():
            is_same_kind = kind == subject.kind or not kind or not subject.kind
            has_worked = incident != health.failed_in if incident and health.failed_in else says_success
            if health.failing and is_same_kind and has_worked:
                health.cleared, health.cleared_in, health.failing = health.failing, incident, set()
                if not any(other.failing for other in kinds.values()):
                    self._stop_following(*health.spelled)

    def has_cleared(self, subject: str, fingerprint: str) -> bool:
        kinds = self._objects.get(subject)
        return kinds is not None and all(fingerprint not in health.failing for health in kinds.values())

    def _stop_following(self, name: str, namespace: str) -> None:
        self.failing.get(name, set()).discard(namespace)
        if not self.failing.get(name):
            self.failing.pop(name, None)
