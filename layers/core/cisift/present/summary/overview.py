"""Words an overview once, for the terminal, Markdown, the page and the digest in chat."""

from datetime import datetime, timedelta

from cisift.match.masks import short_fingerprint
from cisift.model.overview import CauseRow, FlakyRow, JobRow, Origin, Overview, Totals
from cisift.present.summary.links import safe_url
from cisift.present.summary.model import Item, Link, Summary
from cisift.present.summary.plain import count, duration, name, sentence, short_id, some

ORIGINS: dict[Origin, str] = {
    "code": "code",
    "flake": "flakes",
    "infrastructure": "infrastructure",
    "unknown": "unknown",
}

_CAUSES_IN_A_DIGEST = 3
_TESTS_IN_A_DIGEST = 2
_NOTICEABLE_PERCENT = 3  # a smaller change in the share of failed runs is "about the same"


def heading(overview: Overview) -> str:
    jobs = "" if overview.pattern == "*" else f" of {name(overview.pattern, 60)}"
    return f"CI{jobs} in the last {period(overview)}"


def period(totals: Totals) -> str:
    length = datetime.fromisoformat(totals.until) - datetime.fromisoformat(totals.since)
    days, hours = round(length / timedelta(days=1)), round(length / timedelta(hours=1))
    return count(days, "day") if hours > 48 else count(max(hours, 1), "hour")


def facts(overview: Overview) -> list[str]:
    return [f"{moment(overview.since)} to {moment(overview.until)} UTC", count(len(overview.jobs), "job")]


def moment(timestamp: str) -> str:
    return f"{(parsed := datetime.fromisoformat(timestamp)).day} {parsed:%b %H:%M}"


def percent(part: int, whole: int) -> str:
    return "under 1%" if 0 < 100 * part < whole else f"{part / max(whole, 1):.0%}"


def rough(seconds: int) -> str:
    """In two units at most: seconds tell a reader nothing once there are minutes."""
    days, hours = divmod(round(seconds / 3600), 24)
    if days > 2:
        return f"{days:,} d {hours} h" if hours else f"{days:,} d"
    return duration(seconds if seconds < 60 else round(seconds / 60) * 60)


def verdict(overview: Overview) -> str:
    """How many runs failed, and whether that is better than in the period before."""
    if not overview.runs:
        return "No run finished in this period."
    failed = f"{overview.failed:,} of {count(overview.runs, 'run')} failed ({percent(overview.failed, overview.runs)})"
    if not (previous := overview.previous):
        return f"{failed}. The period before has no run to compare with."
    change = 100 * (overview.failed / overview.runs - previous.failed / previous.runs)
    trend = "about the same as" if abs(change) < _NOTICEABLE_PERCENT else "worse than" if change > 0 else "better than"
    return f"{failed}: {trend} the {period(overview)} before ({percent(previous.failed, previous.runs)})."


def answers(overview: Overview) -> list[str]:
    """What the failures were, what they cost, and how long the default branch was red."""
    known = (_shares(overview), _lost(overview), _red(overview), search_result(overview))
    return [answer for answer in known if answer]


def _shares(overview: Overview) -> str | None:
    by_size = sorted(overview.failed_by.items(), key=lambda entry: -entry[1])
    shares = [f"{ORIGINS[origin]} {percent(runs, overview.failed)} ({runs:,})" for origin, runs in by_size if runs]
    return f"Why they failed: {', '.join(shares)}." if shares else None


def _lost(overview: Overview) -> str | None:
    if not overview.lost_seconds:
        return None
    before = overview.previous and lost(overview.previous)
    return f"Failed runs took {lost(overview)}" + (f" (before: {before})." if before else ".")


def lost(totals: Totals) -> str | None:
    """None if no failed run says how long it took."""
    if totals.failed and totals.failed_untimed == totals.failed:
        return None
    return "at least " * bool(totals.failed_untimed) + rough(totals.lost_seconds)


