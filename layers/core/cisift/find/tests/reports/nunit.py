"""The XML of NUnit 2 and of NUnit 3, which Unity and Pester write too."""

from collections.abc import Iterable

from cisift.find.tests.collector import TestCollector
from cisift.find.tests.reports import FORMATS
from cisift.find.tests.reports.cases import Cases, Verdict, dotnet_name, period
from cisift.find.tests.reports.xml_elements import Element, elements


def read(chunks: Iterable[bytes], tests: TestCollector) -> None:
    cases = Cases(tests)
    for element in elements(chunks, tests, FORMATS["nunit"], {"test-suite", "test-case"}, {"message", "stack-trace"}):
        name, lines = element.get("fullname") or element.get("name"), element.lines("message", "stack-trace")
        if element.tag == "test-case":
            verdict, time = _verdict(element), period(element.get("start-time"), element.get("end-time"))
            cases.add(dotnet_name(element.get("classname"), name), verdict, element.place, lines, time)
            element.has_failures = verdict == "failed"
        elif _failed_by_itself(element):
            cases.add_error(element.get("name") or name, element.place, lines)
            element.has_failures = True
        if element.parent:
            element.parent.has_failures |= element.has_failures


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
