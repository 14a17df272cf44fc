"""go test. A test's messages come before its result with -v and after it without, and its package comes last."""

from collections import Counter

from cisift.find.tests.collector import TestCollector
from cisift.find.tests.printout import Printout
from cisift.find.tests.runners import read_totals
from cisift.find.tests.runners.gopackage import Package, starts_a_crash
from cisift.find.tests.runners.gotestsum import Summary
from cisift.match.regex import regex
from cisift.model.result import Line

MARKERS = (
    "=== RUN ",
    "--- (?:FAIL|PASS|SKIP): ",
    "FAIL\t",
    "ok  \t",
    "panic: test timed out",
    "WARNING: DATA RACE",
    "=== Failed",
    r"DONE \d",
)

_SWITCH = regex(r"=== (?:RUN|CONT|NAME|PAUSE) +(\S*)")
_RESULT = regex(r"\s*+--- (PASS|FAIL|SKIP): (\S+) \(\d")
_PACKAGE = regex(r"(?:FAIL|ok  )\t(\S+)")
_DONE = regex(r"DONE (?:\d+ runs, )?\d+ tests?\b")
_LINES_AFTER_A_SUITE = 60  # room for Ginkgo's deprecation notices
_RACE_LINES = 30
_MOST_STRAY_LINES = 20_000  # then the run is over, though its last line never came


class Reader:
    def __init__(self, tests: TestCollector) -> None:
        self.following = False
        self._tests = tests
        self._package = Package(tests)
        self._speaker = ""  # the test whose messages these lines are
        self._ended = False  # it has its result, so only indented lines and a panic are still its own
        self._stray_lines = 0
        self._race: Printout | None = None  # without -v, it is reported before its test is named
        self._summary: Summary | None = None
        self._first_run: Counter[str] | None = None  # gotestsum's totals before it reruns the failed tests
        self._has_results = False  # go test's own, which gotestsum's summary would only repeat

    def read(self, line: Line) -> bool:
        text = line.text
        if text.startswith("DONE ") and _DONE.match(text):
            self._end_gotestsum(read_totals(text))
        elif self._summary:
            return self._summary.read(line)
        elif text == "=== Failed":
            self._summary, self.following = Summary(self._tests), True
        elif text.startswith("=== ") and (switch := _SWITCH.match(text)):
            self._listen_to(switch[1], ended=False)
            self._package.start(switch[1], line)
        elif "--- " in text and (result := _RESULT.match(text)):
            self._read_result(result[2], result[1], line)
        elif package := _PACKAGE.match(text):
            is_explained = self._package.close(package[1], failed=text.startswith("FAIL"))
            self._has_results, self._speaker, self.following = self._package.has_results, "", False
            self._race = None
            return is_explained
        elif starts_a_crash(text):
            self._listen_to(self._speaker, ended=False)
            self._package.crash(self._speaker, line)
            return bool(self._speaker) or "test timed out" in text
        elif self._race or (text == "WARNING: DATA RACE" and (self._ended or not self._speaker)):
            self._race, self.following = self._race or Printout(end_lines=_RACE_LINES), True
            self._race.add(line)
        elif self._ended and text and not text.startswith((" ", "\t")):
            self._speaker = ""
            return False
        else:
            self._package.say(self._speaker, line)
            self._stray_lines += not self._speaker
            self.following = self._stray_lines < _MOST_STRAY_LINES
            return bool(self._speaker) and text.startswith((" ", "\t", "[signal "))
        return True

    def close(self) -> None:
        if self._summary:
            self._end_gotestsum(Counter())
        self._package.abandon("")
        self._speaker, self._race, self.following = "", None, False

    def _read_result(self, test: str, verdict: str, line: Line) -> None:
        suite, self._tests.suite_verdict = self._tests.suite_verdict, None
        if suite and suite[0] == verdict and line.number - suite[1] < _LINES_AFTER_A_SUITE:
            self._package.is_explained |= verdict == "FAIL"
            verdict = "counted already"
        if verdict == "FAIL":
            for said in (line, *(self._race.lines if self._race else ())):
                self._package.say(test, said)
        self._package.end(test, verdict.lower())
        self._listen_to(
            test, ended=not (verdict == "FAIL" and test.startswith("Example"))
        )  # its output is not indented

    def _end_gotestsum(self, totals: Counter[str]) -> None:
        self._first_run = self._first_run or totals
        if totals["error"] or totals["errors"]:
            self._tests.runner_failed("gotestsum counts an error outside any test")
        if not self._summary and (totals["failure"] or totals["failures"]):
            return  # reruns follow
        if not self._has_results:
            (self._summary or Summary(self._tests)).close(self._first_run, totals["runs"] or 1)
        self._package.forget_open_tests()  # they lack the names of their packages
        self._summary = self._first_run = None
        self._has_results = self._package.has_results = self.following = False

    def _listen_to(self, test: str, *, ended: bool) -> None:
        self._speaker, self._ended, self._stray_lines, self.following = test, ended, 0, True
        self._race = None
