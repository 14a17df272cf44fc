"""Sorts a job's history into the sets of runs that a report compares with."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from cisift.match.masks import FINGERPRINT_VERSION
from cisift.model.config import Config
from cisift.model.history import History, Occurrence, RunSummary
from cisift.model.run import Run

WINDOW_RUNS = 50
BASELINE_RUNS = 10

_SHORTEST_COMMIT = 7

RunOrder = tuple[datetime, int, str, int]


def lane(run: Run, config: Config) -> str:
    """The branch or pull request that a run belongs to, as "branch:main" or "pr:12"."""
    if run.pull_request:
        return f"pr:{run.pull_request}"
    return f"branch:{run.branch}" if run.branch else default_lane(config)


def default_lane(config: Config) -> str:
    return f"branch:{config.default_branch or 'main'}"


def run_order(run: Run, at: str) -> RunOrder:
    """Sorts runs from oldest to newest. Within one instant run 9 comes before run 10."""
    moment = datetime.fromisoformat(at)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC), len(run.id), run.id, run.attempt


def same_commit(one: str | None, other: str | None) -> bool:
    if not one or not other:
        return False
    short, full = sorted((one.lower(), other.lower()), key=len)
    return short == full or (len(short) >= _SHORTEST_COMMIT and full.startswith(short))


class KnownRun:
    """A stored run, with its findings by fingerprint."""

    def __init__(self, summary: RunSummary, config: Config) -> None:
        self.summary = summary
        self.run = summary.run
        self.lane = lane(summary.run, config)
        self.has = {occurrence.fingerprint: occurrence for occurrence in summary.occurrences}

    def failed_test(self, fingerprint: str) -> bool:
        occurrence = self.has.get(fingerprint)
        return occurrence is not None and occurrence.kind == "test" and not occurrence.flaky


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

    def __init__(self, run: Run, history: History, config: Config, at: str | None) -> None:
        at = at or run.finished_at
        self.all = oldest_first(
            (
                summary
                for summary in history.runs
                if summary.fingerprint_version == FINGERPRINT_VERSION
                and (summary.run.id, summary.run.attempt) != (run.id, run.attempt)
                and (at is None or run_order(summary.run, summary.at) < run_order(run, at))
            ),
            config,
        )
        own_lane = lane(run, config)
        self.own = [known for known in self.all if known.lane == own_lane][-WINDOW_RUNS:]
        self.default = [known for known in self.all if known.lane == default_lane(config)][-WINDOW_RUNS:]
        self.earlier = self.own if own_lane == default_lane(config) else self.default + self.own
        self.other_pull_requests = [known for known in self.all if known.run.pull_request and known.lane != own_lane]
        self.baseline = pick_baseline(self.all, config, own_lane)
        self.familiar_lines = frozenset(line for known in self.baseline for line in known.summary.line_hashes)
