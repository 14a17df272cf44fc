"""Compares a run with what was last announced for its branch or pull request, and says whether it is news."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from cisift.judge.announce.failure import Failure, failure_of, is_another_failure, is_excused, only_inherits
from cisift.judge.report import lane, run_order
from cisift.model.config import Config, Notify
from cisift.model.history import RunSummary
from cisift.model.report import Report
from cisift.model.run import Outcome, Run

REMINDER_STREAKS = (3, 10, 25)

_REMEMBERED_RUNS = 50

Occasion = Literal[
    "first",
    "failure",
    "changed",
    "reminder",
    "fixed",
    "new_finding",
    "unreadable",
    "doubt",
    "overdue",
    "update",
    "always",
]
Silence = Literal["no_news", "overtaken", "waiting", "aborted", "excused", "inherited", "already_posted"]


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
    in_doubt: bool = False  # a run's outcome was in doubt, and none has passed or failed since


@dataclass(frozen=True, slots=True)
class Decision:
    post: bool
    occasion: Occasion | Silence
    announced: Announced | None = None  # to store, after the post if there is one; None leaves what is stored


def is_overtaken(run: Run, at: str, others: Iterable[RunSummary], config: Config) -> bool:
    """Whether its branch has a newer run.

    One without a verdict would hide a verdict, or that every run loses a part, so it overtakes neither.
    """
    return any(
        (other.run.id, other.run.attempt) != (run.id, run.attempt)
        and lane(other.run, config) == lane(run, config)
        and run_order(other.run, other.at) > run_order(run, at)
        and (_has_verdict(other.run) or not (_has_verdict(run) or _lacks_parts(run)))
        for other in others
    )


def decide(
    report: Report,
    announced: Announced | None,
    *,
    notify: Notify,
    first_ever: bool,
    overtaken: bool,
    overdue: bool = False,
    skip_inherited: bool = False,
) -> Decision:
    """`first_ever` means that this route has been told nothing of the job, on any branch.

    `overdue` ends the wait for missing parts. `skip_inherited` leaves out what a pull request has from the default
    branch.
    """
    told = announced or Announced()
    run = report.run
    now = failure_of(report, skip_inherited=skip_inherited)
    if overtaken and notify != "always":
        return Decision(False, "overtaken")
    is_inherited = skip_inherited and only_inherits(report)
    # A failure that is not worth a message says as little of the missing parts as a pass does.
    is_harmless = run.outcome == "failed" and notify != "always" and (is_inherited or is_excused(report))
    is_awaited = _lacks_parts(run) and (is_harmless or (run.outcome == "unknown" and not report.unreadable_archives))
    if is_awaited and not overdue:
        return Decision(False, "waiting")
    if is_inherited and not is_awaited:
        return Decision(False, "inherited")

    occasion: Occasion | None
    if before := next((each for each in told.runs if _is_same_run(each, run)), None):
        occasion = _news_of_same_run(report, now, before, told, overtaken)
    elif is_awaited:
        occasion = "overdue"
    else:
        occasion = None if overtaken else _news(report, now, told)
        if first_ever and occasion is None:
            occasion = "first"
        elif notify == "always":
            occasion = occasion or "always"

    if occasion:
        return Decision(True, occasion, _after_post(report, now.bounded(), told, overtaken))
    silence = "already_posted" if before else _silence(report)
    return Decision(False, silence, None if overtaken else _after_silence(run, now.bounded(), told))


def _news(report: Report, now: Failure, told: Announced) -> Occasion | None:
    run, standing = report.run, told.failure
    if run.outcome == "aborted":
        return None
    if run.outcome == "failed" and not is_excused(report):
        if standing is None:
            return "failure"
        if is_another_failure(report, now, standing):
            return "changed"
        if any(standing.streak < streak <= now.streak for streak in REMINDER_STREAKS):
            return "reminder"
    if run.outcome == "passed" and standing and not run.pull_request:
        return "fixed"
    if report.unreadable_archives:
        return "unreadable"
    if _is_in_doubt(run) and not told.in_doubt:
        return "doubt"
    if run.outcome == "unknown" and any(f.status in ("new", "unknown") and not f.folded for f in report.findings):
        return "new_finding"
    return None


def _news_of_same_run(
    report: Report, now: Failure, before: AnnouncedRun, told: Announced, overtaken: bool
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
    found_at_last = said.lead is None and now.lead is not None
    return "update" if found_at_last or is_another_failure(report, now, said) else None


def _silence(report: Report) -> Silence:
    if report.run.outcome == "aborted":
        return "aborted"
    return "excused" if report.run.outcome == "failed" and is_excused(report) else "no_news"


def _after_post(report: Report, now: Failure, told: Announced, overtaken: bool) -> Announced:
    run = report.run
    this = AnnouncedRun(run.id, run.attempt, run.outcome)
    others = [each for each in told.runs if not _is_same_run(each, run)][-(_REMEMBERED_RUNS - 1) :]
    if overtaken and others:
        return replace(told, runs=[*others[:-1], this, others[-1]])
    failure = {"failed": now, "passed": None}.get(run.outcome, told.failure)
    return Announced([*others, this], now, failure, _is_in_doubt(run) or (told.in_doubt and not _has_verdict(run)))


def _after_silence(run: Run, now: Failure, told: Announced) -> Announced | None:
    failure = told.failure
    if run.outcome == "passed":  # a pull request's pass is not posted, but it ends the failure all the same
        failure = None
    elif run.outcome == "failed" and failure and now.lead == failure.lead:
        # A pass may have gone by unannounced. And format 1 stored no causes, so these stand in for them.
        causes = now.causes if failure.causes is None else failure.causes
        failure = replace(failure, streak=min(now.streak, failure.streak), causes=causes)
    after = replace(told, failure=failure, in_doubt=told.in_doubt and not _has_verdict(run))
    return None if after == told else after


def _is_same_run(announced: AnnouncedRun, run: Run) -> bool:
    return (announced.id, announced.attempt) == (run.id, run.attempt)


def _lacks_parts(run: Run) -> bool:
    return run.archives < (run.parts or 0)


def _is_in_doubt(run: Run) -> bool:
    return run.outcome == "unknown" and run.outcome_reason is not None and not _lacks_parts(run)


def _has_verdict(run: Run) -> bool:
    return run.outcome in ("passed", "failed")
