"""A job's runs and mutes in the table. What one archive reads does not depend on how many runs are stored."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import partial
from itertools import islice, takewhile

from cisift.judge.report import BASELINE_RUNS, WINDOW_RUNS, run_order
from cisift.judge.report import lane as lane_of
from cisift.judge.report.past import default_lane as default_lane_of
from cisift.model.codec import from_json
from cisift.model.config import Config
from cisift.model.history import History, Mute, RunSummary
from cisift.pipeline import clock, storage
from cisift.pipeline.documents import DEFAULT_RETENTION_DAYS, SWAP_ATTEMPTS, Document, Documents
from cisift.pipeline.pointers import RunRef
from cisift.pipeline.ports import Conflict, Item, Key, Table

_VERDICTS = ("passed", "failed")
_BRANCHES, _PULL_REQUESTS = "branch#", "pr#"
_LONGEST_ID_IN_KEY = 150  # of four bytes each at worst, and a sort key holds 1,024
_REMEMBERED_LANES = 5
_RUNS_AT_ONCE = 100


@dataclass(frozen=True, slots=True)
class StoredRun:
    """Writing this commits a revision of a run: until then, readers ignore its archives and its report."""

    revision: int
    summary: RunSummary | None  # None once all its archives have been replaced by those of other runs
    lane: str = ""
    verdict_lanes: tuple[str, ...] = ()  # where earlier revisions passed or failed, and so may have overtaken a run


class HistoryStore:
    def __init__(self, table: Table, retention_days: int = DEFAULT_RETENTION_DAYS) -> None:
        self._documents = Documents(table, retention_days)

    def jobs(self, pattern: str = "*") -> list[str]:
        """Those that match, and still have a run."""
        return [name for name in self.job_names(pattern) if self._newest(name, "by_time", "", 1)]

    def job_names(self, pattern: str) -> list[str]:
        """Those that match a glob pattern, or are named just so."""
        names = (from_json(str, job.data) for job in self._documents.descending(storage.JOBS_PARTITION, "", page=1000))
        return sorted(name for name in names if name == pattern or fnmatchcase(name, pattern))

    def between(self, job: str, since: float, until: float | None, lane: str) -> list[RunSummary]:
        """All runs of that time and the last few of one lane before it, without their line hashes."""
        entries = partial(self._documents.descending, storage.job_partition(job))
        low, high = _sortable(since), None if until is None else _sortable(until)
        keys = [
            item.key
            for kind in (_BRANCHES, _PULL_REQUESTS)
            for item in entries(kind, down_to=low, up_to=high, index="by_time", page=1000)
        ]
        if keys:
            earlier = entries(_lane_prefix(lane), up_to=low, index="by_lane", page=BASELINE_RUNS)
            keys += (item.key for item in islice(earlier, BASELINE_RUNS))
        # A batch at a time, since the line hashes are most of a run's size.
        batches = (keys[start : start + _RUNS_AT_ONCE] for start in range(0, len(keys), _RUNS_AT_ONCE))
        return [replace(summary, line_hashes=[]) for batch in batches for summary in self._summaries(batch)]

    def runs(self, job: str, *, lane: str | None = None, limit: int = WINDOW_RUNS) -> list[RunSummary]:
        """Newest first, of one lane or of all."""
        if lane is not None:
            return self._summaries(self._newest(job, "by_lane", _lane_prefix(lane), limit))
        keys = [key for kind in (_BRANCHES, _PULL_REQUESTS) for key in self._newest(job, "by_time", kind, limit)]
        return sorted(self._summaries(keys), key=lambda each: run_order(each.run, each.at), reverse=True)[:limit]

    def attempts(self, job: str, run_id: str) -> list[int]:
        partition, first = storage.run_item(job, run_id, 1)
        items = self._documents.descending(partition, first.removesuffix("1"))
        return [int(item.key.sort.rpartition("#")[2]) for item in items if item.tag]

    def before(self, summary: RunSummary, config: Config) -> History:
        """All that the report of this run is compared with."""
        job = summary.run.job
        own_lane, default_lane = lane_of(summary.run, config), default_lane_of(config)

        def earlier(index: str, prefix: str, count: int) -> list[Key]:
            return self._newest(job, index, prefix, count, before=summary)

        keys = earlier("by_lane", _lane_prefix(own_lane), WINDOW_RUNS)
        if own_lane != default_lane:
            keys += earlier("by_lane", _lane_prefix(default_lane), WINDOW_RUNS)
        # A flake that was proved on any branch or pull request counts here too.
        keys += earlier("by_time", _PULL_REQUESTS, WINDOW_RUNS) + earlier("by_time", _BRANCHES, WINDOW_RUNS)
        baseline = earlier("passing_by_lane", _lane_prefix(default_lane), BASELINE_RUNS)
        keys += baseline or earlier("passing_by_time", _BRANCHES, BASELINE_RUNS)
        return History(runs=self._summaries(keys), mutes=self.mutes(job))

    def after(self, summary: RunSummary, lane: str) -> list[RunSummary]:
        """Of the lane's later runs, those that may overtake this one: the newest, and the newest with a verdict."""
        own = _lane_prefix(lane) + _position(summary)
        keys: list[Key] = []
        for item in takewhile(lambda item: item.positions["by_lane"] > own, self._lane_entries(summary.run.job, lane)):
            if item.tag in _VERDICTS:
                return self._summaries([*keys, item.key])
            keys = keys or [item.key]
        return self._summaries(keys)

    def latest_verdict(self, job: str, lane: str) -> RunRef | None:
        keys = islice((item.key for item in self._lane_entries(job, lane) if item.tag in _VERDICTS), 1)
        return next((RunRef(job, each.run.id, each.run.attempt) for each in self._summaries(list(keys))), None)

    def read(self, run: RunRef) -> Document[StoredRun]:
        return self._documents.read(storage.run_item(run.job, run.id, run.attempt), StoredRun)

    def commit(self, read: Document[StoredRun], revision: int, summary: RunSummary | None, lane: str) -> StoredRun:
        """Store a revision unless a later one is there, and return whichever stands."""
        if summary:
            self._documents.overwrite(storage.job_item(summary.run.job), summary.run.job)
        for _ in range(SWAP_ATTEMPTS):
            if read.value and read.value.revision >= revision:
                return read.value
            stored = StoredRun(revision, summary, lane, _verdict_lanes(read.value))
            try:
                tag = summary.run.outcome if summary else ""
                self._documents.swap(read, stored, tag=tag, positions=_positions(summary, lane) if summary else None)
            except Conflict:
                read = self._documents.read(read.key, StoredRun)
            else:
                return stored
        raise Conflict

    def record(self, summary: RunSummary, lane: str) -> None:
        """Store a run that has no archives and no report."""
        read = self.read(RunRef(summary.run.job, summary.run.id, summary.run.attempt))
        self.commit(read, clock.microseconds(), summary, lane)

    def mutes(self, job: str) -> list[Mute]:
        items = self._documents.descending(storage.job_partition(job), storage.MUTE_PREFIX, page=1000)
        return [from_json(Mute, item.data) for item in items]

    def mute(self, job: str, mute: Mute) -> None:
        expires_at = int(datetime.fromisoformat(mute.expires_at).timestamp())
        self._documents.overwrite(storage.mute_item(job, mute.fingerprint), mute, expires_at=expires_at)

    def unmute(self, job: str, fingerprint: str) -> bool:
        """False if it was not muted."""
        key = storage.mute_item(job, fingerprint)
        was_muted = self._documents.read(key, Mute).value is not None
        self._documents.delete(key)
        return was_muted

    def _newest(self, job: str, index: str, prefix: str, count: int, before: RunSummary | None = None) -> list[Key]:
        partition, page = storage.job_partition(job), count + 1  # the run itself may be among them
        if before is None:
            return [
                item.key
                for item in islice(self._documents.descending(partition, prefix, index=index, page=page), count)
            ]
        itself = storage.run_item(job, before.run.id, before.run.attempt)
        items = self._documents.descending(partition, prefix, up_to=_position(before), index=index, page=page)
        return list(islice((item.key for item in items if item.key != itself), count))

    def _lane_entries(self, job: str, lane: str) -> Iterator[Item]:
        return self._documents.descending(storage.job_partition(job), _lane_prefix(lane), index="by_lane", page=10)

    def _summaries(self, keys: list[Key]) -> list[RunSummary]:
        return [stored.summary for stored in self._documents.read_many(keys, StoredRun) if stored.summary]


