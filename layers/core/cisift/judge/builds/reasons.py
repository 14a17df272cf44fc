"""Follows a line that says only what failed to another of its step that says why."""

from collections.abc import Iterator, Sequence

from cisift.find.builds.kinds import STRONG
from cisift.find.builds.prose import is_advice, is_chatter, is_narration, lacks_reason
from cisift.judge.builds.completion import subject_of, told
from cisift.judge.builds.statement import Statement, statement_by
from cisift.judge.builds.wording import readable
from cisift.model.result import BuildBlock, BuildLine

_MAY_LACK_A_REASON = frozenset({"summary", "error", "tool", "exception", "verdict", "marked", "mention", "crash"})
_FAR_LESS_LIKELY = 5.5
_SPECIFIC = {"located": 2.0, "mention": 1.0}  # added to the scores of lines that have just what a wrapper leaves out
_NEAR = 12  # lines
_JUST_BELOW = 4


def reason_for(statement: Statement, blocks: Sequence[BuildBlock]) -> Statement | None:
    """`blocks` are those of the statement's step that no passing run has."""
    if statement.is_time_out or statement.is_inconclusive or not _is_bare(statement, most_words=3):
        return None
    floor = statement.block.score - _FAR_LESS_LIKELY
    others = sorted(_others(statement, blocks), key=lambda other: -other[0])
    return next((other for score, other in others if score >= floor and _adds(other, statement)), None)


def _adds(other: Statement, statement: Statement) -> bool:
    is_a_name = other.message.kind == "plain" and " " not in told(other)[0] and not subject_of(other)
    return not (_is_bare(other, most_words=2) or is_a_name or other.message in statement.lines)


def _is_bare(statement: Statement, most_words: int) -> bool:
    """The words of a count or a known wrapper are no reason."""
    message, *completions = told(statement)
    headers = [readable(line.text) for line in statement.lines[:-1] if line.kind != "summary"]
    words = [*headers, *completions, *([message] if statement.message.kind != "summary" else [])]
    return statement.message.kind in _MAY_LACK_A_REASON and all(lacks_reason(each, most_words) for each in words)


def _others(statement: Statement, blocks: Sequence[BuildBlock]) -> Iterator[tuple[float, Statement]]:
    for block in blocks:
        for line in block.lines:
            if line.score is not None and line not in statement.lines and _may_explain(line, statement.message):
                yield line.score + _SPECIFIC.get(line.kind, 0.0), statement_by(line, block)


def _may_explain(line: BuildLine, message: BuildLine) -> bool:
    """The further from a name or a count that a line is, the more it must look like a cause."""
    distance = message.number - line.number
    words = readable(line.text)
    if line.kind in ("summary", "verdict", "test") or is_advice(words) or not words:
        return False
    if line.kind not in STRONG and (is_chatter(line.text) or words.startswith(("{", "[{"))):
        return False
    if line.kind in ("plain", "notice"):
        is_about_tests = message.kind == "verdict" or "pass" in message.text  # which print all kinds of things
        return 0 < distance <= _NEAR and not is_about_tests and not is_narration(words)
    if message.kind in ("verdict", "marked") and line.kind != "located":
        return -_JUST_BELOW <= distance <= _NEAR
    return line.kind in STRONG or distance >= -_JUST_BELOW
