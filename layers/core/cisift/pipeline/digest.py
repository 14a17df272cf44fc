"""The digest: aggregate_findings makes and stores an overview, and post_summary sends its gist to each route once."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from fnmatch import fnmatchcase

import orjson

from cisift.judge.trends.overview import build_overview
from cisift.model.codec import from_json, to_json
from cisift.model.config import Config
from cisift.model.history import Scope
from cisift.model.overview import Overview, timestamp
from cisift.pipeline import clock, storage
from cisift.pipeline.history import HistoryStore
from cisift.pipeline.outbox import Draft, Told
from cisift.pipeline.overview import read_tallies
from cisift.pipeline.pointers import DigestPointer
from cisift.pipeline.ports import Objects, Queue, Telemetry
from cisift.pipeline.report_links import ReportLinks
from cisift.pipeline.sender import Sender
from cisift.pipeline.stored_config import read_config
from cisift.present.chat.json_event import render_overview
from cisift.present.render.html import overview as page
from cisift.present.summary.overview import digest

Patterns = tuple[str, ...]  # of jobs; none means every job

_QUEUE_GROUP = "~digest"


def request_digest(aggregate_queue: Queue, name: str, scope: Scope) -> None:
    """A route is sent one digest of each name, however often that is requested."""
    aggregate_queue.send(to_json(DigestPointer(digest=name, scope=scope)), group=_QUEUE_GROUP)


def request_weekly_digest(aggregate_queue: Queue, scheduled_at: str) -> None:
    """Through the queue, for its retries, its failure queue and its alarms."""
    until = datetime.fromisoformat(scheduled_at)
    scope = Scope(since=int((until - timedelta(weeks=1)).timestamp()), until=int(until.timestamp()))
    request_digest(aggregate_queue, f"{until:%G-W%V}", scope)


def is_digest(message: str) -> bool:
    return "digest" in orjson.loads(message)


def jobs_of_route(config: Config, name: str, *, is_chat: bool) -> Patterns | None:
    """The jobs that a route's digest covers, or None if it gets none. Several entries may share a route's name."""
    entries = [route for route in config.routes if route.name == name]
    if not entries:
        return () if is_chat else None
    asking = [route for route in entries if (is_chat and not route.owners if route.digest is None else route.digest)]
    if not asking:
        return None
    return tuple(pattern for route in asking for pattern in route.jobs) if all(route.jobs for route in asking) else ()


@dataclass(frozen=True)
class DigestMaker:
    default_branch: str
    objects: Objects
    history: HistoryStore
    reports: Queue
    telemetry: Telemetry

    def handle(self, message: str) -> None:
        pointer = from_json(DigestPointer, message)
        self.telemetry.concerns(digest=pointer.digest)
        config = read_config(self.objects, self.telemetry, self.default_branch).config
        tallies = read_tallies(self.history, pointer.scope, config)
        # Only post_summary can read which routes are chats, so both are provided for.
        selections = {
            jobs_of_route(config, route.name, is_chat=is_chat) or ()
            for route in config.routes
            for is_chat in (True, False)
        }
        for patterns in sorted({(), *selections}):
            chosen = [each for each in tallies if not patterns or any(fnmatchcase(each.job, p) for p in patterns)]
            overview = build_overview(chosen, pointer.scope, config)
            html = page.render(overview).encode("utf-8", "replace")
            self.objects.create(
                storage.overview_key(pointer.digest, patterns, "html"), html, "text/html; charset=utf-8"
            )
            self.objects.create(
                storage.overview_key(pointer.digest, patterns, "json"), to_json(overview), "application/json"
            )
        self.reports.send(to_json(pointer), delay=0)


def post_digest(pointer: DigestPointer, config: Config, sender: Sender, links: ReportLinks) -> None:
    patterns = jobs_of_route(config, sender.route.name, is_chat=sender.is_chat)
    if patterns is None:
        sender.telemetry.info("silent", reason="no_route")
        return
    stored = sender.objects.read(storage.overview_key(pointer.digest, patterns, "json"))
    if stored is None:
        sender.telemetry.warning("skipped: the overview has expired, or the route's jobs have changed since")
        return
    overview = from_json(Overview, stored)
    if not (overview.runs or pointer.scope.up_to_now):  # whoever asks for one by hand gets an answer
        sender.telemetry.info("silent", reason="no_runs")
        return

    def compose(told: Told[None]) -> Draft[None] | None:
        if told.posted_at is not None:
            return None
        if sender.is_chat:
            link = links.of_page(storage.overview_key(pointer.digest, patterns, "html"), config)
            body = sender.render(digest(overview, link))
        else:
            body = render_overview(overview, timestamp(clock.now()))
        return Draft(None, body, "msg_" + storage.short_hash(sender.route.name, pointer.digest))

    sender.outbox(storage.digest_item(sender.route.name, pointer.digest)).deliver(compose)
