"""The Common Test Report Format, a JSON that has reporters for most runners."""

from collections.abc import Iterable

from cisift.find.tests.collector import TestCollector
from cisift.find.tests.names import TestName
from cisift.find.tests.reports.cases import Verdict, count, failure
from cisift.find.tests.reports.json_items import items, objects

# The fifth status, "other", says nothing of how the test went.
_VERDICTS: dict[str, Verdict] = {"passed": "passed", "failed": "failed", "skipped": "skipped", "pending": "skipped"}


def read(chunks: Iterable[bytes], tests: TestCollector) -> None:
    for item in items(chunks, tests, {"tests"}):
        test = item.value
        verdict = _VERDICTS.get(str(test.get("status")).lower())
        if verdict == "passed" and (test.get("flaky") is True or test.get("retries")):
            verdict = "flaky"
        if not verdict or not count(tests, verdict):
            continue
        suite = test.get("suite") or test.get("filePath") or ""
        scope = ".".join(map(str, suite)) if isinstance(suite, list) else str(suite).replace(" > ", ".")
        name = TestName.of(scope, str(test.get("name") or "unnamed test"))
        attempt = test if test.get("message") else next(iter(objects(test.get("retryAttempts"))), test)
        message, trace = str(attempt.get("message") or ""), str(attempt.get("trace") or "")
        failed = failure(tests, name, item.place, item.lines(message if message[:80] not in trace else "", trace))
        failed.flaky = verdict == "flaky"
        tests.add(failed)
