"""The judgement on a run: give a status, tie, fold, blame, rank."""

from collections.abc import Sequence

from cisift.find.overflow import cap_candidates
from cisift.find.owners import owners_of
from cisift.judge.report import blame, folding, status, ties
from cisift.judge.report.causes import choose_candidates, possible_build_causes, spare_build_causes
from cisift.judge.report.entry import Entry
from cisift.judge.report.flakes import Flakes, flakiness
from cisift.judge.report.merge import Merged
from cisift.judge.report.past import Past
from cisift.judge.report.ranking import explain, rank
from cisift.judge.report.same_cause import fold_same_cause
from cisift.model.config import Config
from cisift.model.history import History
from cisift.model.report import Fixed, Report, RunBlame
from cisift.model.run import Run


def build_report(merged: Merged, history: History | None, config: Config, *, at: str | None = None) -> Report:
    """`at` places the run in `history`, of which only earlier runs count."""
    run, result = merged.run, merged.result
    past = Past.of(run, history or History(), config, at)
    flakes = Flakes(past.all)
    found = choose_candidates(merged, past.familiar_lines)
    entries = [Entry.of(each) for each in cap_candidates(found, config.limits.findings, past.times_seen)]
    _compare_with_past(entries, run, past, flakes, has_history=history is not None)

    folding.fold_declared(entries, history.mutes if history else ())
    folding.fold_duplicates(entries)
    ties.tie_by_object(rank(entries), result.candidates)
    ties.tie_waits_to_rewrites(rank(entries))
    folding.fold_usual(entries, run.outcome, past)
    folding.fold_extra_stalls(rank(entries))
    run_blame = _blame(entries, run, past, flakes) if run.outcome == "failed" else None
    fold_same_cause(rank(entries), found)
    ties.tie_by_time(rank(entries))
    for entry in entries:
        finding = entry.finding
        finding.why = explain(entry)
        if finding.location and not finding.owner and not finding.folded:
            finding.owner = owners_of(finding.location.file, result.code_owners)

    return Report(
        run=run,
        coverage=result.coverage,
        tests=result.tests,
        findings=[entry.finding for entry in rank(entries)],
        fixed=_fixed(merged, past) if run.outcome == "passed" else [],
        baseline_runs=len(past.baseline),
        failed_in_a_row=status.failed_in_a_row(run, past),
        unreadable_archives=merged.unreadable_archives,
        blame=run_blame,
        last_pass=status.last_pass(past) if run.outcome == "failed" else None,
        default_branch=config.default_branch_name,
    )


def _compare_with_past(entries: Sequence[Entry], run: Run, past: Past, flakes: Flakes, *, has_history: bool) -> None:
    for entry in entries:
        candidate, finding = entry.candidate, entry.finding
        if candidate.overflow:  # it stands for other causes in every run
            continue
        finding.status = status.status_of(candidate, past)
        if candidate.kind == "test":
            finding.flaky = flakiness(entry.occurrence, run, past, flakes)
        if has_history:
            finding.seen = status.seen_in(candidate, run, past)
            finding.elsewhere = status.elsewhere(entry.occurrence, past) if run.pull_request else None


def _blame(entries: Sequence[Entry], run: Run, past: Past, flakes: Flakes) -> RunBlame:
    """Blames each unfolded finding, and returns the run's blame."""
    blamed = []
    for entry in entries:
        if not entry.finding.folded:
            failure = entry.occurrence
            entry.finding.blame = whose = blame.blame_of(failure, run, past, flakes)
            entry.finding.broken_since = blame.broken_since(failure, past) if whose == "default_branch" else None
            blamed.append((failure, whose))

    muted = [entry.occurrence for entry in entries if entry.finding.folded_by == "mute" and not entry.candidate.flaky]
    unmuted = [failure for failure, _ in blamed if not failure.flaky]
    if any(map(blame.stops_a_run, muted)):
        muted, unmuted = (list(filter(blame.stops_a_run, each)) for each in (muted, unmuted))
    return "muted" if muted and not unmuted else blame.blame_of_run(blamed)


def _fixed(merged: Merged, past: Past) -> list[Fixed]:
    """What is still in the logs is not fixed, even where it stopped nothing or is past the limit on findings."""
    if not status.failures_since_last_pass(past):
        return []
    candidates = merged.result.candidates
    present = {each.fingerprint for each in (*candidates, *possible_build_causes(merged))}
    present.update(spare_build_causes(merged))
    saw_everything = merged.result.coverage.complete and not any(each.overflow for each in candidates)
    return status.fixed_by(merged.run, present, saw_everything, past)
