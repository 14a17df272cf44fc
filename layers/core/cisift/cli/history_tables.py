"""Lays out `cisift history` for a terminal. Every cell is untrusted text."""

from collections import Counter
from collections.abc import Iterable, Sequence

from cisift.judge.trends import FindingHistory, JobHistory
from cisift.judge.trends.tables import RunRow, Sighting
from cisift.match.masks import short_fingerprint
from cisift.present.render.columns import table
from cisift.present.summary.plain import count, duration, inert

_RUN_HEADINGS = ("RUN", "OUTCOME", "WHEN (UTC)", "BRANCH", "COMMIT")


def render(history: JobHistory | FindingHistory, width: int, most_runs: int) -> str:
    sections = _job(history, width, most_runs) if isinstance(history, JobHistory) else _finding(history, width)
    return "\n\n".join("\n".join(section) for section in sections if section)


def _job(history: JobHistory, width: int, most_runs: int) -> list[list[str]]:
    total = len(history.runs)
    outcomes = Counter(run.outcome for run in history.runs)
    tally = ", ".join(f"{number} {outcome}" for outcome, number in sorted(outcomes.items()))
    runs = table((*_RUN_HEADINGS, "CAUSE"), [(*_run(row), row.cause or "") for row in history.runs[:most_runs]], width)
    if total > most_runs:
        runs.append(f"and {total - most_runs} more; --runs {total} lists them")
    causes = [(each.fingerprint, f"{each.runs} of {total}", each.last_run, each.title) for each in history.top_causes]
    flaky = [
        (each.fingerprint, f"{each.runs} of {total}", each.last_run, each.title) for each in history.flakiest_tests
    ]
    mutes = [(mute.fingerprint, mute.expires_at[:10], mute.reason) for mute in history.mutes]
    return [
        [inert(f"{history.job}: last {count(total, 'run')}, {tally}")],
        runs,
        table(("TOP CAUSES", "RUNS", "LAST", "TITLE"), _shortened(causes), width),
        table(("FLAKY TESTS", "RUNS", "LAST", "TITLE"), _shortened(flaky), width),
        table(("MUTED", "UNTIL", "REASON"), _shortened(mutes), width),
    ]


def _finding(history: FindingHistory, width: int) -> list[list[str]]:
    heading = [
        f"{short_fingerprint(history.fingerprint)} ({history.kind}) {history.title}",
        f"In {len(history.runs)} of the last {count(history.of, 'run')} of {history.job}",
    ]
    if history.mute:
        heading.append(f"Muted until {history.mute.expires_at[:10]}: {history.mute.reason}")
    rows = [(*_run(sighting.run), _amount(sighting)) for sighting in history.runs]
    return [[inert(line) for line in heading], table((*_RUN_HEADINGS, "INCIDENTS"), rows, width)]


def _run(row: RunRow) -> tuple[str, ...]:
    return (
        row.id if row.attempt == 1 else f"{row.id} ({row.attempt})",
        row.outcome if row.complete else f"{row.outcome}, partly read",
        row.at[:16].replace("T", " "),
        f"PR {row.pull_request}" if row.pull_request else row.branch or "-",
        (row.commit or "-")[:7],
    )


def _amount(sighting: Sighting) -> str:
    longest = f", longest {duration(sighting.seconds)}" if sighting.seconds else ""
    return f"{sighting.incidents:,}{longest}{', flaky' if sighting.flaky else ''}"


def _shortened(rows: Iterable[Sequence[str]]) -> list[Sequence[str]]:
    return [(short_fingerprint(row[0]), *row[1:]) for row in rows]
