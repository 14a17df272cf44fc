"""What a message says, in no destination's markup. Each string is one bounded line, and none is trusted."""

from dataclasses import dataclass, field
from typing import Literal

Tone = Literal["failed", "passed", "unclear", "notice"]

SEPARATOR = " · "


@dataclass(slots=True)
class Link:
    label: str
    url: str  # has passed `safe_url`


@dataclass(slots=True)
class Item:
    """One finding."""

    label: str  # "NEW", "3 runs in a row"; its kind where there is no history
    title: str
    fingerprint: str  # the short form of what `cisift mute` takes
    quote: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # ties, and what history says
    facts: list[str] = field(default_factory=list)  # how much, where, whose
    link: Link | None = None


@dataclass(slots=True)
class Summary:
    tone: Tone
    subject: str  # "shop/e2e #8841"
    verdict: str  # "failed"
    facts: list[str] = field(default_factory=list)  # branch, commit, tests
    blame: str | None = None  # whose problem a failed run is; it comes before all that follows
    notes: list[str] = field(default_factory=list)  # what limits the verdict, and what was fixed
    items: list[Item] = field(default_factory=list)
    footer: list[str] = field(default_factory=list)  # what was left out, folded and read
    links: list[Link] = field(default_factory=list)

    @property
    def headline(self) -> str:
        return f"{self.subject} {self.verdict}".strip()
