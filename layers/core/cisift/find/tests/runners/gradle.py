"""Gradle: each failed test as it happens, with its exception below, and the totals of each task that has one."""

import re
from dataclasses import replace

from cisift.find.tests.collector import Capped, Failure, TestCollector
from cisift.find.tests.names import TestName
from cisift.find.tests.printout import Printout
from cisift.find.tests.runners import read_totals
from cisift.match.regex import regex
from cisift.model.result import Line

MARKERS = (r"(?:[^\s>].* >|  Test) .* FAILED(?: \(.*\))?$", r"\d+ tests? completed, \d+ failed")

_RESULT = regex(
    r"""(?: (?:Gradle\ Test\ \w+\ \S+\ >\ )*+ (?P<owners> [^\s>].* ) \ >   # CartTest > discount() FAILED
          | \ \ Test                                                       # the test-logger plug-in
        ) \ (?!Task\ :)                                                    # a task's header, behind a prefix
        (?P<name>.+) \ (?P<verdict>FAILED|PASSED) (?:\ \(.*\))?$
    """,
    re.VERBOSE,
)
_TOTALS = regex(r"(\d{1,9}) tests? completed, ")
# These go to standard error, so a CI can show them between a test and its exception.
_OUT_OF_TURN = regex(r"\d{1,9} tests? completed, |FAILURE: Build |\* What went wrong:|Execution failed for task ")
_MOST_OUT_OF_TURN = 4


class Reader:
    def __init__(self, tests: TestCollector) -> None:
        self._tests = tests
        self._trace: tuple[TestName, Printout] | None = None
        self._has_exception = False
        self._out_of_turn: list[Line] = []
        self._failures: dict[TestName, Failure] = Capped()  # of this build
        self._of_this_task: set[TestName] = set()
        self._uncounted = 0
        self._ignores_failures = False

    @property
    def following(self) -> bool:
        return bool(self._trace or self._failures)

    def read(self, line: Line) -> bool:
        text = line.text
        result = _RESULT.match(text) if " FAILED" in text or " PASSED" in text else None
        if self._trace and not result and not text[:2].strip():
            self._trace[1].add(line)
            self._has_exception |= bool(text)
            return True
        is_awaited = self._trace and not self._has_exception and len(self._out_of_turn) < _MOST_OUT_OF_TURN
        if is_awaited and _OUT_OF_TURN.match(text):
            self._out_of_turn.append(line)
            return bool(_TOTALS.match(text))
        self._end_trace()
        if result and result["verdict"] == "FAILED":
            self._trace, self._has_exception = (_name(result), Printout([line])), False
        elif result and (test := _name(result)) in self._of_this_task and test in self._failures:
            self._failures[test].flaky = True
        elif totals := _TOTALS.match(text):
            self._read_totals(int(totals[1]), text)
        elif text.startswith(("BUILD SUCCESSFUL", "BUILD FAILED")):
            # Only a retry lets a build pass in silence: with ignoreFailures, Gradle warns of the failed tests.
            for failure in self._failures.values():
                failure.flaky |= "SUCCESSFUL" in text and not self._ignores_failures
            self.close()
        elif text.startswith("> Task "):
            self._of_this_task = set()
        self._ignores_failures |= "There were failing tests" in text
        return bool(result or _TOTALS.match(text))

    def close(self) -> None:
        self._end_trace()
        for failure in self._failures.values():
            self._tests.count(failed=not failure.flaky, flaky=failure.flaky)
            self._tests.add(failure)
        self._failures, self._of_this_task, self._uncounted, self._ignores_failures = Capped(), set(), 0, False

    def _read_totals(self, completed: int, text: str) -> None:
        """After a round of retries Gradle prints the totals again, and they then count attempts."""
        totals = read_totals(text)
        if self._uncounted or not self._failures:
            unnamed = 0 if self._failures else totals["failed"]
            self._tests.count(
                passed=completed - totals["failed"] - totals["skipped"], failed=unnamed, skipped=totals["skipped"]
            )
        self._uncounted = 0

    def _end_trace(self) -> None:
        if not self._trace:
            return
        (test, trace), self._trace = self._trace, None
        if test.scope and (logged := self._failures.pop(TestName.of("", test.name), None)):  # by the plug-in first
            self._failures[test] = Failure(test, logged.explanation)
        elif test in self._failures:
            self._failures[test].flaky = False
        elif self._tests.has_room():
            self._failures[test] = Failure(test, self._tests.explain(trace.lines, heading=1, package=test.scope))
            self._of_this_task.add(test)
            self._uncounted += 1
        while self._out_of_turn:
            self.read(self._out_of_turn.pop(0))


def _name(result: re.Match[str]) -> TestName:
    """As in Gradle's JUnit files: a nested class is `Outer$Inner`, and a parameterized test goes by its row alone."""
    owners = (result["owners"] or "").split(" > ")
    test = TestName.of("$".join(owner for owner in owners if "(" not in owner), result["name"])
    method = TestName.of(test.scope, owners[-1].partition("(")[0])
    return replace(test, heading=f"{method.label} › {test.name}") if "(" in owners[-1] else test
