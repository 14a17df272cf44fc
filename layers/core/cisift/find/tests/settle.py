"""Joins what a run's members say about its tests.

Merging results only adds up counts and keeps records side by side, so it does not matter how the files were packed.
All that needs the whole run happens here, once.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from cisift.find.combine import combine
from cisift.model.result import Candidate, Result, TestCounts, TestRecord, TestSource


def add_test_counts(results: Iterable[Result]) -> dict[TestSource, TestCounts]:
    sums: dict[TestSource, TestCounts] = {}
    for result in results:
        for source, counts in result.test_counts.items():
            sums[source] = sums.get(source, TestCounts()) + counts
    return sums


def with_test_records(result: Result) -> Result:
    """Version 1 stored an archive's tests settled already, with the source of their counts."""
    if result.test_counts or not (result.tests or result.candidates):
        return result
    record = TestRecord("", in_report=result.tests_source == "junit")
    return replace(
        result,
        test_counts={"report" if record.in_report else "console": result.tests} if result.tests else {},
        candidates=[replace(c, test=c.test or record) if c.kind == "test" else c for c in result.candidates],
    )


def settle_tests(result: Result) -> Result:
    """The result with its counts, and with one candidate for each test: the failed ones, then the flaky ones."""
    tests = _by_test([candidate for candidate in result.candidates if candidate.test])
    found = [_joined(records) for records in tests]
    sums = result.test_counts
    reported = sums.get("report", TestCounts()) + sums.get("damaged report", TestCounts())
    counts = sums.get("console", TestCounts())
    if reported.total and not ("damaged report" in sums and counts.total > reported.total):
        counts = reported  # a console mostly repeats the reports, so only the failures that they lack are added
        for test in found:
            if not _record(test).in_report:
                counts += TestCounts(flaky=1) if test.flaky else TestCounts(failed=1)
    others = [candidate for candidate in result.candidates if not candidate.test]
    found.sort(key=lambda test: test.flaky)
    return replace(result, tests=counts if counts.total else None, candidates=found + others)


def _by_test(candidates: Sequence[Candidate]) -> list[list[Candidate]]:
    """The records of each test, those from reports first."""
    tests: dict[str, list[Candidate]] = {}
    reported: dict[str, list[Candidate]] = defaultdict(list)  # by the last part of the name
    for candidate in sorted(candidates, key=lambda candidate: not _record(candidate).in_report):
        record, key = _record(candidate), candidate.fingerprint
        namesakes = reported[record.path.rpartition(".")[2]]
        if record.in_report:
            namesakes.append(candidate)
        elif record.path and key not in tests:
            key = next((known.fingerprint for known in namesakes if _is_same_test(_record(known), record)), key)
        tests.setdefault(key, []).append(candidate)
    return list(tests.values())


def _is_same_test(one: TestRecord, other: TestRecord) -> bool:
    """Reporters differ in how much of the package or folder they give."""
    return f".{one.path}".endswith(f".{other.path}") or f".{other.path}".endswith(f".{one.path}")


def _joined(records: list[Candidate]) -> Candidate:
    """A test that both a report and a console name ran once, and the report knows best how it ended."""
    first = records[0]
    deciding = [each for each in records if _record(each).in_report == _record(first).in_report]
    flaky = all(each.flaky for each in deciding)
    return replace(
        combine(sorted(records, key=lambda each: (not each.rule, not each.message, each.flaky != flaky))),
        fingerprint=first.fingerprint,
        test=first.test,
        subjects=first.subjects,
        subject_count=1,
        incidents=sum(each.incidents for each in deciding),
        flaky=flaky,
        in_console=any(each.in_console or not _record(each).in_report for each in records),
        why=["the test failed, and passed on retry" if flaky else "the test failed"],
    )


def _record(candidate: Candidate) -> TestRecord:
    assert candidate.test
    return candidate.test
