"""The Common Test Report Format, a JSON that has reporters for most runners."""

from collections.abc import Iterable

from cisift.find.tests.collector import TestCollector
from cisift.find.tests.reports.cases import Cases, Name, Verdict
from cisift.find.tests.reports.json_items import items, objects

# The fifth status, "other", says nothing of how the test went.
_VERDICTS: dict[str, Verdict] = {"passed": "passed", "failed": "failed", "skipped": "skipped", "pending": "skipped"}


def read(chunks: Iterable[bytes], tests: TestCollector) -> None:
    cases, unknown = Cases(tests), 0
    for item in items(chunks, tests, {"tests"}):
        test = item.value
        status = str(test.get("status")).strip().lower()
        verdict = _VERDICTS.get(status)
        unknown += not verdict and status != "other"
        if verdict == "passed" and (test.get("flaky") is True or test.get("retries") not in (None, 0, "0")):
            verdict = "flaky"
        suite = test.get("suite") or test.get("filePath") or ""
        scope = ".".join(map(str, suite)) if isinstance(suite, list) else str(suite).replace(" > ", ".")
        name = Name(scope, str(test.get("name") or ""), str(test.get("browser") or test.get("device") or ""))
        attempt = test if test.get("message") else next(iter(objects(test.get("retryAttempts"))), test)
        message, trace = str(attempt.get("message") or ""), str(attempt.get("trace") or "")
        if verdict:
            cases.add(name, verdict, item.place, item.lines("" if message[:80] in trace else message, trace))
    if unknown:
        tests.note_damage(f"tests with a status that CTRF does not have: {unknown:,}")
