"""Finds test runners' output in a console log, and claims it, so that the build finder gets only the rest.

Each module in `runners` has `MARKERS`, the starts of the lines with which that runner announces itself, and a
`Reader`. One search looks for all markers. The reader then gets the following lines for as long as it asks for them.
"""

import re
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

from cisift.find.tests import runners
from cisift.find.tests.collector import TestCollector
from cisift.find.tests.printout import LINE_CHARS
from cisift.find.tests.runners import Runner
from cisift.match.excerpt import shorten
from cisift.model.result import Line, MemberCoverage, Result
from cisift.read.text import Block


class ConsoleScanner:
    def __init__(self, coverage: MemberCoverage) -> None:
        self._tests = TestCollector(coverage, "console")
        self._runners: dict[str, Runner] = {}
        self._following: list[Runner] = []

    def feed(self, block: Block) -> set[int]:
        """Returns the indexes of the block's lines that belong to a runner's report."""
        text = b"\n" + block.text
        marker = _any_marker()
        claimed: set[int] = set()
        position = index = 0  # of the newline before a line, and of that line
        while position < len(text) - 1:
            found = marker.match(text, position) if self._following else marker.search(text, position)
            if not self._following:
                if not found:
                    break
                index += text.count(b"\n", position, found.start())
                position = found.start()
            end = text.index(b"\n", position + 1)
            readers = self._woken(text, position) if found else self._following
            said = text[position + 1 : end].removeprefix(b"##[error]").decode("utf-8", "replace").rstrip()
            line = Line(*block.locate(index), shorten(said, LINE_CHARS))
            for runner in () if index in block.repeated else readers:
                if runner.read(line):
                    claimed.add(index)
            self._following = [runner for runner in readers if runner.following]
            position, index = end, index + 1
        return claimed

    def finish(self) -> Result:
        for runner in self._runners.values():
            runner.close()
        return self._tests.result()

    def _woken(self, text: bytes, position: int) -> list[Runner]:
        names = [name for name in _modules() if _marker_of(name).match(text, position)]
        for name in names:
            self._runners[name] = self._runners.get(name) or _modules()[name].Reader(self._tests)
        return list(dict.fromkeys([*self._following, *(self._runners[name] for name in names)]))


@cache
def _modules() -> dict[str, ModuleType]:
    found = {name: import_module(f"{runners.__name__}.{name}") for _, name, _ in iter_modules(runners.__path__)}
    return {name: module for name, module in found.items() if hasattr(module, "MARKERS")}


@cache
def _marker_of(*names: str) -> re.Pattern[bytes]:
    choices = "|".join(choice for name in names for choice in _modules()[name].MARKERS)
    return re.compile(f"\n(?:{choices})".encode())


def _any_marker() -> re.Pattern[bytes]:
    return _marker_of(*_modules())
