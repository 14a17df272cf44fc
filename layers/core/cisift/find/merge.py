"""Makes one result of many. The members of an archive and the archives of a run are merged alike."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from cisift.find.combine import combine
from cisift.find.overflow import cap_candidates
from cisift.model.config import Limits
from cisift.model.result import Candidate, Result, TestCounts

_MOST_PENDING = 2000  # findings, or as much memory as they take
_HASHES_PER_FINDING = 100


class Merger:
    """Takes any number of results in bounded memory. Their facts and coverage are left to the caller.

    A member can turn out to repeat a later one, so the latest results wait unmerged and can be taken back.
    """

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._merged = Result()
        self._merged_names: set[str] = set()
        self._pending: list[tuple[str, Result]] = []
        self._pending_size = 0

    def add(self, name: str, result: Result) -> None:
        """`name` gives the result its place, so that the order of arrival makes no difference."""
        if result == _EMPTY:
            return
        self._pending.append((name, result))
        findings = len(result.candidates) + len(result.build_blocks)
        self._pending_size += 1 + findings + len(result.line_hashes) // _HASHES_PER_FINDING
        if self._pending_size > _MOST_PENDING:
            self._merge_pending()

    def take_back(self, names: Sequence[str]) -> set[str]:
        """Forget these results, and return the names of those for which it was not too late."""
        taken = set(names) - self._merged_names
        self._pending = [(name, result) for name, result in self._pending if name not in taken]
        return taken

    def finish(self) -> Result:
        self._merge_pending()
        return self._merged

    def _merge_pending(self) -> None:
        self._pending.sort(key=lambda named: named[0])
        self._merged = _merge([self._merged, *(result for _, result in self._pending)], self._limits)
        self._merged_names.update(name for name, _ in self._pending)
        self._pending, self._pending_size = [], 0


_EMPTY = Result()


def _merge(results: Sequence[Result], limits: Limits) -> Result:
    blocks = [block for result in results for block in result.build_blocks]
    hashes = [line for result in results for line in result.line_hashes]
    if blocks or hashes:
        from cisift.find.builds import keep_best

        blocks, hashes = keep_best(blocks, hashes)
    sources = {result.tests_source for result in results}
    return Result(
        tests=_test_counts(results),
        tests_source="junit" if "junit" in sources else "console" if "console" in sources else None,
        candidates=cap_candidates(_candidates(results), limits.findings),
        build_blocks=blocks,
        line_hashes=hashes,
        doubts=sorted({doubt for result in results for doubt in result.doubts}),
        timed_out=any(result.timed_out for result in results),
    )


def _test_counts(results: Sequence[Result]) -> TestCounts | None:
    junit = [result for result in results if result.tests_source == "junit"]
    counted = [result.tests for result in junit or results if result.tests]
    if not counted:
        return None
    total = sum(counted, TestCounts())
    if junit:  # a console summary mostly repeats the JUnit files, so only what they lack is added
        known = {test.fingerprint for result in junit for test in result.candidates}
        for test in (c for result in results for c in result.candidates if c.kind == "test" and not c.overflow):
            if test.fingerprint not in known:
                known.add(test.fingerprint)
                total.flaky += test.flaky
                total.failed += not test.flaky
    return total


def _candidates(results: Sequence[Result]) -> list[Candidate]:
    by_fingerprint: dict[str, list[Candidate]] = defaultdict(list)
    for result in results:
        for candidate in result.candidates:
            if candidate.kind == "test" and result.tests_source == "console":
                candidate = replace(candidate, in_console=True)
            by_fingerprint[candidate.fingerprint].append(candidate)
    combined = (same[0] if len(same) == 1 else combine(same) for same in by_fingerprint.values())
    return sorted(combined, key=lambda candidate: candidate.evidence[0].member if candidate.evidence else "")
