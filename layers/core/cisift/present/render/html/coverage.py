"""What was read of each file. Files that were lost or hold errors come first."""

import heapq

from cisift.model.result import Coverage, MemberCoverage
from cisift.present.render.html.elements import Html, more, tag
from cisift.present.summary.plain import count, name, sentence

_VISIBLE_ROWS = 12
_MOST_ROWS = 500
_STATES = {(True, True): "in full", (True, False): "in part", (False, True): "skipped", (False, False): "not read"}


def coverage_tables(coverage: Coverage) -> list[Html | None]:
    listed = heapq.nsmallest(_MOST_ROWS, coverage.members, key=lambda m: (m.complete, -m.errors, -m.records))
    visible, hidden = listed[:_VISIBLE_ROWS], listed[_VISIBLE_ROWS:]
    parts = [*_table(visible), more(count(len(hidden), "more file"), _table(hidden))]
    if rest := len(coverage.members) - len(listed):
        lost = sum(not member.complete for member in coverage.members) - sum(not member.complete for member in listed)
        which = f", {lost:,} of them not read in full," if lost else ""
        parts.append(tag("p.aside", f"The JSON report lists {count(rest, 'further file')}{which} as well."))
    return parts


def _table(members: list[MemberCoverage]) -> list[Html]:
    head = tag("tr", (tag("th", column, scope="col") for column in ("File", "Read", "Records", "Errors")))
    return [tag("table", tag("thead", head), tag("tbody", map(_row, members)))] if members else []


def _row(member: MemberCoverage) -> Html:
    state = _STATES[member.read, member.complete]
    return tag(
        "tr" if member.complete else "tr.lost",
        tag(
            "td", tag("code", name(member.name, 200)), tag("div.aside", sentence(member.note)) if member.note else None
        ),
        tag("td", state),
        (tag("td", f"{number:,}" if member.read else "") for number in (member.records, member.errors)),
    )
