"""The third step: a report goes to each route that it concerns. Each route has its own pointer, retries and fate."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from cisift.judge.announce import routes_for
from cisift.model.codec import from_json, to_json
from cisift.model.config import Config, Route
from cisift.model.errors import UsageError
from cisift.model.report import Report
from cisift.pipeline.announcement import Announcement
from cisift.pipeline.channel import Channel
from cisift.pipeline.destinations import check_kind
from cisift.pipeline.digest import is_digest, post_digest
from cisift.pipeline.documents import Documents
from cisift.pipeline.history import HistoryStore
from cisift.pipeline.pointers import Countdown, DigestPointer, ReportPointer
from cisift.pipeline.ports import Destination, Objects, Queue, Telemetry, Webhooks
from cisift.pipeline.report_links import ReportLinks
from cisift.pipeline.sender import Sender
from cisift.pipeline.settings import PostSettings
from cisift.pipeline.stored_config import read_config
from cisift.pipeline.stored_reports import read_report
from cisift.present.chat import Refused

Pointer = ReportPointer | DigestPointer

_LONGEST_DELAY = 900  # that SQS allows


@dataclass(frozen=True)
class Poster:
    settings: PostSettings
    objects: Objects
    documents: Documents
    history: HistoryStore
    webhooks: Webhooks
    links: ReportLinks
    reports: Queue
    failures: Queue
    telemetry: Telemetry

    def handle(self, message: str) -> None:
        if is_digest(message):
            digest = replace(from_json(DigestPointer, message), problem=None)
            self.telemetry.concerns(digest=digest.digest)
            self._deliver(digest, partial(self._dispatch_digest, digest))
            return
        pointer = replace(from_json(ReportPointer, message), problem=None)
        self.telemetry.concerns(job=pointer.run.job, run_id=pointer.run.id, attempt=pointer.run.attempt)
        stored = read_report(self.objects, pointer.run)
        if stored is None:
            self.telemetry.warning("skipped: the report has expired or was deleted")
            return
        if pointer.countdown and pointer.countdown.revision != stored[1]:
            return
        if pointer.countdown and pointer.countdown.seconds_left:
            self._count_down(pointer, pointer.countdown)
            return
        self._deliver(pointer, partial(self._dispatch, pointer, *stored))

    def _deliver(self, pointer: Pointer, dispatch: Callable[[Config, Mapping[str, Destination]], None]) -> None:
        config = read_config(self.objects, self.telemetry, self.settings.default_branch).config
        tried: Mapping[str, Destination] | None = None
        problem = ""
        # The secret is cached, so a refusal may only mean that it has been mended since.
        for fresh in (False, True):
            try:
                destinations = self.webhooks.destinations(fresh=fresh)
                if not destinations:
                    raise UsageError("the webhook secret holds no URL yet")
                if destinations != tried:
                    tried = destinations
                    dispatch(config, destinations)
                    return
            except (Refused, UsageError) as refusal:
                problem = str(refusal)
        self.failures.send(to_json(replace(pointer, problem=problem)))
        self.telemetry.warning("refused", problem=problem)
        self.telemetry.count("MessagesRefused")

    def _count_down(self, pointer: ReportPointer, countdown: Countdown) -> None:
        delay = min(countdown.seconds_left, _LONGEST_DELAY)
        rest = replace(countdown, seconds_left=countdown.seconds_left - delay)
        self.reports.send(to_json(replace(pointer, countdown=rest)), delay=delay)

    def _dispatch(
        self,
        pointer: ReportPointer,
        report: Report,
        revision: int,
        config: Config,
        destinations: Mapping[str, Destination],
    ) -> None:
        # Whether a route has a failure standing is known only once its outbox is read.
        failing = [route.name for route in config.routes]
        routes = routes_for(report, config, list(destinations), failing=failing)
        if not (sender := self._sender(pointer, routes, destinations)):
            return
        channel = Channel(sender, self.reports)
        link = self.links.of_run(pointer.run, config)
        if pointer.spread_of:
            channel.post_spread(pointer, link)
            return
        countdown = Countdown(revision, config.parts_wait_minutes * 60)
        Announcement(
            run=pointer.run,
            report=report,
            revision=revision,
            report_url=link,
            config=config,
            history=self.history,
            sender=sender,
            channel=channel,
            is_overdue=pointer.countdown is not None,
            wait_for_parts=partial(self._count_down, replace(pointer, route=sender.route.name), countdown),
        ).deliver()

    def _dispatch_digest(self, pointer: DigestPointer, config: Config, destinations: Mapping[str, Destination]) -> None:
        if sender := self._sender(pointer, [Route(name) for name in destinations], destinations):
            post_digest(pointer, config, sender, self.links)

    def _sender(self, pointer: Pointer, routes: list[Route], destinations: Mapping[str, Destination]) -> Sender | None:
        """For the pointer's one route. If it has several, each is sent a pointer of its own instead."""
        routes = [route for route in routes if pointer.route in (None, route.name)]
        if len(routes) > 1:
            for route in routes:
                self.reports.send(to_json(replace(pointer, route=route.name)), delay=0)
            return None
        if not routes:
            self.telemetry.info("silent", reason="no_route")
            return None
        route = routes[0]
        self.telemetry.concerns(route=route.name)
        if route.name not in destinations:
            raise UsageError(f"the webhook secret has no route '{route.name}'")
        check_kind(destinations[route.name])
        return Sender(route, destinations[route.name], self.documents, self.objects, self.webhooks, self.telemetry)
