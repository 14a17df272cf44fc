"""Builds HTML in which every string is escaped unless `tag` itself made it."""

import shlex
from collections.abc import Iterable, Sequence
from html import escape
from typing import TypeAlias

from cisift.present.summary import Link
from cisift.present.summary.plain import inert


class Html(str):
    """Markup that is safe as it stands."""


Content: TypeAlias = str | Iterable["Content"] | None


def tag(element: str, /, *content: Content, **attributes: str | int | bool | None) -> Html:
    """`element` may carry classes, as in "p.aside". In an attribute's name "_" stands for "-"."""
    element, *classes = element.split(".")
    written = "".join(
        f" {key.replace('_', '-')}" + ("" if value is True else f'="{escape(str(value))}"')
        for key, value in {"class": " ".join(filter(None, classes)) or None, **attributes}.items()
        if value is not None and value is not False
    )
    return Html(f"<{element}{written}>{_joined(content)}</{element}>")


def _joined(content: Content) -> str:
    if content is None:
        return ""
    if isinstance(content, str):
        return content if isinstance(content, Html) else escape(content)
    return "".join(map(_joined, content))


def outside_link(link: Link) -> Html:
    return tag("a", link.label, href=link.url, rel="noreferrer noopener")


def more(label: str, hidden: Sequence[Content]) -> Html | None:
    """Content that opens on a click, if there is any."""
    return tag("details.more", tag("summary", label), hidden) if hidden else None


def mute_command(job: str, fingerprint: str, reason: str) -> Html:
    """One click selects it. The job's name comes from an upload, so it is quoted for a shell."""
    names, option = [inert(job), fingerprint], ["--reason", reason]
    words = [*option, "--", *names] if job.startswith("-") else [*names, *option]
    return tag("code.command", shlex.join(["cisift", "mute", *words]))
