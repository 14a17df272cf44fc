"""Compares a run with what was last announced for its branch or pull request, and says whether it is news."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from cisift.judge.announce.failure import Failure, cause_of, is_another_cause, is_excused
from cisift.judge.report import lane, run_order
from cisift.model.config import Config, Notify
from cisift.model.history import RunSummary
from cisift.model.report import Report
from cisift.model.run import Outcome, Run

REMINDER_STREAKS = (3, 10, 25)

_REMEMBERED_RUNS = 50

Occasion = Literal["first", "failure", "changed", "reminder", "fixed", "new_finding", "unreadable", "update", "always"]
Silence = Literal["no_news", "overtaken", "waiting", "aborted", "excused", "already_posted"]


@dataclass(slots=True)
class AnnouncedRun:
    id: str
    attempt: int
    outcome: Outcome


@dataclass(slots=True)
class Announced:
    """What one route has been told of one branch or pull request."""

    runs: list[AnnouncedRun] = field(default_factory=list)  # the newest run last
    cause: Failure = field(default_factory=Failure)  # of that newest run
    failure: Failure | None = None  # the failure that stands: announced, and no pass since


@dataclass(frozen=True, slots=True)
class Decision:
    post: bool
    occasion: Occasion | Silence
    announced: Announced | None = None  # to store, after the post if there is one; None leaves what is stored


def is_overtaken(run: Run, at: str, others: Iterable[RunSummary], config: Config) -> bool:
    """Whether its branch has a newer run. One without a verdict does not overtake one with, or it would hide it."""
    return any(
        (other.run.id, other.run.attempt) != (run.id, run.attempt)
        and lane(other.run, config) == lane(run, config)
        and run_order(other.run, other.at) > run_order(run, at)
        and (_has_verdict(other.run) or not _has_verdict(run))
        for other in others
    )


def decide(
    report: Report, announced: Announced | None, *, notify: Notify, first_ever: bool, overtaken: bool
) -> Decision:
    """`first_ever` means that this route has been told nothing of the job, on any branch."""
    told = announced or Announced()
    run = report.run
    cause = cause_of(report)
    if overtaken and notify != "always":
        return Decision(False, "overtaken")
    if run.outcome == "unknown" and run.archives < (run.parts or 0) and not report.unreadable_archives:
        return Decision(False, "waiting")

    occasion: Occasion | None
    if before := next((each for each in told.runs if _is_same_run(each, run)), None):
        occasion = _news_of_same_run(report, cause, before, told, overtaken)
    else:
        occasion = None if overtaken else _news(report, cause, told.failure)
        if first_ever and occasion in (None, "new_finding"):
            occasion = "first"
        elif notify == "always":
            occasion = occasion or "always"

    if occasion:
        return Decision(True, occasion, _after_post(report, cause, told, overtaken))
    silence = "already_posted" if before else _silence(report)
    return Decision(False, silence, None if overtaken else _after_silence(run, cause, told))


def _news(report: Report, cause: Failure, standing: Failure | None) -> Occasion | None:
    run = report.run
    if run.outcome == "aborted":
        return None
    if run.outcome == "failed" and not is_excused(report):
        if standing is None:
            return "failure"
        if is_another_cause(report, cause, standing):
            return "changed"
        if any(standing.streak < streak <= cause.streak for streak in REMINDER_STREAKS):
            return "reminder"
    if run.outcome == "passed" and standing and not run.pull_request:
        return "fixed"
    if report.unreadable_archives:
        return "unreadable"
    if run.outcome == "unknown" and any(f.status in ("new", "unknown") and not f.folded for f in report.findings):
        return "new_finding"
    return None


def _news_of_same_run(
    report: Report, cause: Failure, before: AnnouncedRun, told: Announced, overtaken: bool
) -> Occasion | None:
    outcome = report.run.outcome
    if outcome != before.outcome:
        return None if outcome == "aborted" else "update"
    if outcome in ("passed", "aborted") or is_excused(report):
        return None
    if before is told.runs[-1]:
        said = told.cause
    elif outcome == "failed" and told.failure and not overtaken:  # only runs without a verdict have come since
        said = told.failure
    else:
        return None
    found_at_last = said.lead is None and cause.lead is not None
    return "update" if found_at_last or is_another_cause(report, cause, said) else None


def _silence(report: Report) -> Silence:
    if report.run.outcome == "aborted":
        return "aborted"
    return "excused" if report.run.outcome == "failed" and is_excused(report) else "no_news"


def _after_post(report: Report, cause: Failure, told: Announced, overtaken: bool) -> Announced:
    run = report.run
    this = AnnouncedRun(run.id, run.attempt, run.outcome)
    others = [each for each in told.runs if not _is_same_run(each, run)][-(_REMEMBERED_RUNS - 1) :]
    if overtaken and others:
        return replace(told, runs=[*others[:-1], this, others[-1]])
    failure = {"failed": cause, "passed": None}.get(run.outcome, told.failure)
    return Announced([*others, this], cause, failure)


def _after_silence(run: Run, cause: Failure, told: Announced) -> Announced | None:
    if told.failure is None:
        return None
    if run.outcome == "passed":  # a pull request's pass is not posted, but it ends the failure all the same
        return replace(told, failure=None)
    if run.outcome == "failed" and cause.lead == told.failure.lead and cause.streak < told.failure.streak:
        return replace(told, failure=replace(told.failure, streak=cause.streak))  # a pass went by unannounced
    return None


def _is_same_run(announced: AnnouncedRun, run: Run) -> bool:
    return (announced.id, announced.attempt) == (run.id, run.attempt)


def _has_verdict(run: Run) -> bool:
    return run.outcome in ("passed", "failed")
