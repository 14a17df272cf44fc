"""Sorts a job's history into the sets of runs that a report compares with."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import lru_cache

from cisift.match.masks import FINGERPRINT_VERSION
from cisift.model.config import Config
from cisift.model.history import History, Occurrence, RunSummary
from cisift.model.run import Run

WINDOW_RUNS = 50
BASELINE_RUNS = 10

_SHORTEST_COMMIT = 7
_WORD = re.compile(r"(?<![<\w])[A-Za-z]{3,}\b(?!…)")
_TELLING_WORDS = 4

RunOrder = tuple[datetime, int, str, int]


def lane(run: Run, config: Config) -> str:
    """The branch or pull request that a run belongs to, as "branch:main" or "pr:12"."""
    if run.pull_request:
        return f"pr:{run.pull_request}"
    return f"branch:{run.branch}" if run.branch else default_lane(config)


def default_lane(config: Config) -> str:
    return f"branch:{config.default_branch_name}"


def run_order(run: Run, at: str) -> RunOrder:
    """Sorts runs from oldest to newest. Within one instant run 9 comes before run 10."""
    moment = datetime.fromisoformat(at)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC), len(run.id), run.id, run.attempt


def same_code(one: Run, other: Run) -> bool:
    """The same commit, perhaps shortened. Where no commit is known, another attempt of the same run."""
    if not one.commit or not other.commit:
        return code_key(one) == code_key(other)
    short, full = sorted((one.commit.lower(), other.commit.lower()), key=len)
    return short == full or (len(short) >= _SHORTEST_COMMIT and full.startswith(short))


def code_key(run: Run) -> str:
    """Runs of the same code share it."""
    return run.commit[:_SHORTEST_COMMIT].lower() if run.commit else f"run {run.id}"


class KnownRun:
    """A stored run, with its findings by fingerprint."""

    def __init__(self, summary: RunSummary, config: Config) -> None:
        self.summary = summary
        self.run = summary.run
        self.lane = lane(summary.run, config)
        self.has = {fingerprint: _unnamed(incidents) for fingerprint, incidents in summary.others.items()}
        self.has |= {occurrence.fingerprint: occurrence for occurrence in summary.occurrences}

    @property
    def shows_absence(self) -> bool:
        """A run that was cancelled, could not be read or still waits for archives does not end a streak."""
        if self.run.outcome == "unknown":
            return self.summary.complete and self.run.archives >= (self.run.parts or 0)
        return self.run.outcome != "aborted"

    def same_failure(self, failure: Occurrence) -> Occurrence | None:
        """Its own occurrence of that fingerprint, if that has the same cause too."""
        own = self.has.get(failure.fingerprint)
        if own is None or own.cause == failure.cause:
            return own
        if own.cause is None or failure.cause is None:
            older, newer = (own, failure) if own.cause is None else (failure, own)
            return own if all(word in newer.title for word in _first_words(older.title)) else None
        return None

    def got_past(self, failure: Occurrence) -> bool:
        """Of a passing run: whether it shows that the failure need not happen."""
        if failure.kind == "test":
            return not self.failed_test(failure.fingerprint)
        return failure.kind == "build" or (self.summary.complete and failure.fingerprint not in self.has)

    def failed_test(self, fingerprint: str) -> bool:
        occurrence = self.has.get(fingerprint)
        return occurrence is not None and occurrence.kind == "test" and not occurrence.flaky


@lru_cache(maxsize=1024)
def _unnamed(incidents: int) -> Occurrence:
    """Stands for any cause past the limit on findings, of which a run can remember thousands."""
    return Occurrence("", "error", "", incidents)


def _first_words(title: str) -> list[str]:
    """Format 1 stored no cause, so the first words of the message stand in. Its titles mask values as <n>."""
    return _WORD.findall(title.partition(": ")[2])[:_TELLING_WORDS]


def oldest_first(summaries: Iterable[RunSummary], config: Config) -> list[KnownRun]:
    """Each run once, though it may have been loaded through more than one window."""
    distinct = {(summary.run.id, summary.run.attempt): summary for summary in summaries}
    ordered = sorted(distinct.values(), key=lambda summary: run_order(summary.run, summary.at))
    return [KnownRun(summary, config) for summary in ordered]


def pick_baseline(runs: Sequence[KnownRun], config: Config, own_lane: str | None = None) -> list[KnownRun]:
    passing = [known for known in runs if known.run.outcome == "passed" and known.summary.complete]
    on_default_branch = [known for known in passing if known.lane == default_lane(config)]
    on_any_branch = [known for known in passing if not known.run.pull_request or known.lane == own_lane]
    return (on_default_branch or on_any_branch)[-BASELINE_RUNS:]


def usual_occurrences(fingerprint: str, baseline: Sequence[KnownRun]) -> list[Occurrence]:
    """The baseline's occurrences of a finding if half of its runs or more have it, else none."""
    found = [known.has[fingerprint] for known in baseline if fingerprint in known.has]
    return found if 2 * len(found) >= len(baseline) else []


def causes_of(known: KnownRun, baseline: Sequence[KnownRun]) -> list[Occurrence]:
    """What a stored run's report would not fold: failed tests and build causes first."""
    notable = [
        occurrence
        for occurrence in known.summary.occurrences
        if not (occurrence.noise or occurrence.flaky)
        and (occurrence.kind == "test" or not usual_occurrences(occurrence.fingerprint, baseline))
    ]
    causes = [occurrence for occurrence in notable if not occurrence.spare]
    if known.run.outcome == "failed" and not any(cause.kind in ("test", "build") for cause in causes):
        # The blocks chosen without a baseline are in passing runs too, so the best of the others is the cause.
        return [occurrence for occurrence in notable if occurrence.spare][:1] + causes
    return causes


class Past:
    """The runs that came before one run, each list oldest first."""

    def __init__(self, run: Run, earlier: Sequence[KnownRun], config: Config) -> None:
        self.all = list(earlier)
        own_lane = lane(run, config)
        self.own = [known for known in self.all if known.lane == own_lane][-WINDOW_RUNS:]
        self.default = [known for known in self.all if known.lane == default_lane(config)][-WINDOW_RUNS:]
        self.earlier = self.own if own_lane == default_lane(config) else self.default + self.own
        self.other_pull_requests = [known for known in self.all if known.run.pull_request and known.lane != own_lane]
        self.baseline = pick_baseline(self.all, config, own_lane)
        self.familiar_lines = frozenset(line for known in self.baseline for line in known.summary.line_hashes)

    @classmethod
    def of(cls, run: Run, history: History, config: Config, at: str | None) -> "Past":
        """`at` places the run in `history`, of which only earlier runs count."""
        at = at or run.finished_at
        earlier = (
            summary
            for summary in history.runs
            if summary.fingerprint_version == FINGERPRINT_VERSION
            and (summary.run.id, summary.run.attempt) != (run.id, run.attempt)
            and (at is None or run_order(summary.run, summary.at) < run_order(run, at))
        )
        return cls(run, oldest_first(earlier, config), config)

    def times_seen(self, fingerprint: str) -> int:
        return sum(fingerprint in known.has for known in self.earlier or self.baseline)
