"""Labelled logs, read by the product's own scanners, and the measures that they are scored by."""

import json
import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from cisift.find.builds import keep_best
from cisift.find.builds.blocks import blocks_of
from cisift.find.builds.ranker import Weights
from cisift.find.builds.scanner import scan
from cisift.find.builds.survey import Survey
from cisift.find.ci import Job
from cisift.find.tests.console import ConsoleScanner
from cisift.find.tests.settle import settle_tests
from cisift.judge.builds.causes import choose_causes
from cisift.match.rules import RuleSet
from cisift.model.result import Candidate, MemberCoverage
from cisift.read.text import read_blocks

_UNSEEN = re.compile(rb"\x1b\[[\d;?]*[A-Za-z]|^\d{4}-\d\d-\d\dT[\d:.]+Z")  # colours, and the time that Actions adds


class Scores(NamedTuple):
    hit_at_10: float
    hit_at_30: float
    cover_at_30: float


@dataclass(slots=True)
class Case:
    log: str
    project: str
    survey: Survey
    tests: list[Candidate]
    familiar: frozenset[int]
    blank: frozenset[int]  # the numbers of its blank lines, which cost a reader nothing
    causes: list[set[int]]  # the labelled lines; several sets where the labelled text occurs more than once

    def findings(self, weights: Weights) -> list[Candidate]:
        blocks, _ = keep_best(blocks_of(self.survey, weights), [])
        return choose_causes(blocks, self.tests, outcome="failed", familiar=self.familiar)

    def score(self, weights: Weights) -> Scores:
        evidence = [span for finding in self.findings(weights) if not finding.fold_reason for span in finding.evidence]
        return measure([(span.first_line, span.last_line) for span in evidence], self.causes, self.blank)


def measure(spans: Iterable[tuple[int, int]], causes: Sequence[set[int]], blank: Set[int]) -> Scores:
    """Scores the first and last line numbers of what a reader is shown, in that order."""
    numbers = (number for first, last in spans for number in range(first, last + 1))
    shown = [number for number in dict.fromkeys(numbers) if number not in blank][:30]
    return Scores(
        any(cause.intersection(shown[:10]) for cause in causes),
        any(cause.intersection(shown) for cause in causes),
        max(len(cause.intersection(shown)) / max(1, min(30, len(cause))) for cause in causes),
    )


def labels(folder: Path) -> list[dict]:
    return [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]


def labelled_lines(folder: Path, label: dict) -> tuple[list[set[int]], frozenset[int]]:
    """The numbers of a log's labelled lines, and of its blank ones."""
    lines = (folder / label["log"]).read_bytes().split(b"\n")
    blank = frozenset(number for number, line in enumerate(lines, 1) if not _UNSEEN.sub(b"", line).strip())
    return [{n for first, last in spans for n in range(first, last + 1)} - blank for spans in label["causes"]], blank


def load(folder: Path, *, runners: bool = True) -> list[Case]:
    """Without `runners`, the readers of test runners get no line, and leave them all to the build finder."""
    return [_read(folder, label, runners) for label in labels(folder)]


def average(scores: Iterable[Scores]) -> Scores:
    return Scores(*map(mean, zip(*scores, strict=True)))


def _read(folder: Path, entry: dict, runners: bool) -> Case:
    name = entry["log"]
    console = ConsoleScanner(MemberCoverage(name), Job())
    survey = scan(
        name, read_blocks([(folder / name).read_bytes()]), RuleSet(()), console.feed if runners else None
    ).survey()
    tests = settle_tests(console.finish()).candidates
    causes, blank = labelled_lines(folder, entry)
    familiar = _line_hashes(folder / entry["baseline"]) if "baseline" in entry else ()
    project = entry.get("group", name)
    return Case(name, project, survey, tests, frozenset(familiar), blank, causes)


def _line_hashes(path: Path) -> Sequence[int]:
    scanner = scan(path.name, read_blocks([path.read_bytes()]), RuleSet(()))
    return scanner.finish(service_log=False)[1]
