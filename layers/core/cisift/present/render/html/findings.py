"""A finding's card: its title, what history says, its evidence and its recent runs."""

from collections.abc import Mapping

from cisift.model.report import Finding, Report, Seen
from cisift.present.render.html.elements import Content, Html, outside_link, tag
from cisift.present.render.html.evidence import evidence_figure
from cisift.present.summary import SEPARATOR
from cisift.present.summary.finding import describe, extent, kind_label, ownership, status_label
from cisift.present.summary.plain import clip, count, name, sentence, short_id
from cisift.present.summary.stitch import stitched

_LEADING = 30  # later findings get one piece of evidence, which keeps the page small
_PIECES = 10
_SUBJECTS = 20
_RUNS = 20
_COLUMN, _TALLEST = 9, 18


def anchor(number: int) -> str:
    return f"finding-{number}"


def card(finding: Finding, report: Report, numbers: Mapping[str, int], *, opened: bool) -> Html:
    """`numbers` gives each fingerprint its place in the report, from 1."""
    number = numbers[finding.fingerprint]
    item = describe(finding, report, report.findings)
    status = status_label(finding, report)
    facts = [*extent(finding), *ownership(finding), *([sentence(finding.reason)] if finding.reason else [])]
    heading = tag(
        "span.heading",
        tag(
            "span.badges",
            tag("span.kind", kind_label(finding)),
            tag(f"span.status.{'flaky' if finding.flaky else finding.status}", status) if status else None,
            tag("span.aside", SEPARATOR.join(facts)),
        ),
        tag("h3", sentence(finding.title, 1000)),
        [tag("span.note", note) for note in item.notes],
    )
    figures = [
        evidence_figure(piece, finding.title)
        for piece in stitched(finding.evidence)[: _PIECES if number <= _LEADING else 1]
    ]
    first, others = figures[:1], figures[1:]
    more = tag("details.more", tag("summary", f"{count(len(others), 'more piece')} of evidence"), others)
    return tag(
        f"details.finding.{finding.kind}.{'folded' * finding.folded}",
        tag("summary", tag("span.number", str(number)), heading, _recent_runs(finding.seen)),
        tag(
            "div.body",
            first,
            more if others else None,
            _particulars(finding, report, numbers, outside_link(item.link) if item.link else None),
        ),
        id=anchor(number),
        open=opened,
    )


def _particulars(finding: Finding, report: Report, numbers: Mapping[str, int], link: Html | None) -> Html:
    rows: dict[str, Content] = {
        "Tests" if finding.kind == "test" else "Objects": _subjects(finding),
        "Tied to": _ties(finding, report, numbers),
        "Why this rank": "; ".join(sentence(reason) for reason in finding.why[:10]),
        "Rule": [tag("code", name(finding.rule)), SEPARATOR if link else None, link] if finding.rule else link,
        "Fingerprint": tag("code.whole", name(finding.fingerprint)),
    }
    return tag("dl", ((tag("dt", term), tag("dd", value)) for term, value in rows.items() if value))


def _subjects(finding: Finding) -> Html | None:
    if finding.kind == "test" and len(finding.subjects) == 1 and finding.subjects[0] in finding.title:
        return None
    subjects = list(dict.fromkeys([*finding.unrecovered, *finding.subjects]))[:_SUBJECTS]
    entries = [
        tag(
            "li",
            tag("code", name(subject, 200)),
            tag("em", " not seen to recover") if subject in finding.unrecovered else None,
        )
        for subject in subjects
    ]
    if (rest := max(finding.subject_count, len(finding.subjects)) - len(subjects)) > 0:
        entries.append(tag("li.aside", f"and {rest:,} more"))
    return tag("ul", entries) if subjects else None


def _ties(finding: Finding, report: Report, numbers: Mapping[str, int]) -> Html | None:
    entries = []
    for tie in finding.ties:
        if number := numbers.get(tie.fingerprint):
            title = clip(sentence(report.findings[number - 1].title), 110)
            basis = "their times overlap" if tie.basis == "time" else f"both name {name(tie.subject or 'one object')}"
            entries.append(tag("li", tag("a", f"{number}. {title}", href=f"#{anchor(number)}"), f" ({basis})"))
    return tag("ul", entries) if entries else None


def _recent_runs(seen: Seen | None) -> Html | None:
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
        ended = tag(
            f"rect.{run.outcome}", x=left, y=_TALLEST + 3, width=6, height=6, rx=0 if run.outcome == "failed" else 3
        )
        columns.append(
            tag(
                "g",
                tag("title", f"Run {short_id(run.run_id)}, {run.outcome}: {count(run.incidents, 'incident')}"),
                tag(
                    "rect.mark" if run.incidents else "rect.absent", x=left, y=_TALLEST - height, width=6, height=height
                ),
                ended,
            )
        )
    spoken = "; ".join(f"{short_id(run.run_id)} {run.outcome}, {count(run.incidents, 'incident')}" for run in runs)
    chart = tag("svg", columns, width=len(runs) * _COLUMN - 3, height=_TALLEST + 9, role="img", aria_label=spoken)
    return tag("span.runs", chart, tag("span", f"in {seen.runs} of {seen.of} runs"))
