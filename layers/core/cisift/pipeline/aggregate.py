"""The second step: a result joins its run, and the run is reported and remembered."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from cisift.judge.report import Merged, build_report, lane, merge, summarize
from cisift.model.codec import from_json, to_json
from cisift.model.config import Config
from cisift.model.history import RunSummary
from cisift.model.result import Result
from cisift.model.run import RunFacts
from cisift.pipeline import clock
from cisift.pipeline.archive_index import MAX_ARCHIVES, ArchiveIndex, RunArchives
from cisift.pipeline.history import HistoryStore, StoredRun
from cisift.pipeline.pointers import ReportPointer, ResultPointer, RunRef
from cisift.pipeline.ports import Objects, Queue, Telemetry
from cisift.pipeline.settings import AggregateSettings
from cisift.pipeline.stored_config import StoredConfig, read_config
from cisift.pipeline.stored_reports import publish_report
from cisift.present.render import html


@dataclass(frozen=True)
class Aggregator:
    settings: AggregateSettings
    objects: Objects
    index: ArchiveIndex
    history: HistoryStore
    reports: Queue
    telemetry: Telemetry

    def handle(self, message: str) -> None:
        pointer = from_json(ResultPointer, message)
        self.telemetry.concerns(upload=pointer.upload)
        result = self._result(pointer.result)
        if result is None:
            self.telemetry.warning("skipped: the result has expired or was deleted", result=pointer.result)
            return
        stored_config = read_config(self.objects, self.telemetry, self.settings.default_branch)
        # A pointer to an older version settles the newest one, which makes every order end in the same place.
        placement = self.index.place(pointer, result)
        gone = replace(placement.archive, result=None)
        for holder in (*placement.former_runs, placement.run):
            archive = placement.archive if holder == placement.run else gone
            for run, archives in self.index.enter(holder, pointer.upload, archive).items():
                self.telemetry.concerns(job=run.job, run_id=run.id, attempt=run.attempt)
                stored = self._settle(run, archives, stored_config, {pointer.result: result})
                # Also when the run was committed: whoever did that may have died before sending this.
                for due in () if pointer.quiet else self._due(run, stored):
                    self.reports.send(to_json(ReportPointer(run=due)))
        if placement.former_runs:
            self.index.forget_former_runs(pointer.upload, placement)

    def _settle(
        self, run: RunRef, archives: RunArchives, stored_config: StoredConfig, at_hand: dict[str, Result]
    ) -> StoredRun:
        """Bring the run's report and its history item up to this revision of its archives."""
        committed = self.history.read(run)
        if committed.value and committed.value.revision >= archives.revision:
            self.telemetry.info("known")
            return committed.value
        merged = self._merge(run, archives, at_hand, stored_config.config)
        if not merged.run.archives:
            self.telemetry.info("removed: its archives were replaced by those of another run")
            return self.history.commit(committed, archives.revision, None, "")
        at = clock.sortable(merged.run.finished_at) if merged.run.finished_at else archives.current()[0][0]
        summary = summarize(merged, stored_config.config, at=at)
        self._publish(merged, summary, stored_config, archives.revision)
        stored = self.history.commit(committed, archives.revision, summary, lane(summary.run, stored_config.config))
        self.telemetry.info("reported", outcome=summary.run.outcome, archives=summary.run.archives)
        self.telemetry.count("RunsReported")
        return stored

    def _publish(self, merged: Merged, summary: RunSummary, stored_config: StoredConfig, revision: int) -> None:
        config = stored_config.config
        report = build_report(merged, self.history.before(summary, config), config, at=summary.at)
        if stored_config.problem:
            report.warnings.append(stored_config.problem)
        publish_report(self.objects, report, html.render(report), revision)

    def _due(self, run: RunRef, stored: StoredRun) -> list[RunRef]:
        """This run, and any that it silenced by overtaking it with a verdict that it may no longer have."""
        uncovered = [self.history.latest_verdict(run.job, each) for each in stored.verdict_lanes]
        return [due for due in dict.fromkeys([*uncovered, run if stored.summary else None]) if due]

    def _merge(self, run: RunRef, archives: RunArchives, at_hand: dict[str, Result], config: Config) -> Merged:
        expired = []

        def one_at_a_time() -> Iterator[Result]:
            for key in sorted(key for _, key in archives.current()):
                if result := at_hand.get(key) or self._result(key):
                    yield result
                else:
                    expired.append(key)
            if len(expired) < len(archives.current()):
                yield from self._inherited(run, archives, config)

        merged = merge(one_at_a_time(), config)
        if expired:
            merged.note_lost_archives(f"{len(expired)} of them have expired, and are no longer counted")
        if archives.overflowed:
            merged.note_lost_archives(f"those past the limit of {MAX_ARCHIVES} for one run are not counted")
            if merged.run.outcome == "unknown" and (merged.run.parts or 0) > merged.run.archives:
                # The parts that it lacks may well have come, so there is nothing to wait for.
                reason = f"it has more than {MAX_ARCHIVES} archives, which is the limit for one run"
                merged.run = replace(merged.run, parts=None, outcome_reason=reason)
        return merged

    def _inherited(self, run: RunRef, archives: RunArchives, config: Config) -> Iterator[Result]:
        """The parts that passed in the attempt before. They bring their verdict, but not its times or its link."""
        for _, key in archives.not_sent_again():
            if result := self._result(key):
                alone = merge([replace(result, facts=replace(result.facts, parts=None))], config).run
                if alone.outcome == "passed":
                    facts = RunFacts(run.job, run.id, run.attempt, "passed", alone.outcome_source)
                    yield replace(result, facts=replace(facts, parts=archives.parts()))

    def _result(self, key: str) -> Result | None:
        data = self.objects.read(key)
        return from_json(Result, data) if data else None
