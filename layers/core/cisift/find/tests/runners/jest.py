"""Jest: under each failed file, a `●` block for each failure; at the end all of them again, and the totals."""

from cisift.find.tests.collector import Failure, TestCollector
from cisift.find.tests.lazy_pattern import pattern
from cisift.find.tests.names import TestName
from cisift.find.tests.printout import Printout
from cisift.find.tests.runners import read_totals
from cisift.model.result import Line

MARKERS = (" ?FAIL ", r" ?PASS .*\.[cm]?[jt]sx?\b", r"Test(?: Suite)?s: +\d")

_FILE = pattern(r" ?FAIL +(?:\S++ ++){0,3}?(\S+\.(?:[cm]?[jt]sx?|vue|coffee))(?: \(.*\))?$")
_PASSED_FILE = pattern(r" ?PASS .*\.[cm]?[jt]sx?(?: \(.*\))?$")
_TOTALS = pattern(r"Tests: +(?:\d+ [a-z]+, )*\d+ total$")
_BROKEN_FILE = "Test suite failed to run"
_NOT_TESTS = ("Console", "Cannot log after tests are done", "Validation Warning", "Deprecation Warning", "process.exit")


class Reader:
    def __init__(self, tests: TestCollector) -> None:
        self.following = False
        self._tests = tests
        self._file = ""
        self._block: Printout | None = None
        self._seen: set[tuple[str, str]] = set()
        self._failed = self._broken_files = 0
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
            self._failed = totals["failed"]
            if self._a_file_failed and not self._failed + self._broken_files:
                self._tests.runner_failed("Jest counts a failed file, though none of its tests failed")
            self._in_session = self._a_file_failed = False
            self._tests.count(passed=totals["passed"], skipped=totals["skipped"] + totals["todo"])
            self.close()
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
        self._tests.count(failed=self._failed + self._broken_files)  # Jest's totals leave out such files
        self._seen, self._failed, self._broken_files, self.following = set(), 0, 0, False

    def _end_block(self) -> None:
        block, self._block = self._block, None
        if not block or not self._tests.has_room():
            return
        lines = block.lines
        name = lines[0].text[4:]
        if (self._file, name) in self._seen:  # a test's further errors, or the summary of all failures
            return
        self._seen.add((self._file, name))
        self._broken_files += name == _BROKEN_FILE
        self._failed += name != _BROKEN_FILE
        # Without the file, which jest-junit does not record.
        test = TestName.of("", self._file if name == _BROKEN_FILE else name)
        self._tests.add(Failure(test, self._tests.explain(lines, heading=1), row=self._file))
