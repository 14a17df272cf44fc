"""The Markdown that Discord and Mattermost have in common. Log text is set as code, and all else is escaped."""

import re

from cisift.present.chat.shared_parts import item_links, opening
from cisift.present.summary import SEPARATOR, Item, Link, Summary
from cisift.present.summary.markup import defuse_code, escape_markdown


def paragraphs(summary: Summary) -> list[str]:
    """Everything between the heading and the footer."""
    top = [escape_markdown(line) for line in (SEPARATOR.join(summary.facts), *opening(summary)) if line]
    return [text for text in ("\n".join(top), *map(_item, summary.items)) if text]


def links(targets: list[Link]) -> list[str]:
    return [f"[{link.label}]({link.url})" for link in targets]


def _item(item: Item) -> str:
    lines = [f"**{escape_markdown(item.label)}** `{_code(item.title)}` · {escape_markdown(item.fingerprint)}"]
    if item.quote:
        lines += ["```", *map(_code, item.quote), "```"]
    lines += map(escape_markdown, item.notes)
    if details := [*map(escape_markdown, item.facts), *links(item_links(item))]:
        lines.append(SEPARATOR.join(details))
    return "\n".join(lines)


def _code(text: str) -> str:
    # Discord has no way to quote a backtick in code, so a look-alike stands in for it.
    return defuse_code(text).replace("`", "ˋ")


def unescaped_lines(markdown: str) -> list[str]:
    """For the terminal: drop the backslashes outside code."""
    return re.sub(r"(```.*?```|`[^`]*`)|\\(.)", lambda match: match[1] or match[2], markdown, flags=re.S).split("\n")
