"""Sends each record of a member that matters to the errors, the stalls, the rewrites or the recoveries."""

from collections.abc import Container, Iterator, Mapping

from cisift.find.records import Record, RecordReader
from cisift.find.records.record import ERROR, INFO
from cisift.find.services.errors import ErrorGroups
from cisift.find.services.phrases import dull_messages, may_say_something, says
from cisift.find.services.recovery import USUAL_KEYS, Recovery
from cisift.find.services.rewrites import LOST_TRACK, Rewrites, SharedObjects
from cisift.find.services.stalls import MAX_OPEN, Stalls
from cisift.find.services.subjects import Subject, incident_of, named_in, subject_of
from cisift.match.rules import RuleSet
from cisift.model.result import Candidate


class ServiceScanner:
    def __init__(self, member: str, user_rules: RuleSet, limit: int, shared: SharedObjects) -> None:
        self._recovery = Recovery()
        self._stalls = Stalls(member, user_rules)
        self._rewrites = Rewrites(member, shared)
        self._waits: list[Record] = []  # of the current block; see `_catch_up`
        self._writes: list[tuple[Record, Subject | None, str | None, bytes]] = []
        self._limit = limit
        self._errors = ErrorGroups(member, user_rules, self._recovery)
        self.dull_messages: Container[str] = dull_messages
        self.objects: Mapping[str, Container[str]] = self._recovery.failing
        self.object_keys = self._recovery.keys
        self.reader = RecordReader(self)

    def is_notable(self, message: str) -> bool:
        said = says(message)
        return said.waiting or said.write or (said.success and (bool(self.objects) or self._is_waiting))

    def may_be_notable(self, line: bytes) -> bool:
        return may_say_something(line) or (bool(self.objects) and (b"=" in line or b'{"' in line))

    def take(self, record: Record) -> None:
        if record.level >= ERROR:
            self._errors.add(record)
            self.object_keys = self._recovery.keys
            return
        said = says(record.message)
        if said.waiting:
            self._waits.append(record)
            return
        if not (said.write or said.success or self.objects):
            return
        subject, incident = subject_of(record), incident_of(record)
        if said.write:
            self._writes.append((record, subject, incident, self.reader.entries.writer.prefix))
        if said.success and self._is_waiting:
            self._catch_up()
            self._stalls.succeeded(record, subject)
        if self.objects and record.level is INFO:
            if subject:
                self._recovery.seen(subject, incident, said.success)
            if said.success and (named := named_in(record.message)):
                self._recovery.seen(named, None, says_success=True)

    def hand_over(self) -> list[Candidate]:
        """The causes that there is no room for. None is dropped here: only the baseline shows which ones matter."""
        self._catch_up()
        episodes = self._stalls.found + self._rewrites.found
        self._stalls.found, self._rewrites.found = [], []
        return self._errors.hand_over(keep=self._limit) + episodes

    def finish(self) -> list[Candidate]:
        self.reader.close()
        del self.reader  # it refers back to this; without the cycle, each member's memory is free at once
        self._catch_up()
        self._stalls.close()
        self._rewrites.close()
        return self._errors.hand_over(keep=0) + self.hand_over()

    def notes(self) -> Iterator[str]:
        """What coverage should say, though every line was read."""
        if self._stalls.lost_track:
            yield f"more than {MAX_OPEN:,} things were waited for at once, so stalls may be missing"
        if self._rewrites.lost_track:
            yield LOST_TRACK

    @property
    def _is_waiting(self) -> bool:
        return bool(self._waits) or self._stalls.is_waiting

    def _catch_up(self) -> None:
        """Records of one kind are read faster in a row, while their code is in the processor's cache."""
        for record in self._waits:
            self._stalls.waiting(record)
        for write in self._writes:
            self._rewrites.written(*write)
        self._waits, self._writes = [], []


class ServiceLookout:
    """Only tells whether a `ServiceScanner` would get a record that it can make a finding of."""

    def __init__(self) -> None:
        self.has_seen_something = False
        self.dull_messages: Container[str] = dull_messages
        self.objects: Mapping[str, Container[str]] = {}
        self.object_keys = USUAL_KEYS

    def is_notable(self, message: str) -> bool:
        said = says(message)
        return said.waiting or said.write

    def may_be_notable(self, line: bytes) -> bool:
        return may_say_something(line)

    def take(self, record: Record) -> None:
        self.has_seen_something |= record.level >= ERROR or self.is_notable(record.message)
