"""What the destinations share: their marks and colours, and shortening a message until it fits."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from cisift.present.summary import SEPARATOR, Item, Link, Summary, Tone
from cisift.present.summary.markup import defuse
from cisift.present.summary.plain import clip

Payload = dict[str, Any]

MARKS: dict[Tone, str] = {"failed": "❌", "passed": "✅", "unclear": "❔", "notice": "ℹ️"}
COLOURS: dict[Tone, int] = {"failed": 0xD1242F, "passed": 0x1A7F37, "unclear": 0xBF8700, "notice": 0x59636E}

# Characters a line, lines of evidence, characters of a link. The last fits every service whatever the text.
_STEPS = ((300, 6, 1500), (200, 5, 1000), (140, 4, 600), (90, 3, 400), (50, 2, 400), (24, 1, 300), (12, 0, 300))
_LOOKALIKES = str.maketrans("<>`*[]|", "‹›ˋ∗［］│")


def fitted(summary: Summary, build: Callable[[Summary], Payload], fits: Callable[[Payload], bool]) -> Payload:
    """Build from ever shorter text until the escaped result fits, so that no cut falls inside markup."""
    for shorter in _ever_shorter(summary):
        payload = build(shorter)
        if fits(payload):
            break
    return payload


def _ever_shorter(summary: Summary) -> Iterator[Summary]:
    yield summary
    for length, quoted, link_length in _STEPS:
        yield replace(
            summary,
            subject=clip(summary.subject, length),
            facts=_clipped(summary.facts, length),
            blame=summary.blame and clip(summary.blame, length),
            notes=_clipped(summary.notes, length),
            items=[_shorter_item(item, length, quoted, link_length // 3) for item in summary.items],
            links=[link for link in summary.links if len(link.url) <= link_length],
        )


def _shorter_item(item: Item, length: int, quoted: int, link_length: int) -> Item:
    return replace(
        item,
        title=clip(item.title, length * 2),
        quote=_clipped(item.quote[:quoted], length),
        notes=_clipped(item.notes[:quoted], length),
        facts=_clipped(item.facts[:quoted], length),
        link=item.link if item.link and len(item.link.url) <= link_length else None,
    )


def _clipped(lines: list[str], length: int) -> list[str]:
    return [clip(line, length) for line in lines]


def utf16_length(text: str) -> int:
    """Services that count "characters" may count UTF-16 units, of which an emoji has two."""
    return len(text.encode("utf-16-le")) // 2


def heading(summary: Summary, escape: Callable[[str], str], limit: int) -> str:
    """The mark, the run and the verdict, within `limit` once escaped. The verdict is never what is cut."""
    length = len(summary.subject)
    while True:
        text = f"{MARKS[summary.tone]} {escape(f'{clip(summary.subject, length)} {summary.verdict}'.strip())}"
        if utf16_length(text) <= limit or length <= 8:
            return text
        length -= 4


def bare(text: str) -> str:
    """For a field whose markup the service does not document: look-alikes stand in for what might be active."""
    return defuse(text).translate(_LOOKALIKES)


def notification(summary: Summary) -> str:
    """The one line that a phone shows: the verdict, whose problem it is, and the top cause."""
    cause = [item.title for item in summary.items[:1] if summary.tone != "passed"] or summary.notes[:1]
    whose = [summary.blame.partition(":")[0].removesuffix(".")] if summary.blame else []
    return bare(clip(SEPARATOR.join([summary.headline, *whose, *cause, *summary.facts]), 300))


def opening(summary: Summary) -> list[str]:
    """The sentences between the facts and the findings, the blame first."""
    return [summary.blame, *summary.notes] if summary.blame else summary.notes


def item_links(item: Item) -> list[Link]:
    return [item.link] if item.link else []