def _lane_prefix(lane: str) -> str:
    return f"{storage.safe_name(lane)}#"


def _sortable(seconds: float) -> str:
    return clock.sortable(datetime.fromtimestamp(seconds, UTC))


def _position(summary: RunSummary) -> str:
    """Sorts as `run_order` does."""
    run = summary.run
    return f"{clock.sortable(summary.at)}#{len(run.id):04}#{run.id[:_LONGEST_ID_IN_KEY]}#{run.attempt:09}"


def _positions(summary: RunSummary, lane: str) -> dict[str, str]:
    kind = _PULL_REQUESTS if summary.run.pull_request else _BRANCHES
    positions = {"by_lane": _lane_prefix(lane) + _position(summary), "by_time": kind + _position(summary)}
    if summary.run.outcome == "passed" and summary.complete and kind == _BRANCHES:
        positions |= {f"passing_{index}": position for index, position in positions.items()}
    return positions


def _verdict_lanes(earlier: StoredRun | None) -> tuple[str, ...]:
    if earlier is None:
        return ()
    if earlier.summary and earlier.summary.run.outcome in _VERDICTS and earlier.lane not in earlier.verdict_lanes:
        return (*earlier.verdict_lanes, earlier.lane)[-_REMEMBERED_LANES:]
    return earlier.verdict_lanes
