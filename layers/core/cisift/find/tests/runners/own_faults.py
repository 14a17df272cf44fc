"""Lines in which a runner says that it failed though no test did. They stay unclaimed: they are build findings."""

from cisift.find.tests.collector import TestCollector
from cisift.match.patterns import compile_pattern
from cisift.model.result import Line

_FAULTS = {
    "the tests cover less than is required": (
        "FAIL Required test coverage of ",  # pytest-cov
        "(?:ERROR: )?Coverage failure: total of ",  # coverage.py
        "Jest: .*(?:coverage threshold for .* not met|does not meet .*threshold)",
        "ERROR: Coverage for .* does not meet ",  # Vitest, nyc and c8
        r"(?:\[ant:jacocoReport\] Rule violated for |\[ERROR\] .*Coverage checks have not been met)",
    ),
    "pytest could not run the tests": ("ImportError while loading conftest ",),
    "the JVM that ran the tests died": (
        r"\[ERROR\] .*(?:The forked VM terminated without properly saying goodbye|There was a timeout in the fork)",
        r"> Process 'Gradle Test Executor \d+' finished with non-zero exit value",
    ),
}
MARKERS = tuple(marker for markers in _FAULTS.values() for marker in markers)


class Reader:
    following = False

    def __init__(self, tests: TestCollector) -> None:
        self._tests = tests

    def read(self, line: Line) -> bool:
        for fault, markers in _FAULTS.items():
            if compile_pattern("|".join(markers)).match(line.text):
                self._tests.runner_failed(fault)
        return False

    def close(self) -> None:
        """Nothing is pending."""
