"""Joins what a run's members say about its tests.

Merging results only adds up counts and keeps records side by side, so it does not matter how the files were packed.
All that needs the whole run happens here, once.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from cisift.find.combine import combine
from cisift.find.tests.attempts import SUPERSEDED
from cisift.match.masks import fingerprint
from cisift.model.result import Candidate, Result, TestCounts, TestRecord, TestSource

COUNTS_A_FAILURE = "a test runner counts a failure"  # it names no test, so it may be one that then passed on retry
_MOST_NAMESAKES = 1000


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
    sums = result.test_counts
    reported = sums.get("report", TestCounts()) + sums.get("damaged report", TestCounts())
    printed = sums.get("console", TestCounts())
    retry_passes = defaultdict(list)
    for passed, attempt in result.retry_passes:
        retry_passes[passed].append(attempt)

    found, counts = [], reported
    for records in _by_test([candidate for candidate in result.candidates if candidate.test]):
        test = _joined(records)
        if _record(test).in_report:
            test.flaky, correction = _after_retries(records, retry_passes[test.fingerprint], reported, printed)
            counts += correction if _record(test).is_counted else TestCounts()
        elif _record(test).is_counted:
            # A console mostly repeats the reports. Those of the same tests record a flaky one as passed.
            is_in_reports = test.flaky and printed.total <= reported.total
            counts += TestCounts(passed=-is_in_reports, flaky=1) if test.flaky else TestCounts(failed=1)
        if not test.inconclusive:
            test.why = ["the test failed, and passed on retry" if test.flaky else "the test failed"]
        found.append(test)
    if not reported.total or ("damaged report" in sums and printed.total > reported.total):
        counts = printed
    counts = TestCounts(max(counts.passed, 0), max(counts.failed, 0), counts.skipped, counts.flaky)

    runner_failures, doubts = set(result.runner_failures), result.doubts
    if counts.flaky and COUNTS_A_FAILURE in runner_failures:
        runner_failures.remove(COUNTS_A_FAILURE)
        doubts = [*doubts, f"{COUNTS_A_FAILURE}, perhaps that of a flaky test"]
    elif printed.failed and not (counts.failed or counts.flaky):  # the reports are of other tests
        runner_failures.add(COUNTS_A_FAILURE)

    found.sort(key=lambda test: (test.flaky, test.inconclusive, not test.message))
    others = [candidate for candidate in result.candidates if not candidate.test]
    return replace(
        result,
        tests=counts if counts.total else None,
        candidates=_told_apart(found) + others,
        runner_failures=sorted(runner_failures),
        doubts=doubts,
    )


def _by_test(candidates: Sequence[Candidate]) -> list[list[Candidate]]:
    """The records of each test, those from reports first."""
    tests: dict[tuple[str, str, str], list[Candidate]] = {}
    reported: dict[tuple[str, str], list[list[Candidate]]] = defaultdict(
        list
    )  # the same lists, by the last part of the name
    for candidate in sorted(candidates, key=lambda candidate: not _record(candidate).in_report):
        record = _record(candidate)
        key = candidate.fingerprint, record.variant, record.row
        namesakes = reported[record.path.rpartition(".")[2] or candidate.fingerprint, record.variant]
        same = (
            [] if record.in_report else [each for each in namesakes[:_MOST_NAMESAKES] if _is_same(each[0], candidate)]
        )
        if same:  # of several with one title, the one that failed alike, or that no console has yet
            min(same, key=lambda each: (each[0].message != candidate.message, len(each))).append(candidate)
        elif key in tests:
            tests[key].append(candidate)
        else:
            tests[key] = [candidate]
            if record.in_report:
                namesakes.append(tests[key])
    return list(tests.values())


def _is_same(reported: Candidate, printed: Candidate) -> bool:
    """Reporters differ in how much of the package or folder they give."""
    one, other = f".{_record(reported).path}", f".{_record(printed).path}"
    return one.endswith(other) or other.endswith(one)


def _joined(records: list[Candidate]) -> Candidate:
    """A test that both a report and a console name ran once, and the report knows best how it ended."""
    first = records[0]
    if len(records) == 1:
        return replace(first, subject_count=1, in_console=first.in_console or not _record(first).in_report)
    deciding = [each for each in records if _record(each).in_report == _record(first).in_report]
    flaky = all(each.flaky for each in deciding)
    by_telling = sorted(
        records, key=lambda each: (not each.rule, each.inconclusive, not each.message, each.flaky != flaky)
    )
    return replace(
        combine(by_telling),
        fingerprint=first.fingerprint,
        test=replace(_record(first), has_other_variants=any(_record(each).has_other_variants for each in records)),
        subjects=first.subjects,
        subject_count=1,
        incidents=sum(each.incidents for each in deciding),
        flaky=flaky,
        in_console=any(each.in_console or not _record(each).in_report for each in records),
        step=next((each.step for each in records if each.step), None),
    )


def _after_retries(
    records: list[Candidate], passes: list[int], reported: TestCounts, printed: TestCounts
) -> tuple[bool, TestCounts]:
    """Whether a reported test is flaky, given the attempts in which other files have it pass, and what to recount."""
    failures: Counter[int] = Counter()
    for each in records:
        if _record(each).in_report and not each.flaky:
            failures[_record(each).attempt] += each.incidents
    if not failures:
        return True, TestCounts()
    last = max(failures)
    # Each failure needs a pass of its own: the same test may have failed on two platforms, and been retried on one.
    if sum(attempt > last for attempt in passes) >= failures[last] or (last == SUPERSEDED and reported.passed):
        return True, TestCounts(passed=-1, failed=-failures.total(), flaky=1)
    printed_retries = sum(each.incidents for each in records if each.flaky and not _record(each).in_report)
    if printed_retries >= failures[last] and not printed.failed:
        return True, TestCounts(failed=-failures.total(), flaky=1)
    return False, TestCounts(failed=failures[last] - failures.total())


def _told_apart(tests: list[Candidate]) -> list[Candidate]:
    """Of the tests with one name, the first keeps the name's own fingerprint, unless they ran in several projects."""
    taken = set()
    for test in sorted(tests, key=lambda test: (test.flaky, _record(test).variant, _record(test).row)):
        if test.fingerprint in taken or _record(test).has_other_variants:
            test.fingerprint = fingerprint("test", _record(test).path, _record(test).variant, _record(test).row)
        taken.add(test.fingerprint)
    return tests


def _record(candidate: Candidate) -> TestRecord:
    assert candidate.test
    return candidate.test
