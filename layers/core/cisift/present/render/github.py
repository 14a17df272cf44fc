"""The report as workflow commands, which GitHub Actions turns into annotations.

Every line is one command. The runner reads any other line for commands too, so log text stands only inside one.
"""

from collections.abc import Sequence

from cisift.model.report import Finding, Report
from cisift.present.render.terminal import inert
from cisift.present.summary import MOST_FINDINGS, SEPARATOR, summarize_report
from cisift.present.summary.blame import is_cause
from cisift.present.summary.finding import describe
from cisift.present.summary.plain import clip

MOST_ANNOTATIONS = 50  # of a job

_LONGEST_TITLE = 255
_QUOTED_LINES = 8
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: Report) -> str:
    summary = summarize_report(report)
    verdict = [summary.headline, summary.blame, SEPARATOR.join(summary.facts), *summary.notes]
    unfolded = [finding for finding in report.findings if not finding.folded]
    marked = [finding for rank, finding in enumerate(unfolded) if finding.location or rank < MOST_FINDINGS]
    commands = [_annotation(finding, report, unfolded) for finding in marked[: MOST_ANNOTATIONS - 1]]
    return "\n".join([*commands, _command("notice", {"title": "cisift"}, verdict)]) + "\n"


def _annotation(finding: Finding, report: Report, shown: list[Finding]) -> str:
    item = describe(finding, report, shown, quoted_lines=_QUOTED_LINES)
    place = {"file": inert(finding.location.file), "line": finding.location.line} if finding.location else {}
    title = clip(f"{item.label}: {item.title}", _LONGEST_TITLE)
    lines = [item.title, *item.quote, *item.notes, SEPARATOR.join([*item.facts, item.fingerprint])]
    # Red only for what the author has to look at, not for a flake, a broken default branch or an error on the side.
    failed_the_run = is_cause(finding) or finding is shown[0]
    level = "error" if failed_the_run and finding.blame in ("change", "unknown") else "warning"
    return _command(level, {**place, "title": title}, lines)


def _command(name: str, properties: dict[str, object], lines: Sequence[str | None]) -> str:
    stated = ",".join(f"{key}={str(value).translate(_PROPERTY_ESCAPES)}" for key, value in properties.items() if value)
    message = "\n".join(filter(None, lines))
    return f"::{name} {stated}::{message.translate(_MESSAGE_ESCAPES)}"
