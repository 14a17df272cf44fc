"""Loads the CI systems from `systems/`, and finds their markers: the lines that a CI system adds to a job's output."""

import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import rtoml
from msgspec import Struct

from cisift.match.patterns import LineFinder, pattern_set
from cisift.match.regex import regex
from cisift.model.run import Outcome

_LONGEST_CACHED = 100
# A shell's trace of a command, or an opening quote.
_QUOTES = regex(rb"""\A(?:\++|\$) |["'`]\Z""")
_SENTENCE = regex(rb"[A-Za-z:\]]\s")  # "INFO Job succeeded" is some logger's message


class Marker(Struct, frozen=True, eq=False):
    system: str
    patterns: Sequence[str]  # without "^", one also counts at the end of a line that a tool left unfinished
    examples: Sequence[str]
    means: str | None = None  # for the steps: a key of `steps.MEANINGS`
    name: str | None = None  # of the step, where the pattern has no group called `name`
    identifies: bool = False  # no other program prints it, so from here on only this system's markers count
    outcome: Outcome | None = None  # of the job, if it is among the log's last lines
    cut_off: str | None = None  # the note for a log that ends so


class System(Struct, frozen=True):
    markers: Sequence[Marker]
    facts: Sequence[dict[str, Any]] = ()  # the groups of a `pattern` are facts; with `sole`, unless its matches differ
    samples: Sequence[dict[str, Any]] = ()
    file_name: str | None = None  # how the names of its logs end
    framing: str | None = None  # what it puts around each line

    def read_facts(self, head: bytes) -> dict[str, str]:
        known: dict[str, bytes] = {}
        for fact in self.facts:
            matches = (match.groupdict() for match in re.finditer(fact["pattern"].encode(), head) if match.lastgroup)
            first = next(matches, {})
            if not fact.get("sole") or all(other == first for other in matches):
                known = first | known
        return {name: value.decode(errors="replace") for name, value in known.items() if value}


@cache
def systems() -> dict[str, System]:
    loaded = {}
    for path in sorted(Path(__file__).with_name("systems").glob("*.toml")):
        entries = rtoml.load(path)
        markers = [Marker(path.stem, **marker) for marker in entries.pop("markers")]
        loaded[path.stem] = System(markers, **entries)
    return loaded


def presumed_system(member: str, framing: frozenset[str]) -> str | None:
    """For a log without markers, by its name or by what stands around its lines."""
    for name, own_framing, file_name in _outward_signs():
        if own_framing in framing or (file_name and member.endswith(file_name)):
            return name
    return None


@cache
def _outward_signs() -> list[tuple[str, str | None, str | None]]:
    return [(name, each.framing, each.file_name) for name, each in systems().items() if each.framing or each.file_name]


class MarkerSearch:
    """Looks for the markers of one system, or of all. Where several fit a line, the first in its file wins."""

    def __init__(self, system: str | None) -> None:
        chosen = [systems()[system], systems()["shell"]] if system else systems().values()
        self._patterns = [(pattern, marker) for one in chosen for marker in one.markers for pattern in marker.patterns]
        self.possible = LineFinder("|".join(sorted({pattern for pattern, _ in self._patterns})))
        self._read_short = lru_cache(maxsize=256)(self._read)  # most markers are the same few lines

    @cached_property
    def _matching(self) -> Callable[[bytes], list[int]]:
        return pattern_set(pattern for pattern, _ in self._patterns)

    def read(self, line: bytes) -> tuple[Marker, str | None] | None:
        """The marker that the line is, and the step that it names."""
        return self._read_short(line) if len(line) <= _LONGEST_CACHED else self._read(line)

    def _read(self, line: bytes) -> tuple[Marker, str | None] | None:
        for position in sorted(self._matching(line) or ()):
            pattern, marker = self._patterns[position]
            match = re.search(pattern.encode(), line)
            if match and not _is_quoted(marker, line[: match.start()]):
                name = match.groupdict().get("name")
                return marker, name[:3000].decode(errors="replace").strip() if name else marker.name
        return None


def _is_quoted(marker: Marker, before: bytes) -> bool:
    return bool(_QUOTES.search(before) or (marker.outcome == "passed" and _SENTENCE.fullmatch(before[-2:])))


marker_search = cache(MarkerSearch)
