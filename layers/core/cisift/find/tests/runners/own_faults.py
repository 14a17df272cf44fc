"""Lines in which a runner says that it failed, blaming no test that we know. They stay unclaimed, as build findings."""

from cisift.find.tests.collector import TestCollector
from cisift.find.tests.settle import COUNTS_A_FAILURE
from cisift.match.patterns import compile_pattern
from cisift.model.result import Line

_SOME = r"[1-9]\d*"
_FAULTS = {
    "the tests cover less than is required": (
        "FAIL Required test coverage of ",  # pytest-cov
        "(?:ERROR: )?Coverage failure: total of ",  # coverage.py
        "Jest: .*(?:threshold.* not met|(?:does not meet|exceeds) .*threshold)",
        "Jest: Coverage data for .* was not found",
        "ERROR: (?:Coverage for|Uncovered) .* (?:does not meet|exceed) ",  # Vitest, nyc and c8
        r"(?: *> Rule violated for |\[ERROR\] .*Coverage checks have not been met)",  # JaCoCo
        r"[\d :.]+ERROR \[coverage\]: .* does not meet ",  # Karma
        r"(?:File|Package|Total) coverage threshold \(\d+%\) satisfied:\s+FAIL",  # go-test-coverage
        r"(?:\S+ +)?ERROR cargo_tarpaulin: Coverage is below ",
        r"Failure\. Coverage is below ",  # diff-cover
        "SimpleCov failed with exit ",
        r"\S.*: error : The (?:total|minimum|average) \w+ coverage is below the specified ",  # Coverlet
    ),
    "the tests could not be built or loaded": (
        "ImportError while loading conftest ",
        "ERROR: (?:file or directory )?not found: ",  # pytest
        "No test(?:s| files) found, exiting with code 1",  # Jest and Vitest
        r"error: could not compile `\S+` \([^)\n]*\btest\b",
        r"\[ERROR\] Failed to execute goal \S+:testCompile ",
        r"Execution failed for task '\S*:compile\w*Test\w*'",
    ),
    "the process that ran the tests died": (
        r"\[ERROR\] .*(?:The forked VM terminated without properly saying goodbye|There was a timeout in the fork)",
        r"> Process 'Gradle Test Executor \d+' finished with non-zero exit value",
        r"  process didn't exit successfully: `\S*[/\\]deps[/\\].*\(signal: ",
        r"(?:The active test run was aborted\. |Test Run Aborted)",
        r"Test run was interrupted\.$",  # Jest
        r"We detected that the .* process just crashed",  # Cypress
    ),
    # The totals of runners that have no reader of their own.
    COUNTS_A_FAILURE: (
        rf"(?:Failed!  - Failed: +{_SOME}|Test Run Failed\.$|Test summary: total: \d+, failed: {_SOME})",  # .NET
        rf"\d+ examples?, .*\b{_SOME} (?:failures?|errors? occurred outside)",  # RSpec
        rf"\d+ (?:specs?|tests?|runs), (?:\d+ \w+, )*{_SOME} (?:fail|error)",  # Jasmine, ExUnit, Minitest and Robot
        rf"Tests: \d+, Assertions: \d+, (?:Errors|Failures): {_SOME}",  # PHPUnit
        rf"\d+% tests passed, {_SOME} tests failed out of ",  # CTest
        rf"\[  FAILED  \] {_SOME} tests?, listed below",  # GoogleTest
        rf"(?:ℹ|#) (?:fail|cancelled) +{_SOME}$",  # node --test
        rf" +✖ +{_SOME} of \d+ failed \(",  # Cypress
        rf"\S.*: Executed (?:{_SOME} of \d+ ERROR|\d+ of \d+ \({_SOME} FAILED\))",  # Karma
        rf"Executed \d+ out of \d+ tests?: .*\b{_SOME} fails? (?:to build|locally|remotely)",  # Bazel
        rf"\d+ [Ss]cenarios? \({_SOME} failed",  # Cucumber
        r"[\d:]+ \+\d+ (?:~\d+ )?-\d+: Some tests failed",  # Dart
        rf" {_SOME} fail$",  # Bun
        r"FAILED \| \d+ passed ",  # Deno
        rf"  {_SOME} (?:tests? failed|hooks? failed|unhandled rejections?|uncaught exceptions?)$",  # AVA
        rf"Total tests run: \d+, (?:Passes: \d+, )?Failures: {_SOME}",  # TestNG
        rf"\s*Executed \d+ tests?, with (?:\d+ tests? skipped and )?{_SOME} failure",  # XCTest
        "Result: FAIL$",  # prove
        rf"  Tests: +{_SOME} failed",  # Pest
        rf"test cases: +\d+ \|.* {_SOME} failed$",  # Catch2
        r"\[error\] .*sbt\.TestsFailedException",
        r"\*\* TEST (?:EXECUTE )?FAILED \*\*",  # Xcode
    ),
}
_NODE_CRASH = r"Node\.js v\d+\.\d+\.\d+$"  # the last line of an uncaught error, perhaps only of a test's child process
MARKERS = (_NODE_CRASH, *(marker for markers in _FAULTS.values() for marker in markers))


class Reader:
    following = False

    def __init__(self, tests: TestCollector) -> None:
        self._tests = tests

    def read(self, line: Line) -> bool:
        for fault, markers in _FAULTS.items():
            if compile_pattern("|".join(markers)).match(line.text):
                self._tests.runner_failed(fault)
        if compile_pattern(_NODE_CRASH).match(line.text):
            self._tests.doubt(f"a Node.js process in {self._tests.coverage.name} ended on an uncaught error")
        return False

    def close(self) -> None:
        """Nothing is pending."""
