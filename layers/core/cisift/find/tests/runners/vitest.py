"""Vitest: each error once, under the names of all the tests that it failed, and then the totals."""

import re

from cisift.find.tests.collector import MOST_FAILURES, Failure, TestCollector
from cisift.find.tests.names import TestName
from cisift.find.tests.printout import Printout
from cisift.find.tests.runners import read_totals
from cisift.model.result import Line

MARKERS = ("⎯(?:⎯)*+ Failed (?:Tests|Suites) ", r"      ?Tests  \d")

_TEST = re.compile(r" FAIL +(?:\S+ +)??(\S+\.\w+)(?: > (.+)| \[ .* \])$")
_TOTALS = re.compile(r" +Tests  (?:\d+ [a-z ]+\| )*\d+ [a-z ]+\(\d+\)$")


class Reader:
    def __init__(self, tests: TestCollector) -> None:
        self.following = False
        self._tests = tests
        self._names: list[tuple[TestName, Line]] = []
        self._error: Printout | None = None
        self._failed = self._broken_files = 0

    def read(self, line: Line) -> bool:
        text = line.text
        if _TOTALS.match(text):
            totals = read_totals(text)
            self._failed = totals["failed"]
            self._tests.count(passed=totals["passed"], skipped=totals["skipped"] + totals["todo"])
            self.close()
        elif text.startswith(("⎯", " Test Files ")):
            self._end_error()
            self.following = True
        elif test := _TEST.match(text):
            if self._error:
                self._end_error()
            self._failed += bool(test[2])
            self._broken_files += not test[2]
            if len(self._names) < MOST_FAILURES:
                self._names.append((TestName.of(test[1], test[2]) if test[2] else TestName.of("", test[1]), line))
        elif self._names:
            self._error = self._error or Printout()
            self._error.add(line)
        else:
            return False
        return True

    def close(self) -> None:
        self._end_error()
        self._tests.count(failed=self._failed + self._broken_files)
        self._failed, self._broken_files, self.following = 0, 0, False

    def _end_error(self) -> None:
        error = self._error.lines if self._error else []
        for test, line in self._names:
            self._tests.add(Failure(test, self._tests.explain([line, *error], heading=1)))
        self._names, self._error = [], None
