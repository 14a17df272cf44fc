"""The full report, as one self-contained page."""

from cisift.model.report import Report
from cisift.present.render.html.coverage import coverage_tables
from cisift.present.render.html.document import Sections, document, navigation
from cisift.present.render.html.elements import Content, Html, more, outside_link, tag
from cisift.present.render.html.findings import card
from cisift.present.render.html.timeline import timeline
from cisift.present.summary import MOST_FINDINGS, Summary, run, summarize_report
from cisift.present.summary.plain import count, name, sentence

_MARKS = {"failed": "✕", "passed": "✓", "unclear": "?"}


def render(report: Report) -> str:
    summary = summarize_report(report)
    sections = _sections(report)
    header = _header(summary, report, sections)
    return document(summary.headline, header, sections, _basis(report), style_sheet="report.css")


def _sections(report: Report) -> Sections:
    """Each section that has something to show. The top finding comes before everything else."""
    findings = report.findings
    numbers = {finding.fingerprint: number for number, finding in enumerate(findings, 1)}
    unfolded = [finding for finding in findings if not finding.folded]
    cards = [card(finding, report, numbers, opened=rank < MOST_FINDINGS) for rank, finding in enumerate(unfolded)]
    alike = [card(finding, report, numbers) for finding in findings if finding.folded_by == "same_cause"]
    folded = [card(finding, report, numbers) for finding in run.set_aside(findings)]
    fixed = [tag("li", sentence(cause.title)) for cause in report.fixed if not cause.flaky]
    flaky = [tag("li", sentence(cause.title)) for cause in report.fixed if cause.flaky]
    sections: dict[str, tuple[str, Content]] = {
        "fixed": ("Fixed", fixed and tag("ul.gone.fixed", fixed)),
        "flaky": ("Flaky", flaky and [tag("p.aside", "The same commit passed this time."), tag("ul.gone", flaky)]),
        "top": ("Top finding", cards[:1]),
        "timeline": ("Timeline", timeline(findings)),
        "findings": ("Other findings", cards[1:]),
        "same-cause": ("Same cause", more(f"{count(len(alike), 'more test')} that failed as one above did", alike)),
        "folded": ("Folded", folded and [tag("p.aside", _folded_total(report)), folded]),
        "coverage": ("Coverage", [tag("p.aside", run.read(report.coverage)), coverage_tables(report.coverage)]),
    }
    return {key: section for key, section in sections.items() if section[1]}


def _folded_total(report: Report) -> str:
    return (run.folded(report.findings) or "").removeprefix("Folded: ")


def _header(summary: Summary, report: Report, sections: Sections) -> Html:
    finished = report.run.finished_at
    facts: list[Content] = [
        *summary.facts,
        *([name(finished).replace("T", " ").replace("Z", " UTC")] if finished else []),
        *map(outside_link, summary.links),
    ]
    totals = {
        "findings": sum(not finding.folded for finding in report.findings) - 1,
        "same-cause": sum(finding.folded_by == "same_cause" for finding in report.findings),
        "folded": len(run.set_aside(report.findings)),
    }
    return tag(
        f"header.{summary.tone}",
        tag(
            "h1",
            tag("span.sign", _MARKS[summary.tone], aria_hidden="true"),
            tag("span", summary.subject, " ", tag("strong", summary.verdict)),
        ),
        tag("ul.facts", (tag("li", fact) for fact in facts)),
        tag("p.lead", summary.blame) if summary.blame else None,
        (tag("p.caveat", caveat) for caveat in run.caveats(report, warnings=None)),
        navigation(sections, totals),
    )


def _basis(report: Report) -> str:
    if report.baseline_runs:
        return f"compared with {count(report.baseline_runs, 'passing run')}"
    return "no passing run to compare with, so nothing is called new or usual"
