"""One pass over a member: keeps the lines of each step that may say why it failed."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from itertools import takewhile
from operator import attrgetter

from cisift.find.builds.blocks import blocks_of
from cisift.find.builds.catalog import examine, mention_shapes, notable_lines
from cisift.find.builds.kinds import CAUSES, SOUGHT, STRONG
from cisift.find.builds.ranker import shipped_weights
from cisift.find.builds.store import LineStore
from cisift.find.builds.survey import ABOVE, BELOW, SCRIPT_LINES, RuleMatch, Survey
from cisift.find.builds.suspects import MAX_ERRORS, Suspects
from cisift.find.ci import Job
from cisift.find.ci.step import Step
from cisift.match.rules import RuleSet
from cisift.model.config import Rule
from cisift.model.result import BuildBlock
from cisift.read.text import Block

_MAX_HASHES = 3800
_MAX_WEAK_HASHES = 1900
_FIRST_FAILED_STEPS = 2
_LAST_FAILED_STEPS = 3
_OTHER_STEPS = 5


class BuildScanner:
    """`job` must have had each block first, and must have finished first."""

    def __init__(self, member_name: str, user_rules: RuleSet, job: Job) -> None:
        self._member = member_name
        self._user_rules = user_rules
        self._job = job
        self._store = LineStore([rule.match for rule in user_rules.rules])
        self._steps: dict[Step, Suspects] = defaultdict(Suspects)
        self._waiting: deque[tuple[int, str | None, int, Rule | None]] = deque()  # until their step is certain
        self._matches: dict[str, RuleMatch] = {}
        self._strong_shapes: set[int] = set()
        self._weak_shapes: set[int] = set()

    def feed(self, block: Block, claimed: Set[int] = frozenset(), printouts: Sequence[tuple[int, int]] = ()) -> None:
        """`claimed` holds the indexes of the block's lines that are part of a test runner's report.

        `printouts` are byte ranges of lines within such a report, which are not even searched.
        """
        text = block.text
        matched = dict(self._user_rules.matching_lines(text))
        starts = notable_lines(text, printouts)
        first = self._job.line_count - block.line_count
        for start in sorted({*starts, *matched}) if matched else starts:
            index = first + block.index_at(start)
            if index - first in claimed and index - first + 1 in claimed and start not in matched:
                continue  # only the last line of a runner's report can say how the step went on
            reading = examine(text[start : text.find(b"\n", start)])
            kind, shape, rule = reading.rule.kind, reading.shape, matched.get(start)
            if kind in CAUSES and index - first in claimed:
                kind = "claimed"
            is_suspect = kind in SOUGHT and index not in self._job.structure and not (rule and rule.fold)
            shapes = self._strong_shapes if kind in STRONG else self._weak_shapes
            if is_suspect and len(shapes) < (_MAX_HASHES if kind in STRONG else _MAX_WEAK_HASHES):
                shapes.add(shape)
            if is_suspect or rule:
                self._waiting.append((index, kind if is_suspect else None, shape, rule))
        self._sort_into_steps(self._job.steps.settled)
        self._store.add(block, first, claimed)
        if self._store.is_full:
            self._keep()
            self._store.release_blocks()

    def finish(self, *, service_log: bool) -> tuple[list[BuildBlock], list[int]]:
        """The likeliest causes, and the hashes by which a later run can tell which of its lines this one had."""
        blocks = blocks_of(self.survey(service_log=service_log), shipped_weights())
        last_words = {line.shape for block in blocks for line in block.lines if line.score is not None}
        weak = [] if self._has_failed() else sorted(self._weak_shapes)[: _MAX_HASHES - len(self._strong_shapes)]
        return blocks, [] if service_log else sorted(self._strong_shapes.union(weak, last_words))

    def notes(self) -> list[str]:
        if len(self._strong_shapes) <= MAX_ERRORS:
            return []
        return [f"its build output has over {MAX_ERRORS:,} different errors; past those, only the likeliest were kept"]

    def survey(self, *, service_log: bool = False) -> Survey:
        self._sort_into_steps(self._job.line_count)
        self._keep()
        return Survey(
            self._member,
            self._steps,
            self._store,
            list(self._matches.values()),
            self._user_rules,
            service_log=service_log,
            speaks_of_trouble=bool(self._weak_shapes),
            passed_job=self._job.outcome == "passed",
        )

    def _has_failed(self) -> bool:
        return any(step.state == "failed" for step in self._steps)

    def _keep(self) -> None:
        # Words of trouble are too common to rank them all. Only a run that may become a baseline needs their hashes.
        if not self._has_failed():
            shapes = (shape for text in self._store.texts() for shape in mention_shapes(text))
            self._weak_shapes.update(takewhile(lambda _: len(self._weak_shapes) < _MAX_WEAK_HASHES, shapes))
        self._store.keep(self._wanted())

    def _sort_into_steps(self, settled: int) -> None:
        while self._waiting and self._waiting[0][0] < settled:
            index, kind, shape, rule = self._waiting.popleft()
            step = self._job.step_at(index)
            if kind and step:
                self._steps[step].note(index, kind, shape)
            if rule:
                self._matches.setdefault(rule.id, RuleMatch(rule)).add(index, step)
        self._steps = defaultdict(Suspects, {step: self._steps[step] for step in self._steps_worth_keeping(settled)})

    def _steps_worth_keeping(self, settled: int) -> list[Step]:
        steps = {*self._steps, *self._job.steps.all}
        failed, undecided, others = [], [], []
        for step in sorted(steps, key=attrgetter("number")):
            if step.state == "failed":
                failed.append(step)
            elif step.state in ("open", "presumed") or step.end >= settled or step is self._job.steps.last_work:
                undecided.append(step)
            elif step in self._steps and self._steps[step].strong:
                self._steps[step].thin_out()
                others.append(step)
        del failed[_FIRST_FAILED_STEPS:-_LAST_FAILED_STEPS]
        return sorted([*failed, *undecided, *others[-_OTHER_STEPS:]], key=attrgetter("number"))

    def _wanted(self) -> Iterator[range]:
        anchors = [self._job.line_count, self._job.steps.settled, *(index for index, *_ in self._waiting)]
        anchors += [match.index for match in self._matches.values()]
        for step, suspects in self._steps.items():
            if step.script is not None:
                yield range(step.script, step.script + SCRIPT_LINES)
            anchors += [line.index for line in suspects.kept()]
            if step.has_failed or step.state == "open" or step is self._job.steps.last_work:
                anchors += [step.end, *suspects.echoes[:1]]
                yield from (range(line.index, line.index + 1) for line in suspects.distinct_errors())
        yield from (range(anchor - ABOVE, anchor + BELOW + 1) for anchor in set(anchors))


def scan(
    member_name: str, blocks: Iterable[Block], user_rules: RuleSet, claim: Callable[[Block], Set[int]] | None = None
) -> BuildScanner:
    """Reads a log with the build finder alone, as training does."""
    job = Job()
    scanner = BuildScanner(member_name, user_rules, job)
    for block in blocks:
        job.feed(block)
        scanner.feed(block, claim(block) if claim else frozenset())
    job.finish()
    return scanner
