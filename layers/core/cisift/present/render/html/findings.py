"""A finding's card: its title, what history says, its evidence and what to do about it."""

from collections.abc import Mapping, Sequence

from cisift.model.report import Finding, Report
from cisift.model.result import Period
from cisift.present.render.html import recent_runs
from cisift.present.render.html.elements import Content, Html, more, mute_command, outside_link, tag
from cisift.present.render.html.evidence import evidence_figure
from cisift.present.summary import SEPARATOR, Item
from cisift.present.summary.finding import describe, extent, kind_label, ownership, place, same_cause, status_label
from cisift.present.summary.plain import clock, count, duration, is_date, name, sentence
from cisift.present.summary.run import is_overflow
from cisift.present.summary.stitch import stitched

_LEADING = 30  # later findings get one piece of evidence and no list of times, which keeps the page small
_PIECES = 10
_VISIBLE_ENTRIES = 5


def link_to(finding: Finding) -> str:
    return f"#{name(finding.fingerprint)}"


def card(finding: Finding, report: Report, numbers: Mapping[str, int], *, opened: bool = False) -> Html:
    """`numbers` gives each fingerprint its place in the report, from 1."""
    number = numbers[finding.fingerprint]
    item = describe(finding, report, report.findings if finding.ties else ())
    status = status_label(finding, report)
    facts = [*extent(finding), sentence(finding.reason or "")]
    where = SEPARATOR.join([*place(finding), *ownership(finding)])
    heading = tag(
        "span.heading",
        tag(
            "span.badges",
            tag("span.kind", kind_label(finding)),
            tag("span.status.news" if status in ("NEW", "SURGE", "REGRESSED") else "span.status", status or None),
            tag("span.aside", SEPARATOR.join(filter(None, facts))),
        ),
        tag("h3", sentence(finding.title, 1000)),
        tag("span.where.aside", where) if where else None,
        [tag("span.note", note) for note in item.notes],
    )
    pieces = stitched(finding.evidence)[: _PIECES if number <= _LEADING else 1]
    figures = [evidence_figure(piece, finding.title) for piece in pieces]
    return tag(
        f"details.finding.{finding.kind}.{'folded' * finding.folded}",
        tag("summary", tag("span.number", str(number)), heading, recent_runs.chart(finding.seen)),
        # A browser opens a closed card to show a link's target, but only if that is inside its hidden part.
        tag("span.anchor", id=name(finding.fingerprint)),
        tag(
            "div.body",
            figures[:1],
            more(f"{count(len(figures) - 1, 'more piece')} of evidence", figures[1:]),
            _particulars(finding, item, report, numbers),
        ),
        open=opened,
    )


def _particulars(finding: Finding, item: Item, report: Report, numbers: Mapping[str, int]) -> Html:
    link = outside_link(item.link) if item.link else None
    mute = mute_command(report.run.job, item.fingerprint, "known issue")
    can_be_muted = finding.folded_by != "mute" and not is_overflow(finding)
    rows: dict[str, Content] = {
        "Tests" if finding.kind == "test" else "Objects": _subjects(finding),
        "Written for": _listed([tag("code", name(writer, 200)) for writer in finding.writers]),
        "When": _times(finding.periods) if numbers[finding.fingerprint] <= _LEADING else None,
        "Tied to": _ties(finding, report, numbers),
        "Recent runs": recent_runs.by_name(finding.seen),
        "Why this rank": "; ".join(sentence(reason) for reason in finding.why[:10]),
        "Rule": [tag("code", name(finding.rule)), SEPARATOR if link else None, link] if finding.rule else link,
        "Link": tag("a", tag("code", link_to(finding)), href=link_to(finding)),
        "Mute them all" if same_cause(finding, report) else "Mute it": mute if can_be_muted else None,
    }
    return tag("dl", ((tag("dt", term), tag("dd", value)) for term, value in rows.items() if value))


def _subjects(finding: Finding) -> Content:
    if finding.kind == "test" and len(finding.subjects) == 1 and finding.subjects[0] in finding.title:
        return None
    entries: list[Content] = [
        [tag("code", name(subject, 200)), tag("em", " not seen to recover") if subject in finding.unrecovered else None]
        for subject in dict.fromkeys([*finding.unrecovered, *finding.subjects])
    ]
    if entries and (unnamed := finding.subject_count - len(entries)) > 0:
        return [_listed(entries), tag("p.aside", f"The report keeps no name of the other {unnamed:,}.")]
    return _listed(entries)


def _times(periods: Sequence[Period]) -> Content:
    real = (period for period in periods if is_date(period.start) and is_date(period.end))
    return _listed([when(period) for period in sorted(real, key=lambda period: period.start)])


def when(period: Period) -> str:
    seconds = int(period.end - period.start)
    began = clock(period.start) + (" UTC" if period.zoned else "") + (f" for {duration(seconds)}" * (seconds >= 1))
    return SEPARATOR.join(filter(None, [began, name(period.subject or "")]))


def _ties(finding: Finding, report: Report, numbers: Mapping[str, int]) -> Content:
    entries: list[Content] = []
    for tie in finding.ties:
        if number := numbers.get(tie.fingerprint):
            other = report.findings[number - 1]
            basis = "their times overlap" if tie.basis == "time" else f"both name {name(tie.subject or 'one object')}"
            entries.append([tag("a", f"{number}. {sentence(other.title, 110)}", href=link_to(other)), f" ({basis})"])
    return _listed(entries)


def _listed(entries: Sequence[Content]) -> Content:
    """The first few, and the rest on a click."""
    items = [tag("li", entry) for entry in entries]
    if len(items) <= _VISIBLE_ENTRIES + 1:
        return tag("ul", items) if items else None
    hidden = items[_VISIBLE_ENTRIES:]
    return [tag("ul", items[:_VISIBLE_ENTRIES]), more(f"and {len(hidden):,} more", [tag("ul", hidden)])]
