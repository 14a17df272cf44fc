"""Sends each record of a member that matters to the errors, the stalls or the recoveries."""

from collections.abc import Container, Mapping

from cisift.find.records import Level, Record, RecordReader
from cisift.find.services.errors import ErrorGroups
from cisift.find.services.phrases import Says, may_say_something, says
from cisift.find.services.recovery import Recovery
from cisift.find.services.stalls import Stalls
from cisift.find.services.subjects import incident_of, named_in, subject_of
from cisift.match.rules import RuleSet
from cisift.model.result import Candidate

_CACHED_MESSAGES = 4096
_LONGEST_CACHED = 400


class ServiceScanner:
    def __init__(self, member: str, user_rules: RuleSet, limit: int) -> None:
        self._recovery = Recovery()
        self._stalls = Stalls(member, user_rules)
        self._dull: set[str] = set()
        self._notable: dict[str, Says] = {}
        self.errors = ErrorGroups(member, user_rules, limit, self._recovery)
        self.dull_messages: Container[str] = self._dull
        self.objects: Mapping[str, Container[str]] = self._recovery.failing
        self.object_keys = self._recovery.keys
        self.reader = RecordReader(self)

    def is_notable(self, message: str) -> bool:
        said = self._says(message)
        return said is Says.WAITING or (said is Says.SUCCESS and (bool(self.objects) or self._stalls.is_waiting))

    def may_be_notable(self, line: bytes) -> bool:
        return may_say_something(line) or (bool(self.objects) and (b"=" in line or b'{"' in line))

    def take(self, record: Record) -> None:
        if record.level >= Level.ERROR:
            self.errors.add(record)
            self.object_keys = self._recovery.keys
            return
        said = self._says(record.message)
        if said is Says.WAITING:
            self._stalls.waiting(record)
            return
        if said is Says.SUCCESS and self._stalls.is_waiting:
            self._stalls.succeeded(record)
        if self.objects and record.level is Level.INFO:
            if subject := subject_of(record):
                self._recovery.seen(subject, incident_of(record), said is Says.SUCCESS)
            if said is Says.SUCCESS and (named := named_in(record.message)):
                self._recovery.seen(named, None, says_success=True)

    def finish(self) -> list[Candidate]:
        self.reader.close()
        return self.errors.finish() + self._stalls.finish()

    def _says(self, message: str) -> Says:
        if message in self._dull:
            return Says.NOTHING
        said = self._notable.get(message) or says(message)
        if len(message) <= _LONGEST_CACHED:
            if len(self._dull) + len(self._notable) >= _CACHED_MESSAGES:
                self._dull.clear()
                self._notable.clear()
            if said is Says.NOTHING:
                self._dull.add(message)
            else:
                self._notable[message] = said
        return said
