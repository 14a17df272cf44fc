"""Gathers the test results of one archive's members."""

from collections.abc import Iterable
from typing import Literal

from cisift.find.tests.console import ConsoleScanner
from cisift.find.tests.ledger import Ledger
from cisift.model.config import Limits
from cisift.model.result import Candidate, MemberCoverage, TestCounts

Source = Literal["junit", "console"]

_MOST_FAILURES = 2000


class TestCollector:
    __test__ = False

    def __init__(self, limits: Limits) -> None:
        self._room = max(_MOST_FAILURES, limits.findings)
        self._ledgers: dict[Source, list[Ledger]] = {"junit": [], "console": []}
        self._described: dict[Source, int] = {"junit": 0, "console": 0}

    def read_junit(self, name: str, chunks: Iterable[bytes], coverage: MemberCoverage) -> None:
        from cisift.find.tests.junit import read_junit

        ledger = self._open("junit", name)
        read_junit(chunks, ledger, coverage)
        self._keep("junit", ledger)

    def console(self, member_name: str) -> ConsoleScanner:
        return ConsoleScanner(self._open("console", member_name), lambda ledger: self._keep("console", ledger))

    def forget(self, member_name: str) -> None:
        """Drop what was read from a member that turned out to repeat another."""
        for source, ledgers in self._ledgers.items():
            ledgers[:] = [ledger for ledger in ledgers if ledger.member != member_name]
            self._described[source] = sum(len(ledger.failures) for ledger in ledgers)

    def finish(self) -> tuple[TestCounts | None, Source | None, list[Candidate]]:
        junit, console = self._ledgers["junit"], self._ledgers["console"]
        if not junit and not console:
            return None, None, []
        from cisift.find.tests.candidates import make_candidates

        counts = sum((ledger.counts for ledger in junit or console), TestCounts())
        return counts, "junit" if junit else "console", make_candidates(junit, console)

    def _open(self, source: Source, name: str) -> Ledger:
        return Ledger(name, self._room - self._described[source])

    def _keep(self, source: Source, ledger: Ledger) -> None:
        if ledger.failures or ledger.counts != TestCounts():
            self._ledgers[source].append(ledger)
            self._described[source] += len(ledger.failures)
