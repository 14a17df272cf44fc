"""Words one finding: its status, its history, its ties and its extent."""

from collections import Counter
from collections.abc import Sequence

from cisift.match.masks import short_fingerprint
from cisift.model.report import Finding, Report, Seen
from cisift.model.result import Evidence, Period
from cisift.present.summary.blame import default_branch, on_default_branch
from cisift.present.summary.links import safe_url
from cisift.present.summary.model import Item, Link
from cisift.present.summary.plain import clock, count, duration, is_date, name, run_name, sentence, some
from cisift.present.summary.quote import quote

_PREFIX_BYTES = 200


def describe(finding: Finding, report: Report, shown: Sequence[Finding], *, quoted_lines: int = 0) -> Item:
    """`shown` are the findings that the reader sees beside this one, so that a tie is told only once."""
    link = safe_url(finding.link)
    return Item(
        label=status_label(finding, report) or kind_label(finding).upper(),
        title=sentence(finding.title) or "(no title)",
        fingerprint=name(short_fingerprint(mute_key(finding, report)), 24),
        quote=quote(finding, quoted_lines),
        notes=[*_ties(finding, report, shown), *_rewrites(finding), *history(finding, report)],
        facts=[*extent(finding), *place(finding), *_place_in_log(finding), *ownership(finding)],
        link=Link("Known issue", link) if link else None,
    )


def same_cause(finding: Finding, report: Report) -> list[Finding]:
    """The other tests that this one stands for."""
    if finding.kind != "test" or finding.folded:
        return []
    return [other for other in report.findings if other.folded_by == "same_cause" and other.cause == finding.cause]


def mute_key(finding: Finding, report: Report) -> str:
    """What `cisift mute` takes to fold all that the finding stands for."""
    return finding.cause if same_cause(finding, report) else finding.fingerprint


def kind_label(finding: Finding) -> str:
    return "crash" if finding.crash and finding.kind == "error" else finding.kind


def status_label(finding: Finding, report: Report) -> str | None:
    if finding.blame == "default_branch" and not on_default_branch(report):
        return f"ON {default_branch(report).upper()}"
    if is_flaky(finding):
        return "FLAKY"
    if finding.status == "recurring" and finding.seen and finding.seen.streak > 1:
        return f"{finding.seen.streak} runs in a row"
    if finding.status == "recurring" and finding.kind == "test" and finding.blame == "change":
        return None  # the test has failed before, but maybe for another reason
    return None if finding.status == "unknown" else finding.status.upper()


def is_flaky(finding: Finding) -> bool:
    """A test that has flaked before can still fail for a reason that is no flake."""
    return finding.blame == "flaky" if finding.blame else finding.flaky is not None


def place(finding: Finding) -> list[str]:
    """Where in the code, in which step, and what kind of failure."""
    location = str(finding.location or "")
    known = (
        name(location, 80) if location not in finding.title else None,
        f"step: {sentence(finding.step, 60)}" if finding.step else None,
        f"category: {finding.category}" if finding.category not in (None, finding.kind, "other") else None,
    )
    return [fact for fact in known if fact]


def _place_in_log(finding: Finding) -> list[str]:
    if finding.location or not finding.evidence:
        return []
    evidence = finding.evidence[0]
    return [name(evidence.member, 60) + _position(evidence, finding)]


def _position(evidence: Evidence, finding: Finding) -> str:
    if evidence.first_line > 1 or evidence.offset <= _PREFIX_BYTES:
        return f":{evidence.first_line}"
    # The whole file is on one line. A test is found there by its name; a record has only its byte.
    return "" if finding.kind == "test" else f" at byte {evidence.offset:,}"


def ownership(finding: Finding) -> list[str]:
    return [f"owner: {name(finding.owner, 40)}"] if finding.owner else []


def extent(finding: Finding) -> list[str]:
    """How often it happened and to what."""
    objects = max(finding.subject_count, len(finding.subjects))
    if finding.kind == "test":
        return [count(objects, "test")] if objects > 1 and count(objects, "test") not in finding.title else []
    if finding.kind == "build":
        return []
    text = count(finding.incidents, "episode" if finding.writers else "wait" if finding.kind == "stall" else "incident")
    if objects == 1 and finding.subjects:
        text += "" if finding.subjects[0] in finding.title else f" on {name(finding.subjects[0], 60)}"
    elif objects:
        most = f" (most on {name(finding.subjects[0], 60)})" if _first_stands_out(finding) else ""
        text += f" on {count(objects, 'object')}{most}"
    if unrecovered := max(finding.unrecovered_count, len(finding.unrecovered)):
        text += ", not seen to recover" if objects <= 1 else f", {unrecovered:,} not seen to recover"
    elif objects and finding.kind == "error" and not finding.crash:
        text += ", later seen working" if objects == 1 else ", all later seen working"
    when = _longest_wait(finding, objects) if finding.kind == "stall" else _first_to_last(finding.periods)
    return [text, when] if when else [text]


def _first_stands_out(finding: Finding) -> bool:
    """An error's subjects come most hit first, but several may have been hit as often."""
    hits = Counter(period.subject for period in finding.periods if period.subject)
    first = hits.pop(finding.subjects[0], 0) if finding.subjects else 0
    return finding.kind == "error" and first > max(hits.values(), default=0)


def _longest_wait(finding: Finding, objects: int) -> str | None:
    if finding.seconds is None:
        return None
    text = ("the longest " if finding.incidents > 1 else "") + duration(finding.seconds)
    # Periods are sampled, so the longest may not be among them.
    longest = next((period for period in finding.periods if period.end - period.start > finding.seconds - 1), None)
    if longest and (began := _time_of_day(longest)):
        text += f" from {began}" + (f" on {name(longest.subject, 60)}" if objects > 1 and longest.subject else "")
    return text


