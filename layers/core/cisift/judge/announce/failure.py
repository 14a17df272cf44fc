"""What a message blames, reduced to what is needed to tell whether the next run is news."""

from dataclasses import dataclass, field

from cisift.model.report import Finding, Report


@dataclass(slots=True)
class Failure:
    lead: str | None = None  # the first finding to blame; None if no cause was found
    failures: list[str] = field(default_factory=list)  # its failed tests and build causes
    streak: int = 0  # failed runs in a row that have it


def cause_of(report: Report) -> Failure:
    blamed = _blamed(report)
    failures = [finding for finding in blamed if _stops_a_run(finding)]
    streak = max((finding.seen.streak if finding.seen else 1 for finding in failures or blamed[:1]), default=None)
    return Failure(
        lead=(failures or blamed)[0].fingerprint if blamed else None,
        failures=[finding.fingerprint for finding in failures],
        streak=min(streak or report.failed_in_a_row, report.failed_in_a_row),
    )


def is_another_cause(report: Report, now: Failure, told: Failure) -> bool:
    """The announced cause is gone, or a new failed test or build cause has appeared. Rank plays no part."""
    gone = told.lead is not None and all(finding.fingerprint != told.lead for finding in report.findings)
    return gone or not set(now.failures) <= set(told.failures)


def is_excused(report: Report) -> bool:
    """Whether a failure is made only of muted or known-flaky findings."""
    excused = [finding for finding in report.findings if finding.folded_by == "mute" or finding.flaky]
    # A muted error, or a test that passed on retry, does not explain a test or a step that did fail.
    unexplained = [f for f in report.findings if _stops_a_run(f) and f.folded_by != "mute" and not f.flaky]
    if not excused or any(finding.status != "usual" or finding.kind == "test" for finding in unexplained):
        return False
    if any(_stops_a_run(finding) and finding.status != "usual" for finding in excused):
        return not any(finding.crash or finding.status not in ("recurring", "usual") for finding in _blamed(report))
    return not _blamed(report)


def _blamed(report: Report) -> list[Finding]:
    shown = [finding for finding in report.findings if not finding.folded and not finding.flaky]
    # Build output that passing runs have too comes and goes with the baseline; it is blamed only for want of better.
    return [finding for finding in shown if finding.kind != "build" or finding.status != "usual"] or shown


def _stops_a_run(finding: Finding) -> bool:
    return finding.kind in ("test", "build")
