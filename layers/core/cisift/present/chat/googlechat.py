"""Google Chat: one card. The message has no `text`, the only field in which <users/all> mentions anyone."""

import re
from html import escape, unescape

import orjson

from cisift.present.chat.shared_parts import Payload, bare, fitted, heading, item_links, notification, opening
from cisift.present.summary import SEPARATOR, Item, Link, Summary
from cisift.present.summary.markup import defuse

BODY_BYTES = 30_000  # of 32,000


def build(summary: Summary) -> Payload:
    return fitted(summary, _payload, lambda payload: len(orjson.dumps(payload)) <= BODY_BYTES)


def _payload(summary: Summary) -> Payload:
    header = {"title": heading(summary, bare, 200)}
    if summary.facts:
        header["subtitle"] = bare(SEPARATOR.join(summary.facts))
    sections = [
        _paragraph([_html(note) for note in opening(summary)]),
        *map(_item, summary.items),
        _paragraph([_aside(line) for line in summary.footer]) + _buttons(summary.links),
    ]
    card = {"header": header, "sections": [{"widgets": widgets} for widgets in sections if widgets]}
    return {"fallbackText": notification(summary), "cardsV2": [{"cardId": "cisift", "card": card}]}


def _item(item: Item) -> list[Payload]:
    details = [*map(_html, item.notes), *([_aside(SEPARATOR.join(item.facts))] if item.facts else [])]
    return [
        *_paragraph([f"<b>{_html(item.label)}</b> {_html(item.title)} {_aside(item.fingerprint)}"]),
        *_paragraph([f"│ {_html(line)}" for line in item.quote]),
        *_paragraph(details),
        *_buttons(item_links(item)),
    ]


def _html(text: str) -> str:
    return escape(defuse(text), quote=False)


def _aside(text: str) -> str:
    return f'<font color="#80868b">{_html(text)}</font>'


def _paragraph(html_lines: list[str]) -> list[Payload]:
    return [{"textParagraph": {"text": "<br>".join(html_lines)}}] if html_lines else []


def _buttons(links: list[Link]) -> list[Payload]:
    buttons = [{"text": link.label, "onClick": {"openLink": {"url": link.url}}} for link in links]
    return [{"buttonList": {"buttons": buttons}}] if buttons else []


def lines(payload: Payload) -> list[str]:
    card = payload["cardsV2"][0]["card"]
    shown = list(card["header"].values())
    for section in card["sections"]:
        shown += ["", *(line for widget in section["widgets"] for line in _widget_lines(widget))]
    return shown


def _widget_lines(widget: Payload) -> list[str]:
    if buttons := widget.get("buttonList"):
        return [f"{button['text']}: {button['onClick']['openLink']['url']}" for button in buttons["buttons"]]
    html = widget["textParagraph"]["text"]
    return [unescape(re.sub(r"<[^<>]*>", "", line)) for line in html.split("<br>")]
