"""The tests of a Go package as it runs, from either form of go test's output."""

from cisift.find.tests.diagnosis import diagnose
from cisift.find.tests.excerpt import Excerpt, Line
from cisift.find.tests.identity import TestName
from cisift.find.tests.ledger import Failure, Ledger
from cisift.model.result import Period

_MOST_RUNNING = 5000
_MOST_HELD_LINES = 100_000


class Package:
    def __init__(self, ledger: Ledger) -> None:
        self.has_results = False
        self._ledger = ledger
        self._said: dict[str, Excerpt] = {}  # by running and failed tests
        self._held_lines = 0
        self._running: dict[str, None] = {}
        self._failed: dict[str, Period | None] = {}
        self._passed_again: set[str] = set()
        self._crash: Excerpt | None = None
        self._crashed_in = ""
        self._earlier: dict[str, dict[str, Failure]] = {}  # by test and package, in case of a rerun

    def start(self, test: str) -> None:
        if test and len(self._running) < _MOST_RUNNING:
            self._running[test] = None

    def say(self, test: str, line: Line) -> None:
        if self._crash:
            self._crash.add(line)
        elif line.text.lstrip().startswith("--- FAIL: ") and self._ledger.has_room(len(self._failed)):
            self._said.setdefault(test, Excerpt()).add(line)
        elif test in self._said or (test in self._running and self._held_lines < _MOST_HELD_LINES):
            self._held_lines += self._said.setdefault(test, Excerpt()).add(line)

    def crash(self, test: str, line: Line) -> None:
        if not self._crash:
            self._crash, self._crashed_in = Excerpt(), test
        self._crash.add(line)

    def end(self, test: str, result: str, period: Period | None = None) -> None:
        self._running.pop(test, None)
        self.has_results = True
        if result != "fail":
            self._crash = None  # the binary lived on, so that was only something that a test printed
        if result == "fail":
            if test not in self._failed and not self._ledger.has_room(len(self._failed)):
                self._ledger.count(failed=1)
            else:
                self._failed[test] = period
                return
        elif result == "pass" and (test in self._failed or test in self._earlier):
            self._passed_again.add(test)
        else:
            self._ledger.count(passed=result == "pass", skipped=result == "skip")
        if test not in self._failed and (said := self._said.pop(test, None)):
            self._held_lines -= len(said.lines)

    def close(self, package: str, *, failed: bool) -> None:
        if not failed:
            self._failed = {}  # the package passed, so these were printed by a test that runs tests
        victims = self._victims() if failed else []
        for test in victims:
            self._failed.setdefault(test, None)
        parents = {test.rpartition("/")[0] for test in self._failed}
        for test in self._failed:
            self._record(package, test, crashed=test in victims, is_parent=test in parents)
        for test in self._passed_again:
            earlier = self._earlier.get(test, {}).get(package)
            if not earlier:
                self._ledger.count(passed=1)
            elif not earlier.flaky:
                earlier.flaky = True
                self._ledger.counts.failed -= 1
                self._ledger.count(flaky=1)
        self._said, self._running, self._failed, self._passed_again = {}, {}, {}, set()
        self._crash, self._held_lines = None, 0

    def _victims(self) -> list[str]:
        """The tests that a panic or the time limit ended."""
        if not self._crash:
            return []
        lines = self._crash.lines
        if "test timed out" in lines[0].text:
            listed = [line.text.split()[0] for line in lines if line.text.startswith("\t\tTest")]
            return listed or list(self._running)[-1:]
        return [self._crashed_in] if self._crashed_in in self._failed or self._crashed_in in self._running else []

    def _record(self, package: str, test: str, *, crashed: bool, is_parent: bool) -> None:
        if package in self._earlier.get(test, ()):
            return  # it failed again on a rerun
        self._ledger.count(failed=1)
        said = self._said[test].lines if test in self._said else []
        lines = said + (self._crash.lines if crashed and self._crash else [])
        if not lines:
            return
        silent = all(line.text.lstrip().startswith("--- ") for line in lines)
        heading = len(lines) if silent else int(lines[0].text.lstrip().startswith("--- "))
        diagnosis = diagnose(self._ledger.member, lines, heading=heading)
        failure = Failure(TestName.of(package, test), diagnosis, period=self._failed[test])
        if self._ledger.has_room():
            self._earlier.setdefault(test, {})[package] = failure
        if not (is_parent and silent):
            self._ledger.add(failure)
