"""Says what a step was doing when it hung or died."""

import re

from cisift.find.builds.kinds import ECHOES
from cisift.judge.builds.statement import END_OF_OUTPUT, Statement
from cisift.judge.builds.wording import readable
from cisift.match.regex import regex
from cisift.model.result import BuildLine

_OVERDUE = regex(r"test (\S+) has been running for over|\s*SLOW \[>[\d. ]+s\] (.+)")  # cargo, nextest
_STARTED = regex(
    r"""\s*(?: (?:===\ (?:RUN|CONT)|\[\ RUN\ +\]|Start\ +\d+:)\ +(\S+)     # Go, GoogleTest, CTest
             | (?:\[INFO\]\ )?Running\ ((?:\w+\.)+\w*(?:Test|IT|Spec)\w*)$    # Surefire
             | (\S+\.py::\S+)(?:\ |$)(?!.*(?:PASSED|FAILED|SKIPPED|ERROR|XFAIL))
             | (?:test\ )?(\S+(?:\ \([\w.]+\))?)\ \.\.\.\ ?$                  # cargo, unittest
             | Test\ [Cc]ase\ '(.+)'\ started | (\S.*\ >\ .*)\ STARTED$       # XCTest, Gradle
         )""",
    re.VERBOSE,
)
_IN_DUMP = regex(
    r"""(?mx) ^(?:created\ by\ )? [\w./-]+? \.(Test\w*+) (?:\(|\.func\d|\ in\ goroutine|$)   # shop/cart.TestFill(0xc0)
    | ^The\ test\ running\ when\ the\ crash\ occurred:\ *\n\s*(\S+)                          # dotnet test"""
)
_RUNNERS_OWN = regex(r"##\[|WARNING: (?:Timed out|step_script)|Terminate orphan")
_LAST_LINES = 8


def running_test(statement: Statement) -> str | None:
    """The test that a crash's own report names, or else the one that started last and is not said to have ended."""
    if statement.message.kind == "crash" and (name := _named_in_dump(statement)):
        return name
    lines = _output(statement)
    for line in reversed(lines):
        if found := _OVERDUE.match(line.text):
            return found[1] or found[2]
    for line in reversed(lines[-_LAST_LINES:]):
        if name := started_test(line.text):
            return name
        if line.kind in ("passed", "success", "verdict", "summary") or re.search(r"\b(?:OK|PASS|Passed)\b", line.text):
            break
    return None


def _named_in_dump(statement: Statement) -> str | None:
    """Several tests can be running at once, and then nothing says which one it was."""
    dump = "\n".join(line.text for line in statement.below)
    names = {"".join(found) for found in _IN_DUMP.findall(dump)} - {"TestMain"}
    return names.pop() if len(names) == 1 else None


def started_test(text: str) -> str | None:
    found = _STARTED.match(text)
    return next(filter(None, found.groups())) if found else None


def last_output(statement: Statement) -> str | None:
    return next(filter(None, (readable(line.text) for line in reversed(_output(statement)))), None)


def _output(statement: Statement) -> list[BuildLine]:
    """What the step itself printed, up to the message."""
    lines = [*statement.above, *statement.lines] if statement.block.ending else statement.above
    start = max((at + 1 for at, line in enumerate(lines) if line.text.startswith(("##[endgroup]", "$ "))), default=0)
    return [
        line
        for line in lines[start:]
        if line.kind not in (*ECHOES, "limit", "script")
        and not (END_OF_OUTPUT.match(line.text) or _RUNNERS_OWN.match(line.text))
    ]
