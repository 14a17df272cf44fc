"""The report of `playwright test --reporter json`."""

from collections.abc import Iterable
from typing import Any

from cisift.find.tests.collector import Failure, TestCollector
from cisift.find.tests.names import TestName
from cisift.find.tests.reports.cases import Verdict, count, failure
from cisift.find.tests.reports.json_items import Item, items, objects

_VERDICTS: dict[str, Verdict] = {"expected": "passed", "unexpected": "failed", "flaky": "flaky"}


def read(chunks: Iterable[bytes], tests: TestCollector) -> None:
    for item in items(chunks, tests, {"specs", "errors"}):
        if item.list_name == "errors":  # such as a file that does not load
            tests.add(_failure(tests, item, TestName.of("", "the test run"), item.value))
            tests.runner_failed("there was an error outside any test")
        for test in objects(item.value.get("tests")):  # one for each project
            verdict = _VERDICTS.get(str(test.get("status")), "skipped")
            if count(tests, verdict):
                title = " › ".join([*item.titles[1:], str(item.value.get("title"))])
                name = TestName.of(str(item.value.get("file")), title)
                errors = objects([attempt.get("error") for attempt in objects(test.get("results"))])
                failed = _failure(tests, item, name, errors[-1] if errors else {})
                failed.flaky = verdict == "flaky"
                tests.add(failed)


def _failure(tests: TestCollector, item: Item, name: TestName, error: dict[str, Any]) -> Failure:
    return failure(
        tests, name, item.place, item.lines(error.get("stack") or error.get("message") or error.get("value"))
    )
