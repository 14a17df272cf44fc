"""The full report: one page with no script, which loads nothing."""

import base64
import hashlib
from functools import cache
from pathlib import Path

from cisift import __version__
from cisift.model.report import Report
from cisift.present.render.html.coverage import coverage_tables
from cisift.present.render.html.elements import Content, Html, outside_link, tag
from cisift.present.render.html.findings import card
from cisift.present.render.html.timeline import timeline
from cisift.present.summary import MOST_FINDINGS, Summary, run, summarize_report
from cisift.present.summary.plain import count, name, sentence

_MARKS = {"failed": "✕", "passed": "✓", "unclear": "?"}


def render(report: Report) -> str:
    summary = summarize_report(report)
    style, style_hash = _style()
    policy = f"default-src 'none'; style-src 'sha256-{style_hash}'; base-uri 'none'; form-action 'none'"
    sections = _sections(report)
    body = tag(
        "body",
        _header(summary, report, sections),
        tag("main", (tag("section", tag("h2", title), content, id=key) for key, (title, content) in sections.items())),
        tag("footer", f"cisift {__version__} · {_basis(report)}"),
    )
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="referrer" content="no-referrer">\n'
        f"{tag('title', summary.headline)}\n<style>{style}</style></head>\n{body}</html>\n"
    )


@cache
def _style() -> tuple[str, str]:
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    return style, base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()


def _sections(report: Report) -> dict[str, tuple[str, Content]]:
    """Each section that has something to show, by its id. The top finding comes before everything else."""
    numbers = {finding.fingerprint: number for number, finding in enumerate(report.findings, 1)}
    unfolded = [finding for finding in report.findings if not finding.folded]
    cards = [card(finding, report, numbers, opened=rank < MOST_FINDINGS) for rank, finding in enumerate(unfolded)]
    folded = [card(finding, report, numbers, opened=False) for finding in report.findings if finding.folded]
    fixed = [tag("li", sentence(cause.title)) for cause in report.fixed]
    sections: dict[str, tuple[str, Content]] = {
        "fixed": ("Fixed", fixed and tag("ul.fixed", fixed)),
        "top": ("Top finding", cards[:1]),
        "timeline": ("Timeline", timeline(report.findings)),
        "findings": ("Other findings", cards[1:]),
        "folded": ("Folded", folded and [tag("p.aside", _folded_total(report)), folded]),
        "coverage": ("Coverage", [tag("p.aside", run.read(report.coverage)), coverage_tables(report.coverage)]),
    }
    return {key: section for key, section in sections.items() if section[1]}


def _folded_total(report: Report) -> str:
    return (run.folded(report.findings) or "").removeprefix("Folded: ")


def _header(summary: Summary, report: Report, sections: dict[str, tuple[str, Content]]) -> Html:
    finished = report.run.finished_at
    facts: list[Content] = [
        *summary.facts,
        *([name(finished).replace("T", " ").replace("Z", " UTC")] if finished else []),
        *map(outside_link, summary.links),
    ]
    folded = sum(finding.folded for finding in report.findings)
    totals = {"findings": len(report.findings) - folded - 1, "folded": folded}
    jumps = [
        tag("a", title, tag("span", f"{totals[key]:,}") if key in totals else None, href=f"#{key}")
        for key, (title, _) in sections.items()
    ]
    return tag(
        f"header.{summary.tone}",
        tag(
            "h1",
            tag("span.sign", _MARKS[summary.tone], aria_hidden="true"),
            tag("span", summary.subject, " ", tag("strong", summary.verdict)),
        ),
        tag("ul.facts", (tag("li", fact) for fact in facts)),
        (tag("p.caveat", caveat) for caveat in run.caveats(report)),
        tag("nav", jumps, aria_label="Sections"),
    )


def _basis(report: Report) -> str:
    if report.baseline_runs:
        return f"compared with {count(report.baseline_runs, 'passing run')}"
    return "no passing run to compare with, so nothing is called new or usual"
