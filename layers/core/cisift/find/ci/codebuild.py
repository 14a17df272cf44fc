"""AWS CodeBuild. Later phases run after one has failed, so the first failure decides."""

import re

from cisift.find.ci.console import Console, Ending, Tail, first_lines
from cisift.model.run import Outcome
from cisift.read.text import Block

_TAGS = (b"[Container] ", b"[Instance] ")
_AGENT = rb"\[(?:Container|Instance)\] \d{4}/\d\d/\d\d [\d:.]{8,18} "
_PHASE_END = rb"\n" + _AGENT + rb"Phase complete: (\w+) (?:State|Success): (\w+)"
_LAST_PHASES = (b"POST_BUILD", b"UPLOAD_ARTIFACTS")


class CodeBuildConsole(Console):
    name = "codebuild"

    def __init__(self) -> None:
        self._failure: Outcome | None = None
        self._finished = False

    @staticmethod
    def opens(head: bytes, framing: frozenset[str]) -> bool:
        return any(line.startswith(_TAGS) and re.match(_AGENT, line) for line in first_lines(head, 5))

    def feed(self, block: Block) -> None:
        if b"Phase complete: " not in block.text:
            return
        for phase, state in re.findall(_PHASE_END, b"\n" + block.text):
            self._finished = phase in _LAST_PHASES
            if state not in (b"SUCCEEDED", b"true") and not self._failure:
                self._failure = "aborted" if state == b"STOPPED" else "failed"

    def ending(self, tail: Tail) -> Ending:
        return Ending(self._failure or ("passed" if self._finished else None))
