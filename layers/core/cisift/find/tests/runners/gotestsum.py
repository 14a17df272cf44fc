"""gotestsum's closing summary, which lists every failed attempt with its package."""

from collections import Counter

from cisift.find.tests.collector import Failure, TestCollector
from cisift.find.tests.explanation import Explanation
from cisift.find.tests.names import TestName
from cisift.find.tests.printout import Printout
from cisift.match.regex import regex
from cisift.model.result import Line

_ENTRY = regex(r"=== FAIL: (\S+) (\S+)(?: \(re-run (\d{1,4})\))? \(")


class Summary:
    def __init__(self, tests: TestCollector) -> None:
        self._tests = tests
        self._entry: tuple[TestName, Printout] | None = None
        self._explanations: dict[TestName, Explanation] = {}
        self._last_failed_run: dict[TestName, int] = {}

    def read(self, line: Line) -> bool:
        if found := _ENTRY.match(line.text):
            self._end_entry()
            test = TestName.of(found[1], found[2])
            if test in self._last_failed_run or self._tests.has_room():
                self._last_failed_run[test] = int(found[3] or 0) + 1
                self._entry = test, Printout([line])
        elif line.text.startswith(("=== FAIL: ", "=== Errors")):  # a whole package, or what did not compile
            self._end_entry()
            self._tests.runner_failed("a Go package failed outside any test")
            return line.text != "=== Errors"  # as a failed test's heading, it would hide the build cause below it
        elif self._entry:
            self._entry[1].add(line)
        return self._entry is not None

    def close(self, first_run: Counter[str], runs: int) -> None:
        self._end_entry()
        flaky = {test for test, run in self._last_failed_run.items() if run < runs}
        failures = max(first_run["failure"] + first_run["failures"], len(self._explanations))
        passed = first_run["test"] + first_run["tests"] - first_run["skipped"] - failures
        self._tests.count(passed=passed, failed=failures - len(flaky), skipped=first_run["skipped"], flaky=len(flaky))
        for test, explanation in self._explanations.items():
            self._tests.add(Failure(test, explanation, test in flaky))

    def _end_entry(self) -> None:
        if self._entry and self._entry[0] not in self._explanations:
            lines = [line for line in self._entry[1].lines if not line.text.lstrip().startswith("--- FAIL: ")]
            self._explanations[self._entry[0]] = self._tests.explain(lines, heading=1, package=lines[0].text.split()[2])
        self._entry = None
