"""Follows a line that says only what failed to another of its step that says why."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import takewhile

from cisift.find.builds.kinds import STRONG
from cisift.find.builds.prose import is_advice, is_chatter, is_narration, is_specific, is_vague, lacks_reason
from cisift.judge.builds.completion import told
from cisift.judge.builds.statement import Statement, statement_by
from cisift.judge.builds.subject import subject_of
from cisift.judge.builds.wording import readable
from cisift.match.titles import BESIDES
from cisift.model.result import BuildBlock, BuildLine

_MAY_LACK_A_REASON = frozenset({"summary", "error", "tool", "exception", "verdict", "marked", "mention", "crash"})
_FAR_LESS_LIKELY = 6.5
_SPECIFIC = {"located": 2.0, "mention": 1.0}  # added to the scores of lines that have just what a wrapper leaves out
_LAST_WORD = 1.5  # and of a line just above a sign of failure
_NEAR = 12  # lines
_BESIDE = 4


def reason_for(statement: Statement, blocks: Sequence[BuildBlock], familiar: Set[int]) -> Statement | None:
    """`blocks` are those of the statement's step, and `familiar` the shapes of the lines that passing runs have."""
    if statement.message.rule == "annotation" and (report := _repeated_by(statement.message, blocks)):
        return report
    if statement.is_time_out or statement.is_inconclusive or not _is_bare(statement, most_words=3):
        return None
    floor = statement.block.score - _FAR_LESS_LIKELY
    likeliest = sorted(_others(statement, blocks), key=lambda other: -other[0])
    others = (other for score, other in likeliest if score >= floor and other.message.shape not in familiar)
    return next((other for other in others if _adds(other, statement)), None)


def particulars(statement: Statement) -> str:
    """For a message that names nothing, the complaint just beside it that does."""
    above = takewhile(lambda line: line.kind not in ("structure", "script"), reversed(statement.above))
    for line in (*statement.below[:1], *above):
        if abs(line.number - statement.message.number) <= _BESIDE and line not in statement.lines:
            words = readable(line.text)
            is_a_complaint = line.kind in ("mention", "error") and not (is_advice(words) or is_chatter(words))
            if is_a_complaint and is_specific(words) and not is_vague(words):
                return BESIDES + words
    return ""


def _repeated_by(annotation: BuildLine, blocks: Sequence[BuildBlock]) -> Statement | None:
    """The linter's report whose words an annotation repeats without the file."""
    for block in blocks:
        own = replace(block, lines=[line for line in block.lines if line.rule != "annotation"])
        for heading in (line for line in own.lines if line.heading and line.kind == "lint"):
            lines = statement_by(heading, own).lines
            if readable(annotation.text).startswith(readable(lines[-1].text)):
                return Statement(block, lines)
    return None


def _adds(other: Statement, statement: Statement) -> bool:
    words = told(other)[0]
    is_idle = other.message.kind == "plain" and (
        is_narration(words) or not (re.search("[ /]", words) or subject_of(other))
    )
    return not (_is_bare(other, most_words=2) or is_idle or other.is_inconclusive or other.message in statement.lines)


def _is_bare(statement: Statement, most_words: int) -> bool:
    """The words of a count or a known wrapper are no reason."""
    message, *completions = told(statement)
    headers = [readable(line.text) for line in statement.lines[:-1] if line.kind != "summary"]
    words = [*headers, *completions, *([message] if statement.message.kind != "summary" else [])]
    return statement.message.kind in _MAY_LACK_A_REASON and all(lacks_reason(each, most_words) for each in words)


def _others(statement: Statement, blocks: Sequence[BuildBlock]) -> Iterator[tuple[float, Statement]]:
    for block in blocks:
        for at, line in enumerate(block.lines):
            if line.score is not None and line not in statement.lines:
                following = (each for each in block.lines[at + 1 : at + 1 + _BESIDE] if each.kind != "blank")
                is_last_word = any(each.kind == "echo" or each.rule == "traceback" for each in following)
                if _may_explain(line, statement.message, is_last_word=is_last_word):
                    bonus = _SPECIFIC.get(line.kind, 0.0) + _LAST_WORD * (is_last_word and line.kind not in STRONG)
                    yield line.score + bonus, statement_by(line, block)


def _may_explain(line: BuildLine, message: BuildLine, *, is_last_word: bool) -> bool:
    """The further from a name or a count that a line is, the more it must look like a cause."""
    distance = message.number - line.number
    words = readable(line.text)
    if line.kind in ("summary", "verdict", "test") or is_advice(words) or not words:
        return False
    if line.kind not in STRONG and (is_chatter(line.text) or words.startswith(("{", "[{"))):
        return False
    if line.kind in ("plain", "notice"):
        is_about_tests = message.kind == "verdict" or "pass" in message.text  # which print all kinds of things
        is_a_wrapper = message.kind == "summary" or message.heading or "fail" in message.text.lower()
        is_near = distance > 0 and (distance <= _NEAR or is_last_word)
        return is_near and is_a_wrapper and not is_about_tests and not is_narration(words)
    if message.kind in ("verdict", "marked") and line.kind != "located":
        return -(_NEAR if line.kind in STRONG else _BESIDE) <= distance <= _NEAR
    return line.kind in STRONG or distance >= -_BESIDE
