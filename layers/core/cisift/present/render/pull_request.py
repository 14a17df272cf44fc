"""One Markdown comment for the newest run of each job of a pull request. What its author must fix comes first."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args

from cisift.model.report import Blame, Report
from cisift.present.render.markdown import LONGEST, MARKS, code, in_full, link_to, prose
from cisift.present.summary import SEPARATOR, Summary, summarize_report
from cisift.present.summary.plain import name

MARKER = "<!-- cisift -->"  # by which a workflow finds its comment again

_ORDER = (*get_args(Blame), "muted", None)
_TONES = ("failed", "unclear", "passed")
_NOT_THIS_CHANGE = ("default_branch", "infrastructure", "flaky")
_ROOM_FOR_THE_LAST_LINE = 100


@dataclass(frozen=True, slots=True)
class _Job:
    """What is kept of a report, so that many large ones need not be held at once."""

    name: str
    blame: str | None
    summary: Summary
    causes: list[str]  # of the summary's items


def render(reports: Iterable[Report]) -> str:
    jobs = sorted(map(_job, reports), key=lambda job: (_TONES.index(job.summary.tone), _ORDER.index(job.blame)))
    first_with: dict[str, str] = {}  # by cause, the job under which it is shown in full
    detailed = [_detailed(job, first_with) if job.summary.tone != "passed" else _brief(job) for job in jobs]
    blocks = [MARKER, f"## {_heading(jobs)}"]
    # Every job gets its line before any gets its details.
    room = LONGEST - _ROOM_FOR_THE_LAST_LINE - _size(*blocks, *map(_brief, jobs))
    for job, details in zip(jobs, detailed, strict=True):
        room -= _size(details) - _size(_brief(job))
        blocks.append(details if room >= 0 else _brief(job))
    left_out = 0
    while _size(*blocks) > LONGEST - _ROOM_FOR_THE_LAST_LINE:
        blocks.pop()
        left_out += 1
    return "\n\n".join([*blocks, *([f"And {left_out:,} more, for which there is no room."] if left_out else [])]) + "\n"


def _job(report: Report) -> _Job:
    summary = summarize_report(report)
    causes = [finding.cause for finding in report.findings if not finding.folded][: len(summary.items)]
    return _Job(name(report.run.job), report.blame, summary, causes)


def _heading(jobs: list[_Job]) -> str:
    tones = Counter(job.summary.tone for job in jobs)
    of_all = f"of {len(jobs):,} jobs" if len(jobs) > 1 else "job"
    if tones["failed"]:
        blames = [job.blame for job in jobs if job.summary.tone == "failed"]
        verdict = f"{tones['failed']:,} {of_all} failed"
        if own := blames.count("change"):
            verdict += f", {f'{own:,} ' if own < len(blames) else ''}probably because of this change"
        elif all(blame in _NOT_THIS_CHANGE for blame in blames):
            verdict += ", probably not because of this change"
        return f"{MARKS['failed']} {verdict}"
    if tones["unclear"]:
        return f"{MARKS['unclear']} {tones['unclear']:,} {of_all} neither passed nor failed"
    return f"{MARKS['passed']} {len(jobs):,} {of_all} passed"


def _brief(job: _Job) -> str:
    summary = job.summary
    parts = [f"{MARKS[summary.tone]} **{prose(summary.headline)}**", *map(prose, summary.facts)]
    return SEPARATOR.join([*parts, *map(link_to, summary.links)])


def _detailed(job: _Job, first_with: dict[str, str]) -> str:
    summary = job.summary
    findings = []
    for item, cause in zip(summary.items, job.causes, strict=True):
        shown_under = first_with.setdefault(cause, job.name)
        mention = f"**{prose(item.label)}** {code(item.title)}{SEPARATOR}same cause as in {prose(shown_under)}"
        findings.append(in_full(item) if shown_under == job.name else mention)
    body = "\n\n".join([*findings, *map(prose, summary.footer[:-1])])  # the last line says what was read
    if findings and job.blame in _NOT_THIS_CHANGE:
        body = f"<details><summary>What failed</summary>\n\n{body}\n\n</details>"
    notes = [f"> {prose(note)}" for note in (summary.blame, *summary.notes) if note]
    return "\n\n".join(filter(None, [_brief(job), "\n>\n".join(notes), body]))


def _size(*blocks: str) -> int:
    return sum(len(block.encode("utf-8", "replace")) + 2 for block in blocks)
