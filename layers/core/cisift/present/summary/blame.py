"""Says whose problem a failed run is, in one sentence that accounts for each of its causes."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

from cisift.model.report import Blame, Finding, Report
from cisift.present.summary.plain import name, run_name


def blame_sentence(report: Report) -> str | None:
    """None if the run did not fail, if every cause is muted, or if the report is older than the `blame` field."""
    # The same findings that the run's blame was taken from.
    blamed = [finding for finding in report.findings if finding.blame and not _passed_on_retry(finding)]
    causes = [finding for finding in blamed if is_cause(finding) and not finding.inconclusive] or blamed
    others = [finding for finding in causes if finding.blame != report.blame]
    match report.blame:
        case "change":
            return f"Probably this change: {_account(causes, report)}."
        case "unknown":
            found = any(finding.blame == "unknown" and not finding.inconclusive for finding in causes)
            why = ": there is no passing run to compare with" if found and not report.baseline_runs else ""
            rest = f"; {_account(others, report, len(causes))}" if others else ""
            return f"Cannot tell whose problem it is{why}{rest}."
        case "default_branch":
            still = on_default_branch(report) and any(finding.broken_since for finding in causes)
            verdict = "Still broken" if still else "Probably not this change"
            return f"{verdict}: {_account(causes, report)}."
        case "infrastructure":
            why = _account(causes, report) if others else "another try may pass"
            return f"Probably the infrastructure, not the code: {why}."
        case "flaky":
            failures = "these failures have" if len(causes) > 1 else "this failure has"
            return f"Probably a flake: {failures} gone away before with no change to the code."
    return None


def is_cause(finding: Finding) -> bool:
    """A failed test, a build cause or a crash: what can make a run fail."""
    return finding.crash or (finding.kind in ("test", "build") and not _passed_on_retry(finding))


def _passed_on_retry(finding: Finding) -> bool:
    return finding.flaky is not None and finding.flaky.reason == "retry" and finding.flaky.in_this_run


def default_branch(report: Report) -> str:
    return name(report.default_branch, 30) if report.default_branch else "the default branch"


def on_default_branch(report: Report) -> bool:
    return not report.run.pull_request and report.run.branch in (None, report.default_branch)


def _account(causes: Sequence[Finding], report: Report, total: int | None = None) -> str:
    """As in "one cause is new; the other is broken on main too"."""
    total = total or len(causes)
    ordered = sorted(causes, key=lambda finding: get_args(Blame).index(finding.blame))
    groups = Counter(_predicates(finding, report, causes) for finding in ordered)
    clauses: list[str] = []
    for (singular, plural), size in groups.items():
        if size == total:
            subject = {1: "the cause", 2: "both causes"}.get(size, f"all {size:,} causes")
        elif not clauses:
            subject = "one cause" if size == 1 else f"{size:,} causes"
        else:
            subject = "the other" if total == 2 else "one" if size == 1 else f"{size:,}"
        clauses.append(f"{subject} {singular if size == 1 else plural}")
    return "; ".join(clauses)


def _predicates(finding: Finding, report: Report, causes: Sequence[Finding]) -> tuple[str, str]:
    """What to say of one cause, and of several like it."""
    branch = default_branch(report)
    match finding.blame:
        case "change" if finding.status == "new":
            return "is new", "are new"
        case "change" if finding.status in ("usual", "surge"):
            return "is in passing runs too, but did not stop them", "are in passing runs too, but did not stop them"
        case "change" if on_default_branch(report):
            return "was not in the run before", "were not in the run before"
        case "change":
            return f"is not on {branch} now", f"are not on {branch} now"
        case "default_branch" if on_default_branch(report) and (since := _broken_since(causes)):
            return f"has been on {branch} since {since}", f"have been on {branch} since {since}"
        case "default_branch" if on_default_branch(report):
            return "was in the run before too", "were in the run before too"
        case "default_branch" if not finding.broken_since:  # that branch passes in spite of it
            return f"is on {branch} too", f"are on {branch} too"
        case "default_branch":
            where = f"broken on {branch} too" + (f", since {since}" if (since := _broken_since(causes)) else "")
            return f"is {where}", f"are {where}"
        case "infrastructure":
            return "looks like the infrastructure", "look like the infrastructure"
        case "flaky":
            return "is a known flake", "are known flakes"
    return "is unclear", "are unclear"


def _broken_since(causes: Sequence[Finding]) -> str | None:
    """The run since which the default branch has its causes, if that is the same for all of them."""
    first, *others = (finding.broken_since for finding in causes if finding.blame == "default_branch")
    return run_name(first.run_id, first.commit) if first and all(mark == first for mark in others) else None
