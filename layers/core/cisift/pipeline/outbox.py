"""Delivers one message at a time: freeze it, take a lease, post it, mark it sent.

A crash just after the post repeats the message, byte for byte. Nothing loses it.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from cisift.judge.announce import Announced
from cisift.model.errors import UsageError
from cisift.pipeline import clock, storage
from cisift.pipeline.documents import SWAP_ATTEMPTS, Document, Documents
from cisift.pipeline.ports import Conflict, Destination, Key, NotYet, Objects, Telemetry, Webhooks
from cisift.present.chat import Refused, RetryLater

LEASE_SECONDS = 75  # longer than the function can run

# By then its own pointer has left the queue, and a message that always fails must not block those behind it.
_STALE_SECONDS = 2 * 3600


@dataclass(frozen=True, slots=True)
class Told:
    """What a route has been sent through one outbox."""

    announced: Announced | None = None
    posted_at: float | None = None


@dataclass(frozen=True, slots=True)
class Frozen:
    id: str
    kind: str
    body_key: str
    announces: Announced | None
    frozen_at: float
    leased_until: float


@dataclass(frozen=True, slots=True)
class OutboxState:
    told: Told = Told()
    pending: Frozen | None = None


@dataclass(frozen=True, slots=True)
class Draft:
    """What to do now. Without a body nothing is posted, and `announced` holds at once."""

    announced: Announced | None
    body: bytes | None = None
    id: str = ""


@dataclass(frozen=True)
class Outbox:
    key: Key
    destination: Destination
    documents: Documents
    objects: Objects
    webhooks: Webhooks
    telemetry: Telemetry
    after_post: Callable[[], None] = lambda: None

    def deliver(self, compose: Callable[[Told], Draft | None]) -> None:
        """Finish any message that is under way, then act on what `compose` makes of all that has been told.

        Even a silent draft is written. Of two workers that read the same state one then has to think again,
        so neither can act on a view that the other has made stale.
        """
        for _ in range(SWAP_ATTEMPTS):
            with suppress(Conflict):
                read = self._finish_pending(self.documents.read(self.key, OutboxState))
                told = read.value.told if read.value else Told()
                if draft := compose(told):
                    self._act(read, told, draft)
                return
        raise Conflict

    def _act(self, read: Document[OutboxState], told: Told, draft: Draft) -> None:
        if draft.body is None:
            self.documents.swap(read, OutboxState(replace(told, announced=draft.announced)))
            return
        body_key = storage.message_key(draft.body)
        self.objects.create(body_key, draft.body, "application/json")
        now = clock.now()
        frozen = Frozen(draft.id, self.destination.kind, body_key, draft.announced, now, now + LEASE_SECONDS)
        self._post(self.documents.swap(read, OutboxState(told, frozen)), told, frozen, draft.body)

    def _finish_pending(self, read: Document[OutboxState]) -> Document[OutboxState]:
        """It may be another run's. Sending that first keeps the messages in order."""
        if read.value is None or read.value.pending is None:
            return read
        told, frozen, now = read.value.told, read.value.pending, clock.now()
        if frozen.leased_until > now:
            raise NotYet("another worker is posting to this route")
        is_usable = frozen.kind == self.destination.kind and now - frozen.frozen_at < _STALE_SECONDS
        if is_usable and (body := self.objects.read(frozen.body_key)):
            leased = replace(frozen, leased_until=now + LEASE_SECONDS)
            # A refusal is for the message's own pointer to report, which composes it anew.
            with suppress(Refused, UsageError):
                self._post(self.documents.swap(read, OutboxState(told, leased)), told, leased, body)
        else:
            self.documents.swap(read, OutboxState(told))
        read = self.documents.read(self.key, OutboxState)
        if read.value and read.value.pending:
            raise Conflict
        return read

    def _post(self, leased: Document[OutboxState], told: Told, frozen: Frozen, body: bytes) -> None:
        try:
            self.webhooks.post(self.destination, body, frozen.id)
        except RetryLater as fault:
            with suppress(Conflict):
                self.documents.swap(leased, OutboxState(told, replace(frozen, leased_until=0)))
            raise NotYet(str(fault), fault.seconds or 0) from None
        except (Refused, UsageError):
            with suppress(Conflict):
                self.documents.swap(leased, OutboxState(told))
            raise
        self.telemetry.info("posted", message_id=frozen.id)
        self.telemetry.count("MessagesPosted")
        self.after_post()
        self._mark_sent(leased, frozen)

    def _mark_sent(self, leased: Document[OutboxState], frozen: Frozen) -> None:
        sent = OutboxState(Told(frozen.announces, clock.now()))

        def unless_done(state: OutboxState | None) -> OutboxState:
            return sent if state is None or (state.pending and state.pending.id == frozen.id) else state

        try:
            self.documents.swap(leased, sent)
        except Conflict:  # the lease ran out, and another worker took the message over
            self.documents.update(self.key, OutboxState, unless_done)
