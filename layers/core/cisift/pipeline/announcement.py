"""One report on one route: whether it is news there, and the message if it is."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial

from cisift.judge.announce import Announced, decide, is_overtaken, routes_for
from cisift.judge.report import lane
from cisift.model.config import Config, Route
from cisift.model.report import Report
from cisift.pipeline import clock, hourly_cap, storage
from cisift.pipeline.documents import Documents
from cisift.pipeline.history import HistoryStore
from cisift.pipeline.outbox import Draft, Outbox, Told
from cisift.pipeline.pointers import RunRef
from cisift.pipeline.ports import Destination, Key, NotYet, Objects, Telemetry, Webhooks
from cisift.present import chat
from cisift.present.summary import Summary, notice, summarize_report

_REMEMBERED_FAILURES = 2000  # bounds the item; a run with more failed tests than this is always news


@dataclass(frozen=True)
class Announcement:
    run: RunRef
    report: Report
    revision: int
    report_url: str
    config: Config
    route: Route
    destination: Destination
    documents: Documents
    history: HistoryStore
    objects: Objects
    webhooks: Webhooks
    telemetry: Telemetry

    def deliver(self) -> None:
        key = storage.outbox_item(self.route.name, self.run.job, lane(self.report.run, self.config))
        self._outbox(key, after_post=self._note_greeting).deliver(self._compose)

    def _compose(self, told: Told) -> Draft | None:
        # Read after the outbox, so that a newer revision or run either shows here or has yet to pass the outbox.
        stored = self.history.read(self.run).value
        if stored and stored.summary is None and stored.revision > self.revision:
            self.telemetry.info("silent", reason="removed")
            return None
        if stored is None or stored.summary is None or stored.revision != self.revision:
            raise NotYet("the run is being reported anew")
        failing = [self.route.name] if told.announced and told.announced.failure else []
        if all(
            each.name != self.route.name
            for each in routes_for(self.report, self.config, [self.route.name], failing=failing)
        ):
            self.telemetry.info("silent", reason="no_route")
            return Draft(told.announced)

        is_greeted = bool(self.documents.read(storage.greeting_item(self.route.name, self.run.job), bool).value)
        later_runs = self.history.after(stored.summary, stored.lane)
        decision = decide(
            self.report,
            told.announced,
            notify=self.route.notify or self.config.notify,
            first_ever=not is_greeted,
            overtaken=is_overtaken(self.report.run, stored.summary.at, later_runs, self.config),
        )
        announced = _bounded(decision.announced) if decision.announced else told.announced
        if not decision.post:
            self.telemetry.info("silent", reason=decision.occasion)
            if is_greeted:
                self._note_greeting()  # or a job that stays green would be greeted again whenever this expires
            return Draft(announced)

        message_id = self._message_id(told, decision.occasion)
        if not hourly_cap.admit(self.documents, self.route, message_id):
            self.telemetry.warning("silent", reason="capped")
            self.telemetry.count("MessagesCapped")
            self._outbox(storage.notice_item(self.route.name)).deliver(partial(self._compose_notice, message_id))
            return Draft(told.announced)  # it stays unannounced, so the lane's next run can still be news
        self.telemetry.info("news", occasion=decision.occasion)
        summary = summarize_report(self.report, report_url=self.report_url, occasion=decision.occasion)
        return Draft(announced, self._render(summary, self.report), message_id)

    def _message_id(self, told: Told, occasion: str) -> str:
        """The same when a refused message is composed again, since an earlier try may have arrived after all."""
        # One revision can be news twice, if the run that was announced in between has been taken back.
        follows = told.posted_at if occasion == "update" else None
        return "msg_" + storage.short_hash(self.route.name, self.run, self.revision, follows)

    def _compose_notice(self, held_back: str, told: Told) -> Draft | None:
        if told.posted_at is not None and clock.now() - told.posted_at < hourly_cap.HOUR:
            return None
        text = (
            f"Route {self.route.name} has reached its cap of {self.route.max_per_hour} an hour, so further messages "
            "are held back. Every run is still analyzed: 'cisift history' lists them."
        )
        return Draft(None, self._render(notice(text), None), f"{held_back}_cap")

    def _render(self, summary: Summary, report: Report | None) -> bytes:
        timestamp = datetime.fromtimestamp(clock.now(), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        return chat.render(self.destination.kind, summary, report, timestamp=timestamp)

    def _note_greeting(self) -> None:
        self.documents.overwrite(storage.greeting_item(self.route.name, self.run.job), True)

    def _outbox(self, key: Key, after_post: Callable[[], None] = lambda: None) -> Outbox:
        return Outbox(key, self.destination, self.documents, self.objects, self.webhooks, self.telemetry, after_post)


def _bounded(announced: Announced) -> Announced:
    cause, failure = announced.cause, announced.failure
    return replace(
        announced,
        cause=replace(cause, failures=cause.failures[:_REMEMBERED_FAILURES]),
        failure=failure and replace(failure, failures=failure.failures[:_REMEMBERED_FAILURES]),
    )
