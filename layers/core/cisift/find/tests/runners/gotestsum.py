"""gotestsum's closing summary, which lists every failed attempt with its package."""

import re
from collections import Counter

from cisift.find.tests.diagnosis import Diagnosis, diagnose
from cisift.find.tests.excerpt import Excerpt, Line
from cisift.find.tests.identity import TestName
from cisift.find.tests.ledger import Failure, Ledger

_ENTRY = re.compile(r"=== FAIL: (\S+) (\S+)(?: \(re-run (\d{1,4})\))? \(")


class Summary:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._entry: tuple[TestName, Excerpt] | None = None
        self._diagnoses: dict[TestName, Diagnosis] = {}
        self._last_failed_run: dict[TestName, int] = {}

    def read(self, line: Line) -> None:
        if found := _ENTRY.match(line.text):
            self._end_entry()
            test = TestName.of(found[1], found[2])
            if test in self._last_failed_run or self._ledger.has_room(len(self._last_failed_run)):
                self._last_failed_run[test] = int(found[3] or 0) + 1
                self._entry = test, Excerpt([line])
        elif line.text.startswith(("=== FAIL: ", "=== Errors")):  # a whole package, or what did not compile
            self._end_entry()
        elif self._entry:
            self._entry[1].add(line)

    def close(self, first_run: Counter[str], runs: int) -> None:
        self._end_entry()
        flaky = {test for test, run in self._last_failed_run.items() if run < runs}
        failures = max(first_run["failure"] + first_run["failures"], len(self._diagnoses))
        passed = first_run["test"] + first_run["tests"] - first_run["skipped"] - failures
        self._ledger.count(passed=passed, failed=failures - len(flaky), skipped=first_run["skipped"], flaky=len(flaky))
        parents = {test.parent for test in self._diagnoses}
        for test, diagnosis in self._diagnoses.items():
            if diagnosis.statement or test not in parents:
                self._ledger.add(Failure(test, diagnosis, test in flaky))

    def _end_entry(self) -> None:
        if self._entry and self._entry[0] not in self._diagnoses:
            lines = [line for line in self._entry[1].lines if not line.text.lstrip().startswith("--- FAIL: ")]
            self._diagnoses[self._entry[0]] = diagnose(self._ledger.member, lines, heading=1)
        self._entry = None
