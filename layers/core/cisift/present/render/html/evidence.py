"""A piece of evidence: its lines with their numbers, between their context."""

from cisift.model.result import Evidence
from cisift.present.render.html.elements import Html, tag
from cisift.present.summary.plain import count, lines_of, name
from cisift.present.summary.quote import key_line

_MOST_LINES = 120
_CONTEXT_LINES = 5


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
    said = tag("div.lines", (_line("", line, "key") for line in gist[:_MOST_LINES]))
    return tag("figure", caption, said, tag("details", tag("summary", "As logged, in context"), logged))


def _listing(evidence: Evidence, lines: list[str], title: str) -> Html:
    first, last = evidence.first_line, evidence.last_line
    before = lines_of(evidence.before)[-_CONTEXT_LINES:] if evidence.before else []
    after = lines_of(evidence.after)[:_CONTEXT_LINES] if evidence.after else []
    # Text that was cut or decoded no longer has the file's lines, and a wrong number is worse than none.
    numbered = len(lines) == last - first + 1
    shown = lines[:_MOST_LINES]
    key = key_line(shown, title)
    rows = [
        *(
            _line(first + at if first > len(before) else "", line, "context")
            for at, line in enumerate(before, -len(before))
        ),
        *(_line(first + at if numbered or not at else "", line, "key" * (at == key)) for at, line in enumerate(shown)),
    ]
    if len(lines) > len(shown):
        rows.append(_line("", f"… {count(len(lines) - len(shown), 'more line')}", "context"))
    rows += (_line(last + at, line, "context") for at, line in enumerate(after, 1))
    return tag("div.lines", rows)


def _line(number: int | str, text: str, role: str) -> Html:
    return tag(f"div.{role}", tag("span", str(number), aria_hidden="true"), tag("samp", text))
