"""The report of `mocha --reporter json`."""

from collections.abc import Iterable

from cisift.find.tests.collector import TestCollector
from cisift.find.tests.reports.cases import Cases, Name, Verdict
from cisift.find.tests.reports.json_items import items

# Its fourth list, "tests", repeats these but lacks the hooks that failed.
_LISTS: dict[str, Verdict] = {"passes": "passed", "failures": "failed", "pending": "skipped"}


def read(chunks: Iterable[bytes], tests: TestCollector) -> None:
    cases = Cases(tests)
    for item in items(chunks, tests, _LISTS):
        test, verdict = item.value, _LISTS[item.list_name]
        if verdict == "passed" and test.get("currentRetry"):
            verdict = "flaky"
        cases.add(Name("", str(test.get("fullTitle") or "")), verdict, item.place, item.error_lines(test.get("err")))
