"""Follows a line that says only what failed to another of its step that says why."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import takewhile

from cisift.find.builds.kinds import CAUSES, STRONG
from cisift.find.builds.prose import is_advice, is_chatter, is_narration, is_specific, is_vague, lacks_reason
from cisift.judge.builds.completion import told
from cisift.judge.builds.statement import Statement, is_progress, statement_by
from cisift.judge.builds.subject import subject_of
from cisift.judge.builds.wording import readable
from cisift.match.regex import regex
from cisift.match.titles import BESIDES
from cisift.model.result import BuildBlock, BuildLine

_MAY_LACK_A_REASON = frozenset(
    {"summary", "error", "tool", "exception", "verdict", "marked", "mention", "crash", "dependency", "assertion"}
)
_FAR_LESS_LIKELY = 6.5
# Added to the scores of lines that have just what a wrapper leaves out.
_SPECIFIC = {"located": 2.0, "warning": 2.0, "mention": 1.0}
_LAST_WORD = 1.5  # and of a line just above a sign of failure
_NEAR = 12  # lines
_BESIDE = 4
_ONLY_LEADS_IN = regex(
    r"""^\s*(?: \S+:\d+ | \#\ \(in\ test\ file\ .*\) | Error\ Message: )$   # a place or a label alone
      | ^[^']*\ '$                                                     # a quotation that goes on below""",
    re.VERBOSE,
)


def reason_for(statement: Statement, blocks: Sequence[BuildBlock], familiar: Set[int]) -> Statement | None:
    """`blocks` are those of the statement's step, and `familiar` the shapes of the lines that passing runs have."""
    if statement.message.rule == "annotation" and (report := _repeated_by(statement.message, blocks)):
        return report
    if statement.is_time_out or statement.is_inconclusive or not _is_bare(statement, most_words=3):
        return None
    floor = statement.block.score - _FAR_LESS_LIKELY
    likeliest = sorted(_others(statement, blocks), key=lambda other: -other[0])
    if statement.message.kind == "assertion":  # the first line of a crash report says what happened
        likeliest.sort(key=lambda other: other[1].message.number)
    others = (other for score, other in likeliest if score >= floor and other.message.shape not in familiar)
    return next((other for other in others if _adds(other, statement)), None)


def clearest(statement: Statement) -> Statement:
    """A failed test's statement, with the line of its report that says the most. Fingerprints keep the first choice."""
    *headers, message = statement.lines
    if headers and headers[0].kind == "assertion" and told(shorter := Statement(statement.block, headers))[1:]:
        return shorter  # whose values may go on past the message
    if headers and headers[0].kind == "test" and message.kind == "verdict":
        return Statement(statement.block, headers)
    if not headers or headers[0].kind != "test" or (message.kind in STRONG and "Message:" not in message.text):
        return statement
    report = [line for line in (*statement.above, message, *statement.below[:1]) if line.number > headers[-1].number]
    if labelled := [line for line in report if line.text.startswith("Reason: ")]:
        return Statement(statement.block, [*headers, labelled[0]])
    if is_progress(message):
        return Statement(statement.block, headers)
    if _ONLY_LEADS_IN.search(message.text) and report and report[-1].kind in CAUSES:
        return Statement(statement.block, [*headers, report[-1]])
    return statement


def particulars(statement: Statement) -> str:
    """For a message that names nothing, the complaint beside it that does, or the list under the same complaint."""
    message = statement.message
    above = takewhile(lambda line: line.kind not in ("structure", "script"), reversed(statement.above))
    for line in (*statement.below[:1], *above):
        if line in statement.lines or (distance := abs(line.number - message.number)) > _NEAR:
            continue
        is_a_heading = line.text.rstrip().endswith((":", "{"))
        words, *details = told(Statement(statement.block, [line])) if is_a_heading else [readable(line.text)]
        if details and len(_long_words(words) & _long_words(message.text)) > 1:
            return details[0]
        is_a_remark = line.kind == "located" and ": " in words  # and not only a place
        is_a_complaint = (line.kind in ("mention", "error") or is_a_remark) and not is_vague(words)
        words = ": ".join([words, *details[:1]])
        if (
            distance <= _BESIDE
            and is_a_complaint
            and is_specific(words)
            and not (is_advice(words) or is_chatter(words))
        ):
            return BESIDES + words
    return ""


def _long_words(text: str) -> set[str]:
    """By their start, so that a plural equals its singular."""
    return set(re.findall(r"\b([a-z]{6})", text.lower())) - {"failed", "errors", "warnin", "follow"}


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
        is_narration(words) or " | " in words or not (re.search("[ /]", words) or subject_of(other))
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
    words, is_a_warning = readable(line.text), "Warning: " in line.text
    if line.kind == "test":
        return message.kind in ("error", "summary")
    if line.kind in ("summary", "verdict") or is_advice(words) or not words:
        return False
    if line.kind not in STRONG and (
        is_chatter(line.text) or (is_a_warning and line.kind == "mention") or words.startswith(("{", "[{"))
    ):
        return False
    if message.kind == "assertion":  # tests print all kinds of errors, but do not survive a crash
        return line.kind == "crash" or (line.kind in STRONG and -_NEAR <= distance < 0)
    if line.kind == "warning" and not re.search(
        r"(?i)warn|lint|tidy|style|compil|violation|problem|issue|error", message.text
    ):
        return False
    if line.kind in ("plain", "notice"):
        is_about_tests = message.kind == "verdict" or "pass" in message.text  # which print all kinds of things
        is_a_wrapper = message.kind == "summary" or message.heading or "fail" in message.text.lower()
        is_near = distance > 0 and (distance <= _NEAR or is_last_word)
        return is_near and is_a_wrapper and not is_about_tests and not is_narration(words)
    if message.kind in ("verdict", "marked") and line.kind != "located":
        return -(_NEAR if line.kind in STRONG else _BESIDE) <= distance <= _NEAR
    return line.kind in STRONG or distance >= -(_NEAR if message.kind == "dependency" else _BESIDE)
