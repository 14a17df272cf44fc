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
_HARNESS = regex(r"\s*+(?:running 1 test|test |failures:|[-─]{3}|(?:std(?:out|err)|output) ─)")


class Reader:
    def __init__(self, tests: TestCollector) -> None:
        self.following = False
        self._tests = tests
        self._failures: dict[tuple[str, str], Failure] = Capped()
        self._attempt: tuple[re.Match[str], Printout] | None = None
        self._has_totals = False  # it then lists the failed tests again

    def read(self, line: Line) -> bool:
        text = line.text
        result = _RESULT.match(text)
        if not self.following:
            self._tests.session_started("cargo nextest")
            self.following = True
        elif self._has_totals:
            if not (result or text.lstrip().startswith("FLAKY ")):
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
            elif "FAIL" in verdict or _ENDED_BY.match(verdict):
                self._attempt = result, Printout([line])
        elif not self._attempt:
            return bool(_HARNESS.match(text))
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
        (result, output), self._attempt = self._attempt, None
        explanation = self._tests.explain(output.lines, heading=1)
        if _ENDED_BY.match(result["verdict"]):
            last_words = f" ({explanation.message})" if explanation.message.startswith("fatal ") else ""
            explanation.message = f"the test was ended by {result['verdict']}{last_words}"
        failure = Failure(TestName.of("", result["name"]), explanation, row=result["binary"])
        self._failures[result["binary"], result["name"]] = failure
