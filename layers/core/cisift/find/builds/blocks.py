"""Turns the likeliest lines of a member into blocks that can be stored."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import replace
from itertools import takewhile

from cisift.find.builds.catalog import shape_of
from cisift.find.builds.features import LineFeatures, describe_lines, is_record
from cisift.find.builds.growth import grow
from cisift.find.builds.kinds import CAUSES, CONCLUSIVE, STRONG
from cisift.find.builds.ranker import Weights, pooled, score
from cisift.find.builds.survey import ABOVE, SCRIPT_LINES, RuleMatch, Survey
from cisift.find.ci.step import Step
from cisift.match.excerpt import masked, shorten
from cisift.model.result import BuildBlock, BuildLine

_MAX_BLOCKS = 8
_TOO_FAR_BEHIND = 8.0  # this far below the best, a block cannot win even if the baseline has all the others
_CONTEXT = 5
_BEFORE_A_STOP = 30  # lines of context, to tell which test was running at a crash or a time limit
_ENDING_LINES = 25
_BARE_ENDING_LINES = 10
_NEAR_THE_END = 3
_FEW_LINES_AFTER = 10  # lines
_SILENT_FAILURE = -0.5  # a step that fails without a word is still likelier than an error in one that passed
_SPARE = -2.0  # for all that its kind and its step do not say
_SPARE_LENGTH = 300
_UNRANKED = -30.0
_IN_SERVICE_LOG = -4.0

_REASONS = {
    "step:failed": "it is in the step that failed",
    "step:presumed": "it is in the last step of the log",
    "step:passed": "its step passed, which speaks against it",
    "step:retried": "its step was tried again, which speaks against it",
    "step_survived": "the job went on after its step, which speaks against it",
    "step_aftermath": "its step only tidies up or reports, which speaks against it",
    "annotated": "the CI system marked it as an error",
    "first_of_kind": "it is the first of its kind in the step",
    "before_first_echo": "the first sign of failure follows it closely",
}


def blocks_of(survey: Survey, weights: Weights) -> list[BuildBlock]:
    if _is_featureless(survey):
        return [] if survey.service_log else _bare_ending(survey)
    lines = [described for described in describe_lines(survey) if _may_be_cause(survey, described)]
    bias = _IN_SERVICE_LOG if survey.service_log else 0.0
    scores = {described.line.index: score(described.features, weights) + bias for described in lines}
    lines.sort(key=lambda described: -scores[described.line.index])
    by_index = {described.line.index: described for described in lines}

    blocks: list[BuildBlock] = []
    taken: set[int] = set()
    for described in lines:
        key = described.line.index
        if len(blocks) == _MAX_BLOCKS or scores[key] < scores[lines[0].line.index] - _TOO_FAR_BEHIND:
            break
        if key not in taken:
            span = grow(survey, described.step, key, taken)
            taken.update(span)
            block = _block(survey, described.step, span, key)
            _add_scores(block, span, scores)
            block.conclusive = any(_is_conclusive(survey, by_index[index]) for index in span if index in by_index)
            block.why = [f"it is {CAUSES[described.line.kind][0]}"]
            block.why += [reason for name, reason in _REASONS.items() if name in described.features]
            blocks.append(block)
    if not survey.service_log:
        keys = {block.key_line for block in blocks}
        blocks += [spare for step in survey.steps if step.has_failed for spare in _spares(survey, step, keys, weights)]
        blocks += [ending for step in survey.steps if step.has_failed and (ending := _ending(survey, step))]
    return blocks + [_user_block(survey, match) for match in survey.matches if _may_match(survey, match)]


def _is_featureless(survey: Survey) -> bool:
    """True of most members of a large archive, which must therefore cost little."""
    signs = (suspects.by_kind or suspects.echoes or step.state == "failed" for step, suspects in survey.steps.items())
    return not (survey.matches or survey.speaks_of_trouble or any(signs))


def _bare_ending(survey: Survey) -> list[BuildBlock]:
    last = max((step.end for step in survey.steps), default=-1)
    stored = [survey.lines[index] for index in range(last - _BARE_ENDING_LINES + 1, last + 1) if index in survey.lines]
    lines = [
        BuildLine(line.number, line.offset, line.text, "plain" if line.text.strip() else "blank")
        for line in masked(stored)
    ]
    spoken = [line.number for line in lines if line.kind != "blank"]
    return [BuildBlock(survey.member, lines, spoken[-1], _UNRANKED, ending=True)] if spoken else []


def _may_be_cause(survey: Survey, described: LineFeatures) -> bool:
    line = described.line
    return not survey.service_log or (line.kind in CONCLUSIVE and not _is_in_record(survey, line.index))


def _may_match(survey: Survey, match: RuleMatch) -> bool:
    return not (survey.service_log and is_record(survey.logged(match.index)))


def _is_in_record(survey: Survey, index: int) -> bool:
    """A logged exception follows its record directly; a crash can come at any point."""
    if is_record(survey.logged(index)):
        return True
    if survey.kind(index) != "exception":
        return False
    above = index - 1
    while survey.indent(above) or survey.kind(above) == "exception":
        above -= 1
    text = survey.logged(above)
    return is_record(text) and survey.kind(above) != "plain" and not text.startswith(b"{")


def _is_conclusive(survey: Survey, described: LineFeatures) -> bool:
    step, line, features = described.step, described.line, described.features
    if survey.passed_job or not step.has_failed or features.keys() & {"success_follows", "retry_below", "record"}:
        return False
    if step.cancelled:
        return line.kind in ("test", "limit")
    if line.kind in CONCLUSIVE and line.kind != "exception" and line.kind != "tool":
        return True
    # Passing tests provoke and print the others, so those count only if the output stops or a wrapper agrees.
    stops = step.state == "failed" or any(echo > line.index for echo in survey.steps[step].echoes)
    if line.kind in CONCLUSIVE:
        return stops or (not features.keys() & {"passing_below", "progress_below"} and _is_last(survey, described))
    if step.state != "failed" and _ends_on_a_wrapper(survey, step):  # something failed, however weakly it is worded
        return True
    return line.kind in STRONG and (stops or (line.kind != "error" and step.end - line.index < _NEAR_THE_END))


def _ends_on_a_wrapper(survey: Survey, step: Step) -> bool:
    return any(survey.kind(step.end - up) == "echo" for up in range(_NEAR_THE_END))


def _is_last(survey: Survey, described: LineFeatures) -> bool:
    """Whether little is printed after the line and its trace."""
    span = grow(survey, described.step, described.line.index, set())
    report = [index for index in span if survey.indent(index) or survey.kind(index) != "plain"]
    return survey.service_log or described.step.end - report[-1] <= _FEW_LINES_AFTER or survey.kind(span[-1]) == "frame"


def _add_scores(block: BuildBlock, span: range, scores: Mapping[int, float]) -> None:
    for index, line in zip(span, block.lines, strict=True):
        if index in scores:
            line.score = round(scores[index], 3)
    block.score = round(pooled(line.score for line in block.lines if line.score is not None), 3)


def _spares(survey: Survey, step: Step, keys: Set[int], weights: Weights) -> Iterator[BuildBlock]:
    """Each other error of a failed step, alone. Only a baseline can tell the new one among many routine ones."""
    errors = [line.index for line in survey.steps[step].distinct_errors() if survey.kind(line.index) in STRONG]
    indexes = sorted(index for index in errors if survey.lines[index].number not in keys)
    empty = _empty_block(survey, step)
    for index, shown in zip(indexes, masked([survey.lines[index] for index in indexes]), strict=False):
        line = _line(survey, index, shorten(shown.text, _SPARE_LENGTH))
        line.score = round(weights[f"kind:{survey.kind(index)}"] + weights[f"step:{step.state}"] + _SPARE, 3)
        why = [f"it is {CAUSES[survey.kind(index)][0]}", "passing runs have the likelier errors, but not this one"]
        yield replace(empty, lines=[line], key_line=line.number, score=line.score, why=why, spare=True)


def _ending(survey: Survey, step: Step) -> BuildBlock | None:
    """How a failed step ended: the totals and the exit code, or all there is to show if it gave no sign."""
    indexes = takewhile(survey.lines.__contains__, range(step.end, max(step.start, step.end - ABOVE) - 1, -1))
    shown = [index for index in indexes if survey.kind(index) not in ("blank", "structure")][:_ENDING_LINES]
    if not shown:
        return None
    span = range(shown[-1], shown[0] + 1)
    block = _block(survey, step, span, shown[0])
    if len(shown) == 1 and step.script is not None:
        block.lines[:0] = _script(survey, step, step.script)
    block.ending = True
    block.score = _SILENT_FAILURE if block.step_state == "failed" else _UNRANKED
    return block


def _script(survey: Survey, step: Step, start: int) -> list[BuildLine]:
    """What a step ran, for want of anything that it printed."""
    indexes = range(start, min(start + SCRIPT_LINES, step.start))
    end = next((index for index in indexes if survey.text(index).startswith((b"shell: ", b"with:", b"env:"))), None)
    lines = _block(survey, step, range(start, end or indexes.stop), start).lines
    return [replace(line, kind="script") if line.kind != "blank" else line for line in lines]


def _user_block(survey: Survey, match: RuleMatch) -> BuildBlock:
    block = _block(survey, match.step or Step(0, 0, state="ended"), range(match.index, match.index + 1), match.index)
    block.user_rule, block.matches = match.rule, match.count
    return block


def _block(survey: Survey, step: Step, span: range, key: int) -> BuildBlock:
    reach = _BEFORE_A_STOP if survey.kind(key) in ("limit", "crash") or step.timed_out else _CONTEXT
    above = list(takewhile(survey.lines.__contains__, range(span.start - 1, span.start - reach - 1, -1)))[::-1]
    below = [index for index in range(span.stop, span.stop + _CONTEXT) if index in survey.lines]
    texts = [line.text for line in masked([survey.lines[index] for index in (*above, *span, *below)])]
    lines = [_line(survey, index, text) for index, text in zip(span, texts[len(above) :], strict=False)]
    block = _empty_block(survey, step)
    block.lines, block.key_line = lines, survey.lines[key].number
    block.before = "\n".join(texts[: len(above)]) or None
    block.after = "\n".join(texts[len(above) + len(span) :]) or None
    return block


def _empty_block(survey: Survey, step: Step) -> BuildBlock:
    return BuildBlock(
        survey.member,
        lines=[],
        key_line=0,
        score=_UNRANKED,
        step=step.number,
        step_state=step.role,
        step_first_line=step.first_line,
        step_name=step.name,
        timed_out=step.timed_out,
        exit_code=step.exit_code,
    )


def _line(survey: Survey, index: int, text: str) -> BuildLine:
    stored, rule, kind = survey.lines[index], survey.rule(index), survey.kind(index)
    if kind in STRONG and survey.kind(index + 1) == "retry":
        kind = "retry"
    line = BuildLine(stored.number, stored.offset, text, kind, rule.id or None, rule.infrastructure, rule.heading)
    line.shape = shape_of(survey.logged(index))
    return line
