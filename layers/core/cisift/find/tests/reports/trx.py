"""Visual Studio's TRX, as `dotnet test --logger trx` writes it for any framework."""

from collections.abc import Iterable

from cisift.find.tests.collector import Capped, Failure, TestCollector
from cisift.find.tests.names import TestName
from cisift.find.tests.reports import FORMATS
from cisift.find.tests.reports.cases import Verdict, count, dotnet_name, failure, period
from cisift.find.tests.reports.xml_elements import Element, elements

_RESULTS = ("UnitTestResult", "WebTestResult", "GenericTestResult", "TestResultAggregation")
_TAGS = {*_RESULTS, "UnitTest", "TestMethod", "ResultSummary", "RunInfo"}
_TEXTS = {"Message", "StackTrace", "Text"}
_PASSED = {"passed", "passedbutrunaborted", "warning", "completed"}
_FAILED = {"failed", "error", "timeout"}
_MOST_CLASSES = 200_000


def read(chunks: Iterable[bytes], tests: TestCollector) -> None:
    failures: list[tuple[Element, Failure]] = []
    classes: dict[str, str] = {}  # by the test's id; they can come before the results or after them
    passed_later: dict[tuple[str, str], bool] = Capped()
    summary = complaint = None
    for element in elements(chunks, tests, FORMATS["trx"], _TAGS, _TEXTS):
        outcome = element.get("outcome").lower()
        if element.tag in _RESULTS and not element.has_children:  # a data-driven test holds one result for each row
            verdict: Verdict = "passed" if outcome in _PASSED else "failed" if outcome in _FAILED else "skipped"
            if count(tests, verdict):
                failed = failure(tests, _name(element, {}), element.place, element.lines("Message", "StackTrace"))
                failed.period = period(element.get("startTime"), element.get("endTime"))
                element.texts.clear()
                failures.append((element, failed))
            if verdict == "failed" or _identity(element) in passed_later:
                passed_later[_identity(element)] = verdict == "passed"
        elif element.tag == "TestMethod" and element.parent and len(classes) < _MOST_CLASSES:
            classes[element.parent.get("id")] = element.get("className")[:300]
        elif element.tag == "RunInfo" and outcome == "error" and not _names_a_failed_test(element):
            complaint = complaint or element
        elif element.tag == "ResultSummary":
            summary = element

    ending = summary.get("outcome").lower() if summary else ""
    attempts: dict[tuple[str, str], list[Failure]] = {}
    for element, failed in failures:
        failed.test = _name(element, classes)
        tests.add(failed)
        # Rows of a table can share their id and name, so the run must have passed for a repeat to be a retry.
        if ending in _PASSED and passed_later.get(_identity(element)):
            attempts.setdefault(_identity(element), []).append(failed)
    for of_one_test in attempts.values():
        tests.passed_on_retry(of_one_test)
    if summary and ending in (*_FAILED, "aborted") and (complaint or not tests.counts.failed):
        source = complaint or summary
        tests.add(failure(tests, TestName.of("", "the test run"), source.place, source.lines("Text")))
        tests.runner_failed("the test run ended in an error")


def _identity(result: Element) -> tuple[str, str]:
    return result.get("testId"), result.get("testName")


def _name(result: Element, classes: dict[str, str]) -> TestName:
    return dotnet_name(classes.get(result.get("testId"), ""), result.get("testName"))


def _names_a_failed_test(info: Element) -> bool:
    """xUnit lists each one among the run's errors too."""
    return any(line.text.endswith("[FAIL]") for line in info.lines("Text"))
