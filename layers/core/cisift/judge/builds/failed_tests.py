"""Failed tests lead a report. This keeps them from repeating a build finding, or from burying one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from cisift.find.builds.kinds import ABOUT_TESTS
from cisift.judge.builds.evidence import EvidencePicker
from cisift.judge.builds.ranking import RankedBlock, StepKey
from cisift.model.result import BuildBlock, Candidate, Evidence

# These stop a step whatever its tests did. Lines of other kinds are usually what the tests printed.
_BEYOND_TESTS = frozenset({"resource", "limit", "crash", "diagnostic", "dependency", "lint"})
_ROOM_BEFORE_THE_CAUSE = 5  # lines
_ROOM_BESIDE_OTHER_TESTS = 4
_ALL_LINES = 30
_SHORTEST_NAME = 6
_SAME_REPORT = 3  # lines between a block and a test's evidence


def without_flakes(ranked: list[RankedBlock], tests: Sequence[Candidate]) -> list[RankedBlock]:
    """A test that passed on retry is no cause, however loud its first attempt, if anything else could be."""
    flakes = [test for test in tests if test.flaky]
    if not flakes:
        return ranked
    failed = [test for test in tests if not test.flaky]
    others = [
        each
        for each in ranked
        if not any(_is_about(each, test) for test in flakes) or any(_is_about(each, test) for test in failed)
    ]
    return others if any(each.is_strong for each in others) else ranked


def side_with_tests(
    tests: list[Candidate],
    groups: list[list[RankedBlock]],
    endings: Mapping[StepKey, BuildBlock],
    picker: EvidencePicker,
) -> tuple[list[Candidate], list[list[RankedBlock]]]:
    """Hand the groups that are about failed tests to those tests. Returns the tests and the other groups."""
    tests = sorted(tests, key=lambda test: (test.flaky, _spared_the_build(test, endings)))
    failed = [test for test in tests if not test.flaky and not test.fold_reason]
    decisive = [test for test in failed if not _spared_the_build(test, endings)]
    if groups and not groups[0][0].is_strong:  # a later step that only checks how the tests went
        decisive = failed
    theirs = [group for group in groups if _is_explained(group, tests, decisive, endings.get(group[0].step_key))]
    others = [group for group in groups if group not in theirs]
    if theirs and decisive:
        first = _with_evidence(decisive, theirs[0], endings.get(theirs[0][0].step_key), picker)
        tests = [first if test is decisive[0] else test for test in tests]
    return tests, others


def make_way(tests: list[Candidate], cause: Candidate, ranked: RankedBlock) -> list[Candidate]:
    """Shorten the tests' evidence, so that the likelier cause after them is among the first lines."""
    if not any(test.in_console for test in tests) and ranked.naming.message.kind not in _BEYOND_TESTS:
        return tests  # from JUnit alone there is no telling which step they failed in
    unfolded = [test for test in tests if not test.fold_reason and test.evidence]
    if not unfolded:
        return tests
    lines = max(1, _ROOM_BEFORE_THE_CAUSE // len(unfolded))
    shortened = {test.fingerprint: [_cut(test.evidence[0], lines)] for test in unfolded}
    if len(unfolded) > _ROOM_BEFORE_THE_CAUSE:
        shortened[unfolded[0].fingerprint] += cause.evidence[:1]
    return [replace(test, evidence=shortened.get(test.fingerprint, test.evidence)) for test in tests]


def _spared_the_build(test: Candidate, endings: Mapping[StepKey, BuildBlock]) -> bool:
    """Whether its log marks a step that stopped the job, and the test failed in another."""
    members = {evidence.member for evidence in test.evidence}
    fatal = [ending for ending in endings.values() if ending.member in members and ending.step_state == "failed"]
    return bool(fatal) and not any(_is_in_step(test, ending) for ending in fatal)


def _is_in_step(test: Candidate, ending: BuildBlock) -> bool:
    return any(
        evidence.member == ending.member and ending.step_first_line <= evidence.first_line <= ending.key_line
        for evidence in test.evidence
    )


def _is_explained(
    group: list[RankedBlock], tests: Sequence[Candidate], decisive: Sequence[Candidate], ending: BuildBlock | None
) -> bool:
    lead = group[0]
    if any(_is_about(lead, test) for test in tests if not test.flaky or decisive):
        return True
    if not decisive or lead.naming.message.kind in _BEYOND_TESTS:
        return False
    if not lead.is_strong or any(line.kind in ABOUT_TESTS for line in lead.naming.lines):
        return True
    if ending and any(_is_in_step(test, ending) for test in decisive):
        return True
    return any(_is_about(each, test) for each in group[1:] for test in decisive)


def _is_about(ranked: RankedBlock, test: Candidate) -> bool:
    """Whether the ranked's message lies in the test's report, or the ranked names the test."""
    spans = [evidence for evidence in test.evidence if evidence.member == ranked.block.member]
    reach = _SAME_REPORT if ranked.naming.lines[0].kind == "test" else 0
    if any(e.first_line - reach <= line.number <= e.last_line for line in ranked.naming.lines for e in spans):
        return True
    text = "\n".join(line.text for line in ranked.naming.lines)
    return any(_is_named(subject, text) for subject in test.subjects[:1])


def _is_named(subject: str, text: str) -> bool:
    name = re.split(r"::|[.#/]| > | › ", subject.partition("[")[0])[-1].removesuffix("()")
    return len(name) >= _SHORTEST_NAME and name in text


def _with_evidence(
    tests: Sequence[Candidate], group: list[RankedBlock], ending: BuildBlock | None, picker: EvidencePicker
) -> Candidate:
    """The first test, with what its own evidence lacks: more of its report, and how the step ended."""
    first, *others = tests
    for test in tests:
        picker.pass_over(test.evidence)
    if not others:
        room = _ALL_LINES - sum(map(_length, first.evidence))
        added = picker.arrange(group, ending, max(room, _ROOM_BESIDE_OTHER_TESTS))
    else:
        added = picker.ending(ending, _ROOM_BESIDE_OTHER_TESTS) if ending else []
    return replace(first, evidence=first.evidence + added)


def _length(evidence: Evidence) -> int:
    return sum(bool(line.strip()) for line in evidence.text.split("\n"))


def _cut(evidence: Evidence, count: int) -> Evidence:
    """Its first lines. The rest stays as context, for the full report."""
    lines = evidence.text.split("\n")
    if len(lines) <= count or evidence.last_line - evidence.first_line < count:
        return evidence
    return replace(
        evidence,
        last_line=evidence.first_line + count - 1,
        text="\n".join(lines[:count]),
        gist=evidence.gist or "\n".join(lines[:_ROOM_BEFORE_THE_CAUSE]),
        after="\n".join([*lines[count:], *filter(None, [evidence.after])]),
    )
