"""Says what a step was doing when it hung or died."""

import re

from cisift.find.builds.kinds import ECHOES
from cisift.judge.builds.statement import END_OF_OUTPUT, TRACED, Statement
from cisift.judge.builds.wording import readable
from cisift.match.regex import regex
from cisift.model.result import BuildLine

_OVERDUE = regex(
    r"""test\ (\S+)\ has\ been\ running\ for\ over | \s*SLOW\ \[>[\d.\ ]+s\]\ (.+)   # cargo, nextest
      | .*\brunning\ \(\d+\):\ (\S+)\ \( | .*\bTesting\ (//\S+);\ \d+s              # CPython, Bazel""",
    re.VERBOSE,
)
_NAMED_AT_BOTH_ENDS = regex(r"\s*(?:=== RUN|\[ RUN +\]|Start +\d+:) +(\S+)\s*$")  # Go, GoogleTest, CTest
_STARTED = regex(
    r"""\s*(?: (?:===\ (?:RUN|CONT)|\[\ RUN\ +\]|Start\ +\d+:)\ +(\S+)\s*$  # Go, GoogleTest, CTest
             | (?:\[INFO\]\ )?Running\ ((?:\w+\.)+\w*(?:Test|IT|Spec)\w*)$    # Surefire
             | (\S+\.py::\S+)(?:\ |$)(?!.*(?:PASSED|FAILED|SKIPPED|ERROR|XFAIL))
             | (?:test\ )?(\S+(?:\ \([\w.]+\))?)\ \.\.\.\ ?$                  # cargo, unittest
             | Test\ [Cc]ase\ '(.+)'\ started | (\S.*\ >\ .*)\ STARTED$       # XCTest, Gradle
         )""",
    re.VERBOSE,
)
_IN_DUMP = regex(
    r"""(?mx) ^(?:created\ by\ )? [\w./-]+? \.(Test\w*+) (?:\(|\.func\d|\ in\ goroutine|$)   # shop/cart.TestFill(0xc0)
    | ^The\ test\ running\ when\ the\ crash\ occurred:\ *\n\s*(\S+)                          # dotnet test
    | ^\ +File\ ".*",\ line\ \d+\ in\ (test\w+)$                                             # Python's faulthandler
    | ^\ +at\ .*?([^\s/(]+\.(?:test|spec)\.[jt]sx?):\d"""
)
_RUNNERS_OWN = regex(r"##\[|WARNING: (?:Timed out|step_script)|Terminate orphan")
_LAST_LINES = 12


def running_test(statement: Statement) -> str | None:
    """The test that a crash's own report names, or else the one that started last and is not said to have ended."""
    if statement.message.kind != "limit" and (name := _named_in_dump(statement)):
        return name
    lines = _output(statement)
    for line in reversed(lines):
        if found := _OVERDUE.match(line.text):
            return "".join(found.groups(""))
    for line in reversed(lines[-_LAST_LINES:]):
        if name := started_test(line.text):
            return name
        if line.kind in ("passed", "success", "verdict", "summary") or re.search(r"\b(?:OK|PASS|Passed)\b", line.text):
            break
    return _never_ended(lines)


def _never_ended(lines: list[BuildLine]) -> str | None:
    """The test that has no verdict. Of tests that run side by side, the only one whose name does not come again."""
    rows = [line.text.strip() for line in lines if " ..." in line.text]
    if rows[1:] and " ... ok" in rows[-2] and rows[-1].endswith(" ..."):  # Deno's, whose names have spaces
        return rows[-1].removesuffix(" ...")
    starts = ((at, _NAMED_AT_BOTH_ENDS.match(line.text)) for at, line in enumerate(lines))
    names = [found[1] for at, found in starts if found and not any(found[1] in line.text for line in lines[at + 1 :])]
    return names[0] if len(names) == 1 else None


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


def last_command(statement: Statement) -> str | None:
    """What a traced script ran just before its exit code, if that printed nothing."""
    traced = TRACED.match(statement.above[-1].text) if statement.above else None
    return traced[1] if traced else None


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
