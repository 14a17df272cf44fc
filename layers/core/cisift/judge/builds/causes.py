"""Chooses a run's build findings from its blocks."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from itertools import zip_longest

from cisift.find.builds.catalog import rule_named
from cisift.find.builds.keeping import by_user_rule
from cisift.find.builds.kinds import ABOUT_TESTS, STRONG
from cisift.judge.builds.category import category_of
from cisift.judge.builds.evidence import EvidencePicker
from cisift.judge.builds.infrastructure import cause_of, infrastructure_fault
from cisift.judge.builds.location import location_of
from cisift.judge.builds.ranking import RankedBlock, StepKey, rank
from cisift.judge.builds.reasons import clearest, reason_for
from cisift.judge.builds.statement import Statement, is_time_limit, statements
from cisift.judge.builds.title import title_of
from cisift.judge.builds.user_rules import named_by, with_user_rules
from cisift.model.result import BuildBlock, Candidate, Evidence
from cisift.model.run import Outcome

_MAX_FINDINGS = 4
_MAX_BLOCKS = 4  # in one finding
_WORTH_SHOWING = 0.02
_WORTH_SHOWING_ANYWAY = 0.25
_LATER_FINDING_LINES = 15
_REPEAT_LINES = 4
# These stop a step whatever its tests did, if the ranker is this sure. Other lines tend to be what the tests printed.
_BEYOND_TESTS = frozenset({"resource", "limit", "crash", "diagnostic", "dependency", "lint"})
_SURE = 5.5


def choose_causes(
    blocks: Sequence[BuildBlock], tests: list[Candidate], *, outcome: Outcome, familiar: Set[int]
) -> list[Candidate]:
    """All the tests, then the build findings, in the order of the report. Changes none of its arguments."""
    # That a test was running when the output stopped is worth saying only for want of a cause.
    if outcome == "passed" or any(block.conclusive for block in blocks):
        tests = [test for test in tests if not test.inconclusive]
    if outcome == "passed":
        return tests
    if outcome == "failed":
        tests = [replace(test, inconclusive=False) if test.inconclusive else test for test in tests]
    failed = [test for test in tests if not test.flaky and not test.fold_reason]
    if any(block.step_state == "failed" for block in blocks):  # so a cancelled step was stopped because of that
        blocks = [block for block in blocks if block.step_state != "cancelled" or block.user_rule]
    endings = {(block.member, block.step): block for block in blocks if block.ending}
    choices = [block for block in blocks if not (block.ending or block.user_rule or block.spare)]
    if outcome == "failed":
        # What hung is at the step's end, whether or not the CI system says so in a line there.
        choices = [block for block in choices if not block.timed_out or any(map(is_time_limit, block.lines))]
        explained = {(block.member, block.step) for block in choices}
        choices += [ending for place, ending in endings.items() if place not in explained]
        ranked = rank(choices, familiar)
        if familiar and ranked and (ranked[0].familiar or not ranked[0].is_strong):
            spares = [block for block in blocks if block.spare and block.lines[0].shape not in familiar]
            ranked = rank(choices + spares, familiar)
    else:
        ranked = [s for s in rank([block for block in choices if block.conclusive], familiar) if not s.familiar]

    picker = EvidencePicker()
    groups = _group([each for each in ranked if not _is_explained(each, failed, endings.get(each.step_key))])
    findings = []
    for group in groups[:_MAX_FINDINGS]:
        reason = _follow(group, ranked, familiar)
        findings.append(_finding(group[0], reason, _evidence(group, groups, picker, endings.get(group[0].step_key))))
    if len(failed) == 1:
        tests = [_with_ending(test, endings.values()) if test is failed[0] else test for test in tests]
    return tests + with_user_rules(findings, [group[0] for group in groups], blocks)


def possible_causes(blocks: Sequence[BuildBlock]) -> list[Candidate]:
    """Every cause that the blocks could be reported as, whatever the baseline, likeliest first and without evidence."""
    # Every failed run has an ending, whatever its cause.
    choices = [block for block in blocks if not (block.ending or block.user_rule or block.spare)]
    ranked = sorted(choices, key=lambda block: -block.score)
    unique = {cause.fingerprint: cause for cause in map(named_by, by_user_rule(blocks))}
    for statement in (way for round_ in zip_longest(*map(statements, ranked)) for way in round_ if way):
        if statement.fingerprint not in unique:
            unique[statement.fingerprint] = _stated(statement)
    return list(unique.values())


def spare_causes(blocks: Sequence[BuildBlock]) -> list[str]:
    """The fingerprints of the errors that were kept as one line, of which a baseline may single one out."""
    return [statement.fingerprint for block in blocks if block.spare for statement in statements(block)]


def _is_explained(ranked: RankedBlock, failed: Sequence[Candidate], ending: BuildBlock | None) -> bool:
    """Whether failed tests are reason enough for what the block says."""
    kinds = {line.kind for line in ranked.statement.lines}
    if not failed or (ranked.statement.message.kind in _BEYOND_TESTS and "test" not in kinds and ranked.score >= _SURE):
        return False
    if ranked.statement.message.kind not in STRONG or ranked.block.step_state not in ("failed", "presumed"):
        return True
    if not any(test.in_console for test in failed):  # a report file does not say which step they failed in
        return not kinds.isdisjoint({*ABOUT_TESTS, "exception"})
    return not ending or any(_failed_in(test, ending) for test in failed)


def _failed_in(test: Candidate, ending: BuildBlock) -> bool:
    lines = range(ending.step_first_line, ending.key_line + 1)
    return any(span.member == ending.member and span.first_line in lines for span in test.evidence)


def _with_ending(test: Candidate, endings: Iterable[BuildBlock]) -> Candidate:
    """The only failed test has room for how its step ended: the totals and the exit code."""
    ending = next((ending for ending in endings if _failed_in(test, ending)), None)
    return replace(test, evidence=test.evidence + EvidencePicker(test.evidence).ending(ending)) if ending else test


def _group(ranked: list[RankedBlock]) -> list[list[RankedBlock]]:
    """The blocks of each finding. A weak block is only further evidence: as a finding it would come and go."""
    groups: dict[StepKey, list[RankedBlock]] = {}
    for each in ranked:
        if not groups or (each.step_key not in groups and _is_a_cause_of_its_own(each, ranked[0])):
            groups[each.step_key] = [each]
            continue
        group = groups.get(each.step_key, groups[ranked[0].step_key])
        if len(group) < _MAX_BLOCKS and each.share >= _least_share(each, group[0]) * group[0].share:
            group.append(each)
    return list(groups.values())


def _follow(group: list[RankedBlock], ranked: Sequence[RankedBlock], familiar: Set[int]) -> Statement | None:
    """The reason that the group's lead leaves out. Its block joins the group, so that the evidence shows it."""
    lead = group[0]
    beside = [each for each in ranked if each.step_key == lead.step_key]
    reason = reason_for(lead.statement, [each.block for each in beside], familiar)
    if reason and reason.block is not lead.block:
        rest = [each for each in group[1:] if each.block is not reason.block]
        group[1:] = [RankedBlock(reason.block, lead.score, reason, lead.share), *rest][: _MAX_BLOCKS - 1]
    return reason


