"""What it takes to post to one route: its outboxes, its format and its hourly cap."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any

from cisift.model.config import Route
from cisift.model.report import Report
from cisift.pipeline import clock, hourly_cap, storage
from cisift.pipeline.documents import Documents
from cisift.pipeline.outbox import Draft, Outbox, Told
from cisift.pipeline.ports import Destination, Key, Objects, Telemetry, Webhooks
from cisift.present import chat
from cisift.present.summary import Summary, notice

_CHAT_CAP = 30


@dataclass(frozen=True)
class Sender:
    route: Route
    destination: Destination
    documents: Documents
    objects: Objects
    webhooks: Webhooks
    telemetry: Telemetry

    @property
    def is_chat(self) -> bool:
        return self.destination.kind != "json"

    def outbox(self, key: Key, **options: Any) -> Outbox[Any]:
        return Outbox(key, self.destination, self.documents, self.objects, self.webhooks, self.telemetry, **options)

    def render(self, summary: Summary, report: Report | None = None) -> bytes:
        timestamp = datetime.fromtimestamp(clock.now(), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        return chat.render(self.destination.kind, summary, report, timestamp=timestamp)

    def admit(self, message_id: str, *, is_urgent: bool) -> bool:
        """Whether the hourly cap lets a message through. If not, the route hears of that once an hour."""
        cap = self.route.max_per_hour or (_CHAT_CAP if self.is_chat else None)
        if cap is None or hourly_cap.admit(self.documents, self.route.name, cap, message_id) or is_urgent:
            return True
        self.telemetry.warning("silent", reason="capped")
        self.telemetry.count("MessagesCapped")
        self.outbox(storage.notice_item(self.route.name)).deliver(partial(self._compose_notice, cap, message_id))
        return False

    def _compose_notice(self, cap: int, held_back: str, told: Told[None]) -> Draft[None] | None:
        if told.posted_at is not None and clock.now() - told.posted_at < hourly_cap.HOUR:
            return None
        text = (
            f"Route {self.route.name} has reached its cap of {cap} an hour, so further messages are held back, "
            "except for a new cause on the default branch. Every run is still analyzed: 'cisift history' lists them."
        )
        return Draft(None, self.render(notice(text)), f"{held_back}_cap")
