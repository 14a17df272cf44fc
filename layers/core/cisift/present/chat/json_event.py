"""The `json` destination: a Standard Webhooks event that carries the report."""

from collections.abc import Iterator
from dataclasses import replace

import orjson

from cisift.model.overview import Overview
from cisift.model.report import Finding, Report
from cisift.model.result import Evidence
from cisift.present.summary import MOST_FINDINGS, Summary
from cisift.present.summary.plain import clip

ADVISED_BYTES = 20_000

# Members, pieces of evidence of each leading finding, pieces of every other, characters of one piece.
_STEPS = ((100, 3, 1, 4000), (40, 2, 1, 2000), (20, 1, 0, 1500))


def render(summary: Summary, report: Report | None, timestamp: str) -> bytes:
    """Trim towards the advised size. No finding is dropped, so a report with hundreds stays above it."""
    if report is None:
        data = {"text": " ".join(summary.notes)}
        return orjson.dumps({"type": "cisift.notice", "timestamp": timestamp, "data": data})
    for trimmed in _ever_smaller(report):
        body = orjson.dumps({"type": "run.analyzed", "timestamp": timestamp, "data": trimmed})
        if len(body) <= ADVISED_BYTES:
            break
    return body


def render_overview(overview: Overview, timestamp: str) -> bytes:
    return orjson.dumps({"type": "cisift.digest", "timestamp": timestamp, "data": overview})


def _ever_smaller(report: Report) -> Iterator[Report]:
    yield report
    by_interest = sorted(report.coverage.members, key=lambda member: (member.complete, -member.errors))
    for members, leading, other, length in _STEPS:
        findings = [
            _trimmed(finding, leading if rank < MOST_FINDINGS else other, length)
            for rank, finding in enumerate(report.findings)
        ]
        coverage = report.coverage
        if len(coverage.members) > members:
            coverage = replace(coverage, members=by_interest[:members])
        yield replace(report, coverage=coverage, findings=findings)


def _trimmed(finding: Finding, pieces: int, length: int) -> Finding:
    # Periods, like context, are evidence that only the HTML page uses.
    return replace(finding, evidence=[_cut(piece, length) for piece in finding.evidence[:pieces]], periods=[])


def _cut(evidence: Evidence, length: int) -> Evidence:
    gist = evidence.gist and clip(evidence.gist, length)
    return replace(evidence, text=clip(evidence.text, length), gist=gist, before=None, after=None)
