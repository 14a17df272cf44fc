"""The overview, as one self-contained page in the report's style."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from cisift.match.masks import short_fingerprint
from cisift.model.overview import CauseRow, FlakyRow, JobRow, Overview, Totals
from cisift.present.render.html import overview_plots as plots
from cisift.present.render.html.document import document, navigation
from cisift.present.render.html.elements import Content, Html, more, mute_command, tag
from cisift.present.summary import SEPARATOR
from cisift.present.summary import overview as words
from cisift.present.summary.plain import count, name, sentence

Row = TypeVar("Row")

_VISIBLE_ROWS = 8


def render(overview: Overview) -> str:
    causes = _rows(overview.causes, overview.cause_count, lambda row: _cause(row, overview))
    jobs = _rows(overview.jobs, len(overview.jobs), lambda row: _job(row, overview), plots.time_axis(overview))
    sections: dict[str, tuple[str, Content]] = {
        "runs": ("Runs", [_figures(overview), plots.runs_over_time(overview)] if overview.runs else None),
        "causes": ("Causes", causes),
        "flaky": ("Tests to quarantine", _rows(overview.flaky_tests, overview.flaky_test_count, _flaky_test)),
        "jobs": ("Jobs", jobs),
    }
    sections = {key: section for key, section in sections.items() if section[1]}
    totals = {"causes": overview.cause_count, "flaky": overview.flaky_test_count, "jobs": len(overview.jobs)}
    searched = words.search_result(overview)
    header = tag(
        "header.overview",
        tag("h1", words.heading(overview)),
        tag("ul.facts", (tag("li", fact) for fact in words.facts(overview))),
        tag("p.lead", words.verdict(overview)),
        tag("p.caveat", searched) if searched else None,
        navigation(sections, totals),
    )
    footer = "a failure whose rerun passed counts as a flake, and a run with several causes counts for each"
    return document(words.heading(overview), header, sections, footer, style_sheet="overview.css")


def _figures(overview: Overview) -> Html:
    measures: dict[str, Callable[[Totals], str]] = {
        "Runs that failed": lambda totals: f"{totals.failed:,} of {totals.runs:,}",
        "Time in failed runs": lambda totals: words.lost(totals) or "not known",
        f"Time red on {name(overview.default_branch, 30)}": lambda totals: words.rough(totals.red_seconds),
    }
    previous = overview.previous
    tiles = [
        tag(
            "div.tile",
            tag("p.aside", label),
            tag("strong", measure(overview)),
            tag("p.aside", f"before: {measure(previous)}") if previous else None,
        )
        for label, measure in measures.items()
    ]
    return tag("div.tiles", tiles, plots.shares(overview))


def _rows(rows: Sequence[Row], total: int, entry: Callable[[Row], Html], axis: Html | None = None) -> Html | None:
    if not rows:
        return None
    entries = [entry(row) for row in rows]
    visible, hidden = entries[:_VISIBLE_ROWS], entries[_VISIBLE_ROWS:]
    dropped = tag("p.aside", f"{total - len(rows):,} rarer ones are not listed.") if total > len(rows) else None
    return tag("div.plot", visible, more(f"and {len(hidden):,} more", hidden), axis, dropped)


def _cause(row: CauseRow, overview: Overview) -> Html:
    runs, *facts = words.cause_facts(row, overview)
    jobs = tag("ul", (tag("li.aside", name(job)) for job in row.jobs))
    return tag(
        f"div.row.{row.blame}",
        tag(
            "div",
            tag("h3", tag("span.blame", words.blame_label(row, overview)), " ", sentence(row.title)),
            tag("p.aside", SEPARATOR.join([*facts, short_fingerprint(row.cause)])),
            more("Which jobs", [jobs] if len(row.jobs) > 2 else []),
        ),
        tag("div", plots.meter(row.runs, overview.causes[0].runs), tag("p.aside", runs)),
    )


def _flaky_test(row: FlakyRow) -> Html:
    runs, *facts = words.flaky_facts(row)
    command = mute_command(row.job, short_fingerprint(row.fingerprint), "flaky")
    return tag(
        "div.row.flaky",
        tag("div", tag("h3", sentence(row.title)), tag("p.aside", SEPARATOR.join(facts)), tag("p", command)),
        tag("div", plots.meter(row.runs, row.of), tag("p.aside", runs)),
    )


def _job(row: JobRow, overview: Overview) -> Html:
    facts = [f"{row.failed:,} of {count(row.runs, 'run')} failed"]
    facts += [f"red for {words.red_time(row)}"] if row.red else []
    return tag(
        "div.row.job",
        tag("div", tag("h3", name(row.job, 200)), tag("p.aside", SEPARATOR.join(facts))),
        plots.red_spells(row, overview),
    )
