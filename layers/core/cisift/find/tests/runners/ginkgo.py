"""Ginkgo 1 and 2: a block for each failed attempt, a summary that names them again, and a line of totals."""

from collections import Counter

from cisift.find.tests.collector import Capped, Failure, TestCollector
from cisift.find.tests.names import TestName
from cisift.find.tests.printout import Printout
from cisift.find.tests.runners import read_totals
from cisift.match.regex import regex
from cisift.model.result import Line

MARKERS = (
    r"•(?:!|\.\.\.)? (?:Failure|Panic|Timeout|\[[A-Z]{6})",
    r"↺ \[FLAKEY",
    r"\[\w{0,20}Suite\] \[(?:FAILED|PANICKED|TIMEDOUT)",
    r"Failure \[\d",
    r"Summarizing \d+ Failure",
    "(?:FAIL|SUCCESS)! -",
    "Running Suite: ",
)

_BLOCK = regex(
    r"(?:•(?:!|\.\.\.)? |↺ |\[\w+Suite\] )"
    r"(?:Failure|Panic|Timeout|\[(?:FAILED|PANICKED|TIMEDOUT|INTERRUPTED|ABORTED|FLAKEY))"
    r"|Failure \[\d"
)
_TOTALS = regex(r"(?:FAIL|SUCCESS)! .*?(\d{1,9} Passed \|.*|A BeforeSuite)")
_SUMMARY_ENTRY = regex(r"\s*+\[(?:Fail|Panic!|Timeout\.\.\.|FAIL|PANICKED!?|TIMEDOUT|INTERRUPTED|ABORTED)\] (.+)")
_LOCATION = regex(r"(?:\[[\w ()]+\] )?\S+:\d+$")
_IT_LAST = regex(r"^(.*) \[It\]$")  # version 1; version 2 has it before the spec's own title
_DELIMITER = "-" * 30
_LONGEST_HEADING = 40


class Reader:
    def __init__(self, tests: TestCollector) -> None:
        self._tests = tests
        self._block: Printout | None = None
        self._output = Printout()
        self._in_output = False  # a timeline or captured output, which also logs errors that were expected
        self._in_summary = False
        self._failures: dict[TestName, Failure] = {}
        self._attempts: Counter[TestName] = Counter()
        self._listed: dict[TestName, Line] = Capped()

    @property
    def following(self) -> bool:
        return self._block is not None or self._in_summary

    def read(self, line: Line) -> bool:
        text = line.text
        if totals := _TOTALS.match(text):
            self._tests.session_ended("Ginkgo")
            counts = read_totals(totals[1])
            if text.startswith("FAIL") and not counts["failed"] and not self._failures:
                self._tests.runner_failed("a Ginkgo suite failed, though none of its specs did")
            self._end_suite(counts)
            self._tests.suite_verdict = "FAIL" if text.startswith("FAIL") else "PASS", line.number
        elif text.startswith("Running Suite: "):
            self._tests.session_started("Ginkgo")
        elif _BLOCK.match(text):
            self._end_block()
            self._block = Printout([line])
        elif text == _DELIMITER or text.startswith(("Summarizing ", "Ran ")):
            self._end_block()
            self._in_summary = text.startswith("Summarizing ")
        elif self._block:
            self._in_output |= text.endswith(" >>")
            (self._output if self._in_output else self._block).add(line)
            self._in_output &= not text.lstrip().startswith("<< ")
        elif entry := _SUMMARY_ENTRY.match(text):
            self._listed[TestName.of("", entry[1])] = line
        return True

    def close(self) -> None:
        self._end_suite(None)

    def _end_block(self) -> None:
        if not self._block:
            return
        lines, output = self._block.lines, self._output.lines
        self._block, self._output, self._in_output = None, Printout(), False
        heading = next((at for at, line in enumerate(lines[:_LONGEST_HEADING]) if not line.text), len(lines))
        parts = [line.text.strip() for line in lines[1 : min(heading, _LONGEST_HEADING)]]
        if not any(map(_LOCATION.match, parts)):
            return
        titles = (_IT_LAST.sub(r"[It] \1", part) for part in parts if not _LOCATION.match(part))
        test = TestName.of("", " ".join(titles))
        if test not in self._failures and self._tests.has_room():
            flaky = "FLAKEY" in lines[0].text
            explanation = self._tests.explain(lines + output if flaky else lines, heading=heading, output=output)
            self._failures[test] = Failure(test, explanation, flaky)
        if test in self._failures:
            self._attempts[test] += 1

    def _end_suite(self, totals: Counter[str] | None) -> None:
        self._end_block()
        failed = [failure for failure in self._failures.values() if not failure.flaky]
        if totals and totals["flaked"]:
            # Version 1 reports every failed attempt alike. The specs that used up their attempts are the failed ones.
            for failure in sorted(failed, key=lambda failure: -self._attempts[failure.test])[totals["failed"] :]:
                failure.flaky = True
        unexplained = [test for test in self._listed if test not in self._failures]
        for test in unexplained[: max(0, len(self._listed) - len(failed))]:
            self._failures[test] = Failure(test, self._tests.explain([self._listed[test]], heading=1))
        totals = totals or Counter()
        self._tests.count(
            passed=totals["passed"],
            failed=max(totals["failed"], sum(not failure.flaky for failure in self._failures.values())),
            skipped=totals["skipped"] + totals["pending"],
            flaky=totals["flaked"],
        )
        for failure in self._failures.values():
            self._tests.add(failure)
        self._failures, self._attempts, self._listed, self._in_summary = {}, Counter(), Capped(), False
