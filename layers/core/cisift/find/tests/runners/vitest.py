"""Vitest: each error once, under the names of all the tests that it failed, and then the totals."""

import re

from cisift.find.tests.diagnosis import diagnose
from cisift.find.tests.excerpt import Excerpt, Line
from cisift.find.tests.identity import TestName
from cisift.find.tests.ledger import Failure, Ledger
from cisift.find.tests.runners.totals import read_totals

_TEST = re.compile(r" FAIL +(?:\S+ +)??(\S+\.\w+)(?: > (.+)| \[ .* \])$")
_TOTALS = re.compile(r" +Tests  (?:\d+ [a-z ]+\| )*\d+ [a-z ]+\(\d+\)$")


class Reader:
    def __init__(self, ledger: Ledger) -> None:
        self.following = False
        self._ledger = ledger
        self._names: list[tuple[TestName, Line]] = []
        self._error: Excerpt | None = None
        self._failed = self._broken_files = 0

    def read(self, line: Line) -> None:
        text = line.text
        if _TOTALS.match(text):
            totals = read_totals(text)
            self._failed = totals["failed"]
            self._ledger.count(passed=totals["passed"], skipped=totals["skipped"] + totals["todo"])
            self.close()
        elif text.startswith(("⎯", " Test Files ")):
            self._end_error()
            self.following = True
        elif test := _TEST.match(text):
            if self._error:
                self._end_error()
            self._failed += bool(test[2])
            self._broken_files += not test[2]
            if self._ledger.has_room(len(self._names)):
                self._names.append((TestName.of(test[1], test[2]) if test[2] else TestName.of("", test[1]), line))
        elif self._names:
            self._error = self._error or Excerpt()
            self._error.add(line)

    def close(self) -> None:
        self._end_error()
        self._ledger.count(failed=self._failed + self._broken_files)
        self._failed, self._broken_files, self.following = 0, 0, False

    def _end_error(self) -> None:
        error = self._error.lines if self._error else []
        for test, line in self._names:
            self._ledger.add(Failure(test, diagnose(self._ledger.member, [line, *error], heading=1)))
        self._names, self._error = [], None
