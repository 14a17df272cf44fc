"""For Jest and Vitest, which print a block for each error under a title that need not be unique."""

from cisift.find.tests.collector import Failure, TestCollector
from cisift.find.tests.names import TestName


class TitledFailures:
    """A repeated title with a new reason is the next row of a table, or the same test's next error.

    The totals tell which: they have room for the rows.
    """

    def __init__(self, tests: TestCollector) -> None:
        self._tests = tests
        self._reasons: dict[tuple[TestName, str], set[str]] = {}
        self._repeats: list[Failure] = []
        self._failed = self._broken_files = 0

    @property
    def count(self) -> int:
        return self._failed + self._broken_files

    def add(self, failure: Failure, *, is_file: bool) -> None:
        if not self._tests.has_room():
            return
        reasons = self._reasons.setdefault((failure.test, failure.row), set())
        if not reasons:
            self._tests.add(failure)
            self._failed += not is_file
            self._broken_files += is_file
        elif failure.explanation.message not in reasons and not is_file:
            failure.row += f" {len(reasons) + 1}"
            self._repeats.append(failure)
        reasons.add(failure.explanation.message)

    def close(self, failed: int | None = None) -> None:
        """`failed` is the runner's own total, which leaves out the files that it could not run."""
        failed = self._failed if failed is None else failed
        for failure in self._repeats[: max(0, failed - self._failed)]:
            self._tests.add(failure)
        self._tests.count(failed=failed + self._broken_files)
        self._reasons, self._repeats, self._failed, self._broken_files = {}, [], 0, 0
