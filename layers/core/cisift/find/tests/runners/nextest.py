"""cargo nextest: a line for each attempt at a test, the output of a failed one below it, and then the totals."""

import re

from cisift.find.tests.collector import Capped, Failure, TestCollector
from cisift.find.tests.names import TestName
from cisift.find.tests.printout import Printout
from cisift.find.tests.runners import read_totals
from cisift.match.regex import regex
from cisift.model.result import Line

MARKERS = (r" +Starting \d+ tests? across \d+ binar",)

_RESULT = regex(
    r"""\ *+ (?:TRY\ \d+\ )? (?P<verdict>[A-Z+-]++) \ \[ [^\]]*+ \]   # TRY 2 FAIL [   0.004s]
        \ (?:\([^)]*+\)\ )? \ *+ (?P<binary>\S++) \ ++ (?P<name>\S++)$  # (3/40) shop cart::adds
    """,
    re.VERBOSE,
)
_ENDED_BY = regex(r"SIG[A-Z]+|SEGV|ABO?RT|TIMEOUT|TMT")
_TOTALS = regex(r" +Summary \[[^\]]*+\] [\d/]+ tests? run: ")
_HARNESS = regex(
    r"""\s*+ (?: running\ 1\ test | test\  | failures: | [-─]{3} | (?:std(?:out|err)|output)\ ─
               | Cancell?ing\ due\  | warning:\ \d+/\d+\ tests?\ w
             )""",
    re.VERBOSE,
)


class Reader:
    def __init__(self, tests: TestCollector) -> None:
        self.following = False
        self._tests = tests
        self._failures: dict[tuple[str, str], Failure] = Capped()
        self._attempt: tuple[re.Match[str], Printout, Printout] | None = None
        self._before = Printout()  # with --no-capture, a test's output comes before its result
        self._has_totals = False  # it then lists the failed tests again, perhaps with their output

    def read(self, line: Line) -> bool:
        text = line.text
        result = _RESULT.match(text)
        if not self.following:
            self._tests.session_started("cargo nextest")
            self.following = True
        elif self._has_totals and not result and (text.startswith("error: test run") or not self._attempt):
            if not text.lstrip().startswith("FLAKY "):
                self.close()
                return text == "error: test run failed"
        elif totals := _TOTALS.match(text):
            self._end_attempt()
            self._read_totals(text[totals.end() :])
        elif result:
            self._end_attempt()
            verdict, test = result["verdict"], (result["binary"], result["name"])
            if verdict in ("PASS", "LEAK") and test in self._failures:
                self._failures[test].flaky = True
            elif ("FAIL" in verdict or _ENDED_BY.match(verdict)) and not (self._has_totals and self._is_flaky(test)):
                self._attempt = result, Printout([line]), self._before
            self._before = Printout()
        elif not self._attempt:
            if not _HARNESS.match(text):
                self._before.add(line)
                return False
        elif not _HARNESS.match(text) and text.strip() != self._attempt[0]["name"]:
            self._attempt[1].add(line)
        return True

    def close(self) -> None:
        self._end_attempt()
        for failure in self._failures.values():
            self._tests.add(failure)
            if not self._has_totals:
                self._tests.count(failed=not failure.flaky, flaky=failure.flaky)
        self._failures = Capped()
        self.following = self._has_totals = False

    def _is_flaky(self, test: tuple[str, str]) -> bool:
        return test in self._failures and self._failures[test].flaky

    def _read_totals(self, text: str) -> None:
        totals = read_totals(text)
        self._tests.session_ended("cargo nextest")
        self._tests.count(
            passed=totals["passed"] - totals["flaky"],
            failed=totals["failed"] + totals["timed"] + totals["exec"],
            skipped=totals["skipped"],
            flaky=totals["flaky"],
        )
        self._has_totals = True

    def _end_attempt(self) -> None:
        if not self._attempt:
            return
        (result, output, before), self._attempt = self._attempt, None
        test, lines = (result["binary"], result["name"]), output.lines
        is_silent = not any(line.text for line in lines[1:])
        if is_silent and self._has_totals and test in self._failures:
            return
        is_above = is_silent and any("panicked at " in line.text for line in before.lines)
        explanation = self._tests.explain(before.lines + lines if is_above else lines, heading=int(not is_above))
        if _ENDED_BY.match(result["verdict"]):
            last_words = f" ({explanation.message})" if explanation.message.startswith("fatal ") else ""
            explanation.message = f"the test was ended by {result['verdict']}{last_words}"
        self._failures[test] = Failure(TestName.of("", result["name"]), explanation, row=result["binary"])
