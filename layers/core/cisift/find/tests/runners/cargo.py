"""cargo test: for each test binary a line a test, the output of the failed ones, and the totals."""

import re

from cisift.find.tests.diagnosis import Diagnosis, diagnose
from cisift.find.tests.excerpt import Excerpt, Line
from cisift.find.tests.identity import TestName
from cisift.find.tests.ledger import Failure, Ledger
from cisift.find.tests.runners.totals import read_totals

_START = re.compile(r"running \d+ tests?$")
_FAILED = re.compile(r"test (.+?)(?: - should panic)? \.\.\. FAILED$")
_OUTPUT = re.compile(r"---- (.+) stdout ----$")
_PANIC = re.compile(r"(?:test \S+ \.\.\. )?thread '([^']+)' (?:\(\d+\) )?panicked at ")


class Reader:
    def __init__(self, ledger: Ledger) -> None:
        self.following = False
        self._ledger = ledger
        self._failed: dict[str, Line] = {}
        self._explained: dict[str, Diagnosis] = {}
        self._output: tuple[str, Excerpt] | None = None
        self._captured = False  # with --nocapture a panic is printed at once, and known by its thread's name
        self._in_list = False

    def read(self, line: Line) -> None:
        text = line.text
        if text.startswith("test result: "):
            totals = read_totals(text)
            self._ledger.count(passed=totals["passed"], skipped=totals["ignored"])
            self._end_binary(totals["failed"])
        elif _START.match(text):
            self.close()
            self.following = True
        elif found := _OUTPUT.match(text) or (not self._captured and _PANIC.match(text)):
            self._end_output()
            self._output, self._in_list = (found[1], Excerpt([line])), False
            self._captured = text.startswith("-")
        elif text in ("failures:", "successes:"):
            self._end_output()
            self._in_list = text == "failures:"
        elif text.startswith("test ") and not self._captured:
            self._end_output()
            if found := _FAILED.match(text):
                self._fail(found[1], line)
        elif self._output:
            self._output[1].add(line)
        elif self._in_list and text.startswith("    "):
            self._fail(text.strip(), line)

    def close(self) -> None:
        self._end_binary(len(self._failed))

    def _fail(self, name: str, line: Line) -> None:
        if self._ledger.has_room(len(self._failed)):
            self._failed.setdefault(name, line)

    def _end_output(self) -> None:
        if self._output and self._ledger.has_room(len(self._explained)):
            name, output = self._output
            self._explained[name] = diagnose(self._ledger.member, output.lines, heading=int(self._captured))
        self._output = None

    def _end_binary(self, failed: int) -> None:
        self._end_output()
        self._ledger.count(failed=failed)
        for name, line in self._failed.items():
            diagnosis = self._explained.get(name) or diagnose(self._ledger.member, [line], heading=1)
            self._ledger.add(Failure(TestName.of("", name), diagnosis))
        self._failed, self._explained = {}, {}
        self.following = self._captured = self._in_list = False
