"""A lane's news, reduced to what tells whether another job or pull request has had the same."""

from dataclasses import dataclass
from datetime import datetime

from cisift.judge.announce.decision import Announced, Decision
from cisift.judge.announce.failure import leading_findings
from cisift.judge.report import lane
from cisift.judge.report.past import default_lane
from cisift.match.masks import fingerprint
from cisift.model.config import Config
from cisift.model.report import Finding, Report
from cisift.model.run import Outcome

_MOST_CAUSES = 8  # more than this are followed as one
_OF_A_FAILURE = ("failure", "changed", "reminder", "update")


@dataclass(frozen=True, slots=True)
class Strike:
    """A run that a cause has struck."""

    job: str
    lane: str
    run_id: str
    commit: str | None = None
    pull_request: str | None = None
    is_default_branch: bool = False
    tests: str | None = None  # stands for the set of its failed tests
    is_red: bool = True  # its lane has not passed since

    @property
    def place(self) -> tuple[str, str]:
        return self.job, self.lane

    @property
    def branch(self) -> str:
        return self.lane.removeprefix("branch:")


@dataclass(frozen=True, slots=True)
class News:
    occasion: str
    outcome: Outcome
    at: float  # the run's own time, so that a late event is judged as a prompt one is
    strike: Strike
    causes: dict[str, str]  # of a failure, with their titles: those that are new to its lane, or else all
    is_infrastructure: bool = False
    is_inherited: bool = False  # the default branch fails for it too
    is_urgent: bool = False  # a new cause on the default branch, which no cap holds back


def news_of(report: Report, at: str, decision: Decision, told: Announced | None, config: Config) -> News:
    run = report.run
    own_lane = lane(run, config)
    is_default_branch = own_lane == default_lane(config)
    is_failure = run.outcome == "failed" and decision.occasion in _OF_A_FAILURE
    findings = leading_findings(report, skip_inherited=True) if is_failure else []
    known = set(told.failure.causes or ()) if told and told.failure else set()
    findings = [finding for finding in findings if finding.cause not in known] or findings
    tests = sorted(finding.fingerprint for finding in findings if finding.kind == "test")
    strike = Strike(
        job=run.job,
        lane=own_lane,
        run_id=run.id,
        commit=run.commit,
        pull_request=run.pull_request,
        is_default_branch=is_default_branch,
        tests=fingerprint("tests", *tests) if tests else None,
    )
    return News(
        occasion=decision.occasion,
        outcome=run.outcome,
        at=datetime.fromisoformat(at).timestamp(),
        strike=strike,
        causes=_causes(findings, strike) if is_failure else {},
        is_infrastructure=bool(findings) and all(finding.infrastructure for finding in findings),
        is_inherited=any(finding.broken_since for finding in findings),
        is_urgent=is_failure and is_default_branch and decision.occasion != "reminder",
    )


def _causes(findings: list[Finding], strike: Strike) -> dict[str, str]:
    causes: dict[str, str] = {}
    for finding in findings:
        if not finding.inconclusive:
            causes.setdefault(finding.cause, finding.title)
    if not causes:  # "exit code 1" in two jobs is no sign of one cause
        return {fingerprint("unexplained", *strike.place): "a failure whose cause was not found"}
    if len(causes) > _MOST_CAUSES:
        return {fingerprint("causes", *sorted(causes)): f"{findings[0].title}, and {len(causes) - 1} more causes"}
    return causes
