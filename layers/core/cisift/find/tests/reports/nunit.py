"""The XML of NUnit 2 and of NUnit 3, which Unity and Pester write too."""

from collections.abc import Iterable

from cisift.find.tests.collector import TestCollector
from cisift.find.tests.reports import FORMATS
from cisift.find.tests.reports.cases import Verdict, count, dotnet_name, failure, period
from cisift.find.tests.reports.xml_elements import Element, elements


def read(chunks: Iterable[bytes], tests: TestCollector) -> None:
    for element in elements(chunks, tests, FORMATS["nunit"], {"test-suite", "test-case"}, {"message", "stack-trace"}):
        verdict = _verdict(element)
        if element.tag == "test-case":
            is_described = count(tests, verdict)
        elif is_described := _failed_by_itself(element):
            tests.runner_failed("a suite failed outside its tests")
        if is_described:
            name = dotnet_name(element.get("classname"), element.get("fullname") or element.get("name"))
            failed = failure(tests, name, element.place, element.lines("message", "stack-trace"))
            failed.period = period(element.get("start-time"), element.get("end-time"))
            tests.add(failed)
        if element.parent and (
            element.has_failures or is_described or (verdict, element.tag) == ("failed", "test-case")
        ):
            element.parent.has_failures = True


def _verdict(element: Element) -> Verdict:
    result = element.get("result").lower()
    if result.startswith(("fail", "error", "cancelled")):
        return "failed"
    if result in ("passed", "success", "warning"):
        return "passed"
    if result or element.get("executed").lower() == "false":
        return "skipped"
    return "failed" if element.get("success").lower() == "false" else "passed"  # before NUnit 2.5


def _failed_by_itself(suite: Element) -> bool:
    """An assembly that did not load, or a fixture's tear-down. Other suites fail only along with a test."""
    says_why = "message" in suite.texts and suite.get("site") != "Child"
    return _verdict(suite) == "failed" and says_why and (suite.get("site") == "TearDown" or not suite.has_failures)
