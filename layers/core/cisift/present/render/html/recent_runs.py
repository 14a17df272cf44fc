"""A finding's recent runs: a small chart beside its title, and the same runs by name in its card."""

from cisift.model.report import PastRun, Seen
from cisift.present.render.html.elements import Content, Html, tag
from cisift.present.summary.plain import count, short_id

_RUNS = 20
_COLUMN, _TALLEST = 9, 18


def chart(seen: Seen | None) -> Html | None:
    """A bar for each run that had the finding, over a dot for how that run ended."""
    if not seen or len(seen.recent) < 2:
        return None
    runs = seen.recent[-_RUNS:]
    most = max(1, *(run.incidents for run in runs))
    columns = []
    for place, run in enumerate(runs):
        height = max(4, round(_TALLEST * run.incidents / most)) if run.incidents else 1
        left = place * _COLUMN
        # Shape as well as colour tells a failed run from a passed one.
        corners = 0 if run.outcome == "failed" else 3
        columns += [
            tag("rect.mark" if run.incidents else "rect.absent", x=left, y=_TALLEST - height, width=6, height=height),
            tag(f"rect.{run.outcome}", x=left, y=_TALLEST + 3, width=6, height=6, rx=corners),
        ]
    bars = tag("svg", columns, width=len(runs) * _COLUMN - 3, height=_TALLEST + 9, aria_hidden="true")
    return tag("span.runs", bars, tag("span", f"in {seen.runs} of {seen.of} runs"))


def by_name(seen: Seen | None) -> Content:
    if not seen or len(seen.recent) < 2:
        return None
    runs = seen.recent[-_RUNS:]
    outcomes = sorted({run.outcome for run in runs})
    legend = [tag("li.bar", "had this finding"), *(tag(f"li.dot.{outcome}", outcome) for outcome in outcomes)]
    return [tag("ul.chips", map(_chip, runs)), tag("ul.legend", legend, tag("li", "oldest first"))]


def _chip(run: PastRun) -> Html:
    times = f" ×{run.incidents:,}" if run.incidents > 1 else ""
    return tag(
        f"li.dot.{run.outcome}",
        tag("span.bar" if run.incidents else "span", short_id(run.run_id) + times),
        aria_label=f"Run {short_id(run.run_id)}, {run.outcome}: {count(run.incidents, 'incident')}",
    )
