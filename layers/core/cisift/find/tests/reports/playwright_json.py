"""The report of `playwright test --reporter json`."""

from collections.abc import Iterable

from cisift.find.tests.collector import TestCollector
from cisift.find.tests.reports.cases import Cases, Name, Verdict
from cisift.find.tests.reports.json_items import items, objects

_VERDICTS: dict[str, Verdict] = {"expected": "passed", "unexpected": "failed", "flaky": "flaky"}


def read(chunks: Iterable[bytes], tests: TestCollector) -> None:
    cases = Cases(tests)
    for item in items(chunks, tests, {"specs", "errors"}):
        spec = item.value
        if item.list_name == "errors":  # such as a file that does not load
            cases.add_error("the test run", item.place, item.error_lines(spec))
        title = " › ".join([*item.titles[1:], str(spec.get("title"))])  # the first title is the file's
        for test in objects(spec.get("tests")):  # one for each project
            name = Name(str(spec.get("file")), title, str(test.get("projectName") or ""))
            errors = objects([attempt.get("error") for attempt in objects(test.get("results"))])
            verdict = _VERDICTS.get(str(test.get("status")), "skipped")
            cases.add(name, verdict, item.place, item.error_lines(errors[-1] if errors else None))
