"""Python's unittest, which Django and nose print like: a block for each failure, `Ran 5 tests`, and the verdict."""

import re

from cisift.find.tests.collector import Capped, Failure, TestCollector
from cisift.find.tests.names import TestName
from cisift.find.tests.printout import Printout
from cisift.match.regex import regex
from cisift.model.result import Line

MARKERS = ("={70}$", r"Ran \d+ tests? in \d", r"test\w* \([\w.]+\) \.\.\. ?$")

_NAME = r"(\S+)(?: \(([^\s()]+)\))?"  # test_rate (tests.test_cart.CartTest.test_rate)
_HEADING = regex(rf"(?:FAIL|ERROR|UNEXPECTED SUCCESS)(?: \[[\d.]+s\])?: {_NAME}(.*)")
_STARTED = regex(rf"{_NAME} \.\.\.$")
_ENDED = regex(r"(?:^|\.\.\. )(?:ok|FAIL|ERROR|skipped|expected failure)\b")
_RAN = regex(r"Ran (\d{1,9}) tests? in \d")
_VERDICT = regex(r"(?:OK|FAILED)(?: \((.*)\))?$")
_TOTAL = regex(r"(\w[\w ]*)=(\d{1,9})")
_FIXTURES = ("setUpClass", "tearDownClass", "setUpModule", "tearDownModule")
_ABOVE_A_FAILURE, _RULE = "=" * 70, "-" * 70


class Reader:
    def __init__(self, tests: TestCollector) -> None:
        self._tests = tests
        self._expects_heading = False
        self._block: tuple[TestName, Printout] | None = None
        self._running: tuple[TestName, Printout] | None = None
        self._failed_methods: dict[TestName, None] = Capped()  # each may fail in several subtests
        self._failures = 0
        self._ran: int | None = None

    @property
    def following(self) -> bool:
        return bool(self._expects_heading or self._block or self._running) or self._ran is not None

    def read(self, line: Line) -> bool:
        text = line.text
        expects_heading, self._expects_heading = self._expects_heading, text == _ABOVE_A_FAILURE
        if expects_heading and (heading := _HEADING.match(text)):
            self._start_block(heading, line)
        elif ran := _RAN.match(text):
            self._end_block()
            self._ran = int(ran[1])
        elif self._ran is not None:
            return not text or self._read_verdict(self._ran, text)
        elif self._block:
            if not self._expects_heading:
                self._block[1].add(line)
        elif started := _STARTED.match(text):
            self._running = _name(started[1], started[2]), Printout([line])
        else:
            if self._running and _ENDED.search(text):
                self._running = None
            elif self._running:
                self._running[1].add(line)
            return False
        return True

    def close(self) -> None:
        if self._running:
            self._tests.session_started("unittest")
            self._tests.was_running(self._running[0], self._running[1].lines)
        self._end_block()
        self._tests.count(failed=self._failures)
        self._failed_methods, self._failures, self._ran, self._expects_heading = Capped(), 0, None, False

    def _start_block(self, heading: re.Match[str], line: Line) -> None:
        self._end_block()
        method = _name(heading[1], heading[2])
        self._block = TestName.of(method.scope, method.name + heading[3]), Printout([line])
        self._failures += 1
        if heading[1] not in _FIXTURES:
            self._failed_methods[method] = None

    def _end_block(self) -> None:
        if self._block:
            test, printout = self._block
            lines = printout.lines
            heading = next((at + 1 for at, line in enumerate(lines[:3]) if line.text == _RULE), 1)
            report = lines[:-1] if lines[-1].text == _RULE and len(lines) > heading else lines
            self._tests.add(Failure(test, self._tests.explain(report, heading=heading)))
        self._block = self._running = None

    def _read_verdict(self, ran: int, text: str) -> bool:
        if verdict := _VERDICT.match(text):
            totals = {word.lower(): int(number) for word, number in _TOTAL.findall(verdict[1] or "")}
            skipped = sum(totals.get(word, 0) for word in ("skipped", "skip", "expected failures"))
            failures = sum(totals.get(word, 0) for word in ("failures", "errors", "unexpected successes"))
            unseen = max(failures - self._failures, 0)
            self._tests.count(passed=ran - skipped - len(self._failed_methods) - unseen, failed=unseen, skipped=skipped)
        self.close()
        return bool(verdict)


def _name(method: str, owner: str | None) -> TestName:
    if not owner or "_FailedTest" in owner:  # nose's dotted name, or a module that could not be imported
        return TestName.of("", method)
    return TestName.of(owner.removesuffix(f".{method}"), method)
