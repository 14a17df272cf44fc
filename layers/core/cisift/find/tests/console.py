"""Finds test runners' output in a console log, and claims it, so that the build finder gets only the rest.

Each module in `runners` has a `Reader`, and `MARKERS`: RE2 patterns for the starts of the lines that concern it.
One search looks for all markers. A reader then gets the following lines too, for as long as it asks for them.
While it has a `printout`, all lines up to the next marker go there at once, which is several times as fast.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from importlib import import_module
from itertools import compress
from operator import attrgetter
from pkgutil import iter_modules
from types import ModuleType

from cisift.find.ci import Job
from cisift.find.tests import runners
from cisift.find.tests.collector import TestCollector
from cisift.find.tests.printout import LINE_CHARS
from cisift.find.tests.runners import Runner
from cisift.match.excerpt import shorten
from cisift.match.patterns import LineFinder, any_of, pattern_set, spelled_out, without_any_opening
from cisift.model.result import Line, MemberCoverage, Result
from cisift.read.text import Block

_MOST_WRITERS = 500
_MANY_LINES = 5
_FOLLOWING = attrgetter("following")
_ANNOTATION = b"##[error]"  # Actions puts it before the lines that a problem matcher knows


class _Writer:
    """One program's output. Turborepo and Compose interleave the lines of several."""

    def __init__(self, tests: TestCollector) -> None:
        self.runners: dict[str, Runner] = {}
        self.following: list[Runner] = []
        self._tests = tests

    def read(self, line: Line, marked_for: Sequence[str]) -> bool:
        """What one runner claims, such as the output of a test that ran tests, wakes no other."""
        readers = self.following
        is_claimed = False
        for runner in readers:
            is_claimed |= runner.read(line)
        for name in () if is_claimed else marked_for:
            runner = self.runners[name] = self.runners.get(name) or _modules()[name].Reader(self._tests)
            if runner not in readers:
                readers = [*readers, runner]
                is_claimed |= runner.read(line)
        self.following = list(filter(_FOLLOWING, readers))
        return is_claimed

    def read_unmarked(self, lines: Iterable[Line]) -> Iterator[bool]:
        """Whether each line is claimed, for as long as a runner follows."""
        for line in lines:
            if len(self.following) > 1:
                yield self.read(line, ())
            else:
                yield (runner := self.following[0]).read(line)
                if not runner.following:
                    self.following = []
            if not self.following:
                return

    def close(self) -> None:
        for runner in self.runners.values():
            runner.close()
        self.following = []


