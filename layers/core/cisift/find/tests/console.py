"""Finds test runners' output in a build log.

One search over each block looks for the lines with which a runner announces itself. Only then is that runner's
module loaded, and it is given the following lines one by one for as long as it asks for them.
"""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Protocol

from cisift.find.tests.excerpt import Line, shorten
from cisift.find.tests.ledger import Ledger
from cisift.read.text import Block

# A module of `runners` and the starts of the lines that wake it. Each choice should begin with a literal or a
# character class, which the engine rejects without entering it: this runs at every line of every log.
_MARKERS = {
    "pytest": (
        r"==*+ (?:test session starts|FAILURES|ERRORS|short test summary info) =",
        r"==*+ \d+ (?:failed|passed|skipped|xfailed|xpassed|error)",
        r"FAILED [^\s:]++(?<=\.py)::",
        r"ERROR [^\s:]++(?<=\.py)::",
        r"[1-9]\d*+ (?:failed|passed|skipped|xfailed|xpassed|errors?)(?:,| in )",
    ),
    "gotest": (
        "=== RUN ",
        "--- (?:FAIL|PASS|SKIP): ",
        "FAIL\t",
        "ok  \t",
        "panic: test timed out",
        "=== Failed",
        r"DONE \d",
    ),
    "gojson": (r'\{"Time":"[^"\n]{20,40}","Action":"', r'\{"Action":"'),
    "ginkgo": (
        r"•(?:!|\.\.\.)? (?:Failure|Panic|Timeout|\[[A-Z]{6})",
        r"↺ \[FLAKEY",
        r"\[\w{0,20}Suite\] \[(?:FAILED|PANICKED|TIMEDOUT)",
        r"Failure \[\d",
        r"Summarizing \d+ Failure",
        r"FAIL! -",
        r"SUCCESS! -",
    ),
    "jest": ("FAIL ", " FAIL ", r"Tests: +\d"),
    "vitest": ("⎯(?:⎯)*+ Failed (?:Tests|Suites) ", r"      ?Tests  \d"),
    "surefire": (
        "Tests run: ",
        r"\[[^\]\n]{1,30}+\] (?:\[\w++\] )?(?:Tests run: |Results:)",
        "Results :",
        r"\[ERROR\] (?:Failures|Errors): ?\n",
    ),
    "cargo": (r"running \d+ tests?\n", "test result: "),
}


class Runner(Protocol):
    @property
    def following(self) -> bool:
        """Whether it wants the next line, marker or not."""

    def read(self, line: Line) -> None: ...

    def close(self) -> None: ...


class ConsoleScanner:
    def __init__(self, ledger: Ledger, deliver: Callable[[Ledger], None]) -> None:
        self._ledger = ledger
        self._deliver = deliver
        self._runners: dict[str, Runner] = {}
        self._following: list[Runner] = []

    def feed(self, block: Block) -> None:
        text = b"\n" + block.text
        marker = _any_marker()
        position = index = 0  # of the newline before a line, and of that line
        while position < len(text) - 1:
            found = marker.match(text, position) if self._following else marker.search(text, position)
            if not self._following:
                if not found:
                    return
                index += text.count(b"\n", position, found.start())
                position = found.start()
            end = text.index(b"\n", position + 1)
            readers = self._woken(text, position) if found else self._following
            line = Line(*block.locate(index), shorten(text[position + 1 : end].decode("utf-8", "replace").rstrip()))
            for runner in readers:
                runner.read(line)
            self._following = [runner for runner in readers if runner.following]
            position, index = end, index + 1

    def close(self) -> None:
        for runner in self._runners.values():
            runner.close()
        self._deliver(self._ledger)

    def _woken(self, text: bytes, position: int) -> list[Runner]:
        found = _named_marker().match(text, position)
        name = (found and found.lastgroup) or ""
        if name not in self._runners:
            self._runners[name] = import_module(f"cisift.find.tests.runners.{name}").Reader(self._ledger)
        runner = self._runners[name]
        return self._following if runner in self._following else [*self._following, runner]


@cache
def _any_marker() -> re.Pattern[bytes]:
    choices = "|".join(choice for choices in _MARKERS.values() for choice in choices)
    return re.compile(f"\n(?:{choices})".encode())


@cache
def _named_marker() -> re.Pattern[bytes]:
    groups = "|".join(f"(?P<{name}>{'|'.join(choices)})" for name, choices in _MARKERS.items())
    return re.compile(f"\n(?:{groups})".encode())
