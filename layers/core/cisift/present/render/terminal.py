"""The report for a terminal: the verdict and the causes on one screen."""

from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from cisift.model.report import Finding, Report
from cisift.present.render.columns import columns, wrap
from cisift.present.summary import SEPARATOR, run
from cisift.present.summary.blame import blame_sentence
from cisift.present.summary.finding import describe, kind_label, same_cause, status_label
from cisift.present.summary.links import commits_url
from cisift.present.summary.plain import inert, name, sentence
from cisift.present.summary.quote import key_line

__all__ = ["inert", "render"]

SCREEN_LINES = 40

_NARROWEST = 40
_INDENT = " " * 7
_BOLD, _DIM, _RED, _GREEN, _YELLOW, _CYAN = "1", "2", "1;31", "1;32", "1;33", "36"
_TONES = {"failed": ("✗", _RED), "passed": ("✓", _GREEN), "unclear": ("?", _YELLOW)}


class _Plan(NamedTuple):
    """How much to show."""

    first_quote: int  # lines of evidence for the top finding
    other_quotes: int
    detailed: int  # findings with their history and extent
    listed: int  # findings in all; those past `detailed` get only their title
    spaced: bool = True  # a blank line between the findings after the first
    caveat_rows: int = 3


_EVERYTHING = _Plan(10, 3, 1 << 30, 1 << 30, caveat_rows=10)
# The first that fits the screen is used.
_PLANS = (
    _Plan(10, 6, 12, 12),
    _Plan(10, 3, 12, 12),
    _Plan(10, 0, 12, 12),
    _Plan(10, 0, 12, 12, spaced=False),
    _Plan(10, 0, 5, 12, spaced=False),
    _Plan(10, 0, 3, 10, spaced=False),
    _Plan(8, 0, 3, 6, spaced=False),
    _Plan(6, 0, 1, 5),
    _Plan(2, 0, 1, 1, spaced=False, caveat_rows=1),
)


def render(
    report: Report, *, color: bool = False, width: int = 100, explain: bool = False, show_all: bool = False
) -> str:
    """`show_all` lists every finding and noted file, and `explain` says why each ranks there. Both may scroll."""
    screen = _Screen(report, color, max(width, _NARROWEST), explain, show_all)
    for plan in (_EVERYTHING,) if show_all else _PLANS:
        lines = screen.lines(plan)
        if explain or len(lines) <= SCREEN_LINES:
            break
    return "\n".join(lines) + "\n"


