"""Writes the one line that people read: the statement of the cause, what completes it, and its place."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from cisift.find.builds.catalog import PLAIN, classify, match_position
from cisift.find.builds.prose import is_advice, is_specific, names_something
from cisift.judge.builds.completion import told
from cisift.judge.builds.infrastructure import host_of
from cisift.judge.builds.reasons import particulars
from cisift.judge.builds.running import last_command, last_output, running_test
from cisift.judge.builds.statement import Statement
from cisift.judge.builds.subject import subject_of
from cisift.judge.builds.wording import readable, short_path
from cisift.match.regex import regex
from cisift.match.titles import fit
from cisift.match.titles.advice import without_advice
from cisift.match.titles.names import short_name
from cisift.match.titles.values import start_of
from cisift.model.result import BuildLine, Location

_LONGEST_NAME = 100
_KEY_CHARS = 12
_LONGEST_COMMAND = 60
_WORDS_OF_A_NAME = 6

_OF_MEMORY = ("out-of-memory", "heap-full")
_MAY_NAME_NOTHING = frozenset(
    {"error", "tool", "shell", "exception", "assertion", "marked", "mention", "lint", "verdict"}
)
_ABOVE_FILE = regex(r"the above file(?:\(s\))?")
_PLACE_IN_A_NAME = regex(r" \[\S+:\d+\]$")  # Minitest's
_SEE_THE_LOG = regex(r"(?:[,;]| -) (?:please )?(?:see|check) (?:the )?(?:log|output|error|above|below).*")
_QUOTED_CODE = regex(r"\d+ \|")  # 12 | val tax: Int = "ten"


def title_of(statement: Statement, location: Location | None, wrapper: Statement | None = None) -> str:
    """`wrapper` says what failed, where the statement is the reason that was found for it."""
    message = statement.message
    if title := _for_want_of_a_cause(statement):
        return title
    subject, parts = subject_of(statement), told(statement)
    parts[0] = parts[0].removeprefix(statement.label)
    is_placed = is_specific(" ".join(parts)) and (location or message.kind != "exception")
    if not (wrapper or is_placed or parts[1:]) and statement.lines[0].kind in _MAY_NAME_NOTHING:
        parts += filter(None, [particulars(statement)])
    if message.rule == "cross-mark" and not (subject or wrapper or parts[1:]) and _is_only_a_name(parts[0]):
        subject = "Failed"  # which only its mark said
    failed = _what_failed(wrapper) if wrapper else ""
    if names_something(failed) and not is_advice(failed) and failed not in subject + parts[0]:
        # Nothing but its position speaks for a plain line.
        subject = subject or ("last output" if message.kind == "plain" else "")
        joint = "; " if message.kind == "plain" else ": "
        subject = f"{start_of(failed, _LONGEST_COMMAND)}{joint}{subject}" if subject else failed
    if len(subject) > _LONGEST_COMMAND and parts[0].startswith(subject[:_LONGEST_COMMAND]):
        subject, _, parts[0] = parts[0].partition(", ") if ", " in parts[0] else ("", "", parts[0])
    if subject and parts[1:] and _QUOTED_CODE.match(parts[0]):
        del parts[0]
    parts = list(_joined(subject, parts))
    if location and "the above file" in parts[0]:
        parts[0] = _ABOVE_FILE.sub(lambda _: short_path(location.file), parts[0])
    subject = _PLACE_IN_A_NAME.sub("", subject) if location else subject
    is_unnamed = not subject or statement.lines[0].kind == "crash"
    running = _while_running(statement) if is_unnamed and any(map(_is_sudden, statement.lines)) else ""
    said = " ".join(parts)
    remark = running + (_remark(statement, location, f"{subject} {said}{running}") if location or not running else "")
    if not (remark or wrapper) and all(line.kind == "plain" for line in statement.lines):
        remark = _where_printed(statement)
    key = said[match_position(message.rule, said) :][:_KEY_CHARS]
    is_a_test = "#test_" in subject or any(line.kind in ("test", "assertion") for line in (wrapper or statement).lines)
    if " " in subject and not is_a_test:
        return fit(subject, *parts, ending=remark, key=key)  # a sentence, which may hold the reason
    return fit(*parts, name=subject.removesuffix("."), ending=remark, key=key)


def _for_want_of_a_cause(statement: Statement) -> str:
    """The title of a step that stopped without saying why, or else ""."""
    message = statement.message
    if statement.is_inconclusive and message.rule == "cancelled":
        return fit("No cause found; the job was cancelled", ending=_in_step(statement))
    if statement.is_inconclusive:
        return fit(readable(message.text) or message.text.strip(), name="No cause found; the log ends with")
    if statement.is_time_out and message.kind != "limit":
        return fit("Timed out", ending=_while_running(statement))
    if message.kind == "echo" and (command := last_command(statement)):
        return fit(f"The script stopped at `{start_of(command, _LONGEST_NAME)}`", readable(message.text))
    if message.kind == "echo" and (words := _failed_command(statement.above)):
        return fit(words)
    if message.kind == "echo":
        return fit(readable(message.text), name=f"No cause found{_in_step(statement)}")
    return ""


def _failed_command(lines: Sequence[BuildLine]) -> str:
    """The first wrapper's line that names what failed, of those with which the lines end."""
    echoes = list(takewhile(lambda line: line.kind == "echo", reversed(lines)))
    return next((words for line in reversed(echoes) if names_something(words := readable(line.text))), "")


