"""Chooses a run's build findings from its blocks, and has the last word on the evidence of its failed tests."""

from collections.abc import Sequence, Set
from itertools import zip_longest

from cisift.find.builds.keeping import by_user_rule
from cisift.judge.builds.failed_tests import make_way, side_with_tests, without_flakes
from cisift.judge.builds.layout import Layout
from cisift.judge.builds.suspects import Place, Suspect, rank
from cisift.judge.builds.user_rules import named_by, with_user_rules
from cisift.judge.builds.wording import wordings
from cisift.model.result import BuildBlock, Candidate, Evidence
from cisift.model.run import Outcome

_MAX_FINDINGS = 4
_MAX_SUSPECTS = 4  # in one finding
_WORTH_SHOWING = 0.02
_WORTH_SHOWING_ANYWAY = 0.25
_LATER_FINDING_LINES = 15
_REPEAT_LINES = 4


def choose_causes(
    blocks: Sequence[BuildBlock], tests: list[Candidate], *, outcome: Outcome, familiar: Set[int]
) -> list[Candidate]:
    """All the tests, then the build findings, in the order of the report. Changes none of its arguments."""
    if outcome == "passed":
        return list(tests)
    endings = {(block.member, block.step): block for block in blocks if block.ending}
    contenders = [block for block in blocks if not block.ending and not block.user_rule]
    if outcome == "failed":
        explained = {(block.member, block.step) for block in contenders}
        contenders += [ending for place, ending in endings.items() if place not in explained]
        suspects = rank(contenders, familiar)
    else:
        suspects = [s for s in rank([block for block in contenders if block.conclusive], familiar) if not s.familiar]

    layout = Layout()
    suspects = without_flakes(suspects, tests)
    groups = _group(suspects)
    tests, groups = side_with_tests(tests, groups, endings, layout)
    findings = [
        _finding(group, _evidence(group, groups, layout, endings.get(group[0].place)))
        for group in groups[:_MAX_FINDINGS]
    ]
    if groups and groups[0][0] is suspects[0]:
        tests = make_way(tests, findings[0], groups[0][0])
    return tests + with_user_rules(findings, [group[0] for group in groups], blocks)


def possible_causes(blocks: Sequence[BuildBlock]) -> list[Candidate]:
    """Every cause that the blocks could be reported as, whatever the baseline, likeliest first and without evidence."""
    # Every failed run has an ending, whatever its cause.
    ranked = sorted((block for block in blocks if not block.ending and not block.user_rule), key=lambda b: -b.score)
    names = [name for round_ in zip_longest(*map(wordings, ranked)) for name in round_ if name]
    causes = [*map(named_by, by_user_rule(blocks)), *(Candidate(n.fingerprint, "build", n.title) for n in names)]
    unique: dict[str, Candidate] = {}
    for cause in causes:
        unique.setdefault(cause.fingerprint, cause)
    return list(unique.values())


def _group(suspects: list[Suspect]) -> list[list[Suspect]]:
    """The suspects of each finding. A weak one is only further evidence, so that it cannot come and go as a cause."""
    groups: dict[Place, list[Suspect]] = {}
    for suspect in suspects:
        if not groups or (suspect.place not in groups and _is_a_cause_of_its_own(suspect, suspects[0])):
            groups[suspect.place] = [suspect]
            continue
        group = groups.get(suspect.place, groups[suspects[0].place])
        if len(group) < _MAX_SUSPECTS and suspect.share >= _bar(suspect, group[0]) * group[0].share:
            group.append(suspect)
    return list(groups.values())


def _bar(suspect: Suspect, lead: Suspect) -> float:
    """The part of the lead's share that makes a suspect worth showing beside it."""
    if suspect.failed_beside(lead):
        return 0.0
    did_no_harm = suspect.block.step_state in ("passed", "retried", "ended", "aftermath")
    return _WORTH_SHOWING_ANYWAY if did_no_harm and not lead.block.ending else _WORTH_SHOWING


def _is_a_cause_of_its_own(suspect: Suspect, lead: Suspect) -> bool:
    block = suspect.block
    if not suspect.is_strong or suspect.familiar:
        return False
    if block.member == lead.block.member:
        return block.step_state == "failed" and block.conclusive
    return block.step_state == "failed" or block.conclusive


def _evidence(
    group: list[Suspect], groups: list[list[Suspect]], layout: Layout, ending: BuildBlock | None
) -> list[Evidence]:
    lead = group[0]
    if group is groups[0]:
        following = next((other[0] for other in groups[1:_MAX_FINDINGS] if other[0].failed_beside(lead)), None)
        evidence = layout.arrange(group, ending, following=following)
    else:
        evidence = layout.arrange(group, ending, _LATER_FINDING_LINES)
    for repeat in lead.repeats[:_MAX_SUSPECTS]:
        if repeat.block.member != lead.block.member:
            evidence += layout.arrange([repeat], None, _REPEAT_LINES)
    return evidence


def _finding(group: list[Suspect], evidence: list[Evidence]) -> Candidate:
    lead = group[0]
    lines = lead.wording.lines
    why = lead.block.why or ["the step printed nothing that says more"]
    return Candidate(
        lead.wording.fingerprint,
        "build",
        lead.wording.title,
        evidence,
        incidents=len({suspect.place for suspect in (lead, *lead.repeats)}),
        score=round(lead.share, 3),
        crash=any(line.kind == "crash" for line in lines),
        infrastructure=lines[0].kind != "test" and any(line.infrastructure for line in lines),
        inconclusive=lead.wording.is_inconclusive,
        in_console=True,
        rule=lead.wording.message.rule or lines[0].rule,
        why=[*why, *["a passing run has this line too, which speaks against it"] * lead.familiar],
    )
