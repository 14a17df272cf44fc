"""The report of `mocha --reporter json`."""

from collections.abc import Iterable

from cisift.find.tests.collector import TestCollector
from cisift.find.tests.names import TestName
from cisift.find.tests.reports.cases import Verdict, count, failure
from cisift.find.tests.reports.json_items import items

# Its fourth list, "tests", repeats these but lacks the hooks that failed.
_LISTS: dict[str, Verdict] = {"passes": "passed", "failures": "failed", "pending": "skipped"}


def read(chunks: Iterable[bytes], tests: TestCollector) -> None:
    for item in items(chunks, tests, _LISTS):
        test, verdict = item.value, _LISTS[item.list_name]
        is_flaky = verdict == "passed" and bool(test.get("currentRetry"))
        if count(tests, "flaky" if is_flaky else verdict):
            error = test["err"] if isinstance(test.get("err"), dict) else {}
            name = TestName.of("", str(test.get("fullTitle") or "unnamed test"))
            failed = failure(tests, name, item.place, item.lines(error.get("stack") or error.get("message")))
            failed.flaky = is_flaky
            tests.add(failed)
