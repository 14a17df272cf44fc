"""What to say about a run, worded once for every chat service and output format."""

from cisift.model.report import Finding, Report
from cisift.present.summary import run
from cisift.present.summary.blame import blame_sentence
from cisift.present.summary.finding import describe
from cisift.present.summary.links import commits_url, safe_url
from cisift.present.summary.model import SEPARATOR, Item, Link, Summary, Tone
from cisift.present.summary.plain import sentence

__all__ = ["SEPARATOR", "Item", "Link", "Summary", "Tone", "notice", "summarize_report"]

MOST_FINDINGS = 5
QUOTED_LINES = 6

_OCCASIONS = {
    "first": "This is cisift's first message here. It posts when something changes.",
    "update": "Another upload of this run has arrived.",
}


def summarize_report(report: Report, *, report_url: str | None = None, occasion: str | None = None) -> Summary:
    """`occasion` is why the run is announced, as `announce.decide` gives it."""
    unfolded = [finding for finding in report.findings if not finding.folded]
    shown = unfolded[:MOST_FINDINGS]
    footer = (
        run.left_out(unfolded[MOST_FINDINGS:]),
        _OCCASIONS.get(occasion or ""),
        run.folded(report.findings),
        run.read(report.coverage),
    )
    links = (
        ("Full report", safe_url(report_url)),
        ("CI run", safe_url(report.run.url)),
        ("Commits since the last pass", commits_url(report)),
    )
    return Summary(
        tone=run.tone(report),
        subject=run.subject(report.run),
        verdict=run.verdict(report, occasion),
        facts=run.facts(report),
        blame=blame_sentence(report),
        notes=[*run.caveats(report, occasion), *run.fixes(report)],
        items=[describe(each, report, shown, quoted_lines=_quoted_lines(each, report, shown)) for each in shown],
        footer=[line for line in footer if line],
        links=[Link(label, url) for label, url in links if url],
    )


def _quoted_lines(finding: Finding, report: Report, shown: list[Finding]) -> int:
    if report.run.outcome == "passed":
        return 0
    if finding is shown[0]:
        return QUOTED_LINES
    # An error about a failed test's own object may be the real cause, and its title masks the names.
    return int(finding.kind != "test" and any(tie.basis == "object" for tie in finding.ties))


def notice(text: str) -> Summary:
    """A message of cisift's own, about no run."""
    return Summary(tone="notice", subject="cisift", verdict="", notes=[sentence(text, 1000)])
