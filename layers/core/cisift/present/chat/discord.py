"""Discord: one embed, with all mentions switched off."""

from cisift.present.chat import chat_markdown
from cisift.present.chat.shared_parts import COLOURS, Payload, fitted, heading, utf16_length
from cisift.present.summary import SEPARATOR, Summary
from cisift.present.summary.markup import escape_markdown

TITLE_LIMIT = 256
DESCRIPTION_LIMIT = 4096  # with the title and the footer, which is cisift's own words, well under an embed's 6,000


def build(summary: Summary) -> Payload:
    return fitted(summary, _payload, _fits)


def _payload(summary: Summary) -> Payload:
    links = SEPARATOR.join(chat_markdown.links(summary.links))
    embed: Payload = {"title": heading(summary, escape_markdown, TITLE_LIMIT), "color": COLOURS[summary.tone]}
    if description := "\n\n".join(filter(None, [*chat_markdown.paragraphs(summary), links])):
        embed["description"] = description
    if summary.footer:
        embed["footer"] = {"text": "\n".join(summary.footer)}
    return {"embeds": [embed], "allowed_mentions": {"parse": []}}


def _fits(payload: Payload) -> bool:
    return utf16_length(payload["embeds"][0].get("description", "")) <= DESCRIPTION_LIMIT


def lines(payload: Payload) -> list[str]:
    embed = payload["embeds"][0]
    parts = (embed["title"], embed.get("description"), embed.get("footer", {}).get("text"))
    return chat_markdown.unescaped_lines("\n".join(filter(None, parts)))
