"""Counts the cases of one file, where a test that was retried may appear several times."""

import re
from dataclasses import dataclass

from cisift.find.tests.collector import Capped, Failure, TestCollector
from cisift.find.tests.explanation import Explanation
from cisift.find.tests.names import TestName
from cisift.find.tests.printout import LINE_CHARS
from cisift.find.tests.reports.junit.elements import Case, Suite, Verdict
from cisift.find.tests.reports.xml_text import visible
from cisift.match.excerpt import shorten
from cisift.model.result import Line

_MOST_REMEMBERED = 200_000  # about 15 MB; past it, repeated records of a test count separately
_EMPTY_MESSAGES = {"", "failed", "failure", "test failed", "test failure", "error"}
_PYTEST_TRACE = re.compile(r"E {3}|\S+\.py:\d+: \w+$")


@dataclass(slots=True)
class _Described:
    failure: Failure
    suite: Suite
    own_time: bool


class Tally:
    def __init__(self, tests: TestCollector) -> None:
        self.cases = 0
        self._tests = tests
        self._verdicts: dict[int, Verdict] = {}
        self._counts: dict[Verdict, int] = {"passed": 0, "failed": 0, "skipped": 0, "flaky": 0}
        self._described: dict[int, _Described] = {}
        self._repeats: dict[int, int] = {}  # further passes of a test, which prove to be attempts if it fails
        self._reruns: dict[int, Case] = Capped()  # pytest's repeated passes, to be judged at the end

    def add(self, case: Case) -> None:
        self.cases += 1
        attributes = case.attributes
        key = hash((case.suite.name, attributes.get("classname"), attributes.get("name"), attributes.get("file")))
        own, earlier = case.verdict, self._verdicts.get(key) if attributes.get("name") else None
        verdict = own
        if earlier == own == "passed":
            self._repeats[key] = self._repeats.get(key, 0) + 1
            if _is_pytest(case):
                self._reruns[key] = case
        elif earlier:
            verdict = _after_retry(earlier, own, _is_pytest(case))
            self._counts[earlier] -= 1
            self._counts["passed"] -= self._repeats.pop(key, 0)
            self._reruns.pop(key, None)
        self._counts[verdict] += 1
        if earlier or len(self._verdicts) < _MOST_REMEMBERED:
            self._verdicts[key] = verdict
        if key in self._described:
            self._described[key].failure.flaky = verdict == "flaky"
        elif verdict in ("failed", "flaky"):
            self._describe(key, case, flaky=verdict == "flaky")

    def close(self) -> None:
        for key, case in self._reruns.items():
            # pytest writes a failed attempt as an empty case, but leaves it out of the suite's total.
            declared = case.suite.attributes.get("tests", "")
            if declared.isdecimal() and len(declared) < 10 and int(declared) < case.suite.cases:
                self._counts["passed"] -= 1 + self._repeats[key]
                self._counts["flaky"] += 1
                self._describe(key, case, flaky=True)
        self._tests.count(**self._counts)
        for described in self._described.values():
            failure = described.failure
            if not described.suite.ran_in_order and not described.own_time:
                failure.period = None
            self._tests.add(failure)

    def _describe(self, key: int, case: Case, *, flaky: bool) -> None:
        if self._tests.has_room():
            failure = Failure(_name(case), _explain(self._tests, case), flaky, case.period)
            self._described[key] = _Described(failure, case.suite, "timestamp" in case.attributes)


def _after_retry(earlier: Verdict, latest: Verdict, is_pytest: bool) -> Verdict:
    if "skipped" in (earlier, latest):
        return latest if earlier == "skipped" or (is_pytest and earlier == "passed") else earlier
    if latest == "failed" and (earlier == "failed" or is_pytest):
        return "failed"  # pytest's earlier attempts look like passes; its last record decides
    return "flaky"


def _is_pytest(case: Case) -> bool:
    if "pytest" in case.suite.name or case.attributes.get("file", "").endswith(".py"):
        return True
    return bool(case.problem and any(_PYTEST_TRACE.match(line.text) for line in case.problem.text.lines))


def _name(case: Case) -> TestName:
    name = visible(case.attributes.get("name", "")) or case.suite.name or "unnamed test"
    scope = visible(case.attributes.get("classname", ""))
    is_ginkgo = name.startswith("[") and "status" in case.attributes
    return TestName.of("" if is_ginkgo or scope == name or name.startswith(scope + " ") else scope, name)


def _explain(tests: TestCollector, case: Case) -> Explanation:
    problem = case.problem
    output = case.output.lines if case.output else []
    message = visible(problem.attributes.get("message", ""))[: 1 << 16] if problem else ""
    if message.lower() in _EMPTY_MESSAGES:
        message = ""
    body = problem.text.lines if problem else []
    if _says_something(body):
        return tests.explain(body, output=output, message=message)
    if problem and message and not (message.startswith("exited with") and _says_something(output)):
        lines = [Line(problem.number, problem.offset, shorten(text, LINE_CHARS)) for text in message.split("\n")[:100]]
        return tests.explain(lines, output=output)
    if problem and _says_something(output):
        return tests.explain(output, message=message or "failed")
    return tests.explain([Line(case.number, case.offset, _name(case).name)], heading=1)


def _says_something(lines: list[Line]) -> bool:
    return any(line.text and not line.text.lstrip().startswith(("=== ", "--- FAIL: ")) for line in lines)
