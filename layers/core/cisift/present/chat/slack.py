"""Slack: Block Kit. Untrusted text goes only where Slack parses nothing: `plain_text` and rich text elements."""

from html import escape

import orjson

from cisift.present.chat.shared_parts import Payload, fitted, heading, notification, opening, utf16_length
from cisift.present.summary import SEPARATOR, Item, Link, Summary
from cisift.present.summary.markup import defuse_code

HEADER_LIMIT = 150
TEXT_LIMIT = 3000
BODY_BYTES = 12_000  # Slack states no total for blocks, so this is a cautious one


def build(summary: Summary) -> Payload:
    return fitted(summary, _payload, _fits)


def _payload(summary: Summary) -> Payload:
    blocks: list[Payload] = [{"type": "header", "text": _plain(heading(summary, defuse_code, HEADER_LIMIT))}]
    if summary.facts:
        blocks.append({"type": "context", "elements": [_plain(SEPARATOR.join(summary.facts))]})
    if sentences := opening(summary):
        blocks.append({"type": "section", "text": _plain("\n".join(sentences))})
    for item in summary.items:
        blocks += _item(item)
    blocks += [{"type": "context", "elements": [_plain(line)]} for line in summary.footer]
    if summary.links:
        blocks.append({"type": "context", "elements": [_links(summary.links)]})
    return {
        "text": escape(notification(summary), quote=False),
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
        "blocks": blocks,
    }


def _item(item: Item) -> list[Payload]:
    title = [_text(item.label, bold=True), _text(f"  {item.title}  "), _text(item.fingerprint, code=True)]
    parts: list[Payload] = [{"type": "rich_text_section", "elements": title}]
    if item.quote:
        parts.append({"type": "rich_text_preformatted", "elements": [_text("\n".join(item.quote))]})
    if item.notes:
        parts.append({"type": "rich_text_quote", "elements": [_text("\n".join(item.notes))]})
    details = [_plain(SEPARATOR.join(item.facts))] if item.facts else []
    if item.link:
        details.append(_links([item.link]))
    return [{"type": "rich_text", "elements": parts}, *([{"type": "context", "elements": details}] if details else [])]


def _plain(text: str) -> Payload:
    return {"type": "plain_text", "text": defuse_code(text), "emoji": False}


def _text(text: str, **style: bool) -> Payload:
    return {"type": "text", "text": defuse_code(text), **({"style": style} if style else {})}


def _links(links: list[Link]) -> Payload:
    text = SEPARATOR.join(f"<{escape(link.url, quote=False)}|{link.label}>" for link in links)
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _fits(payload: Payload) -> bool:
    return len(orjson.dumps(payload)) <= BODY_BYTES and _longest_text(payload["blocks"]) <= TEXT_LIMIT


def _longest_text(node: object) -> int:
    if isinstance(node, str):
        return utf16_length(node)
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    return max(map(_longest_text, children), default=0)


def lines(payload: Payload) -> list[str]:
    """The message as a channel shows it."""
    shown: list[str] = []
    blocks = payload["blocks"]
    for block, before in zip(blocks, [None, *blocks], strict=False):
        if block["type"] == "rich_text":
            shown += ["", *(line for part in block["elements"] for line in _rich_lines(part))]
        elif block["type"] != "context":
            shown += block["text"]["text"].split("\n")
        else:
            text = SEPARATOR.join(map(_context_text, block["elements"]))
            if before and before["type"] == "rich_text":
                shown.append("    " + text)
            else:
                shown += ["", text] if shown[-1].startswith("    ") else [text]
    return shown


def _rich_lines(part: Payload) -> list[str]:
    prefix = {"rich_text_preformatted": "    │ ", "rich_text_quote": "    "}.get(part["type"], "")
    return [prefix + line for line in "".join(element["text"] for element in part["elements"]).split("\n")]


def _context_text(element: Payload) -> str:
    text: str = element["text"]
    if element["type"] == "plain_text":
        return text
    links = (link.strip("<>").replace("&amp;", "&").split("|") for link in text.split(SEPARATOR))
    return SEPARATOR.join(f"{label}: {url}" for url, label in links)
