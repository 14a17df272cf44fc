"""Maven Surefire and Failsafe: totals and traces for each class, then results and totals for each module."""

import re

from cisift.find.tests.collector import Failure, TestCollector
from cisift.find.tests.explanation import spans
from cisift.find.tests.names import TestName
from cisift.find.tests.printout import Printout
from cisift.match.regex import regex
from cisift.model.result import Line, TestCounts

_TIME = r"(?:(?:[A-Z][a-z]{2} )?\d[\d:.,TZ -]* )?"  # Maven can be told to print it
MARKERS = (
    "Tests run: ",
    _TIME + r"\[[^\]\n]{1,30}\] (?:\[\w+\] )?(?:Tests run: |Results:|Crashed tests:)",
    "Results :",
    rf"(?:{_TIME}\[INFO\] )? T E S T S$",
    _TIME + r"\[ERROR\] (?:Failures|Errors): ?$",
)

_LEVEL = regex(_TIME + r"(?:\[[^\]]{1,30}\](?: |$)){1,2}")
_TOTALS = regex(
    r"""Tests\ run:\ (\d{1,9}),\ Failures:\ (\d{1,9}),\ Errors:\ (\d{1,9})
        (?:,\ Skipped:\ (\d{1,9}))? (?:,\ Flakes:\ (\d{1,9}))?
        (,\ Time\ elapsed.*? (?:\ in\ (\S+))? )? $   # for a class: , Time elapsed: 0.1 s -- in shop.CartTest
    """,
    re.VERBOSE,
)
_FAILED_TEST = regex(r"(\S.*?) (?:--)? Time elapsed: .{1,30}<<< (?:FAILURE|ERROR)!$")
_CLASS = regex(r"(?:\w++\.)*+[A-Z][\w$]*+$")
_CLASS_LAST = regex(r"(.+)\(((?:[a-z_]\w*+\.)*+[A-Z][\w$]*+)\)$")
_CLASS_FIRST = regex(r"((?:[a-z_]\w*+\.)*+[A-Z][\w$]*+)\.(.+)")
_ENTRY = regex(r"(?:Failed tests: +)?\s*+(?:Run \d+: )?((?:[\w$]++[.>])*+[\w$]++)")
_SAYS_WHERE = regex(r":\d| » |\(.*\): ")
_PLACES = regex(r"^(?::\S*+)? *+(?:» )?")
_MOST_SPANS = 3


