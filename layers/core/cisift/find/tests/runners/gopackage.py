"""The tests of a Go package as it runs, from either form of go test's output."""

from cisift.find.tests.collector import MOST_FAILURES, Failure, TestCollector
from cisift.find.tests.message import tidy_message
from cisift.find.tests.names import TestName
from cisift.find.tests.printout import Printout
from cisift.match.redaction import redact
from cisift.model.result import Line, Period

_MOST_RUNNING = 5000
_MOST_HELD_LINES = 100_000


def starts_a_crash(text: str) -> bool:
    return text.startswith(("panic: ", "fatal error: ")) or text == "panic:"


class Package:
    def __init__(self, tests: TestCollector) -> None:
        self.has_results = False
        self.is_explained = False  # by a failure that another runner reported
        self._tests = tests
        self._said: dict[str, Printout] = {}  # by running and failed tests
        self._held_lines = 0
        self._running: dict[str, Line] = {}
        self._failed: dict[str, Period | None] = {}
        self._passed_again: set[str] = set()
        self._crash: Printout | None = None
        self._crashed_in = ""
        self._earlier: dict[str, dict[str, Failure]] = {}  # by test and package, in case of a rerun

    def start(self, test: str, line: Line) -> None:
        if test and len(self._running) < _MOST_RUNNING:
            self._running.pop(test, None)
            self._running[test] = line

    def say(self, test: str, line: Line) -> None:
        if self._crash:
            self._crash.add(line)
        elif line.text.lstrip().startswith("--- FAIL: ") and len(self._failed) < MOST_FAILURES:
            self._said.setdefault(test, Printout()).add(line)
        elif test in self._said or (test in self._running and self._held_lines < _MOST_HELD_LINES):
            self._held_lines += self._said.setdefault(test, Printout()).add(line)

    def crash(self, test: str, line: Line) -> None:
        if not self._crash:
            self._crash, self._crashed_in = Printout(), test
        self._crash.add(line)

    def end(self, test: str, result: str, period: Period | None = None) -> None:
        self._running.pop(test, None)
        self.has_results = True
        if result != "fail":
            self._crash = None  # the binary lived on, so that was only something that a test printed
        if result == "fail" and (test in self._failed or len(self._failed) < MOST_FAILURES):
            self._failed[test] = period
        elif result == "pass" and (test in self._failed or test in self._earlier):
            self._passed_again.add(test)
        else:
            self._tests.count(passed=result == "pass", failed=result == "fail", skipped=result == "skip")
        if test not in self._failed and (said := self._said.pop(test, None)):
            self._held_lines -= len(said.lines)

    def close(self, package: str, *, failed: bool) -> bool:
        """Returns False if it failed and no test is to blame, as when it did not build."""
        if not failed:
            self._failed = {}  # the package passed, so these were printed by a test that runs tests
        victims = self._victims() if failed else []
        for test in victims:
            self._failed.setdefault(test, None)
        is_explained = not failed or bool(self._failed) or self.is_explained
        if not is_explained:
            self._tests.runner_failed(f"the Go package {package} failed outside any test")
        for test in self._failed:
            self._record(package, test, crashed=test in victims)
        for test in self._passed_again:
            self._tests.count(passed=1)
            if (earlier := self._earlier.get(test, {}).get(package)) and not earlier.flaky:
                self._tests.passed_on_retry([earlier])
        self.forget_open_tests()
        return is_explained

    def abandon(self, package: str) -> None:
        """The output ends before the package's last line."""
        if self._running and not self._crash:
            test, start = self._running.popitem()
            said = self._said[test].lines if test in self._said else []
            self._tests.session_started("go test")
            self._tests.was_running(TestName.of(package, test), [start, *said])
            self._running = {}
        self.is_explained = True
        self.close(package, failed=True)

    def forget_open_tests(self) -> None:
        self._said, self._running, self._failed, self._passed_again = {}, {}, {}, set()
        self._crash, self._held_lines, self.is_explained = None, 0, False

    def _victims(self) -> list[str]:
        """The tests that a panic, the time limit or the death of the binary ended."""
        lines = self._crash.lines if self._crash else []
        if not lines:  # beside failed tests, one without a result may only have had its line garbled
            return [] if self._failed or self.is_explained else list(self._running)[-1:]
        if "test timed out" in lines[0].text:
            listed = [line.text.split()[0] for line in lines if line.text.startswith("\t\tTest")]
            parents = {test.rpartition("/")[0] for test in listed}  # they only wait for their subtests
            self._failed |= dict.fromkeys(test for test in listed if test in parents and test not in self._failed)
            return [test for test in listed if test not in parents] or list(self._running)[-1:]
        return [self._crashed_in] if self._crashed_in in self._failed or self._crashed_in in self._running else []

    def _record(self, package: str, test: str, *, crashed: bool) -> None:
        if package in self._earlier.get(test, ()):
            return  # it failed again on a rerun
        self._tests.count(failed=1)
        said = self._said[test].lines if test in self._said else []
        lines = said + (self._crash.lines if crashed and self._crash else [])
        if not lines and test not in self._running:
            return
        lines = lines or [self._running[test]]
        silent = all(line.text.lstrip().startswith(("--- ", "=== ")) for line in lines)
        heading = len(lines) if silent else int(lines[0].text.lstrip().startswith("--- "))
        explanation = self._tests.explain(lines, heading=heading, package=package)
        if crashed and not self._crash:
            last_words = "" if silent else tidy_message(redact(lines[-1].text))
            explanation.message = f"the test binary died: {last_words}".removesuffix(": ")
        failure = Failure(TestName.of(package, test), explanation, period=self._failed[test])
        if self._tests.has_room():
            self._earlier.setdefault(test, {})[package] = failure
        self._tests.add(failure)
