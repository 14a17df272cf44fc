"""Words one finding: its status, its history, its ties and its extent."""

from collections.abc import Sequence

from cisift.match.masks import short_fingerprint
from cisift.model.report import Finding, Report, Seen
from cisift.model.result import Evidence
from cisift.present.summary.links import safe_url
from cisift.present.summary.model import Item, Link
from cisift.present.summary.plain import count, duration, name, sentence, some
from cisift.present.summary.quote import quote

_PREFIX_BYTES = 200


def describe(finding: Finding, report: Report, shown: Sequence[Finding], *, quoted_lines: int = 0) -> Item:
    """`shown` are the findings that the reader sees beside this one, so that a tie is told only once."""
    link = safe_url(finding.link)
    return Item(
        label=status_label(finding) or kind_label(finding).upper(),
        title=sentence(finding.title) or "(no title)",
        fingerprint=name(short_fingerprint(finding.fingerprint), 24),
        quote=quote(finding, quoted_lines),
        notes=[*_ties(finding, report, shown), *history(finding, report)],
        facts=[*extent(finding), *map(location, finding.evidence[:1]), *ownership(finding)],
        link=Link("Known issue", link) if link else None,
    )


def kind_label(finding: Finding) -> str:
    return "crash" if finding.crash and finding.kind == "error" else finding.kind


def status_label(finding: Finding) -> str | None:
    if finding.flaky:
        return "FLAKY"
    if finding.status == "recurring" and finding.seen and finding.seen.streak > 1:
        return f"{finding.seen.streak} runs in a row"
    return None if finding.status == "unknown" else finding.status.upper()


def location(evidence: Evidence) -> str:
    # In a log whose records are run together, everything is on line 1.
    place = (
        f" at byte {evidence.offset:,}"
        if evidence.first_line == 1 and evidence.offset > _PREFIX_BYTES
        else f":{evidence.first_line}"
    )
    return name(evidence.member, 60) + place


def ownership(finding: Finding) -> list[str]:
    return [f"owner: {name(finding.owner, 40)}"] if finding.owner else []


def extent(finding: Finding) -> list[str]:
    """How often it happened and to what."""
    objects = max(finding.subject_count, len(finding.subjects))
    if finding.kind == "test":
        return [count(objects, "test")] if objects > 1 else []
    if finding.kind == "build":
        return []
    text = _waits(finding) if finding.kind == "stall" else count(finding.incidents, "incident")
    if objects == 1 and finding.subjects:
        text += "" if finding.subjects[0] in finding.title else f" on {name(finding.subjects[0], 60)}"
    elif objects:
        text += f" on {count(objects, 'object')}"
    if unrecovered := max(finding.unrecovered_count, len(finding.unrecovered)):
        text += ", not seen to recover" if objects <= 1 else f", {unrecovered:,} not seen to recover"
    elif objects and finding.kind == "error" and not finding.crash:
        text += ", later seen working" if objects == 1 else ", all later seen working"
    return [text]


def _waits(finding: Finding) -> str:
    if finding.seconds is None:
        return count(finding.incidents, "wait")
    if finding.incidents == 1:
        return f"waited {duration(finding.seconds)}"
    return f"{finding.incidents:,} waits of up to {duration(finding.seconds)}"


def history(finding: Finding, report: Report) -> list[str]:
    """Answers, where they are known: is it the infrastructure, is it flaky, is it my change, since when?"""
    answers = (
        "Looks like the infrastructure, not the code" if finding.infrastructure else None,
        _flakiness(finding),
        _elsewhere(finding),
        _since(finding, finding.seen, report) if finding.seen else None,
    )
    return [answer for answer in answers if answer]


def _flakiness(finding: Finding) -> str | None:
    if not (flaky := finding.flaky):
        return None
    if not flaky.in_this_run:
        return f"Failed this time, but flaked in {flaky.runs} of the last {flaky.of} runs"
    reason = "Passed on retry" if flaky.reason == "retry" else "Another run of the same commit passed"
    return reason + (f"; flaked in {flaky.runs} of the last {flaky.of} runs" if flaky.of > 1 else "")