def _first_to_last(periods: Sequence[Period]) -> str | None:
    times = [_time_of_day(period) for period in sorted(periods, key=lambda period: period.start)]
    if not (times and times[0] and times[-1]):
        return None
    return f"at {times[0]}" if times[0] == times[-1] else f"{times[0].removesuffix(' UTC')} to {times[-1]}"


def _time_of_day(period: Period | None) -> str | None:
    if period is None or not is_date(period.start):
        return None
    return clock(period.start) + (" UTC" if period.zoned else "")


def history(finding: Finding, report: Report) -> list[str]:
    """Answers, where they are known: is it the infrastructure, is it flaky, who else has it, since when?"""
    told = report.blame == "infrastructure"  # by the run's first sentence
    answers = (
        "Looks like the infrastructure, not the code" if finding.infrastructure and not told else None,
        _flakiness(finding),
        _elsewhere(finding, report),
        _since(finding, report),
    )
    return [answer for answer in answers if answer]


def _flakiness(finding: Finding) -> str | None:
    if not (flaky := finding.flaky):
        return None
    if not flaky.in_this_run:
        return f"Failed this time, but flaked in {flaky.runs} of the last {flaky.of} runs"
    reason = "Passed on retry" if flaky.reason == "retry" else "Another run of the same commit passed"
    return reason + (f"; flaked in {flaky.runs} of the last {flaky.of} runs" if flaky.of > 1 else "")


def _elsewhere(finding: Finding, report: Report) -> str | None:
    """Only the blame says whose problem it is: that others have had a failure too does not clear this change."""
    if not (elsewhere := finding.elsewhere) or finding.status in ("usual", "surge"):
        return None
    places = []
    if elsewhere.on_default_branch and not finding.blame:
        runs, of = elsewhere.default_branch_runs, elsewhere.default_branch_of
        places.append(default_branch(report) + (f" ({runs} of its last {of} runs)" if of > 1 else ""))
    if others := elsewhere.pull_requests:
        places.append(f"pull request{'s' if len(others) > 1 else ''} {some(others, len(others), 3)}")
    if places:
        return f"Also seen on {' and on '.join(places)}"
    if finding.blame or not (compared := elsewhere.default_branch_of):
        return None
    recent = "run" if compared == 1 else f"{compared} runs"
    return f"Only on this pull request: not in the last {recent} of {default_branch(report)}"


def _since(finding: Finding, report: Report) -> str | None:
    if (mark := finding.broken_since) and not on_default_branch(report):
        # The run's first sentence has this already, unless its causes broke at different times.
        alike = all(other.broken_since in (None, mark) for other in report.findings)
        return None if alike else f"On {default_branch(report)} since {run_name(mark.run_id, mark.commit)}"
    if finding.status == "surge":
        return "Passing runs have it too, but far less of it"
    if finding.status == "usual":
        return None if finding.folded else "Passing runs have it too"
    return _recent_runs(finding, finding.seen, report) if finding.seen else None


def _recent_runs(finding: Finding, seen: Seen, report: Report) -> str | None:
    last_pass = seen.last_passing_run and run_name(seen.last_passing_run, seen.last_passing_commit)
    if seen.streak > 1 and seen.since_run:
        start = run_name(seen.since_run, seen.since_commit)
        return f"Since {start}" + (f"; the last pass before it was {last_pass}" if last_pass else "")
    if finding.status == "regressed":
        return f"Back after a pass; first seen in {run_name(seen.first_run, seen.first_commit)}"
    if seen.runs > 1:
        return f"In {seen.runs} of the last {seen.of} runs, first in {run_name(seen.first_run, seen.first_commit)}"
    if last_pass and seen.last_passing_commit and report.run.outcome == "failed" and finding.kind in ("test", "build"):
        return f"The last pass was {last_pass}"
    return None


def test_name(finding: Finding) -> str:
    """A test's own name, without its file or class."""
    full = finding.subjects[0] if finding.subjects else finding.title.partition(": ")[0]
    return name(full.rpartition("::")[2] or full, 60)


def _rewrites(finding: Finding) -> list[str]:
    """For a wait on an object that was being rewritten."""
    subjects = [tie.subject for tie in finding.ties if tie.basis == "rewrites" and tie.subject and not finding.writers]
    return [f"Meanwhile {name(subject, 60)} was being rewritten in turn" for subject in subjects[:1]]


def _ties(finding: Finding, report: Report, shown: Sequence[Finding]) -> list[str]:
    """A tie is a coincidence of names or of times, and is worded as one: never as a cause."""
    if not finding.ties:
        return []
    known = {other.fingerprint: other for other in report.findings}
    ties = [
        tie for basis in ("object", "time") for tie in finding.ties if tie.basis == basis and tie.fingerprint in known
    ]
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
    untold = (tie for tie in ties if tie.fingerprint not in told and not known[tie.fingerprint].folded)
    if not (tie := next(untold, None)):
        return []
    other = known[tie.fingerprint]
    overlapping = (p for p in other.periods for own in finding.periods if p.start <= own.end and own.start <= p.end)
    began = _time_of_day(next(overlapping, None))
    lead = "While it ran" if tie.basis == "time" else f"Also names {name(tie.subject or 'its object', 60)}"
    return [lead + (f" ({began})" if began else "") + f": {sentence(other.title, 160)}"]
