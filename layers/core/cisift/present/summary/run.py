"""Words the run as a whole: its verdict, what limits that verdict, and what was folded and read."""

import re
from collections import Counter
from collections.abc import Sequence

from cisift.model.report import Finding, Report
from cisift.model.result import Coverage, MemberCoverage, TestCounts
from cisift.model.run import DEFAULT_JOB, Run
from cisift.present.summary.finding import is_digest, kind_label, short_commit, short_id
from cisift.present.summary.model import Tone
from cisift.present.summary.plain import count, name, sentence

_NAMED_FAULTS = 2
_NAMED_FIXES = 3
_WARNINGS = 2
_FOLDS = {
    "baseline": "that passing runs have too",
    "rule": "of routine noise",
    "mute": "muted",
    "duplicate": "that repeat another finding",
    "limit": "past the limit on findings",
}

_MANIFEST = re.compile(r"(?:^|/)cisift\.json(?: \(\d+\))?$")


def subject(run: Run) -> str:
    # A run with no id is named by its content, which tells a reader nothing.
    number = "" if run.job == DEFAULT_JOB and is_digest(run.id) else f" #{short_id(run.id)}"
    attempt = f" (attempt {run.attempt})" if run.attempt > 1 else ""
    return ("Run" if run.job == DEFAULT_JOB else name(run.job, 70)) + number + attempt


def verdict(report: Report, occasion: str | None = None) -> str:
    match report.run.outcome:
        case "failed":
            return {"reminder": "failed again", "changed": "failed with another cause"}.get(occasion or "", "failed")
        case "passed" if report.run.outcome_source == "tests":
            return "tests passed"
        case "passed":
            return "passed again" if occasion == "fixed" else "passed"
        case "aborted":
            return "was aborted"
    return "could not be read" if nothing_read(report) else "outcome unknown"


def tone(report: Report) -> Tone:
    outcome = report.run.outcome
    return outcome if outcome == "failed" or outcome == "passed" else "unclear"


def nothing_read(report: Report) -> bool:
    return not (report.coverage.records or report.tests or report.findings)


def facts(report: Report) -> list[str]:
    run = report.run
    known = (
        f"pull request {name(run.pull_request, 20)}" if run.pull_request else None,
        name(run.branch, 50) if run.branch else None,
        short_commit(run.commit) if run.commit else None,
        _tests(report.tests, run) if report.tests else None,
        f"{report.failed_in_a_row} failures in a row" if report.failed_in_a_row > 1 else None,
    )
    return [fact for fact in known if fact]


def _tests(tests: TestCounts, run: Run) -> str | None:
    ran = tests.passed + tests.failed + tests.flaky
    if not ran:
        return f"{count(tests.skipped, 'test')} skipped, none ran" if tests.skipped else None
    if tests.failed == ran:  # some runners print only their failures, so the total may not be known
        text = f"{count(ran, 'test')} failed"
    elif tests.failed:
        text = f"{tests.failed:,} of {count(ran, 'test')} failed"
    else:
        text = count(ran, "test") + (" ran" if run.outcome_source == "tests" else " passed")
    return text + (f", {tests.flaky:,} flaky" if tests.flaky else "")


def caveats(report: Report) -> list[str]:
    """What the reader must know before trusting the verdict and the findings."""
    return [*_gaps(report), *(sentence(warning) for warning in report.warnings[:_WARNINGS])]


def _gaps(report: Report) -> list[str]:
    run = report.run
    awaited = run.parts is not None and run.archives < run.parts
    notes = [f"Only {run.archives:,} of the run's {run.parts:,} parts arrived so far."] if awaited else []
    if nothing_read(report):
        noted = [member for member in report.coverage.members if member.note]
        noted.sort(key=lambda member: member.complete)
        return [*notes, f"Nothing could be read: {_faults(noted) or 'the upload is empty'}."]
    if run.outcome == "unknown" and not awaited:
        notes.append("Nothing in the upload says how the run ended.")
    if run.outcome == "unknown" and not report.findings:
        notes.append("No failure, error record or stall was found.")
    if run.outcome == "failed" and (missing := _missing_cause(report.findings)):
        notes.append(missing)
    if report.unreadable_archives and run.archives > 1:  # for a single one, the next note says it all
        notes.append(f"{report.unreadable_archives:,} of the run's {run.archives:,} uploads could not be read in full.")
    if not report.coverage.complete:
        lost = [member for member in report.coverage.members if not member.complete]
        notes.append(f"The read is incomplete: {_faults(lost) or 'part of the upload was lost'}.")
    return notes


def _missing_cause(findings: Sequence[Finding]) -> str | None:
    causes = [
        finding
        for finding in findings
        if finding.crash
        or (finding.kind == "build" and not finding.inconclusive)
        or (finding.kind == "test" and not _passed_on_retry(finding))
    ]
    if any(not finding.folded for finding in causes):
        return None
    if causes:
        return "Every cause found is " + (
            "muted." if all(f.folded_by == "mute" for f in causes) else "folded as known."
        )
    if any(not finding.folded for finding in findings):
        return "No cause found for certain: no failed test, build error or crash. These findings may be related."
    return "No cause found in the logs that were read."


def _passed_on_retry(finding: Finding) -> bool:
    return finding.flaky is not None and finding.flaky.reason == "retry" and finding.flaky.in_this_run


def _faults(members: Sequence[MemberCoverage]) -> str:
    named = [
        f"{name(member.name, 50)} ({sentence(member.note or 'not read to its end', 140)})"
        for member in members[:_NAMED_FAULTS]
    ]
    rest = len(members) - len(named)
    return ", ".join(named) + (f" and {count(rest, 'more file')}" if rest else "")


def fixes(report: Report) -> list[str]:
    lines = [f"Fixed: {sentence(fixed.title, 200)}" for fixed in report.fixed[:_NAMED_FIXES]]
    if rest := len(report.fixed) - len(lines):
        lines.append(f"Fixed: {count(rest, 'more cause')}")
    return lines


def left_out(findings: Sequence[Finding]) -> str | None:
    if not findings:
        return None
    kinds = Counter(kind_label(finding) for finding in findings)
    nouns = {"build": "build error", "crash": "crash report"}
    return f"{count(len(findings), 'more finding')}: " + ", ".join(
        count(number, nouns.get(kind, kind)) for kind, number in kinds.items()
    )


def folded(findings: Sequence[Finding]) -> str | None:
    incidents: Counter[str] = Counter()
    for finding in findings:
        if finding.folded:
            incidents[_FOLDS.get(finding.folded_by or "", "judged to be noise")] += finding.incidents
    if not incidents:
        return None
    (why, most), *others = incidents.most_common()
    return ", ".join([f"Folded: {count(most, 'incident')} {why}", *(f"{number:,} {why}" for why, number in others)])


def read(coverage: Coverage) -> str:
    # A sound manifest was used, but it is neither a log nor something passed over.
    members = [m for m in coverage.members if not (m.complete and _MANIFEST.search(m.name))]
    opened = sum(member.read for member in members)
    partly = sum(member.read and not member.complete for member in members)
    skipped = sum(not member.read and member.complete for member in members)
    # A picture or a repeated log was rightly skipped, and must not look like a loss.
    text = f"Read {opened:,} of {count(len(members) - skipped, 'file')}" if len(members) > skipped else "Read no file"
    if asides := [f"{number:,} {what}" for number, what in ((partly, "in part"), (skipped, "more skipped")) if number]:
        text += f" ({', '.join(asides)})"
    text += f", {count(coverage.records, 'record')}"
    return text + (f", {count(coverage.errors, 'error')}" if coverage.errors else "")
