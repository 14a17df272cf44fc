"""Writes the one line that people read: the statement of the cause, what completes it, and its place."""

import re
from collections.abc import Iterator, Sequence

from cisift.find.builds.catalog import match_position
from cisift.judge.builds.completion import completions, subject_of
from cisift.judge.builds.infrastructure import host_of
from cisift.judge.builds.running import last_output, running_test
from cisift.judge.builds.statement import Statement
from cisift.judge.builds.wording import readable, short_path
from cisift.model.result import BuildLine, Location

_LONGEST = 200
_LONG = 140
_LONGEST_NAME = 100
_ROOM_FOR_A_NAME = 80  # however long the message
_LONGEST_COMMAND = 60
_FEW_CLAUSES = 3  # so few are all kept, and shortened
_LEAD_IN = 15  # characters kept before the words that a rule matched
_BETWEEN_CLAUSES = re.compile(r"(?<=.{12}): ")  # not after an opening "error"

_ADVICE = re.compile(
    r"""(?<=[.!])\ (?: Please\ | Run\ | See\ | For\ (?:more|further|details) | Make\ sure | Try\ | Check\ | Consider[ ]
                     | Use\ | You\ (?:can|may|might|should)\ | Forgot\ to | Learn\ more | Read\ more | Refer\ to
                     | Verify\ | If\ (?:you|this)\ | For\ reference | Example\b | Visit\ ).*
      | (?<=[\])])\ https?://\S+$   # a rule's page in the manual""",
    re.VERBOSE,
)
_LONG_URL = re.compile(r"""(https?://[^/\s]+/)[^\s"']{30,}(/[^\s"'/]{1,40})""")
_OF_MEMORY = ("out-of-memory", "heap-full")
_ABOVE_FILE = re.compile(r"the above file(?:\(s\))?")
_QUOTED_CODE = re.compile(r"\d+ \|")  # 12 | val tax: Int = "ten"
_DISPENSABLE_IN_A_NAME = (
    re.compile(r"(?<![\w.])(?:[a-z_]\w*+\.)++(?=[A-Z])"),  # a package
    re.compile(r"(?<=\w)\([\w.,\[\] ]+\)| \([\w.]+\)$"),  # the types of parameters; unittest's class
    re.compile(r"(?<=[\w)])\[.{20,}\]"),  # long parameters
    re.compile(r"^\w+(?:\.|::|\\)(?=\w+(?:[.#\\]|::)\w)"),  # a namespace
    re.compile(r"^.*? [>›] (?=.{20})"),  # an outer suite
)


def title_of(statement: Statement, location: Location | None) -> str:
    message = statement.message
    if statement.is_inconclusive and message.rule == "cancelled":
        return _fit("No cause found; the job was cancelled", [], _in_step(statement))
    if statement.is_inconclusive:
        return _fit("No cause found; the log ends with: ", [readable(message.text) or message.text.strip()], "")
    if statement.is_time_out and message.kind != "limit":
        return _fit("Timed out", [], _while_running(statement))
    if message.kind == "echo":
        return _fit(f"No cause found{_in_step(statement)}: ", [readable(message.text)], "")

    subject = subject_of(statement)
    parts = [readable(message.text) or message.text.strip(), *filter(None, completions(statement))]
    if subject and parts[1:] and _QUOTED_CODE.match(parts[0]):
        del parts[0]
    parts = list(_joined(subject, parts))
    if location and "the above file" in parts[0]:
        parts[0] = _ABOVE_FILE.sub(lambda _: short_path(location.file), parts[0])
    room = min(_LONGEST_NAME, _LONGEST - len(": ".join(parts)))
    name = f"{_short_name(subject, max(_ROOM_FOR_A_NAME, room))}: " if subject else ""
    running = _while_running(statement) if _is_sudden(message) and not name else ""
    return _fit(name, parts, running or _remark(statement, location, name + " ".join(parts)), message.rule)


def _is_sudden(message: BuildLine) -> bool:
    return message.kind in ("limit", "crash") or message.rule in _OF_MEMORY


