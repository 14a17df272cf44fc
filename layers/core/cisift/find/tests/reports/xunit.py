"""The XML of xUnit.net."""

from collections.abc import Iterable

from cisift.find.tests.collector import TestCollector
from cisift.find.tests.names import TestName
from cisift.find.tests.reports import FORMATS
from cisift.find.tests.reports.cases import Verdict, count, dotnet_name, failure, period
from cisift.find.tests.reports.xml_elements import elements

_VERDICTS: dict[str, Verdict] = {"pass": "passed", "fail": "failed"}


def read(chunks: Iterable[bytes], tests: TestCollector) -> None:
    for element in elements(chunks, tests, FORMATS["xunit"], {"test", "error"}, {"message", "stack-trace"}):
        if element.tag == "error":  # such as a fixture's clean-up
            name = TestName.of("", f"{element.get('name')} {element.get('type') or 'the test run'}")
            tests.runner_failed("there was an error outside any test")
        elif count(tests, _VERDICTS.get(element.get("result").lower(), "skipped")):
            name = dotnet_name(element.get("type"), element.get("name"))
        else:
            continue
        failed = failure(tests, name, element.place, element.lines("message", "stack-trace"))
        failed.period = period(element.get("start-rtf"), element.get("finish-rtf"))
        tests.add(failed)
