"""Vitest: each error once, under the names of all the tests that it failed, and then the totals."""

from cisift.find.tests.collector import MOST_FAILURES, Failure, TestCollector
from cisift.find.tests.names import TestName
from cisift.find.tests.printout import Printout
from cisift.find.tests.runners import read_totals
from cisift.find.tests.runners.titles import TitledFailures
from cisift.match.regex import regex
from cisift.model.result import Line

MARKERS = (
    "(?:⎯)+ (?:Failed|Unhandled|Uncaught) ",
    r"      ?Tests  (?:\d|no tests)",
    r" +Errors  \d+ error",
    r" Test Files  \d+ failed",
    r" RUN  v\d",
)

_TEST = regex(r" FAIL +((?:\S++ ++){1,4}?)??(\S+\.\w+)(?: > (.+)| \[ .* \])$")
_UNHANDLED = regex(r"⎯+ (Unhandled Rejection|Uncaught Exception|Unhandled Error) ⎯")
_ORIGIN = regex(r'This error originated in "(.+?)"')
_TOTALS = regex(r" +Tests  (?:\d+ [a-z ]+\| )*\d+ [a-z ]+\(\d+\)$| +Tests  no tests")


class Reader:
    def __init__(self, tests: TestCollector) -> None:
        self.following = False
        self._tests = tests
        self._names: list[tuple[TestName, str, Line]] = []  # with its project
        self._unhandled = ""
        self._a_file_failed = False
        self._is_counted = False  # the totals came before the errors, which go to another stream
        self._in_suites = False  # files and hooks, which are not in its total
        self._error: Printout | None = None
        self._failures = TitledFailures(tests)

    def read(self, line: Line) -> bool:
        text = line.text
        if _TOTALS.match(text):
            self._tests.session_ended("Vitest")
            totals = read_totals(text)
            if self._a_file_failed and not totals["failed"] + self._failures.count:
                self._tests.runner_failed("Vitest counts a failed file, though none of its tests failed")
            self._a_file_failed = False
            self._tests.count(passed=totals["passed"], skipped=totals["skipped"] + totals["todo"])
            is_unexplained = totals["failed"] > 0 and not (self._failures.count or self._names)
            self.close(totals["failed"])
            self._is_counted = is_unexplained
            return not is_unexplained  # the totals may be all that a finding can quote
        if text.startswith(" RUN  v"):
            if self._is_counted:
                self.close()
            self._is_counted = False
            self._tests.session_started("Vitest")
        elif text.startswith("     Errors  "):
            self._tests.runner_failed("Vitest caught an error outside any test")
        elif text.startswith(("⎯", " Test Files ")):
            self._end_error()
            self._in_suites = " Failed Suites " in text or (self._in_suites and " Failed Tests " not in text)
            self._a_file_failed = text.startswith(" Test Files ") and " failed" in text
            if unhandled := _UNHANDLED.match(text):
                self._unhandled, self._error = unhandled[1].capitalize(), Printout([line])
            self.following = True
        elif test := _TEST.match(text):
            if self._error:
                self._end_error()
            if len(self._names) < MOST_FAILURES:
                self._names.append(
                    (TestName.of(test[2], test[3]) if test[3] else TestName.of("", test[2]), test[1] or "", line)
                )
        elif self._names or self._unhandled:
            self._error = self._error or Printout()
            self._error.add(line)
        else:
            return False
        return True

    def close(self, failed: int | None = None) -> None:
        self._end_error()
        self._failures.close(0 if failed is None and self._is_counted else failed)
        self.following = self._in_suites = False

    def _end_error(self) -> None:
        error = self._error.lines if self._error else []
        for test, project, line in self._names:
            failure = Failure(test, self._tests.explain([line, *error], heading=1), row=project)
            self._failures.add(failure, is_file=self._in_suites or not test.scope)
        if self._unhandled:
            origin = next((f" in {found[1]}" for line in error if (found := _ORIGIN.match(line.text))), "")
            self._tests.add_error(self._unhandled + origin, error, heading=1)
        self._names, self._error, self._unhandled = [], None, ""
