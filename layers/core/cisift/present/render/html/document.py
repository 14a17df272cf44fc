"""A whole page: it has no script and loads nothing, and its policy allows only its own style sheet."""

import base64
import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from cisift import __version__
from cisift.present.render.html.elements import Content, Html, tag

Sections = Mapping[str, tuple[str, Content]]  # each heading and its content, by the section's id


def document(title: str, header: Html, sections: Sections, footer: str, *, style_sheet: str) -> str:
    style, style_hash = _style(style_sheet)
    policy = f"default-src 'none'; style-src 'sha256-{style_hash}'; base-uri 'none'; form-action 'none'"
    main = (tag("section", tag("h2", heading), content, id=key) for key, (heading, content) in sections.items())
    body = tag("body", header, tag("main", main), tag("footer", f"cisift {__version__} · {footer}"))
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="referrer" content="no-referrer">\n'
        f"{tag('title', title)}\n<style>{style}</style></head>\n{body}</html>\n"
    )


def navigation(sections: Sections, totals: Mapping[str, int]) -> Html:
    jumps = (
        tag("a", heading, tag("span", f"{totals[key]:,}") if key in totals else None, href=f"#{key}")
        for key, (heading, _) in sections.items()
    )
    return tag("nav", jumps, aria_label="Sections")


@cache
def _style(style_sheet: str) -> tuple[str, str]:
    style = "".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("page.css", style_sheet))
    return style, base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
