"""A chat route's one outbox for all jobs. The outbox of each lane relays its messages here, in place of posting them.

So a lane's messages keep their order and their retries, and here they meet what the other lanes have said: one is
posted as it is, becomes an all-clear, or has been told already.
"""

import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from cisift.judge.announce import News, Stories, tell, tell_spread
from cisift.model.codec import from_json, to_json
from cisift.pipeline import clock, storage
from cisift.pipeline.outbox import Draft, OutboxState, Told
from cisift.pipeline.pointers import ReportPointer, RunRef
from cisift.pipeline.ports import Busy, Conflict, Queue
from cisift.pipeline.sender import Sender
from cisift.present.summary import Summary
from cisift.present.summary.stories import all_clear, spread

GATHERING_SECONDS = 300  # before a spread is posted, so that its one message can name more than two jobs

_REMEMBERED_MESSAGES = 300
_SHORT_WAITS = 8


@dataclass(frozen=True, slots=True)
class Relayed:
    """A lane's message, before it is put into a service's format."""

    run: RunRef
    news: News
    summary: Summary


@dataclass(frozen=True, slots=True)
class ChannelMemory:
    stories: Stories = field(default_factory=Stories)
    handled: tuple[str, ...] = ()  # message ids, since a lane relays a message again until it has marked it sent


@dataclass(frozen=True)
class Channel:
    sender: Sender
    reports: Queue

    def relay(self, body: bytes, message_id: str) -> bool:
        """False if it was held back, and so its lane must not count it as announced."""
        message = from_json(Relayed, body)
        memory = self._deliver(partial(self._compose, message, message_id))
        # Also when it had been handled: whoever did that may have died before sending this.
        if due := tell_spread(memory.stories, message.news.causes)[0]:
            causes = tuple(story.cause for story in due)
            pointer = ReportPointer(run=message.run, route=self.sender.route.name, spread_of=causes)
            self.reports.send(to_json(pointer), delay=GATHERING_SECONDS)
        return message_id in memory.handled

    def post_spread(self, pointer: ReportPointer, report_url: str) -> None:
        self._deliver(partial(self._compose_spread, pointer, report_url))

    def _compose(self, message: Relayed, message_id: str, told: Told[ChannelMemory]) -> Draft[ChannelMemory] | None:
        memory = told.announced or ChannelMemory()
        if message_id in memory.handled:
            return None
        if message.news.occasion == "first" and told.posted_at is not None:
            self.sender.telemetry.info("silent", reason="greeted")
            return None
        telling, stories = tell(memory.stories, message.news)
        memory = ChannelMemory(stories, (*memory.handled, message_id)[-_REMEMBERED_MESSAGES:])
        if telling.form in ("same_story", "still_red"):
            self.sender.telemetry.info("silent", reason=telling.form)
            return Draft(memory)
        if not self.sender.admit(message_id, is_urgent=message.news.is_urgent):
            return None
        is_over = telling.form == "all_clear"
        summary = all_clear(telling.ended, message.news, message.summary) if is_over else message.summary
        return Draft(memory, self.sender.render(summary), message_id)

    def _compose_spread(
        self, pointer: ReportPointer, report_url: str, told: Told[ChannelMemory]
    ) -> Draft[ChannelMemory] | None:
        memory = told.announced or ChannelMemory()
        due, stories = tell_spread(memory.stories, pointer.spread_of)
        message_id = "msg_" + storage.short_hash(self.sender.route.name, [(s.cause, s.last_told) for s in due])
        if not (due and self.sender.admit(message_id, is_urgent=any(story.red_jobs() for story in due))):
            return None
        body = self.sender.render(spread(due, report_url))
        return Draft(replace(memory, stories=stories), body, message_id)

    def _deliver(self, compose: Callable[[Told[ChannelMemory]], Draft[ChannelMemory] | None]) -> ChannelMemory:
        outbox = self.sender.outbox(storage.channel_item(self.sender.route.name), stored_as=OutboxState[ChannelMemory])
        # In an outage all jobs come at once. Sent back to the queue, they would return at once too, and meet again.
        for _ in range(_SHORT_WAITS):
            with suppress(Busy, Conflict):
                return outbox.deliver(compose) or ChannelMemory()
            clock.pause(random.uniform(0.2, 2))
        raise Busy
