"""One pass over a member: follows its steps, and keeps the lines that may say why one failed."""

from collections.abc import Iterator

from cisift.find.builds.blocks import blocks_of
from cisift.find.builds.catalog import examine, notable_lines
from cisift.find.builds.job import SPEAKING_MARKERS, Job
from cisift.find.builds.kinds import SOUGHT, STRONG
from cisift.find.builds.ranker import shipped_weights
from cisift.find.builds.store import LineStore
from cisift.find.builds.survey import ABOVE, BELOW, SCRIPT_LINES, RuleMatch, Survey
from cisift.match.rules import RuleSet
from cisift.model.result import BuildBlock
from cisift.read.text import Block

_HASHES_OF_EACH_STRENGTH = 950


class BuildScanner:
    def __init__(self, member_name: str, user_rules: RuleSet) -> None:
        self._member = member_name
        self._user_rules = user_rules
        self._job = Job()
        self._store = LineStore([rule.match for rule in user_rules.rules])
        self._matches: dict[str, RuleMatch] = {}
        self._strong_shapes: set[int] = set()
        self._weak_shapes: set[int] = set()
        self._line_count = 0

    def feed(self, block: Block) -> None:
        text = block.text
        matched = dict(self._user_rules.matching_lines(text))
        starts = notable_lines(text)
        index, counted = self._line_count, 0
        for start in sorted({*starts, *matched}) if matched else starts:
            index += text.count(b"\n", counted, start)
            counted = start
            line = text[start : text.find(b"\n", start)]
            built_in, marker, shape = examine(line)
            kind, rule = built_in.kind, matched.get(start)
            if kind in SOUGHT and marker in SPEAKING_MARKERS and not (rule and rule.fold):
                self._job.note(index, kind, shape)
                shapes = self._strong_shapes if kind in STRONG else self._weak_shapes
                if len(shapes) < _HASHES_OF_EACH_STRENGTH:
                    shapes.add(shape)
            if rule:
                self._matches.setdefault(rule.id, RuleMatch(rule)).add(index, self._job.current.number)
            if marker:
                self._job.mark(marker, index, line)
        self._store.add(block, self._line_count)
        self._line_count += block.line_count
        if self._store.is_full:
            self._store.keep(self._wanted())

    def finish(self, *, service_log: bool) -> tuple[list[BuildBlock], list[int]]:
        """The likeliest causes, and the hashes by which a later run can tell which of its lines this one had."""
        blocks = blocks_of(self.survey(service_log=service_log), shipped_weights())
        last_words = {line.shape for block in blocks for line in block.lines if line.score is not None}
        return blocks, [] if service_log else sorted(self._strong_shapes | self._weak_shapes | last_words)

    def survey(self, *, service_log: bool = False) -> Survey:
        steps = self._job.finish(self._line_count)
        self._store.keep(self._wanted())
        return Survey(
            self._member,
            steps,
            self._store.lines,
            list(self._matches.values()),
            self._user_rules,
            service_log=service_log,
            passed_job=self._job.passed_job,
        )

    def _wanted(self) -> Iterator[range]:
        anchors = [self._line_count, *self._job.held_lines(), *(match.index for match in self._matches.values())]
        for step in self._job.kept():
            yield range(step.start, step.start + 1)
            if step.script is not None:
                yield range(step.script, step.script + SCRIPT_LINES)
            anchors += [cue.index for cue in step.cues()]
            if step.state in ("open", "ended", "failed", "presumed"):
                anchors += [step.end, *step.echoes[:1]]
        yield from (range(anchor - ABOVE, anchor + BELOW + 1) for anchor in set(anchors))
