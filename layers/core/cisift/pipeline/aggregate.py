"""The second step: a result joins its run, and the run is reported and remembered."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from cisift.judge.report import Merged, build_report, identify, lane, merge, summarize
from cisift.model.codec import from_json, to_json
from cisift.model.config import Config
from cisift.model.history import RunSummary
from cisift.model.result import Result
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
        placement = self.index.place(pointer, RunRef(*identify(result)), result.digest)
        gone = replace(placement.archive, result=None)
        for run in (*placement.former_runs, placement.run):
            self.telemetry.concerns(job=run.job, run_id=run.id, attempt=run.attempt)
            archives = self.index.enter(run, pointer.upload, placement.archive if run == placement.run else gone)
            stored = self._settle(run, archives, stored_config, {pointer.result: result})
            if not pointer.quiet:
                # Also when the run was committed: whoever did that may have died before sending this.
                for due in self._due(run, stored):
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
        merged = self._merge(archives, at_hand, stored_config.config)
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

    def _merge(self, archives: RunArchives, at_hand: dict[str, Result], config: Config) -> Merged:
        expired = []

        def one_at_a_time() -> Iterator[Result]:
            for key in sorted(key for _, key in archives.current()):
                if result := at_hand.get(key) or self._result(key):
                    yield result
                else:
                    expired.append(key)

        merged = merge(one_at_a_time(), config)
        if expired:
            merged.note_lost_archives(f"{len(expired)} of them have expired, and are no longer counted")
        if archives.overflowed:
            merged.note_lost_archives(f"those past the limit of {MAX_ARCHIVES} for one run are not counted")
        return merged

    def _result(self, key: str) -> Result | None:
        data = self.objects.read(key)
        return from_json(Result, data) if data else None
