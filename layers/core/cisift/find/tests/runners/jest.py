"""Jest: under each failed file, a `●` block for each failure; at the end all of them again, and the totals."""

from dataclasses import replace

from cisift.find.tests.collector import Failure, TestCollector
from cisift.find.tests.names import TestName
from cisift.find.tests.printout import Printout
from cisift.find.tests.runners import read_totals
from cisift.find.tests.runners.titles import TitledFailures
from cisift.match.regex import regex
from cisift.model.result import Line

MARKERS = (" ?FAIL ", r" ?PASS .*\.[cm]?[jt]sx?\b", r"Test(?: Suite)?s: +\d", r"##\[group\]Errors thrown in ")

_FILE = regex(
    r"(?: ?FAIL +(?:\S++ ++){0,3}?|##\[group\]Errors thrown in )(\S+\.(?:[cm]?[jt]sx?|vue|coffee))(?: \(.*\))?$"
)
_PASSED_FILE = regex(r" ?PASS .*\.[cm]?[jt]sx?(?: \(.*\))?$")
_TOTALS = regex(r"Tests: +(?:\d+ [a-z]+, )*\d+ total$")
_QUOTED = regex(r" {4,}● (.+)")  # a custom runner reports its failed tests as the error of their file
_BROKEN_FILE = "Test suite failed to run"
_NOT_TESTS = ("Console", "Cannot log after tests are done", "Validation Warning", "Deprecation Warning", "process.exit")


class Reader:
    def __init__(self, tests: TestCollector) -> None:
        self.following = False
        self._tests = tests
        self._file = ""
        self._block: Printout | None = None
        self._failures = TitledFailures(tests)
        self._in_session = self._a_file_failed = False

    def read(self, line: Line) -> bool:
        text = line.text
        if not self._in_session and (_FILE.match(text) or _PASSED_FILE.match(text)):
            self._in_session = True
            self._tests.session_started("Jest")
        if _TOTALS.match(text):
            self._end_block()
            self._tests.session_ended("Jest")
            totals = read_totals(text)
            if self._a_file_failed and not totals["failed"] + self._failures.count:
                self._tests.runner_failed("Jest counts a failed file, though none of its tests failed")
            self._in_session = self._a_file_failed = False
            self._tests.count(passed=totals["passed"], skipped=totals["skipped"] + totals["todo"])
            self._failures.close(totals["failed"])
            self.following = False
        elif file := _FILE.match(text):
            self._end_block()
            self._file, self.following = file[1], True
        elif text.startswith(("PASS ", " PASS ", "Test Suites: ")):
            self._end_block()
            self._a_file_failed |= text.startswith("Test Suites: ") and " failed" in text
            self.following = False
        elif text.startswith("  ● "):
            self._end_block()
            self._block = None if text[4:].startswith(_NOT_TESTS) else Printout([line])
        elif text and not text.startswith(("   ", "\t")):
            self._end_block()
        elif self._block:
            self._block.add(line)
        return bool(self._block or _FILE.match(text) or text.startswith(("Tests: ", "Test Suites: ")))

    def close(self) -> None:
        self._end_block()
        self._failures.close()
        self.following = False

    def _end_block(self) -> None:
        block, self._block = self._block, None
        if not block:
            return
        lines = block.lines
        name = lines[0].text[4:]
        # Without the file, which jest-junit does not record.
        test = TestName.of("", self._file if name == _BROKEN_FILE else name)
        if name == _BROKEN_FILE and (
            inner := next(filter(None, (_QUOTED.match(each.text) for each in lines[1:3])), None)
        ):
            test = replace(test, heading=TestName.of("", inner[1]).name)
        failure = Failure(test, self._tests.explain(lines, heading=1), row=self._file)
        self._failures.add(failure, is_file=name == _BROKEN_FILE)