def _red(overview: Overview) -> str | None:
    branch, previous = name(overview.default_branch, 30), overview.previous
    before = f" (before: {rough(previous.red_seconds)})" if previous and previous.red_seconds else ""
    still = [row.job for row in overview.jobs if row.red_now]
    now = f" Still red: {some(still, len(still), 3)}." if still else ""
    if not overview.red_seconds and still:
        return f"{branch} has just turned red in {some(still, len(still), 3)}."
    if not overview.red_seconds:
        return f"No job was red on {branch}{before}." if overview.runs else None
    longest = overview.jobs[0]
    where = "longest in" if sum(bool(row.red) for row in overview.jobs) > 1 else "in"
    return f"{branch} was red for {rough(overview.red_seconds)}{before}, {where} {name(longest.job, 60)}.{now}"


def search_result(overview: Overview) -> str | None:
    if not overview.search:
        return None
    text = f"“{sentence(overview.search, 80)}”"
    if not (first := overview.first_match):
        return f"No stored finding has {text}."
    where = f"{name(first.job, 60)} #{short_id(first.run_id)}"
    return (
        f"{text} first appeared on {first.at[:10]} at {first.at[11:16]} UTC, in {where}: {sentence(first.title, 120)}"
    )


def blame_label(row: CauseRow, overview: Overview) -> str:
    return f"on {name(overview.default_branch, 30)}" if row.blame == "default_branch" else row.blame


def cause_facts(row: CauseRow, overview: Overview) -> list[str]:
    before = f" (before: {row.previous_runs:,})" if overview.previous and row.previous_runs else ""
    lost_time = [f"{rough(row.lost_seconds)} lost"] if row.lost_seconds else []
    return [count(row.runs, "run") + before, *lost_time, jobs_of(row), f"first seen {moment(row.first_seen)}"]


def jobs_of(row: CauseRow) -> str:
    return some(row.jobs, len(row.jobs)) if len(row.jobs) <= 2 else count(len(row.jobs), "job")


def flaky_facts(row: FlakyRow) -> list[str]:
    cost = f"failed {count(row.failed_runs, 'run')}" if row.failed_runs else "always passed on retry"
    lost_time = [f"{rough(row.lost_seconds)} lost"] if row.lost_seconds else []
    return [f"in {row.runs:,} of {count(row.of, 'run')} of {name(row.job, 60)}", cost, *lost_time]


def red_time(row: JobRow) -> str:
    return (rough(row.red_seconds) if row.red_seconds else "-") + ", still red" * row.red_now


def digest(overview: Overview, page_url: str | None = None) -> Summary:
    """The gist, as a chat message."""
    tests = overview.flaky_tests[:_TESTS_IN_A_DIGEST]
    causes = overview.causes[:_CAUSES_IN_A_DIGEST]
    quarantined = {row.title for row in tests}
    items = [
        _item(blame_label(row, overview).upper(), row.title, row.cause, cause_facts(row, overview))
        for row in causes
        if row.title not in quarantined
    ]
    items += [_item("QUARANTINE", row.title, row.fingerprint, flaky_facts(row)) for row in tests]
    rest = {"more cause": overview.cause_count - len(causes), "more flaky test": overview.flaky_test_count - len(tests)}
    left_out = " and ".join(count(number, noun) for noun, number in rest.items() if number)
    url = safe_url(page_url)
    return Summary(
        tone="notice",
        subject=heading(overview),
        verdict="",
        facts=facts(overview),
        notes=[verdict(overview), *answers(overview)],
        items=items,
        footer=[f"The overview has {left_out}"] if left_out else [],
        links=[Link("Overview", url)] if url else [],
    )


def _item(label: str, title: str, fingerprint: str, facts: list[str]) -> Item:
    return Item(label, sentence(title), name(short_fingerprint(fingerprint), 24), facts=facts)