def _least_share(ranked: RankedBlock, lead: RankedBlock) -> float:
    """The part of the lead's share that makes a block worth showing beside it."""
    if ranked.failed_beside(lead):
        return 0.0
    did_no_harm = ranked.block.step_state in ("passed", "retried", "ended", "aftermath")
    return _WORTH_SHOWING_ANYWAY if did_no_harm and not lead.block.ending else _WORTH_SHOWING


def _is_a_cause_of_its_own(ranked: RankedBlock, lead: RankedBlock) -> bool:
    block = ranked.block
    if not ranked.is_strong or ranked.familiar:
        return False
    if block.member == lead.block.member:
        return block.step_state == "failed" and block.conclusive
    return block.step_state == "failed" or block.conclusive


def _evidence(
    group: list[RankedBlock], groups: list[list[RankedBlock]], picker: EvidencePicker, ending: BuildBlock | None
) -> list[Evidence]:
    lead = group[0]
    if group is groups[0]:
        following = next((other[0] for other in groups[1:_MAX_FINDINGS] if other[0].failed_beside(lead)), None)
        evidence = picker.arrange(group, ending, following=following)
    else:
        evidence = picker.arrange(group, ending, _LATER_FINDING_LINES)
    for repeat in lead.repeats[:_MAX_BLOCKS]:
        if repeat.block.member != lead.block.member:
            evidence += picker.arrange([repeat], None, _REPEAT_LINES)
    return evidence


def _finding(lead: RankedBlock, reason: Statement | None, evidence: list[Evidence]) -> Candidate:
    why = lead.block.why or ["the step printed nothing that says more"]
    if lead.familiar:
        why = [*why, "a passing run has this line too, which speaks against it"]
    incidents = len({each.step_key for each in (lead, *lead.repeats)})
    stated = _stated(lead.statement, reason)
    score, familiar = round(lead.share, 3), lead.familiar and lead.is_strong
    return replace(stated, evidence=evidence, incidents=incidents, score=score, why=why, familiar=familiar)


def _stated(statement: Statement, reason: Statement | None = None) -> Candidate:
    lines, place = statement.lines, location_of(reason) if reason else None
    is_only_noticed_there = reason and statement.message.kind == "exception"
    location = place or (None if is_only_noticed_there else location_of(statement))
    speaks_for_itself = place and place.line and lines[0].kind != "test"
    title = title_of(reason or clearest(statement), location, statement if reason and not speaks_for_itself else None)
    fault = infrastructure_fault(statement)
    has_own_category = lines[0].kind == "test" or rule_named(statement.message.rule).category
    return Candidate(
        statement.fingerprint,
        "build",
        title,
        crash=any(line.kind == "crash" for line in lines),
        infrastructure=fault is not None,
        inconclusive=statement.is_inconclusive,
        in_console=True,
        rule=statement.message.rule or lines[0].rule,
        cause=cause_of(statement, fault),
        step=statement.block.step_name,
        location=location,
        category=category_of(reason if reason and not has_own_category else statement, title, fault),
    )
