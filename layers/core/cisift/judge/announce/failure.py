"""What a message blames, reduced to what is needed to tell whether the next run is news."""

from dataclasses import dataclass, field, replace

from cisift.model.report import Finding, Report

_REMEMBERED = 1000  # bounds what is stored; a run with more failed tests than this is always news


@dataclass(slots=True)
class Failure:
    lead: str | None = None  # the first finding to blame; None if no cause was found
    failures: list[str] = field(default_factory=list)  # its failed tests and build causes
    streak: int = 0  # failed runs in a row that have it
    causes: list[str] | None = None  # why those failed; None where format 1 did not record it

    def bounded(self) -> "Failure":
        return replace(self, failures=self.failures[:_REMEMBERED], causes=self.causes and self.causes[:_REMEMBERED])


def failure_of(report: Report, *, skip_inherited: bool) -> Failure:
    leading = leading_findings(report, skip_inherited=skip_inherited)
    failures = [finding for finding in leading if _stops_a_run(finding)]
    streak = max((finding.seen.streak if finding.seen else 1 for finding in leading), default=None)
    return Failure(
        lead=leading[0].fingerprint if leading else None,
        failures=[finding.fingerprint for finding in failures],
        streak=min(streak or report.failed_in_a_row, report.failed_in_a_row),
        causes=list(dict.fromkeys(finding.cause for finding in failures)),
    )


def leading_findings(report: Report, *, skip_inherited: bool) -> list[Finding]:
    """Its failed tests and build causes, or else the first finding that may be to blame."""
    inherited = _inherited_causes(report) if skip_inherited else set()
    blamed = [finding for finding in _blamed(report) if finding.cause not in inherited]
    return [finding for finding in blamed if _stops_a_run(finding)] or blamed[:1]


def is_another_failure(report: Report, now: Failure, told: Failure) -> bool:
    """The announced cause is gone, or there is a new failed test, build cause or reason. Rank plays no part."""
    gone = told.lead is not None and all(finding.fingerprint != told.lead for finding in report.findings)
    has_new_cause = told.causes is not None and not set(now.causes or ()) <= set(told.causes)
    return gone or has_new_cause or not set(now.failures) <= set(told.failures)


def only_inherits(report: Report) -> bool:
    """Whether a pull request fails for nothing but what the default branch fails for."""
    blamed = _blamed(report)
    causes = [finding for finding in blamed if _stops_a_run(finding) or finding.crash] or blamed
    return bool(causes) and {finding.cause for finding in causes} <= _inherited_causes(report)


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
    shown = [f for f in report.findings if (not f.folded or f.folded_by == "same_cause") and not f.flaky]
    # Build output that passing runs have too comes and goes with the baseline; it is blamed only for want of better.
    return [finding for finding in shown if finding.kind != "build" or finding.status != "usual"] or shown


def _inherited_causes(report: Report) -> set[str]:
    """By cause, since of the tests that share one only the first has a blame.

    What the default branch has but passes with is not inherited: nobody has been told of it.
    """
    return {finding.cause for finding in report.findings if finding.broken_since and report.run.pull_request}


def _stops_a_run(finding: Finding) -> bool:
    return finding.kind in ("test", "build")
