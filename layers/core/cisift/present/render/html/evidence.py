"""A piece of evidence: its lines with their numbers, between their context."""

from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from cisift.model.result import Evidence
from cisift.present.render.html.elements import Content, Html, more, tag
from cisift.present.summary.plain import count, lines_of, name
from cisift.present.summary.quote import key_line

_MOST_LINES = 400
_CONTEXT_LINES = 5
# How much shows around the highlighted line, in rows of a phone, so that this line is on the first screen.
_ROWS_ABOVE, _ROWS_BELOW = 6, 40
_PHONE_COLUMNS = 36


class _Line(NamedTuple):
    number: int | None
    text: str
    role: str = ""


def evidence_figure(evidence: Evidence, title: str) -> Html:
    lines = lines_of(evidence.text)
    gist = [line for line in lines_of(evidence.gist or "") if line.strip()]
    span = f"–{evidence.last_line}" if evidence.last_line > evidence.first_line else ""
    caption = tag(
        "figcaption",
        tag("code", name(evidence.member, 200)),
        tag("span", f"line{'s' if span else ''} {evidence.first_line}{span} · byte {evidence.offset:,}"),
    )
    logged = _listing(evidence, lines, title)
    if {line.strip() for line in gist} <= {line.strip() for line in lines}:
        return tag("figure", caption, logged)
    # The gist was decoded from a structured record, which is too dense to lead with.
    said = _rows(_Line(None, line, "key") for line in gist[:_MOST_LINES])
    return tag("figure", caption, tag("div.lines", said), more("As logged, in context", [logged]))


def _listing(evidence: Evidence, lines: list[str], title: str) -> Html:
    first, last = evidence.first_line, evidence.last_line
    before = [] if evidence.before is None else lines_of(evidence.before)[-_CONTEXT_LINES:]
    after = [] if evidence.after is None else lines_of(evidence.after)[:_CONTEXT_LINES]
    # Text that was cut or decoded no longer has the file's lines, and a wrong number is worse than none.
    numbered = len(lines) == last - first + 1
    own = [_Line(first + at if numbered or not at else None, line) for at, line in enumerate(lines[:_MOST_LINES])]
    key = key_line(lines[:_MOST_LINES], title)
    if rest := len(lines) - len(own):
        own.append(_Line(None, f"… {count(rest, 'more line')}", "context"))
    above = [
        _Line(first + at if first > len(before) else None, line, "context")
        for at, line in enumerate(before, -len(before))
    ] + own[:key]
    below = own[key + 1 :] + [_Line(last + at, line, "context") for at, line in enumerate(after, 1)]
    room_above = _ROWS_ABOVE - len(title) // _PHONE_COLUMNS  # a long title stands above it too
    start, end = len(above) - _fitting(reversed(above), max(room_above, 1)), _fitting(below, _ROWS_BELOW)
    return tag(
        f"div.lines.digits-{len(str(last + len(after)))}",
        more(count(start, "earlier line"), _rows(above[:start])),
        _rows([*above[start:], own[key]._replace(role="key"), *below[:end]]),
        more(count(len(below) - end, "more line"), _rows(below[end:])),
    )


def _fitting(lines: Iterable[_Line], rows: int) -> int:
    used = accumulate(1 + len(line.text) // _PHONE_COLUMNS for line in lines)
    return sum(total <= rows for total in used)


def _rows(lines: Iterable[_Line]) -> list[Content]:
    return [
        tag(f"div.{role}", tag("span", str(number or ""), aria_hidden="true"), tag("samp", text))
        for number, text, role in lines
    ]
