"""Watches one member go by, to learn whether it is a CI system's console log and what that says."""

from cisift.find.ci.actions import ActionsConsole
from cisift.find.ci.buildkite import BuildkiteConsole
from cisift.find.ci.codebuild import CodeBuildConsole
from cisift.find.ci.console import Console, Ending, Tail
from cisift.find.ci.gitlab import GitLabConsole
from cisift.find.ci.jenkins import JenkinsConsole
from cisift.find.ci.prow import ProwConsole
from cisift.find.ci.tekton import TektonConsole
from cisift.find.ci.travis import TravisConsole
from cisift.read.text import Block

# Those known by their very first lines go first.
CONSOLES: tuple[type[Console], ...] = (
    GitLabConsole,
    CodeBuildConsole,
    BuildkiteConsole,
    JenkinsConsole,
    ProwConsole,
    TravisConsole,
    ActionsConsole,
    TektonConsole,
)

_OPENING_BYTES = 1 << 12
_HEAD_BYTES = 1 << 19  # a checkout comes after the set-up of containers and caches
_TAIL_BYTES = 1 << 19
_LAST_LINES = 12
_LAST_LINES_BYTES = 1 << 13


class Log:
    def __init__(self, *, may_be_console: bool, presumed: type[Console] | None = None) -> None:
        self.size = 0
        self.head = b"\n"
        self._last: list[bytes] = [b"\n"]
        self._last_bytes = 0
        self._may_be_console = may_be_console
        self._presumed = presumed
        self._console: Console | None = None
        self._waiting: list[Block] | None = [] if may_be_console else None  # until there is enough to recognise

    def feed(self, block: Block) -> None:
        text = block.text
        if self.size < _HEAD_BYTES:
            self.head += text[: _HEAD_BYTES - self.size]
        self.size += len(text)
        self._last.append(text)
        self._last_bytes += len(text)
        if self._last_bytes > 4 * _TAIL_BYTES:
            kept = text if len(text) >= _TAIL_BYTES else b"".join(self._last)[-_TAIL_BYTES:]
            self._last, self._last_bytes = [kept], len(kept)
        if self._waiting is not None:
            self._waiting.append(block)
            if self.size >= _OPENING_BYTES:
                self._recognise(self._waiting)
        elif self._console:
            self._console.feed(block)

    def tail(self) -> Tail:
        text = b"".join(self._last)[-_TAIL_BYTES:]
        lines = text.rstrip()[-_LAST_LINES_BYTES:].rsplit(b"\n", 2 * _LAST_LINES)[1:]
        return Tail(text, [stripped for line in lines if (stripped := line.rstrip())][-_LAST_LINES:])

    def conclude(self, tail: Tail) -> tuple[Console, Ending] | None:
        if self._waiting:
            self._recognise(self._waiting)
        if self._console and self._console.is_confirmed():
            return self._console, self._console.ending(tail)
        if not self._may_be_console:
            return None
        last = b"\n".join(tail.lines)
        for kind in CONSOLES:
            for closing in kind.closings:
                if closing in last and (ending := kind().ending(tail)) != Ending():
                    return kind(), ending
        return (self._presumed(), Ending()) if self._presumed else None

    def _recognise(self, blocks: list[Block]) -> None:
        self._waiting = None
        opening, framing = self.head[:_OPENING_BYTES], blocks[0].framing
        # Stamps on the lines are the runner's own, whatever other system's log a step prints.
        for kind in (ActionsConsole,) if "actions" in framing else CONSOLES:
            if kind.opens(opening, framing):
                self._console = kind()
                for block in blocks:
                    self._console.feed(block)
                return
