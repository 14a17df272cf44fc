"""Plots errors, stalls and failed tests on one clock. Positions are percentages, so the plot fits any width."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from cisift.model.report import Finding
from cisift.model.result import Period
from cisift.present.render.html.elements import Html, tag
from cisift.present.render.html.findings import link_to, when
from cisift.present.summary.plain import clock, count, duration, is_date, sentence

_ROWS_OF_A_KIND = 6  # or a hundred failed tests would leave no row for the errors behind them
_TIED_ROWS = 20
_FOLDED_ROWS = 2
_MARKS = 200
_STRETCHES = 3
_LONGEST_GAP = 3600
_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 21_600, 43_200, 86_400)
_MOST_TICKS = 6


@dataclass(frozen=True, slots=True)
class _Row:
    number: int
    finding: Finding
    periods: list[Period]


@dataclass(frozen=True, slots=True)
class _Axis:
    start: float
    end: float

    def share(self, seconds: float) -> str:
        return f"{100 * seconds / (self.end - self.start):.2f}%"

    def at(self, moment: float) -> str:
        return self.share(moment - self.start)

    def ticks(self) -> dict[int, str]:
        span = self.end - self.start
        step = next(
            (step for step in _STEPS if span / step <= _MOST_TICKS), math.ceil(span / _MOST_TICKS / 86_400) * 86_400
        )
        style = "%H:%M:%S" if step < 60 else "%H:%M" if span < 86_400 else "%d %Hh" if step < 86_400 else "%m-%d"
        # A label at the very edge would be cut off.
        moments = range(math.ceil((self.start + span * 0.06) / step) * step, int(self.end - span * 0.06) + 1, step)
        return {moment: clock(moment, style) for moment in moments}


def timeline(findings: Sequence[Finding]) -> list[Html]:
    """One plot for each stretch of time: logs from different hours would squeeze each other into a line."""
    rows = _rows(findings)
    stretches = [_within(rows, start, end) for start, end in _stretches(rows)]
    stretches.sort(key=lambda stretch: stretch[0].number)
    chosen = [stretch for stretch in stretches if not stretch[0].finding.folded][:_STRETCHES] or stretches[:1]
    if not chosen:
        return []
    notes = [
        "Shaded: while a failed test ran." if any(row.finding.kind == "test" for row in rows) else "",
        "Frequent errors are sampled." if any(row.finding.incidents > len(row.periods) for row in rows) else "",
        "Times without a zone are drawn as UTC." if any(not p.zoned for row in rows for p in row.periods) else "",
        f"Not drawn: {count(rest, 'finding')}." if (rest := _undrawn(findings, chosen)) else "",
    ]
    return [*map(_plot, chosen), tag("p.aside", " ".join(filter(None, notes)))]


def _undrawn(findings: Sequence[Finding], plots: list[list[_Row]]) -> int:
    drawn = {row.number for rows in plots for row in rows}
    return sum(not finding.folded and number not in drawn for number, finding in enumerate(findings, 1))


def _rows(findings: Sequence[Finding]) -> list[_Row]:
    """Tied findings are what the plot is there to show, so they have room of their own."""
    rows: list[_Row] = []
    taken: Counter[tuple[str, int]] = Counter()
    for number, finding in enumerate(findings, 1):
        periods = [p for p in finding.periods[:_MARKS] if is_date(p.start) and is_date(p.end) and p.start <= p.end]
        if _is_noise(finding):
            group, room = "folded", _FOLDED_ROWS
        else:
            group, room = finding.kind, _TIED_ROWS if finding.ties else _ROWS_OF_A_KIND
        if periods and taken[group, room] < room:
            taken[group, room] += 1
            rows.append(_Row(number, finding, periods))
    return rows


def _is_noise(finding: Finding) -> bool:
    return finding.folded and finding.folded_by != "same_cause"


def _stretches(rows: list[_Row]) -> list[tuple[float, float]]:
    stretches: list[tuple[float, float]] = []
    for start, end in sorted((period.start, period.end) for row in rows for period in row.periods):
        # The gap allowed grows with the stretch, so that a long, sparse log stays in one piece.
        if stretches and start - stretches[-1][1] <= max(_LONGEST_GAP, stretches[-1][1] - stretches[-1][0]):
            stretches[-1] = (stretches[-1][0], max(end, stretches[-1][1]))
        else:
            stretches.append((start, end))
    return stretches


def _within(rows: list[_Row], start: float, end: float) -> list[_Row]:
    inside = (_Row(row.number, row.finding, [p for p in row.periods if start <= p.start <= end]) for row in rows)
    return [row for row in inside if row.periods]


def _plot(rows: list[_Row]) -> Html:
    start = min(period.start for row in rows for period in row.periods)
    end = max(period.end for row in rows for period in row.periods)
    margin = max((end - start) * 0.03, 5)
    axis = _Axis(start - margin, end + margin)
    ticks = axis.ticks()
    tests = [
        period
        for row in rows
        if row.finding.kind == "test" and not _is_noise(row.finding)
        for period in row.periods[:5]
    ]
    backdrop = [
        *(tag("line", x1=axis.at(moment), x2=axis.at(moment), y1=0, y2="100%") for moment in ticks),
        *(tag("rect.band", x=axis.at(p.start), width=axis.share(p.end - p.start), height="100%") for p in tests),
    ]
    labels = [tag("text", label, x=axis.at(moment), y=17) for moment, label in ticks.items()]
    caption = f"{clock(start, '%Y-%m-%d, %H:%M:%S')} UTC" + (f" + {duration(end - start)}" if end > start else "")
    return tag(
        "div.plot",
        (_lane(row, axis, backdrop) for row in rows),
        tag("div.lane.axis", tag("span.aside", caption), tag("svg", labels, aria_hidden="true")),
    )


def _lane(row: _Row, axis: _Axis, backdrop: list[Html]) -> Html:
    finding = row.finding
    first, last = clock(min(period.start for period in row.periods)), clock(max(period.end for period in row.periods))
    span = first if first == last else f"{first} – {last}"
    label = tag("span.label", tag("span", sentence(finding.title, 160)), tag("time", span))
    return tag(
        f"div.lane.{finding.kind}.{'folded' * _is_noise(finding)}",
        tag("a", tag("span.number", str(row.number)), label, href=link_to(finding)),
        tag("svg", backdrop, (_mark(period, axis) for period in row.periods), aria_hidden="true"),
    )


def _mark(period: Period, axis: _Axis) -> Html:
    # The outline keeps an instant visible.
    width = axis.share(max(period.end - period.start, (axis.end - axis.start) / 2000))
    return tag("rect.mark", tag("title", when(period)), x=axis.at(period.start), width=width, y="33%", height="34%")
