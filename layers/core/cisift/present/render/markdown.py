"""The report as GitHub-flavoured Markdown, for a job summary or a pull request comment.

Log text is set as code, where it stays exactly as logged and nothing in it is a mention, a link or HTML.
"""

import re

from cisift.model.report import Finding, Report
from cisift.present.summary import MOST_FINDINGS, SEPARATOR, Item, Link, run, summarize_report
from cisift.present.summary.finding import describe
from cisift.present.summary.markup import BREAK, escape_markdown
from cisift.present.summary.plain import clip, name, sentence

LONGEST = 64_000  # UTF-8 bytes; a GitHub comment holds 65,536 characters

MARKS = {"failed": "❌", "passed": "✅", "unclear": "❔"}
_LISTED = 50
_REFERENCE = re.compile(r"(?i)(?<=[#!%])(?=\w)|(?<=\bGH-)(?=\d)")  # to an issue, a merge request or a milestone


def render(report: Report) -> str:
    detailed, listed = MOST_FINDINGS, _LISTED
    while len((text := _document(report, detailed, listed)).encode()) > LONGEST and detailed > 1:
        detailed, listed = (detailed, listed // 2) if listed else (detailed - 1, 0)
    return text


def _document(report: Report, detailed: int, listed: int) -> str:
    summary = summarize_report(report)
    unfolded = [finding for finding in report.findings if not finding.folded]
    folded = run.set_aside(report.findings)
    noted = sorted((member for member in report.coverage.members if member.note), key=lambda member: member.complete)
    shown, others = unfolded[:detailed], unfolded[detailed:]
    files = [f"{code(name(member.name))}: {prose(sentence(member.note or ''))}" for member in noted[:listed]]
    blocks = [
        f"## {MARKS[summary.tone]} {prose(summary.headline)}",
        prose(SEPARATOR.join(summary.facts)),
        f"**{prose(summary.blame)}**" if summary.blame else "",
        "\n>\n".join(f"> {prose(note)}" for note in summary.notes),
        *(_finding(finding, report, shown) for finding in shown),
        _collapsed(run.left_out(others), [_brief(finding, report) for finding in others[:listed]], len(others)),
        _collapsed(run.folded(folded), [_brief(finding, report) for finding in folded[:listed]], len(folded)),
        _collapsed("Files skipped or not read in full" if noted else None, files, len(noted)),
        SEPARATOR.join([run.read(report.coverage), *map(link_to, summary.links)]),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _finding(finding: Finding, report: Report, shown: list[Finding]) -> str:
    return in_full(describe(finding, report, shown, quoted_lines=12 if finding is shown[0] else 5))


def in_full(item: Item) -> str:
    facts = [*map(prose, item.facts), code(item.fingerprint), *([link_to(item.link)] if item.link else [])]
    blocks = [
        f"**{prose(item.label)}** {code(item.title)}",
        fenced(item.quote) if item.quote else "",
        "\n".join(f"- {line}" for line in [*map(prose, item.notes), SEPARATOR.join(facts)]),
    ]
    return "\n\n".join(filter(None, blocks))


def _brief(finding: Finding, report: Report) -> str:
    item = describe(finding, report, ())
    facts = [*item.facts, *([sentence(finding.reason)] if finding.reason else [])]
    parts = [f"**{prose(item.label)}** {code(clip(item.title, 200))}", *map(prose, facts), code(item.fingerprint)]
    return SEPARATOR.join(parts)


def _collapsed(heading: str | None, entries: list[str], total: int) -> str:
    """`heading` is cisift's own words: it stands in HTML, where Markdown's escapes do not work."""
    if not heading or not entries:
        return heading or ""
    if total > len(entries):
        entries = [*entries, f"and {total - len(entries):,} more"]
    listing = "\n".join(f"- {entry}" for entry in entries)
    return f"<details><summary>{heading}</summary>\n\n{listing}\n\n</details>"


def prose(text: str) -> str:
    return escape_markdown(_REFERENCE.sub(BREAK, text))


def link_to(link: Link) -> str:
    return f"[{link.label}]({link.url})"


def _backticks(text: str, least: int) -> str:
    return "`" * max(least, max(map(len, re.findall("`+", text)), default=0) + 1)


def code(text: str) -> str:
    ticks = _backticks(text, 1)
    padding = " " if "`" in text or not text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def fenced(lines: list[str]) -> str:
    text = "\n".join(lines)
    fence = _backticks(text, 3)
    return f"{fence}text\n{text}\n{fence}"
