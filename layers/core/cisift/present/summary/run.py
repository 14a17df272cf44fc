"""Words the run as a whole: its verdict, what limits that verdict, and what was folded and read."""

import re
from collections import Counter
from collections.abc import Sequence

from cisift.find.overflow import OVERFLOW_FINGERPRINT
from cisift.model.report import Finding, Fixed, Report
from cisift.model.result import Coverage, MemberCoverage, TestCounts
from cisift.model.run import DEFAULT_JOB, Run
from cisift.present.summary.blame import is_cause
from cisift.present.summary.finding import kind_label
from cisift.present.summary.model import Tone
from cisift.present.summary.plain import count, is_digest, name, sentence, short_commit, short_id

_NAMED_FAULTS = 2
_NAMED_FIXES = 3
_WARNINGS = 2
_FOLDS = {
    "baseline": "that passing runs have too",
    "rule": "of routine noise",
    "mute": "muted",
    "duplicate": "that repeat another finding",
    "limit": "of further stalls",
}

_ABOUT_THE_RUN = re.compile(r"(?:^|/)(?:cisift\.json|(?i:CODEOWNERS))(?: \(\d+\))?$")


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
        f"{short_commit(run.commit or '')} {f'by {name(run.author, 40)}' if run.author else ''}".strip(),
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


def caveats(report: Report, occasion: str | None = None, *, warnings: int | None = _WARNINGS) -> list[str]:
    """What the reader must know before trusting the verdict and the findings."""
    return [*_gaps(report, occasion), *(sentence(warning) for warning in report.warnings[:warnings])]


def _gaps(report: Report, occasion: str | None) -> list[str]:
    run = report.run
    notes = []
    if (awaited := (run.parts or 0) - run.archives) > 0:
        fate = "never came" if occasion == "overdue" else f"{'has' if awaited == 1 else 'have'} not arrived so far"
        notes.append(f"{awaited:,} of the run's {run.parts:,} parts {fate}.")
    if nothing_read(report):
        noted = [member for member in report.coverage.members if member.note]
        noted.sort(key=lambda member: member.complete)
        return [*notes, f"Nothing could be read: {_faults(noted) or 'the upload is empty'}."]
    if run.outcome == "unknown" and not notes:
        notes.append(_as_sentence(run.outcome_reason or "nothing in the upload says how the run ended"))
    elif run.outcome != "unknown" and run.outcome_reason:
        notes.append(_as_sentence(run.outcome_reason))
    if run.outcome == "unknown" and not report.findings:
        notes.append("No failure, error record or stall was found.")
    if run.outcome == "failed" and (missing := _missing_cause(report)):
        notes.append(missing)
    if report.unreadable_archives and run.archives > 1:  # for a single one, the next note says it all
        notes.append(f"{report.unreadable_archives:,} of the run's {run.archives:,} uploads could not be read in full.")
    if not report.coverage.complete:
        lost = [member for member in report.coverage.members if not member.complete]
        notes.append(f"The read is incomplete: {_faults(lost) or 'part of the upload was lost'}.")
    return notes


def _as_sentence(reason: str) -> str:
    text = sentence(reason).removesuffix(".")
    # A reason may open with a file's or a test's name, which has to stay as it is.
    opens_with_a_word = text.partition(" ")[0].isalpha()
    return (text[0].upper() + text[1:] if opens_with_a_word else text) + "."


def _missing_cause(report: Report) -> str | None:
    if report.blame == "muted":
        return "Every cause found is muted."
    findings = report.findings
    causes = [finding for finding in findings if is_cause(finding) and not finding.inconclusive]
    if any(not finding.folded for finding in causes):
        return None
    if causes:
        return "Every cause found is " + (
            "muted." if all(f.folded_by == "mute" for f in causes) else "folded as known."
        )
    if any(not finding.folded for finding in findings):
        return "No cause found for certain: no failed test, build error or crash. These findings may be related."
    return "No cause found in the logs that were read."


def _faults(members: Sequence[MemberCoverage]) -> str:
    named = [
        f"{name(member.name, 50)} ({sentence(member.note or 'not read to its end', 140)})"
        for member in members[:_NAMED_FAULTS]
    ]
    rest = len(members) - len(named)
    return ", ".join(named) + (f" and {count(rest, 'more file')}" if rest else "")


def fixes(report: Report, most: int | None = _NAMED_FIXES) -> list[str]:
    lines = []
    for label, flaky in (("Fixed", False), ("Flaky", True)):
        causes = [cause for cause in report.fixed if cause.flaky == flaky]
        lines += [f"{label}: {_gone(cause)}" for cause in causes[:most]]
        if rest := len(causes) - len(causes[:most]):
            lines.append(f"{label}: {count(rest, 'more cause')}")
    return lines


def _gone(cause: Fixed) -> str:
    return sentence(cause.title, 200) + (" (the same commit passed this time)" if cause.flaky else "")


def left_out(findings: Sequence[Finding]) -> str | None:
    if not findings:
        return None
    kinds = Counter(kind_label(finding) for finding in findings)
    nouns = {"build": "build error", "crash": "crash report"}
    return f"{count(len(findings), 'more finding')}: " + ", ".join(
        count(number, nouns.get(kind, kind)) for kind, number in kinds.items()
    )


def set_aside(findings: Sequence[Finding]) -> list[Finding]:
    """The folded findings, without the tests that another one stands for: those are failures, not noise."""
    return [finding for finding in findings if finding.folded and finding.folded_by != "same_cause"]


def is_overflow(finding: Finding) -> bool:
    """It only counts the causes that the report has no room for."""
    return finding.fingerprint == OVERFLOW_FINGERPRINT


def folded(findings: Sequence[Finding]) -> str | None:
    incidents: Counter[str] = Counter()
    for finding in set_aside(findings):
        why = _FOLDS.get(finding.folded_by or "", "judged to be noise")
        incidents["past the limit on findings" if is_overflow(finding) else why] += finding.incidents
    if not incidents:
        return None
    (why, most), *others = incidents.most_common()
    return ", ".join([f"Folded: {count(most, 'incident')} {why}", *(f"{number:,} {why}" for why, number in others)])


def read(coverage: Coverage) -> str:
    # A sound manifest or CODEOWNERS was used, but it is neither a log nor something passed over.
    members = [m for m in coverage.members if not (m.complete and _ABOUT_THE_RUN.search(m.name))]
    opened = sum(member.read for member in members)
    partly = sum(member.read and not member.complete for member in members)
    skipped = sum(not member.read and member.complete for member in members)
    # A picture or a repeated log was rightly skipped, and must not look like a loss.
    text = f"Read {opened:,} of {count(len(members) - skipped, 'file')}" if len(members) > skipped else "Read no file"
    if asides := [f"{number:,} {what}" for number, what in ((partly, "in part"), (skipped, "more skipped")) if number]:
        text += f" ({', '.join(asides)})"
    text += f", {count(coverage.records, 'record')}"
    return text + (f", {count(coverage.errors, 'error')}" if coverage.errors else "")
