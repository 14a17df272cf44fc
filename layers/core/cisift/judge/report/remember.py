"""Reduces a run to what later runs need to know of it."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice

from cisift.find.overflow import cap_candidates
from cisift.find.tests.title import cause_title
from cisift.judge.report.causes import choose_candidates, possible_build_causes, spare_build_causes
from cisift.judge.report.merge import Merged, merge
from cisift.match.masks import FINGERPRINT_VERSION
from cisift.model.config import Config
from cisift.model.history import History, Occurrence, RunSummary
from cisift.model.result import Candidate, Result
from cisift.model.run import Run

# Together these bound a summary, whatever the configured limit on findings.
_MAX_OCCURRENCES = 1000
_MAX_OTHERS = 5000
_MAX_SPARE_BLOCKS = 60
_MAX_LINE_HASHES = 4000
_ALL_TITLES_BYTES = 32_000
_TITLE_BYTES = 200
_MAX_CAUSE_TITLES = 20


def summarize(merged: Merged, config: Config, *, at: str, most_others: int = _MAX_OTHERS) -> RunSummary:
    """The same for any history and any order of arrival, so late uploads leave the same facts."""
    limit = min(config.limits.findings, _MAX_OCCURRENCES)
    found = choose_candidates(merged, frozenset())
    chosen = {c.fingerprint: c for c in cap_candidates(found, limit) if not c.overflow}
    left_out = [c for c in found if c.fingerprint not in chosen and not c.overflow]
    spare: dict[str, Candidate] = {}
    for cause in possible_build_causes(merged):
        if cause.fingerprint not in chosen and len(spare) < _MAX_SPARE_BLOCKS:
            spare.setdefault(cause.fingerprint, cause)
    others = {c.fingerprint: c.incidents for c in left_out}
    if merged.run.outcome == "failed":
        others |= dict.fromkeys(spare_build_causes(merged), 1)
    title_bytes = min(_TITLE_BYTES, _ALL_TITLES_BYTES // max(len(chosen) + len(spare), 1))
    can_be_baseline = merged.run.outcome == "passed" and merged.result.coverage.complete
    return RunSummary(
        run=merged.run,
        at=at,
        complete=merged.result.coverage.complete,
        fingerprint_version=FINGERPRINT_VERSION,
        tests=merged.result.tests,
        occurrences=_occurrences(chosen.values(), spare.values(), title_bytes),
        others=dict(islice(others.items(), most_others)),
        overflowed=len(left_out) > most_others or any(c.overflow and c.kind == "error" for c in found),
        line_hashes=merged.result.line_hashes[:_MAX_LINE_HASHES] if can_be_baseline else [],
    )


def _occurrences(chosen: Iterable[Candidate], spare: Iterable[Candidate], title_bytes: int) -> list[Occurrence]:
    occurrences = []
    causes: set[str | None] = {None}
    for candidate in chosen:
        occurrence = Occurrence.of(candidate)
        if candidate.kind == "test" and candidate.cause not in causes and len(causes) <= _MAX_CAUSE_TITLES:
            causes.add(candidate.cause)
            occurrence.cause_title = _shorten(
                cause_title(candidate.message or candidate.title, candidate.location), _TITLE_BYTES
            )
        occurrences.append(occurrence)
    occurrences += [replace(Occurrence.of(candidate), spare=True) for candidate in spare]
    return [replace(each, title=_shorten(each.title, title_bytes)) for each in occurrences]


def baseline_history(baselines: Sequence[Result], config: Config) -> History:
    """Passing runs of the default branch that came before any real run, whatever their own files say."""
    runs = []
    for number, result in enumerate(baselines, 1):
        at = datetime.min.replace(tzinfo=UTC) + timedelta(days=number)
        merged, when = merge([result], config, "passed"), at.isoformat(timespec="microseconds")
        summary = summarize(merged, config, at=when, most_others=sys.maxsize)  # it need not fit in a table's item
        # No real run is attempt 0, so a baseline is never taken for the run that it is compared with.
        run_id = result.facts.run_id or f"baseline-{number}"
        run = Run(summary.run.job, run_id, attempt=0, outcome="passed", commit=summary.run.commit)
        runs.append(replace(summary, run=run))
    return History(runs=runs)


def _shorten(title: str, size: int) -> str:
    encoded = title.encode("utf-8", "replace")
    return title if len(encoded) <= size else encoded[: size - 3].decode("utf-8", "ignore") + "…"
