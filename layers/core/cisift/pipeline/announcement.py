"""One report on one route: whether it is news for its branch or pull request, and the message if it is."""

from collections.abc import Callable
from dataclasses import dataclass

from cisift.judge.announce import Announced, decide, is_overtaken, news_of, routes_for
from cisift.judge.report import lane
from cisift.model.codec import to_json
from cisift.model.config import Config
from cisift.model.history import RunSummary
from cisift.model.report import Report
from cisift.pipeline import storage
from cisift.pipeline.channel import Channel, Relayed
from cisift.pipeline.history import HistoryStore
from cisift.pipeline.outbox import Draft, OutboxState, Told
from cisift.pipeline.pointers import RunRef
from cisift.pipeline.ports import Key, NotYet
from cisift.pipeline.sender import Sender
from cisift.present.summary import summarize_report


@dataclass(frozen=True)
class Announcement:
    run: RunRef
    report: Report
    revision: int
    report_url: str
    config: Config
    history: HistoryStore
    sender: Sender
    channel: Channel
    is_overdue: bool  # the wait for its missing parts is over
    wait_for_parts: Callable[[], None]

    def deliver(self) -> None:
        self.sender.outbox(
            storage.outbox_item(self.sender.route.name, self.run.job, lane(self.report.run, self.config)),
            stored_as=OutboxState[Announced],
            after_post=self._note_greeting,
            relay=self.channel.relay if self.sender.is_chat else None,
        ).deliver(self._compose)

    def _compose(self, told: Told[Announced]) -> Draft[Announced] | None:
        # Read after the outbox, so that a newer revision or run either shows here or has yet to pass the outbox.
        stored = self.history.read(self.run).value
        if stored and stored.summary is None and stored.revision > self.revision:
            self.sender.telemetry.info("silent", reason="removed")
            return None
        if stored is None or stored.summary is None or stored.revision != self.revision:
            raise NotYet("the run is being reported anew")
        name = self.sender.route.name
        failing = [name] if told.announced and told.announced.failure else []
        if all(each.name != name for each in routes_for(self.report, self.config, [name], failing=failing)):
            self.sender.telemetry.info("silent", reason="no_route")
            return Draft(told.announced)
        return self._draft(told, stored.summary, self.history.after(stored.summary, stored.lane))

    def _draft(self, told: Told[Announced], this: RunSummary, later_runs: list[RunSummary]) -> Draft[Announced]:
        sender = self.sender
        notify = sender.route.notify or self.config.notify
        is_quiet = sender.is_chat and notify == "changes"
        is_greeted = bool(sender.documents.read(self._greeting, bool).value)
        decision = decide(
            self.report,
            told.announced,
            notify=notify,
            first_ever=not is_greeted,
            overtaken=is_overtaken(self.report.run, this.at, later_runs, self.config),
            overdue=self.is_overdue,
            skip_inherited=is_quiet,
        )
        announced = decision.announced or told.announced
        if not decision.post:
            sender.telemetry.info("silent", reason=decision.occasion)
            if decision.occasion == "waiting":
                self.wait_for_parts()
            if is_greeted:
                self._note_greeting()  # or a job that stays green would be greeted again whenever this expires
            return Draft(announced)

        sender.telemetry.info("news", occasion=decision.occasion)
        message_id = self._message_id(told, decision.occasion)
        news = news_of(self.report, this.at, decision, told.announced, self.config)
        summary = summarize_report(self.report, report_url=self.report_url, occasion=decision.occasion)
        if is_quiet:
            return Draft(announced, to_json(Relayed(self.run, news, summary)), message_id, is_relayed=True)
        if not sender.admit(message_id, is_urgent=news.is_urgent):
            return Draft(told.announced)  # it stays unannounced, so the lane's next run can still be news
        return Draft(announced, sender.render(summary, self.report), message_id)

    def _message_id(self, told: Told[Announced], occasion: str) -> str:
        """The same when a refused message is composed again, since an earlier try may have arrived after all."""
        # One revision can be news twice, if the run that was announced in between has been taken back.
        follows = told.posted_at if occasion == "update" else None
        return "msg_" + storage.short_hash(self.sender.route.name, self.run, self.revision, follows)

    @property
    def _greeting(self) -> Key:
        return storage.greeting_item(self.sender.route.name, self.run.job)

    def _note_greeting(self) -> None:
        self.sender.documents.overwrite(self._greeting, True)