def _where_printed(statement: Statement) -> str:
    """Plain words mean little without the command that ended on them."""
    if step := statement.block.step_name:
        return f" (in the last lines of `{start_of(step, _LONGEST_COMMAND)}`)"
    wrapper = _failed_command([line for line in statement.below if line.kind == "echo"])
    return f" (just before `{start_of(wrapper, _LONGEST_COMMAND)}`)" if wrapper else ""


def _is_only_a_name(words: str) -> bool:
    return len(words.split()) <= _WORDS_OF_A_NAME and classify(words.encode()) is PLAIN


def _what_failed(wrapper: Statement) -> str:
    is_a_test = wrapper.lines[0].kind == "test" and wrapper.lines[1:]
    return subject_of(wrapper) if is_a_test else _SEE_THE_LOG.sub("", without_advice(told(wrapper)[0])).rstrip(".!")


def _is_sudden(message: BuildLine) -> bool:
    return message.kind in ("limit", "crash", "timeout") or message.rule in _OF_MEMORY or "process.exit" in message.text


def _remark(statement: Statement, location: Location | None, said: str) -> str:
    """What a reader would ask next, unless the title has `said` it."""
    message = statement.message
    if message.rule == "out-of-memory" and not re.search(r"(?i)memory|oom|alloc", said):
        return " (killed, as happens when memory runs out)"
    if location and location.file.rpartition("/")[2] not in said:
        return f" ({Location(short_path(location.file), location.line)})"
    if message.kind == "network" or message.rule == "not-found":
        host = host_of(statement, message)
        return f" ({host})" if host and host not in said else ""
    return ""


def _joined(subject: str, parts: Sequence[str]) -> Iterator[str]:
    """Leaves out a part that only repeats an earlier one, and a place that the first has named."""
    yield parts[0]
    said, place = subject + parts[0], "".join(re.findall(r"^\S+\d\)?: ", parts[0]))
    for part in parts[1:]:
        if part.rpartition(": ")[2].strip(".; ") not in said:
            said += part
            yield part.removeprefix(place)


def _while_running(statement: Statement) -> str:
    if test := running_test(statement):
        return f" while running {short_name(test, _LONGEST_NAME)}"
    if not statement.is_time_out:
        return ""
    output = last_output(statement)
    return _in_step(statement) + (f"; last output: {start_of(output, _LONGEST_COMMAND)}" if output else "")


def _in_step(statement: Statement) -> str:
    step = statement.block.step_name
    return f" in `{start_of(step, _LONGEST_COMMAND)}`" if step else ""
