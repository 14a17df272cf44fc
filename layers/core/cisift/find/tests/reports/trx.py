"""Visual Studio's TRX, as `dotnet test --logger trx` writes it for any framework."""

from collections import defaultdict
from collections.abc import Iterable

from cisift.find.tests.attempts import FIRST
from cisift.find.tests.collector import Capped, Failure, TestCollector
from cisift.find.tests.names import TestName
from cisift.find.tests.reports import FORMATS
from cisift.find.tests.reports.cases import Cases, Name, Verdict, dotnet_name, period
from cisift.find.tests.reports.xml_elements import Element, elements

_RESULTS = ("UnitTestResult", "WebTestResult", "GenericTestResult", "TestResultAggregation")
_TAGS = {*_RESULTS, "UnitTest", "TestMethod", "ResultSummary", "RunInfo"}
_TEXTS = {"Message", "StackTrace", "Text"}
_PASSED = {"passed", "passedbutrunaborted", "warning", "completed"}
_FAILED = {"failed", "error", "timeout"}
_MOST_TESTS = 200_000  # of which anything is remembered


def read(chunks: Iterable[bytes], tests: TestCollector) -> None:
    cases = Cases(tests)
    classes: dict[str, str] = {}  # by the test's id; they can come before the results or after them
    failures: dict[tuple[str, str], list[Failure]] = defaultdict(list)  # by the test's id and name
    passes: dict[tuple[str, str], bool] = Capped()  # of a test that may have been retried: whether it passed last
    summary = complaint = None
    for element in elements(chunks, tests, FORMATS["trx"], _TAGS, _TEXTS):
        outcome, test = element.get("outcome").lower(), (element.get("testId"), element.get("testName"))
        if element.tag in _RESULTS and not element.has_children:  # a data-driven test holds one result for each row
            verdict: Verdict = "passed" if outcome in _PASSED else "failed" if outcome in _FAILED else "skipped"
            lines, time = element.lines("Message", "StackTrace"), period(*map(element.get, ("startTime", "endTime")))
            if failure := cases.add(Name("", test[1]), verdict, element.place, lines, time):
                failures[test].append(failure)
            if test in failures or tests.attempt > FIRST:
                passes[test] = verdict == "passed"
        elif element.tag == "TestMethod" and element.parent and len(classes) < _MOST_TESTS:
            classes[element.parent.get("id")] = element.get("className")[:300]
        elif element.tag == "RunInfo" and outcome == "error" and not _names_a_failed_test(element):
            complaint = complaint or element
        elif element.tag == "ResultSummary":
            summary = element

    ending = summary.get("outcome").lower() if summary else ""
    for test in dict.fromkeys([*failures, *passes]):
        name = TestName.of(*dotnet_name(classes.get(test[0], ""), test[1] or "unnamed test"))
        # Rows of a table can share their id and name, so the run must have passed for a repeat to be a retry.
        was_retried = ending in _PASSED and passes.get(test) and test in failures
        for row, failure in enumerate(failures.get(test, [])):
            failure.test, failure.row = name, "" if was_retried else str(row or "")
        if was_retried:
            tests.passed_on_retry(failures[test])
        elif passes.get(test) and test not in failures and name.scope and name.name == test[1]:
            tests.note_pass(name)  # until now, its class was not known
    if summary and ending in (*_FAILED, "aborted") and (complaint or not tests.counts.failed):
        cases.add_error("the test run", summary.place, complaint.lines("Text") if complaint else [])


def _names_a_failed_test(info: Element) -> bool:
    """xUnit lists each one among the run's errors too."""
    return any(line.text.endswith("[FAIL]") for line in info.lines("Text"))
