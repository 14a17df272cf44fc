"""What every CI system's console log is asked: is it yours, whose run is it, and how did it end?"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cisift.model.run import Outcome
from cisift.read.text import Block

Identity = dict[str, object]  # facts by name, as the log spells them


class Tail(NamedTuple):
    text: bytes
    lines: list[bytes]  # the last few that are not blank


class Ending(NamedTuple):
    outcome: Outcome | None = None
    cut_off: str | None = None  # a note, if the CI system dropped the rest of the log


class Console:
    """One log. Only its ends are kept, since a marker in the middle may be a quotation."""

    name = ""
    # Texts of which one is in the last lines of any log that has this system's ending. With them, the end of a
    # log is recognised without its start.
    closings: tuple[bytes, ...] = ()

    @staticmethod
    def opens(head: bytes, framing: frozenset[str]) -> bool:
        """`head` starts with a newline, so that every line in it follows one."""
        raise NotImplementedError

    def feed(self, block: Block) -> None:
        """For the systems whose verdict is not at the end."""

    def is_confirmed(self) -> bool:
        return True

    def identity(self, head: bytes) -> Identity:
        return {}

    def ending(self, tail: Tail) -> Ending:
        raise NotImplementedError


def first_lines(head: bytes, count: int) -> list[bytes]:
    return head[:2048].lstrip().split(b"\n", count)[:count]


def last_line(tail: Tail, trailers: tuple[bytes, ...] = ()) -> bytes:
    """The last line but for those that are known to follow a system's verdict."""
    return next((line for line in reversed(tail.lines) if not line.startswith(trailers)), b"")


def find(pattern: bytes, text: bytes) -> str | None:
    match = re.search(pattern, text)
    return match[1].decode(errors="replace") if match else None


def ref_identity(ref: str | None) -> Identity:
    """The branch or pull request that a Git ref names."""
    if not ref or ref.startswith("refs/tags/"):
        return {}
    if number := re.search(r"(?:\A|/)(?:(?:pull|pr|merge-requests)/(\d+)/(?:merge|head|train)|[PM]R-(\d+))\Z", ref):
        return {"pull_request": number[1] or number[2]}
    return {"branch": re.sub(r"\A(?:refs/remotes/[^/]+/|refs/heads/|origin/)", "", ref)}


def worst(outcomes: Iterable[Outcome | None]) -> Outcome | None:
    seen = set(outcomes)
    order: tuple[Outcome, ...] = ("failed", "aborted", "passed")
    return next((outcome for outcome in order if outcome in seen), None)
