"""Mattermost: one Markdown post, short enough not to be split."""

from cisift.present.chat import chat_markdown
from cisift.present.chat.shared_parts import Payload, fitted, heading
from cisift.present.summary import SEPARATOR, Summary
from cisift.present.summary.markup import escape_markdown

TEXT_BYTES = 16_383  # the limit is in characters, so bytes are on the safe side


def build(summary: Summary) -> Payload:
    return fitted(summary, _payload, lambda payload: len(payload["text"].encode()) <= TEXT_BYTES)


def _payload(summary: Summary) -> Payload:
    footer = [*map(escape_markdown, summary.footer), SEPARATOR.join(chat_markdown.links(summary.links))]
    parts = [f"#### {heading(summary, escape_markdown, 300)}", *chat_markdown.paragraphs(summary), "\n".join(footer)]
    text = "\n\n".join(parts).strip()
    # The server turns Slack's <url|label> into a link before it reads any Markdown, so even inside code.
    return {"text": text.replace("\\|", "│").replace("|", "│")}


def lines(payload: Payload) -> list[str]:
    return chat_markdown.unescaped_lines(payload["text"].removeprefix("#### "))
