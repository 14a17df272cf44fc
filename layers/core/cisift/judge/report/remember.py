"""Reduces a run to what later runs need to know of it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from cisift.judge.report.causes import choose_candidates, possible_build_causes
from cisift.judge.report.merge import Merged, merge
from cisift.match.masks import FINGERPRINT_VERSION
from cisift.model.config import Config
from cisift.model.history import History, Occurrence, RunSummary
from cisift.model.result import Candidate, Result
from cisift.model.run import Run

# Together these bound a summary, whatever the configured limit on findings.
_MAX_OCCURRENCES = 1000
_MAX_SPARE_BLOCKS = 60
_MAX_LINE_HASHES = 4000
_ALL_TITLES_BYTES = 32_000
_TITLE_BYTES = 200


def summarize(merged: Merged, config: Config, *, at: str) -> RunSummary:
    """The same for any history and any order of arrival, so late uploads leave the same facts."""
    limit = min(config.limits.findings, _MAX_OCCURRENCES)
    chosen = {c.fingerprint: c for c in choose_candidates(merged, frozenset(), limit) if not c.overflow}
    spare: dict[str, Candidate] = {}
    for cause in possible_build_causes(merged):
        if cause.fingerprint not in chosen and len(spare) < _MAX_SPARE_BLOCKS:
            spare.setdefault(cause.fingerprint, cause)
    title_bytes = min(_TITLE_BYTES, _ALL_TITLES_BYTES // max(len(chosen) + len(spare), 1))
    can_be_baseline = merged.run.outcome == "passed" and merged.result.coverage.complete
    return RunSummary(
        run=merged.run,
        at=at,
        complete=merged.result.coverage.complete,
        fingerprint_version=FINGERPRINT_VERSION,
        tests=merged.result.tests,
        occurrences=[
            Occurrence(
                fingerprint=candidate.fingerprint,
                kind=candidate.kind,
                title=_shorten(candidate.title, title_bytes),
                incidents=candidate.incidents,
                seconds=candidate.seconds,
                flaky=candidate.flaky,
                noise=candidate.fold_reason is not None,
                spare=candidate.fingerprint in spare,
            )
            for candidate in (chosen | spare).values()
        ],
        line_hashes=merged.result.line_hashes[:_MAX_LINE_HASHES] if can_be_baseline else [],
    )


def baseline_history(baselines: Sequence[Result], config: Config) -> History:
    """Passing runs of the default branch that came before any real run, whatever their own files say."""
    runs = []
    for number, result in enumerate(baselines, 1):
        at = datetime.min.replace(tzinfo=UTC) + timedelta(days=number)
        summary = summarize(merge([result], config, "passed"), config, at=at.isoformat(timespec="microseconds"))
        # No real run is attempt 0, so a baseline is never taken for the run that it is compared with.
        run_id = result.facts.run_id or f"baseline-{number}"
        run = Run(summary.run.job, run_id, attempt=0, outcome="passed", commit=summary.run.commit)
        runs.append(replace(summary, run=run))
    return History(runs=runs)


def _shorten(title: str, size: int) -> str:
    encoded = title.encode("utf-8", "replace")
    return title if len(encoded) <= size else encoded[: size - 3].decode("utf-8", "ignore") + "…"
