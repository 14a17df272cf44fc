"""The judgement on a run: give a status, tie, fold, rank."""

from collections.abc import Sequence

from cisift.judge.report import folding, status, ties
from cisift.judge.report.causes import choose_candidates
from cisift.judge.report.entry import Entry
from cisift.judge.report.merge import Merged
from cisift.judge.report.past import Past
from cisift.judge.report.ranking import explain, rank
from cisift.model.config import Config
from cisift.model.history import History
from cisift.model.report import Report
from cisift.model.run import Run


def build_report(merged: Merged, history: History | None, config: Config, *, at: str | None = None) -> Report:
    """`at` places the run in `history`, of which only earlier runs count."""
    run = merged.run
    past = Past(run, history or History(), config, at)
    entries = [Entry.of(each) for each in choose_candidates(merged, past.familiar_lines, config.limits.findings)]
    _compare_with_past(entries, run, past, has_history=history is not None)

    folding.fold_declared(entries, history.mutes if history else ())
    folding.fold_duplicates(entries)
    ties.tie_by_object(rank(entries), merged.result.candidates)
    folding.fold_usual(entries, run.outcome, past)
    folding.fold_extra_stalls(rank(entries))
    ties.tie_by_time(rank(entries))
    for entry in entries:
        entry.finding.why = explain(entry)

    findings = [entry.finding for entry in rank(entries)]
    return Report(
        run=run,
        coverage=merged.result.coverage,
        tests=merged.result.tests,
        findings=findings,
        fixed=status.fixed_by(findings, merged.result.coverage.complete, past) if run.outcome == "passed" else [],
        baseline_runs=len(past.baseline),
        failed_in_a_row=status.failed_in_a_row(run, past),
        unreadable_archives=merged.unreadable_archives,
    )


def _compare_with_past(entries: Sequence[Entry], run: Run, past: Past, *, has_history: bool) -> None:
    flakes = status.Flakes(past.all)
    for entry in entries:
        candidate, finding = entry.candidate, entry.finding
        if candidate.overflow:  # it stands for other causes in every run
            continue
        finding.status = status.status_of(candidate, past)
        if candidate.kind == "test":
            finding.flaky = status.flakiness(candidate, run, past, flakes)
        if has_history:
            finding.seen = status.seen_in(candidate, run, past)
            finding.elsewhere = status.elsewhere(candidate, past) if run.pull_request else None
