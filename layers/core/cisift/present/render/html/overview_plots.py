"""The overview's plots. Positions are percentages, so that they fit any width, and every number is also written out."""

import math
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta

from cisift.model.overview import JobRow, Origin, Overview, Totals
from cisift.present.render.html.elements import Html, more, tag
from cisift.present.summary import overview as words
from cisift.present.summary.plain import name

_MOST_LABELS = 7
_MOST_COUNTS = 16  # above the columns; more would overlap on a phone


def meter(part: int, whole: int) -> Html:
    return tag("svg.track", tag("rect", width=_share(part, whole), height="100%"), aria_hidden="true")


def shares(overview: Overview) -> Html | None:
    """What the failed runs failed of, now and in the period before."""
    if not overview.failed:
        return None
    periods = {"now": overview, "before": overview.previous}
    bars = [
        (tag("span.aside", label), tag("svg.track", _side_by_side(totals), aria_hidden="true"))
        for label, totals in periods.items()
        if totals and totals.failed
    ]
    legend = [
        tag(f"li.swatch.{origin}", f"{words.ORIGINS[origin]} {words.percent(runs, overview.failed)}")
        for origin, runs in overview.failed_by.items()
        if runs or (overview.previous and overview.previous.failed_by[origin])
    ]
    return tag("div.tile.wide", tag("p.aside", "Why they failed"), tag("div.shares", bars), tag("ul.legend", legend))


def _side_by_side(totals: Totals) -> Iterator[Html]:
    for origin, before, runs in _stacked(totals.failed_by):
        yield tag(f"rect.{origin}", x=_share(before, totals.failed), width=_share(runs, totals.failed), height="100%")


def runs_over_time(overview: Overview) -> Html:
    """A column for each hour, day or week: its failed runs by origin, under the others."""
    intervals = overview.intervals
    tallest = max(interval.runs for interval in intervals) * 1.12  # with room for the count above it
    marks = []
    for place, interval in enumerate(intervals):
        column = {"x": _share(place + 0.15, len(intervals)), "width": _share(0.7, len(intervals))}
        parts = [*_stacked(interval.failed_by), ("other", interval.failed, interval.runs - interval.failed)]
        marks += [
            tag(f"rect.{origin}", y=_share(tallest - below - runs, tallest), height=_share(runs, tallest), **column)
            for origin, below, runs in parts
            if runs
        ]
        if interval.runs and len(intervals) <= _MOST_COUNTS:
            middle, top = _share(place + 0.5, len(intervals)), _share(tallest - interval.runs, tallest)
            marks.append(tag("text", f"{interval.runs:,}", x=middle, y=top, dy=-4))
    every = math.ceil(len(intervals) / _MOST_LABELS)
    labels = [
        tag("text", _label(interval, overview), x=_share(place + 0.5, len(intervals)), y=15)
        for place, interval in enumerate(intervals)
        if place % every == (every - 1) // 2
    ]
    legend = [tag(f"li.swatch.{key}", label) for key, label in words.ORIGINS.items() if overview.failed_by[key]]
    return tag(
        "div.plot",
        tag("svg.columns", marks, aria_hidden="true"),
        tag("svg.labels", labels, aria_hidden="true"),
        tag("ul.legend", legend, tag("li.swatch.other", "did not fail")),
        more("As a table", [_table(overview)]),
    )


def _table(overview: Overview) -> Html:
    origins = [origin for origin, runs in overview.failed_by.items() if runs]
    head = tag("tr", (tag("th", each, scope="col") for each in ("From", "runs", *map(words.ORIGINS.get, origins))))
    rows = (
        [words.moment(each.since), f"{each.runs:,}", *(f"{each.failed_by[origin]:,}" for origin in origins)]
        for each in overview.intervals
    )
    body = (tag("tr", (tag("td", cell) for cell in row)) for row in rows)
    return tag("div.scrolls", tag("table", tag("thead", head), tag("tbody", body)))


def red_spells(row: JobRow, overview: Overview) -> Html:
    spans = ((_place(spell.since, overview), _place(spell.until, overview)) for spell in row.red)
    marks = (tag("rect", x=f"{start:.2%}", width=f"{end - start:.2%}", height="100%") for start, end in spans)
    return tag("svg.track.spells", marks, aria_hidden="true")


def time_axis(overview: Overview) -> Html:
    legend = tag("li.swatch", f"{name(overview.default_branch, 30)} stood failed")
    ends = (tag("span", words.moment(moment)) for moment in (overview.since, overview.until))
    return tag("div.row.job.axis", tag("ul.legend", legend), tag("p.aside", ends))


def _stacked(failed_by: Mapping[Origin, int]) -> Iterator[tuple[str, int, int]]:
    """Each origin that has runs, with how many come before it."""
    before = 0
    for origin, runs in failed_by.items():
        if runs:
            yield origin, before, runs
        before += runs


def _label(interval: Totals, overview: Overview) -> str:
    longest = max(
        datetime.fromisoformat(each.until) - datetime.fromisoformat(each.since) for each in overview.intervals
    )
    day, _, time = words.moment(interval.since).rpartition(" ")
    return time if longest <= timedelta(hours=1) else day


def _place(moment: str, overview: Overview) -> float:
    since, until, then = map(datetime.fromisoformat, (overview.since, overview.until, moment))
    return (then - since) / (until - since)


def _share(part: float, whole: float) -> str:
    return f"{part / whole:.2%}"
