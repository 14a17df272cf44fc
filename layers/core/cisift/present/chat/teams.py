"""Microsoft Teams Workflows: an Adaptive Card. All text is in `TextRun`s, which unlike `TextBlock` have no Markdown."""

import json

from cisift.present.chat.shared_parts import MARKS, Payload, fitted, item_links, notification, opening
from cisift.present.summary import SEPARATOR, Item, Link, Summary
from cisift.present.summary.markup import BREAK, defuse

BODY_BYTES = 24_000  # of about 28 KB, which includes what Teams wraps around the card

_COLOURS = {"failed": "attention", "passed": "good", "unclear": "warning", "notice": "default"}


def build(summary: Summary) -> Payload:
    # The flow serializes the card again, at worst with every other character than ASCII escaped.
    return fitted(summary, _payload, lambda payload: len(json.dumps(payload)) <= BODY_BYTES)


def _payload(summary: Summary) -> Payload:
    headline = f"{MARKS[summary.tone]} {summary.headline}"
    body = [_line(_run(headline, size="medium", weight="bolder", color=_COLOURS[summary.tone]))]
    if summary.facts:
        body.append(_line(_aside(SEPARATOR.join(summary.facts))))
    body += [_line(_run(note), spacing="small") for note in opening(summary)]
    body += [_group(_item(item), separator=True) for item in summary.items]
    if summary.footer:
        body.append(_group([_line(_aside(line)) for line in summary.footer], separator=True))
    card = {
        "type": "AdaptiveCard",
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "version": "1.4",
        "fallbackText": _literal(notification(summary)),
        "msteams": {"width": "Full"},  # or lines of evidence wrap in a narrow card
        "body": body,
        "actions": [_action(link) for link in summary.links],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None, "content": card}
    return {"type": "message", "attachments": [attachment]}


def _item(item: Item) -> list[Payload]:
    parts = [_line(_run(item.label, weight="bolder"), _run(f"  {item.title}  "), _aside(item.fingerprint))]
    if item.quote:
        quoted = [_line(_run(_keep_indent(line), fontType="monospace", size="small")) for line in item.quote]
        parts.append(_group(quoted, style="emphasis"))
    parts += [_line(_run(note), spacing="small") for note in item.notes]
    if item.facts:
        parts.append(_line(_aside(SEPARATOR.join(item.facts))))
    return parts + [
        _line(_run(link.label, color="accent") | {"selectAction": _action(link)}) for link in item_links(item)
    ]


def _literal(text: str) -> str:
    # Even a TextRun expands {{DATE(...)}} and {{TIME(...)}}.
    return defuse(text).replace("{", "{" + BREAK) if "{{" in text else defuse(text)


def _keep_indent(line: str) -> str:
    return "\u00a0" * (len(line) - len(line.lstrip(" "))) + line.lstrip(" ")


def _run(text: str, **style: object) -> Payload:
    return {"type": "TextRun", "text": _literal(text), **style}


def _aside(text: str) -> Payload:
    return _run(text, size="small", isSubtle=True)


def _line(*runs: Payload, spacing: str = "none") -> Payload:
    return {"type": "RichTextBlock", "spacing": spacing, "inlines": list(runs)}


def _group(items: list[Payload], **style: object) -> Payload:
    return {"type": "Container", "items": items, **style}


def _action(link: Link) -> Payload:
    return {"type": "Action.OpenUrl", "title": link.label, "url": link.url}


def lines(payload: Payload) -> list[str]:
    card = payload["attachments"][0]["content"]
    return _lines_of(card["body"]) + [f"{action['title']}: {action['url']}" for action in card["actions"]]


def _lines_of(elements: list[Payload]) -> list[str]:
    shown: list[str] = []
    for element in elements:
        if element["type"] == "RichTextBlock":
            shown.append("".join(run["text"] for run in element["inlines"]))
        elif element.get("style"):
            shown += ["│ " + line for line in _lines_of(element["items"])]
        else:
            shown += ["", *_lines_of(element["items"])]
    return shown
