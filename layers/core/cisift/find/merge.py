"""Makes one result of many. The members of an archive and the archives of a run are merged alike."""

from collections import defaultdict
from collections.abc import Sequence

from cisift.find.combine import combine
from cisift.find.overflow import keep_for_judging
from cisift.find.tests.settle import add_test_counts, with_test_records
from cisift.model.config import Limits
from cisift.model.result import Candidate, Result

_MOST_PENDING = 2000  # findings, or as much memory as they take
_HASHES_PER_FINDING = 100
_MAX_DOUBTS = 10
_MOST_RETRY_PASSES = 20_000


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
        self._pending.append((name, with_test_records(result)))
        findings = len(result.candidates) + len(result.build_blocks) + len(result.code_owners)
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
    return Result(
        test_counts=add_test_counts(results),
        retry_passes=sorted(each for result in results for each in result.retry_passes)[:_MOST_RETRY_PASSES],
        runner_failures=sorted({how for result in results for how in result.runner_failures}),
        candidates=keep_for_judging(_candidates(results), limits.findings),
        build_blocks=blocks,
        line_hashes=hashes,
        doubts=sorted({doubt for result in results for doubt in result.doubts})[:_MAX_DOUBTS],
        timed_out=any(result.timed_out for result in results),
        code_owners=next((result.code_owners for result in results if result.code_owners), []),
    )


def _candidates(results: Sequence[Result]) -> list[Candidate]:
    alike: dict[object, list[Candidate]] = defaultdict(list)
    for result in results:
        for candidate in result.candidates:
            # A test's records stay apart until the whole run is known.
            record = candidate.test and (candidate.test, candidate.cause, candidate.flaky)
            alike[candidate.fingerprint, record].append(candidate)
    combined = (same[0] if len(same) == 1 else combine(same) for same in alike.values())
    return sorted(combined, key=lambda candidate: candidate.evidence[0].member if candidate.evidence else "")
