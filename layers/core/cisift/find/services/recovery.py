"""Follows each object that an error hit, to tell whether it was later seen working."""

from dataclasses import dataclass, field

from cisift.find.services.subjects import Subject

_MAX_OBJECTS = 5000


@dataclass(slots=True)
class _Health:
    failing: set[str] = field(default_factory=set)  # fingerprints
    spelled: tuple[str, str] = ("", "")  # its entry in `Recovery.failing`
    failed_in: str | None = None
    cleared: set[str] = field(default_factory=set)
    cleared_in: str | None = None


class Recovery:
    def __init__(self) -> None:
        self.failing: dict[str, set[str]] = {}  # as records spell them: names, each with its namespaces
        self.keys = ("name", "namespace")
        self._objects: dict[str, _Health] = {}

    def failed(self, subject: Subject, fingerprint: str, incident: str | None) -> None:
        if str(subject) not in self._objects and len(self._objects) >= _MAX_OBJECTS:
            return
        health = self._objects.setdefault(str(subject), _Health())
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
        health = self._objects.get(str(subject))
        if health is None or not health.failing:
            return
        if incident != health.failed_in if incident and health.failed_in else says_success:
            health.cleared, health.cleared_in, health.failing = health.failing, incident, set()
            name, namespace = health.spelled
            self.failing.get(name, set()).discard(namespace)
            if not self.failing.get(name):
                self.failing.pop(name, None)

    def has_cleared(self, subject: str, fingerprint: str) -> bool:
        health = self._objects.get(subject)
        return health is not None and fingerprint not in health.failing
