"""Labelled logs, read by the product's own scanners, and the measures that they are scored by."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from cisift.find.builds import BuildScanner, keep_best
from cisift.find.builds.blocks import blocks_of
from cisift.find.builds.ranker import Weights
from cisift.find.builds.survey import Survey
from cisift.find.tests import TestCollector
from cisift.judge.builds.causes import choose_causes
from cisift.match.rules import RuleSet
from cisift.model.config import Limits
from cisift.model.result import Candidate
from cisift.read.text import read_blocks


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

    def shown(self, weights: Weights) -> list[int]:
        spans = [span for finding in self.findings(weights) if not finding.fold_reason for span in finding.evidence]
        numbers = (number for span in spans for number in range(span.first_line, span.last_line + 1))
        return [number for number in dict.fromkeys(numbers) if number not in self.blank]

    def score(self, weights: Weights) -> Scores:
        first = self.shown(weights)[:30]
        return Scores(
            any(cause.intersection(first[:10]) for cause in self.causes),
            any(cause.intersection(first) for cause in self.causes),
            max(len(cause.intersection(first)) / max(1, min(30, len(cause))) for cause in self.causes),
        )


def load(folder: Path) -> list[Case]:
    return [_read(folder, json.loads(line)) for line in (folder / "cases.jsonl").read_text().splitlines()]


def average(scores: Iterable[Scores]) -> Scores:
    return Scores(*map(mean, zip(*scores, strict=True)))


def _read(folder: Path, entry: dict) -> Case:
    name = entry["log"]
    scanner, collector = BuildScanner(name, RuleSet(())), TestCollector(Limits())
    console = collector.console(name)
    blank = set()
    for block in read_blocks([(folder / name).read_bytes()]):
        scanner.feed(block)
        console.feed(block)
        lines = block.text.split(b"\n")[:-1]
        blank.update(block.locate(index)[0] for index, line in enumerate(lines) if not line.strip())
    console.close()
    causes = [{n for first, last in spans for n in range(first, last + 1)} - blank for spans in entry["causes"]]
    familiar = _line_hashes(folder / entry["baseline"]) if "baseline" in entry else ()
    project = entry.get("group", name)
    return Case(name, project, scanner.survey(), collector.finish()[2], frozenset(familiar), frozenset(blank), causes)


def _line_hashes(path: Path) -> Sequence[int]:
    scanner = BuildScanner(path.name, RuleSet(()))
    for block in read_blocks([path.read_bytes()]):
        scanner.feed(block)
    return scanner.finish(service_log=False)[1]