@dataclass(frozen=True)
class _Screen:
    report: Report
    color: bool
    width: int
    explain: bool
    show_all: bool

    def lines(self, plan: _Plan) -> list[str]:
        unfolded = [finding for finding in self.report.findings if not finding.folded]
        shown = unfolded[: plan.listed]
        first = [self._finding(finding, shown[: plan.detailed], plan.first_quote) for finding in shown[:1]]
        others = [
            self._finding(finding, shown[: plan.detailed], plan.other_quotes) for finding in shown[1 : plan.detailed]
        ]
        titles = [line for finding in shown[plan.detailed :] for line in self._title(finding, most=2)]
        rest = [*others, titles] if plan.spaced else [list(chain(*others, titles))]
        paragraphs = [self._verdict(plan.caveat_rows), *first, *rest]
        if self.show_all:
            paragraphs += [self._folded(), self._noted_members()]
        paragraphs.append(self._footer(unfolded[plan.listed :]))
        return [line for paragraph in paragraphs if paragraph for line in ("", *paragraph)][1:]

    def _verdict(self, caveat_rows: int) -> list[str]:
        report = self.report
        mark, style = _TONES[run.tone(report)]
        headline = f"{mark} {run.subject(report.run)} {run.verdict(report)}"
        facts = SEPARATOR.join(run.facts(report))
        if facts and columns(headline + SEPARATOR + facts) <= self.width:
            lines = [self._paint(headline, style) + SEPARATOR + facts]
        else:
            lines = [self._paint(line, style) for line in wrap(headline, self.width)]
            lines += self._wrapped(facts, "  ", most=2) if facts else []
        if blame := blame_sentence(report):
            lines += self._wrapped(blame, "  ", _BOLD, most=max(caveat_rows, 2))
        for caveat in run.caveats(report, warnings=None) if self.show_all else run.caveats(report):
            lines += self._wrapped(caveat, "  ", most=caveat_rows)
        for fix in run.fixes(report, most=None) if self.show_all else run.fixes(report):
            lines += self._wrapped(fix, "  ", _GREEN, most=3 if self.show_all else 1)
        return lines

    def _title(self, finding: Finding, most: int) -> list[str]:
        item = describe(finding, self.report, ())
        status = status_label(finding, self.report)
        room = self.width - len(_INDENT) - columns(item.fingerprint) - 2
        first, *rest = wrap(f"[{status}] {item.title}" if status else item.title, room, most)
        urgent = finding.kind in ("test", "build") or finding.crash
        style = _DIM if finding.folded else _RED if urgent else _YELLOW
        emphasis = "" if finding.folded else _BOLD
        return [
            self._paint(kind_label(finding).upper().ljust(len(_INDENT)), style)
            + self._paint(first, emphasis)
            + " " * (room - columns(first) + 2)
            + self._paint(item.fingerprint, _DIM),
            *(_INDENT + self._paint(line, emphasis) for line in rest),
        ]

    def _finding(self, finding: Finding, shown: list[Finding], quoted_lines: int) -> list[str]:
        item = describe(finding, self.report, shown, quoted_lines=quoted_lines)
        lines = self._title(finding, most=3) + self._quote(item.quote, quoted_lines, finding.title)
        for note in item.notes:
            lines += self._wrapped(note, _INDENT, _CYAN, most=2)
        if facts := [*item.facts, *([item.link.url] if item.link else [])]:
            lines += self._facts(facts)
        lines += self._explanation(finding)
        if self.show_all:
            lines += [line for test in same_cause(finding, self.report) for line in self._title(test, most=3)]
        return lines

    def _facts(self, facts: list[str]) -> list[str]:
        """Break between facts where possible, so that a path or an address stays whole."""
        rows = facts[:1]
        for fact in facts[1:]:
            if columns(_INDENT + rows[-1] + SEPARATOR + fact) <= self.width:
                rows[-1] += SEPARATOR + fact
            else:
                rows.append(fact)
        return [line for row in rows for line in self._wrapped(row, _INDENT, _DIM, most=2)]

    def _quote(self, quote: list[str], limit: int, title: str) -> list[str]:
        """Long lines wrap into the spare rows, the line of the title first."""
        spare = limit + limit // 2 - len(quote)
        key = key_line(quote, title)
        wrapped: dict[int, list[str]] = {}
        for index in sorted(range(len(quote)), key=lambda index: abs(index - key)):
            wrapped[index] = wrap(quote[index], self.width - len(_INDENT) - 2, most=1 + min(spare, 4))
            spare -= len(wrapped[index]) - 1
        rows: list[str] = []
        for _, (first, *rest) in sorted(wrapped.items()):
            rows.append(_INDENT + self._paint("│ ", _DIM) + first)
            rows += [_INDENT + self._paint("┆ ", _DIM) + more for more in rest]
        return rows

    def _explanation(self, finding: Finding) -> list[str]:
        if not self.explain:
            return []
        reasons = [f"why: {sentence(reason)}" for reason in finding.why]
        reasons.append(f"rule: {name(finding.rule)}" if finding.rule else "rule: none matched")
        return [line for reason in reasons for line in self._wrapped(reason, _INDENT, _DIM)]

    def _folded(self) -> list[str]:
        lines: list[str] = []
        for finding in run.set_aside(self.report.findings):
            facts = [f"folded: {sentence(finding.reason or 'noise')}", *describe(finding, self.report, ()).facts]
            lines += self._title(finding, most=3) + self._facts(facts) + self._explanation(finding)
        return lines

    def _noted_members(self) -> list[str]:
        noted = (member for member in self.report.coverage.members if member.note)
        return [line for each in noted for line in wrap(f"{name(each.name)}: {sentence(each.note or '')}", self.width)]

    def _footer(self, left_out: list[Finding]) -> list[str]:
        report = self.report
        lines = [line for line in (run.left_out(left_out), run.folded(report.findings)) if line]
        if lines and not self.show_all:
            which = "those within the limit" if any(map(run.is_overflow, report.findings)) else "them"
            lines[-1] += f" (--all lists {which})"
        lines.append(run.read(report.coverage))
        rows = [row for line in lines for row in self._wrapped(line, "", _DIM, most=2)]
        commits = commits_url(report)
        return rows + self._wrapped(f"Since the last pass: {commits}", "", _DIM, most=3) if commits else rows

    def _wrapped(self, text: str, indent: str, style: str = "", most: int = 20) -> list[str]:
        return [indent + self._paint(line, style) for line in wrap(text, self.width - len(indent), most)]

    def _paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.color and style else text
