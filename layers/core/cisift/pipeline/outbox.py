"""Delivers one message at a time: freeze it, take a lease, post it, mark it sent.

A crash just after the post repeats the message, byte for byte. Nothing loses it.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from cisift.model.errors import UsageError
from cisift.pipeline import clock, storage
from cisift.pipeline.documents import SWAP_ATTEMPTS, Document, Documents
from cisift.pipeline.ports import Busy, Conflict, Destination, Key, NotYet, Objects, Telemetry, Webhooks
from cisift.present.chat import Refused, RetryLater

T = TypeVar("T")  # what an outbox remembers of the messages that it has sent

LEASE_SECONDS = 75  # longer than the function can run
RELAYED = "relayed"  # the kind of a body that is not for the webhook, but for an outbox's `relay`

# By then its own pointer has left the queue, and a message that always fails must not block those behind it.
_STALE_SECONDS = 2 * 3600


@dataclass(frozen=True, slots=True)
class Told(Generic[T]):
    """What a route has been sent through one outbox."""

    announced: T | None = None
    posted_at: float | None = None


@dataclass(frozen=True, slots=True)
class Frozen(Generic[T]):
    id: str
    kind: str
    body_key: str
    announces: T | None
    frozen_at: float
    leased_until: float


@dataclass(frozen=True, slots=True)
class OutboxState(Generic[T]):
    told: Told[T] = field(default_factory=Told)
    pending: Frozen[T] | None = None


@dataclass(frozen=True, slots=True)
class Draft(Generic[T]):
    """What to do now. Without a body nothing is posted, and `announced` holds at once."""

    announced: T | None
    body: bytes | None = None
    id: str = ""
    is_relayed: bool = False


@dataclass(frozen=True)
class Outbox(Generic[T]):
    key: Key
    destination: Destination
    documents: Documents
    objects: Objects
    webhooks: Webhooks
    telemetry: Telemetry
    after_post: Callable[[], None] = lambda: None
    stored_as: type[OutboxState[T]] = OutboxState[Any]
    # Takes a relayed body and its id in the webhook's place. False means that it does not count as announced.
    relay: Callable[[bytes, str], bool] | None = None

    def deliver(self, compose: Callable[[Told[T]], Draft[T] | None]) -> T | None:
        """Finish any message that is under way, then act on what `compose` makes of all that has been told.

        Even a silent draft is written. Of two workers that read the same state one then has to think again,
        so neither can act on a view that the other has made stale. Returns what stands announced afterwards.
        """
        for _ in range(SWAP_ATTEMPTS):
            with suppress(Conflict):
                read = self._finish_pending(self.documents.read(self.key, self.stored_as))
                told = read.value.told if read.value else Told()
                if draft := compose(told):
                    self._act(read, told, draft)
                return (draft or told).announced
        raise Conflict

    def _act(self, read: Document[OutboxState[T]], told: Told[T], draft: Draft[T]) -> None:
        if draft.body is None:
            self.documents.swap(read, OutboxState(replace(told, announced=draft.announced)))
            return
        body_key = storage.message_key(draft.body)
        self.objects.create(body_key, draft.body, "application/json")
        now, kind = clock.now(), RELAYED if draft.is_relayed else self.destination.kind
        frozen = Frozen(draft.id, kind, body_key, draft.announced, now, now + LEASE_SECONDS)
        self._post(self.documents.swap(read, OutboxState(told, frozen)), told, frozen, draft.body)

    def _finish_pending(self, read: Document[OutboxState[T]]) -> Document[OutboxState[T]]:
        """It may be another run's. Sending that first keeps the messages in order."""
        if read.value is None or read.value.pending is None:
            return read
        told, frozen, now = read.value.told, read.value.pending, clock.now()
        if frozen.leased_until > now:
            raise Busy
        kinds = (self.destination.kind, RELAYED) if self.relay else (self.destination.kind,)
        is_usable = frozen.kind in kinds and now - frozen.frozen_at < _STALE_SECONDS
        if is_usable and (body := self.objects.read(frozen.body_key)):
            leased = replace(frozen, leased_until=now + LEASE_SECONDS)
            # A refusal is for the message's own pointer to report, which composes it anew.
            with suppress(Refused, UsageError):
                self._post(self.documents.swap(read, OutboxState(told, leased)), told, leased, body)
        else:
            self.documents.swap(read, OutboxState(told))
        read = self.documents.read(self.key, self.stored_as)
        if read.value and read.value.pending:
            raise Conflict
        return read

    def _post(self, leased: Document[OutboxState[T]], told: Told[T], frozen: Frozen[T], body: bytes) -> None:
        try:
            is_announced = self._hand_over(frozen, body)
        except (RetryLater, NotYet) as fault:
            with suppress(Conflict):
                self.documents.swap(leased, OutboxState(told, replace(frozen, leased_until=0)))
            raise NotYet(str(fault), fault.seconds or 0) from None
        except (Refused, UsageError):
            with suppress(Conflict):
                self.documents.swap(leased, OutboxState(told))
            raise
        self.after_post()
        self._mark_sent(leased, frozen, Told(frozen.announces, clock.now()) if is_announced else told)

    def _hand_over(self, frozen: Frozen[T], body: bytes) -> bool:
        if self.relay and frozen.kind == RELAYED:
            return self.relay(body, frozen.id)
        self.webhooks.post(self.destination, body, frozen.id)
        self.telemetry.info("posted", message_id=frozen.id)
        self.telemetry.count("MessagesPosted")
        return True

    def _mark_sent(self, leased: Document[OutboxState[T]], frozen: Frozen[T], told: Told[T]) -> None:
        sent = OutboxState(told)

        def unless_done(state: OutboxState[T] | None) -> OutboxState[T]:
            return sent if state is None or (state.pending and state.pending.id == frozen.id) else state

        try:
            self.documents.swap(leased, sent)
        except Conflict:  # the lease ran out, and another worker took the message over
            self.documents.update(self.key, self.stored_as, unless_done)
