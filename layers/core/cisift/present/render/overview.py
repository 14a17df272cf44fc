"""An overview as tables, for a terminal and in Markdown."""

from typing import NamedTuple

from cisift.match.masks import short_fingerprint
from cisift.model.overview import Overview
from cisift.present.render.columns import table, wrap
from cisift.present.render.markdown import code, prose
from cisift.present.summary import SEPARATOR
from cisift.present.summary import overview as words
from cisift.present.summary.plain import name, sentence

_ROWS_ON_A_SCREEN = 10
_ROWS_IN_MARKDOWN = 25


class _Table(NamedTuple):
    title: str
    headings: tuple[str, ...]  # the last column is the long one
    rows: list[tuple[str, ...]]
    total: int


def text(overview: Overview, width: int) -> str:
    opening = [SEPARATOR.join([words.heading(overview), *words.facts(overview)]), words.verdict(overview)]
    paragraphs = [[line for said in (*opening, *words.answers(overview)) for line in wrap(said, width)]]
    for title, headings, rows, total in _tables(overview, _ROWS_ON_A_SCREEN):
        rest = [f"and {total - len(rows):,} more; --format html or json has more"] if total > len(rows) else []
        paragraphs.append([title, *table([heading.upper() for heading in headings], rows, width), *rest])
    return "\n\n".join(map("\n".join, paragraphs)) + "\n"


def markdown(overview: Overview) -> str:
    blocks = [
        f"## {prose(words.heading(overview))}",
        prose(SEPARATOR.join(words.facts(overview))),
        f"**{prose(words.verdict(overview))}**",
        "\n".join(f"- {prose(answer)}" for answer in words.answers(overview)),
    ]
    for title, headings, rows, total in _tables(overview, _ROWS_IN_MARKDOWN):
        # In a table a bar ends the cell even inside code, unless it is escaped.
        cells = [[*map(prose, row[:-1]), code(row[-1]).replace("|", "\\|")] for row in rows]
        lines = [f"| {' | '.join(row)} |" for row in (map(prose, headings), ["---"] * len(headings), *cells)]
        blocks += [f"### {title}", "\n".join(lines), f"and {total - len(rows):,} more" * (total > len(rows))]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _tables(overview: Overview, most: int) -> list[_Table]:
    causes: list[tuple[str, ...]] = [
        (
            f"{row.runs:,}",
            _time(row.lost_seconds),
            words.blame_label(row, overview),
            f"{len(row.jobs):,}",
            words.moment(row.first_seen),
            short_fingerprint(row.cause),
            sentence(row.title),
        )
        for row in overview.causes[:most]
    ]
    tests: list[tuple[str, ...]] = [
        (
            f"{row.runs:,} of {row.of:,}",
            _time(row.lost_seconds),
            name(row.job),
            short_fingerprint(row.fingerprint),
            sentence(row.title),
        )
        for row in overview.flaky_tests[:most]
    ]
    jobs: list[tuple[str, ...]] = [
        (f"{row.failed:,} of {row.runs:,}", _time(row.lost_seconds), words.red_time(row), name(row.job))
        for row in overview.jobs[:most]
    ]
    red = f"Red on {name(overview.default_branch, 20)}"
    tables = (
        _Table(
            "Causes", ("Runs", "Lost", "Blame", "Jobs", "First seen", "Cause", "Title"), causes, overview.cause_count
        ),
        _Table(
            "Tests to quarantine", ("Runs", "Lost", "Job", "Fingerprint", "Title"), tests, overview.flaky_test_count
        ),
        _Table("Jobs", ("Failed", "Lost", red, "Job"), jobs, len(overview.jobs)),
    )
    return [each for each in tables if each.rows]


def _time(seconds: int) -> str:
    return words.rough(seconds) if seconds else "-"