def _remark(statement: Statement, location: Location | None, said: str) -> str:
    """What a reader would ask next, unless the title has `said` it."""
    message, step = statement.message, statement.block.step_name
    if message.rule == "out-of-memory" and not re.search(r"(?i)memory|oom|alloc", said):
        return " (killed, as happens when memory runs out)"
    if location and location.file.rpartition("/")[2] not in said:
        return f" ({Location(short_path(location.file), location.line)})"
    if message.kind == "network" or message.rule == "not-found":
        host = host_of(statement, message)
        return f" ({host})" if host and host not in said else ""
    if message.kind == "plain" and statement.lines == [message] and step:
        return f" (in the last lines of `{_start(step, _LONGEST_COMMAND)}`)"
    return ""


def _joined(subject: str, parts: Sequence[str]) -> Iterator[str]:
    """Leaves out a part that only repeats an earlier one, and a place that the first has named."""
    yield parts[0]
    said, place = subject + parts[0], "".join(re.findall(r"^\S+\d\)?: ", parts[0]))
    for part in parts[1:]:
        if part.rpartition(": ")[2].rstrip(".") not in said:
            said += part
            yield part.removeprefix(place)


def _while_running(statement: Statement) -> str:
    if test := running_test(statement):
        return f" while running {_short_name(test, _LONGEST_NAME)}"
    if not statement.is_time_out:
        return ""
    output = last_output(statement)
    return _in_step(statement) + (f"; last output: {_start(output, _LONGEST_COMMAND)}" if output else "")


def _in_step(statement: Statement) -> str:
    step = statement.block.step_name
    return f" in `{_start(step, _LONGEST_COMMAND)}`" if step else ""


def _short_name(name: str, length: int) -> str:
    """A test's name is most specific at its end, before its parameters."""
    for pattern in _DISPENSABLE_IN_A_NAME:
        while len(name) > length and (shorter := pattern.sub("", name, 1)) != name:
            name = shorter
    return _start(name, length)


def _fit(name: str, parts: Sequence[str], ending: str, rule: str | None = None) -> str:
    """Advice and long URLs go first. Then the middle goes, since tools put the reason at the end."""
    room = _LONGEST - len(name) - len(ending)
    if len(name) + len(" ".join(parts)) + len(ending) > _LONG:
        parts = [_ADVICE.sub("", part) for part in parts]
    text = ": ".join([*(part.rstrip(".!") for part in parts[:-1]), *parts[-1:]])
    if len(name) + len(text) > _LONG:
        text = _LONG_URL.sub(r"\1…\2", text)
    if len(text) > room:
        text = _around(text, match_position(rule, text), room)
    return (name + (text.rstrip(".") if ending else text) + ending)[:_LONGEST]


def _around(text: str, reason: int, room: int) -> str:
    """Keeps the first clause, the one at the position `reason`, and the last, where tools put the root cause."""
    sentence_end = text.rfind(". ", max(reason, text.rfind(": "), room // 3), room)
    if sentence_end > 0:
        return text[: sentence_end + 1]
    prose, bracket, data = re.split(
        r"([{\[]['\"{]|\(\w+=|<\w+:|$)", text, maxsplit=1
    )  # colons in a dump part no clauses
    clauses = _BETWEEN_CLAUSES.split(prose)
    clauses[-1] += bracket + data
    at = len(_BETWEEN_CLAUSES.findall(prose[:reason]))
    before_reason = reason - sum(len(clause) + 2 for clause in clauses[:at])
    cut = clauses[at].rfind(" ", 0, max(0, before_reason - _LEAD_IN)) + 1
    if cut > room // 3:
        clauses[at] = f"{_start(clauses[at][:cut], room // 4).rstrip('… ')}… {clauses[at][cut:]}"
    for middle in range(1, len(clauses) - 1):
        if middle != at and len(clauses) > _FEW_CLAUSES and len(_rejoined(clauses)) > room:
            clauses[middle] = "…"
    width = room
    while len(text := _rejoined([_start(clause, width) for clause in clauses])) > room and width > _LEAD_IN:
        width -= 2
    return _start(text, room)


def _rejoined(clauses: Sequence[str]) -> str:
    return re.sub(r"(?:: …)+:", " …", ": ".join(clauses)).replace("…: ", "… ")


def _start(text: str, length: int) -> str:
    """Whole words, where one ends near the limit."""
    if len(text) <= length:
        return text
    space = text.rfind(" ", length * 2 // 3, length - 1)
    return text[: space if space > 0 else length - 1].rstrip(":,; ") + "…"