def _elsewhere(finding: Finding) -> str | None:
    if not (elsewhere := finding.elsewhere) or finding.status in ("usual", "surge"):
        return None
    places = []
    if elsewhere.on_default_branch:
        runs, of = elsewhere.default_branch_runs, elsewhere.default_branch_of
        places.append("the default branch" + (f" ({runs} of its last {of} runs)" if of > 1 else ""))
    if others := elsewhere.pull_requests:
        places.append(f"pull request{'s' if len(others) > 1 else ''} {some(others, len(others), 3)}")
    if places:
        return f"Probably not this change: also on {' and on '.join(places)}"
    if not (compared := elsewhere.default_branch_of):
        return None
    recent = "run" if compared == 1 else f"{compared} runs"
    return f"Only on this pull request: not in the default branch's last {recent}"


def _since(finding: Finding, seen: Seen, report: Report) -> str | None:
    if finding.status == "surge":
        return "Passing runs have it too, but far less of it"
    if finding.status == "usual":
        return None if finding.folded else "Passing runs have it too"
    last_pass = _run(seen.last_passing_run, seen.last_passing_commit)
    if seen.streak > 1 and (start := _run(seen.since_run, seen.since_commit)):
        return f"Since {start}" + (f"; the last pass before it was {last_pass}" if last_pass else "")
    if finding.status == "regressed":
        return f"Back after a pass; first seen in {_run(seen.first_run, seen.first_commit)}"
    if seen.runs > 1:
        return f"In {seen.runs} of the last {seen.of} runs, first in {_run(seen.first_run, seen.first_commit)}"
    if last_pass and seen.last_passing_commit and report.run.outcome == "failed" and finding.kind in ("test", "build"):
        return f"The last pass was {last_pass}"
    return None


def _run(run_id: str | None, commit: str | None) -> str | None:
    if not run_id:
        return None
    return f"run {short_id(run_id)}" + (f" ({short_commit(commit)})" if commit else "")


def short_id(run_id: str) -> str:
    return run_id[:8] if is_digest(run_id) else name(run_id, 40)


def short_commit(commit: str) -> str:
    return commit[:7] if is_digest(commit) else name(commit, 20)


def is_digest(text: str) -> bool:
    return len(text) >= 12 and not text.isdecimal() and not text.lower().strip("0123456789abcdef")


def test_name(finding: Finding) -> str:
    """A test's own name, without its file or class."""
    full = finding.subjects[0] if finding.subjects else finding.title.partition(": ")[0]
    return name(full.rpartition("::")[2] or full, 60)


def _ties(finding: Finding, report: Report, shown: Sequence[Finding]) -> list[str]:
    """A tie is a coincidence of names or of times, and is worded as one: never as a cause."""
    if not finding.ties:
        return []
    known = {other.fingerprint: other for other in report.findings}
    ties = sorted((tie for tie in finding.ties if tie.fingerprint in known), key=lambda tie: tie.basis != "object")
    if finding.kind != "test":
        if not ties:
            return []
        first = ties[0]
        alike = sum((tie.basis, tie.subject) == (first.basis, first.subject) for tie in ties)
        tests = test_name(known[first.fingerprint]) + (f" and {count(alike - 1, 'more test')}" if alike > 1 else "")
        if first.basis == "time":
            return [f"Logged while {tests} ran"]
        return [f"Names {name(first.subject or 'the same object', 60)}, as {'do' if alike > 1 else 'does'} {tests}"]
    told = {other.fingerprint for other in shown}
    return [
        f"{'While it ran' if tie.basis == 'time' else 'Also names ' + name(tie.subject or 'its object', 60)}: "
        + sentence(known[tie.fingerprint].title, 160)
        for tie in ties
        if tie.fingerprint not in told and not known[tie.fingerprint].folded
    ][:1]
