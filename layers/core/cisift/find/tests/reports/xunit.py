"""The XML of xUnit.net."""

from collections.abc import Iterable

from cisift.find.tests.collector import TestCollector
from cisift.find.tests.reports import FORMATS
from cisift.find.tests.reports.cases import Cases, Verdict, dotnet_name, period
from cisift.find.tests.reports.xml_elements import elements

_VERDICTS: dict[str, Verdict] = {"pass": "passed", "fail": "failed"}


def read(chunks: Iterable[bytes], tests: TestCollector) -> None:
    cases = Cases(tests)
    for element in elements(chunks, tests, FORMATS["xunit"], {"test", "error"}, {"message", "stack-trace"}):
        lines = element.lines("message", "stack-trace")
        if element.tag == "error":  # such as a fixture's clean-up
            cases.add_error(f"{element.get('name')} {element.get('type') or 'the test run'}", element.place, lines)
        else:
            name = dotnet_name(element.get("type"), element.get("name"))
            verdict = _VERDICTS.get(element.get("result").lower(), "skipped")
            cases.add(name, verdict, element.place, lines, period(element.get("start-rtf"), element.get("finish-rtf")))