class Reader:
    def __init__(self, tests: TestCollector) -> None:
        self.following = False
        self._tests = tests
        self._by_class: TestCounts | None = None  # stands in if the module's totals never come
        self._class = ""
        self._class_line: Line | None = None
        self._trace: tuple[TestName, int, Printout] | None = None
        self._failures: dict[TestName, Failure] = {}
        self._by_method: dict[str, list[Failure]] = {}
        self._in_results = self._in_flakes = False
        self._crash_heading: Line | None = None

    def read(self, line: Line) -> bool:
        level = found[0] if (found := _LEVEL.match(line.text)) else ""
        text = line.text[len(level) :]
        totals = _TOTALS.match(text)
        if text == " T E S T S":
            self._tests.session_started("Surefire")
        elif text == "Crashed tests:":
            self._crash_heading, self.following = line, True
        elif self._crash_heading:
            return self._read_crashed_class(text, self._crash_heading, line)
        elif totals:
            self._end_trace()
            self._read_totals(totals, line)
        elif text in ("Results:", "Results :"):
            self._end_trace()
            self._in_results = self.following = self._by_class is not None
        elif self._by_class is None and self._in_results and "[INFO]" in level and text.startswith("-"):
            self.close()  # the totals never came
        elif self._in_results or (self._by_class is None and text in ("Failures:", "Errors:")):
            self._in_results = self.following = True
            self._read_result(text, line)
        elif "<<< " in text and (failed := _FAILED_TEST.match(text)):
            self._end_trace()
            heading = [self._class_line, line] if self._class_line else [line]
            self._trace, self._class_line = (self._test_name(failed[1]), len(heading), Printout(heading)), None
        elif text.startswith("Running ") or "[INFO]" in level:
            self._end_trace()
        elif self._trace:
            self._trace[2].add(line)
        return bool(totals or self._trace or self._in_results)

    def close(self) -> None:
        self._end_trace()
        self._crash_heading = None
        self._end_module(self._by_class or TestCounts())

    def _read_crashed_class(self, text: str, heading: Line, line: Line) -> bool:
        if not _CLASS.match(text):
            self._crash_heading, self.following = None, False
            return False
        explanation = self._tests.explain([heading, line], heading=2, message="was running when the forked JVM died")
        self._tests.add(Failure(TestName.of("", text), explanation, is_counted=False))
        return True

    def _read_totals(self, found: re.Match[str], line: Line) -> None:
        run, failures, errors, skipped, flakes = (int(number or 0) for number in found.groups()[:5])
        counts = TestCounts(run - failures - errors - skipped - flakes, failures + errors, skipped, flakes)
        if found[6]:
            self._by_class = (self._by_class or TestCounts()) + counts
            self._class, self._class_line, self.following = found[7] or "", line, counts.failed > 0
            return
        self._tests.session_ended("Surefire")
        if run:
            self._end_module(counts)
        else:  # a forked JVM that crashed reports no tests at all
            self.close()

    def _read_result(self, text: str, line: Line) -> None:
        if text.startswith(("Flakes:", "Flaked tests:", "Failures:", "Errors:", "Failed tests:", "Tests in error:")):
            self._in_flakes = text.startswith("Flake")
        entry = _ENTRY.match(text)
        if not entry:
            return
        *owners, method = re.split(r"[.>]", entry[1])
        if not self._by_method and owners and _SAYS_WHERE.match(text, entry.end()):
            self._read_lone_result(TestName.of(owners[0], method), text[entry.end() :], line)
        for failure in self._by_method.get(method, ()):
            if not owners or failure.test.scope.rpartition(".")[2] in owners:
                failure.flaky |= self._in_flakes
                evidence = failure.explanation.evidence
                if len(evidence) < _MOST_SPANS and _SAYS_WHERE.match(text, entry.end()):
                    evidence += spans(self._tests.coverage.name, [line])

    def _read_lone_result(self, test: TestName, rest: str, line: Line) -> None:
        """In the end of a log, the closing list is all there is."""
        if test not in self._failures and self._tests.has_room():
            message = _PLACES.sub("", rest, 1)
            explanation = self._tests.explain([line], heading=1, message=message)
            self._failures[test] = Failure(test, explanation, flaky=self._in_flakes)

    def _test_name(self, text: str) -> TestName:
        if (found := _CLASS_LAST.match(text)) and "." not in found[1].partition("[")[0]:
            return TestName.of(found[2], found[1])
        if found := _CLASS_FIRST.match(text):
            return TestName.of(found[1], found[2])
        return TestName.of("" if text == self._class or "." in text else self._class, text)

    def _end_trace(self) -> None:
        if not self._trace:
            return
        (test, heading, trace), self._trace = self._trace, None
        if test not in self._failures and self._tests.has_room():
            failure = Failure(test, self._tests.explain(trace.lines, heading=heading, package=test.scope))
            self._failures[test] = failure
            self._by_method.setdefault(re.split(r"[^\w$]", test.name)[0], []).append(failure)

    def _end_module(self, counts: TestCounts) -> None:
        self._tests.count(passed=counts.passed, failed=counts.failed, skipped=counts.skipped, flaky=counts.flaky)
        for failure in self._failures.values():
            failure.flaky |= counts.flaky > 0 and not counts.failed
            self._tests.add(failure)
        self._by_class, self._failures, self._by_method = None, {}, {}
        self.following = self._in_results = self._in_flakes = False