class ConsoleScanner:
    """Feed it each block after the `job`."""

    def __init__(self, coverage: MemberCoverage, job: Job) -> None:
        self.printouts: list[tuple[int, int]] = []  # byte ranges of the latest block that a test printed
        self._coverage = coverage
        self._job = job
        self._writers: dict[bytes, _Writer] = {}
        self._following: set[_Writer] = set()
        self._structure: set[int] = set()  # the job's markers, by their indexes in the latest block

    @cached_property
    def _tests(self) -> TestCollector:
        return TestCollector(self._coverage, "console")

    def feed(self, block: Block) -> set[int]:
        """Returns the indexes of the block's lines that belong to a runner's report."""
        text = block.text
        claimed: set[int] = set()
        self.printouts = []
        first = self._job.line_count - block.line_count
        self._structure = {index - first for index in self._job.structure}
        position = index = 0
        for start in _marked_lines().starts(text):
            line = text[start : text.index(b"\n", start)]
            if not (marked_for := _runners_marked_in(line)):
                continue
            if self._following and start > position:
                self._read_unmarked(block, index, position, start, claimed)
            index, position = block.index_at(start), start + len(line) + 1
            if self._read(block, index, line, self._writer(block, index), marked_for):
                claimed.add(index)
            index += 1
        if self._following:
            self._read_unmarked(block, index, position, len(text), claimed)
        return claimed

    def finish(self) -> Result:
        """Call it once the job has finished."""
        for writer in self._writers.values():
            writer.close()
        return self._tests.result(self._job.step_at_line) if self._writers else Result()

    def _read_unmarked(self, block: Block, first: int, position: int, end: int, claimed: set[int]) -> None:
        # A runner without a prefix gets every line: what looks like another writer is then mostly its tests' output.
        only = next(iter(self._following)) if len(self._following) == 1 else None
        only = only if not block.interleaved or only is self._writers.get(b"") else None
        indexes = range(first, block.index_at(end))
        lines = block.lines()[first : indexes.stop]
        if not only or _has_any(self._structure, indexes) or _has_any(block.repeated, indexes):
            for index, line in enumerate(lines, first):
                if not self._following:
                    return
                if self._read(block, index, line, only or self._writer(block, index)):
                    claimed.add(index)
        elif len(only.following) == 1 and (printout := getattr(only.following[0], "printout", None)):
            printout.add_all(len(indexes), lambda start, stop: _lines(block, first + start, lines[start:stop]))
            claimed.update(indexes)
            if len(indexes) > _MANY_LINES:
                self.printouts.append((position, end - len(lines[-1])))
        else:
            located = map(Line, *block.locate_all(first, indexes.stop), map(_text, lines))
            claimed.update(compress(indexes, only.read_unmarked(located)))
            if not only.following:
                self._following.clear()

    def _read(self, block: Block, index: int, text: bytes, writer: _Writer, marked_for: Sequence[str] = ()) -> bool:
        if index in self._structure and self._starts_a_step(self._job.line_count - block.line_count + index):
            for each in self._writers.values():
                if each.following:
                    each.close()
            self._following.clear()
        if index in block.repeated or not (marked_for or writer.following):
            return False
        is_claimed = writer.read(Line(*block.locate(index), _text(text)), marked_for)
        (self._following.add if writer.following else self._following.discard)(writer)
        return is_claimed

    def _starts_a_step(self, index: int) -> bool:
        return index > 0 and self._job.step_at(index) is not self._job.step_at(index - 1)

    def _writer(self, block: Block, index: int) -> _Writer:
        source = block.source(index) if block.interleaved or not self._writers else next(iter(self._writers))
        if source not in self._writers and len(self._writers) < _MOST_WRITERS:
            self._writers[source] = _Writer(self._tests)
        return self._writers.get(source) or next(iter(self._writers.values()))


def may_tell_of_tests(text: bytes) -> bool:
    return _marked_lines().is_in(text)


def _has_any(chosen: set[int], indexes: range) -> bool:
    return bool(chosen) and not chosen.isdisjoint(indexes)


def _text(line: bytes) -> str:
    text = line.removeprefix(_ANNOTATION).decode("utf-8", "replace").rstrip()
    return text if len(text) <= LINE_CHARS else shorten(text, LINE_CHARS)


def _lines(block: Block, first: int, lines: list[bytes]) -> Iterator[Line]:
    """Consecutive lines, decoded all at once."""
    whole = b"".join([b"\n", *lines]).replace(b"\n" + _ANNOTATION, b"\n").decode("utf-8", "replace")
    texts = list(map(str.rstrip, whole.split("\n")[1:]))
    if max(map(len, texts)) > LINE_CHARS:
        texts = [shorten(text, LINE_CHARS) for text in texts]
    return map(Line, *block.locate_all(first, first + len(lines)), texts)


@cache
def _modules() -> dict[str, ModuleType]:
    found = {name: import_module(f"{runners.__name__}.{name}") for _, name, _ in iter_modules(runners.__path__)}
    return {name: module for name, module in found.items() if hasattr(module, "MARKERS")}


def _markers_of(module: ModuleType) -> str:
    return "|".join(module.MARKERS).replace("$", " *$")  # readers get their lines without trailing spaces


@cache
def _marked_lines() -> LineFinder:
    """It finds a few more than have a marker."""
    markers = [each for module in _modules().values() for each in spelled_out(_markers_of(module))]
    sought = [without_any_opening(f"^{marker}") for marker in markers]
    openings = any_of(pattern[1:] for pattern in sought if pattern.startswith("^"))
    others = [pattern for pattern in sought if not pattern.startswith("^")]
    return LineFinder("|".join([f"^(?:{re.escape(_ANNOTATION.decode())})?(?:{openings})", *others]))


@cache
def _marker_set() -> Callable[[bytes], list[int]]:
    return pattern_set(map(_markers_of, _modules().values()), anchored=True)


def _runners_marked_in(line: bytes) -> list[str]:
    positions = _marker_set()(line.removeprefix(_ANNOTATION))
    return _runners_at(*positions)


@lru_cache(maxsize=256)
def _runners_at(*positions: int) -> list[str]:
    names = list(_modules())
    return [names[position] for position in sorted(positions)]
