"""Counts the cases of one file. A name that is repeated there stands for a test's attempts, or for several tests."""

import re
from dataclasses import dataclass, replace

from cisift.find.tests.attempts import FIRST
from cisift.find.tests.collector import Capped, Failure, TestCollector
from cisift.find.tests.explanation import Explanation
from cisift.find.tests.names import TestName
from cisift.find.tests.printout import LINE_CHARS
from cisift.find.tests.reasons.statement import ERROR_LINE
from cisift.find.tests.reports.junit.elements import Case, Suite, Verdict
from cisift.find.tests.reports.xml_text import visible
from cisift.match.excerpt import shorten
from cisift.model.result import Line

_MOST_REMEMBERED = 200_000  # about 15 MB; past it, repeated records of a test count separately
_NAMING_ATTRIBUTES = ("classname", "name", "file", "line")
_EMPTY_MESSAGES = {"none", "", "failed", "failure", "test failed", "test failure", "error", "collection failure"}
_PYTEST_TRACE = re.compile(r"E {3}|\S+\.py:\d+: \w+$")
_PROJECT = re.compile(r"\s*\[([^\]]+)\] › ")  # the heading of a failure from Playwright
_SCRIPTS = (".js", ".ts", ".mjs", ".jsx", ".tsx")
_CLASS_HOOKS = ("initializationError", "classMethod", "executionError")  # Gradle's names for set-up and tear-down
# Their reporters write only a test's last attempt, and give one name to all the rows of a table.
_WITHOUT_ATTEMPTS = re.compile(
    r"""\.(?:[cm]?[jt]sx?|rb|php|cs|feature|cc|cpp|dart):     # at cart.test.ts:4
      | \borg\.testng\. | \bjupiter\.params\. | TestTemplate | DynamicTest
    """,
    re.VERBOSE,
)
_WITH_ATTEMPTS = re.compile(r"\.(?:go|py):\d")
_FROM_JVM = re.compile(r"\.(?:java|kt|groovy|scala):\d|\b(?:java\.lang|org\.opentest4j|org\.junit)\.")
_JVM_METHOD = re.compile(
    r"""test[A-Z_]\w* | [^()\[\]]+ \(\)                      # testAdds    adds a row()
      | [\w$]+ (?:\([^()]*\))? \[\d+\] | .* ,\ \#\d+\]      # adds(int)[2]    Spock's: adds [n: 5, #2]
    """,
    re.VERBOSE,
)


@dataclass(slots=True)
class _Described:
    failure: Failure
    suite: Suite
    own_time: bool
    may_be_retried: bool


class Tally:
    def __init__(self, tests: TestCollector) -> None:
        self.cases = self.problems = 0
        self._tests = tests
        self._verdicts: dict[int, Verdict] = {}
        self._counts: dict[Verdict, int] = {"passed": 0, "failed": 0, "skipped": 0, "flaky": 0}
        self._described: dict[int, _Described] = {}
        self._repeats: dict[int, int] = {}  # further passes of a test, which prove to be attempts if it fails
        self._reruns: dict[int, Case] = Capped()  # pytest's repeated passes, to be judged at the end
        self._failed_hooks: dict[str, tuple[int, bool]] = Capped()  # by class; with whether its tests ran before
        self._rows: dict[int, int] = Capped()  # how many different tests of a name have failed
        self._previous_class: str | None = None

    def add(self, case: Case) -> None:
        attributes, verdict = case.attributes, case.verdict
        self.problems += verdict != "passed"
        if case.is_suite_error:
            name = TestName.of("", case.suite.name or "the test suite")
            self._tests.add(Failure(name, _explain(self._tests, case), is_counted=False))
            return
        self.cases += 1
        self._tests.note_name(attributes.get("name", ""))
        if verdict == "passed" and "name" not in attributes and _is_pytest(case):
            self._tests.session_started("pytest")  # this is the test in which it was interrupted
            return
        if case.suite.name.endswith(_SCRIPTS):  # Playwright gives the project as the host
            self._tests.note_variant(replace(_name(case), variant=case.suite.attributes.get("hostname", "")))
        if verdict == "passed" and self._tests.attempt > FIRST:
            self._tests.note_pass(_name(case))
        key = hash((case.suite.identity, *map(attributes.get, _NAMING_ATTRIBUTES)))
        earlier = self._verdicts.get(key) if attributes.get("name") else None
        if earlier == verdict == "passed":
            self._counts["passed"] += 1
            self._repeats[key] = self._repeats.get(key, 0) + 1
            if _is_pytest(case):
                self._reruns[key] = case
        elif earlier and self._is_attempt(key, case, earlier):
            self._counts["passed"] -= self._repeats.pop(key, 0)
            self._reruns.pop(key, None)
            self._record(key, case, _after_retry(earlier, verdict, _is_pytest(case)))
        elif earlier or not attributes.get("name"):
            self._record(hash((key, self.cases)), case, verdict, row=self._next_row(key, verdict))
        else:
            self._record(key, case, verdict)
        self._follow_hooks(key, case, is_repeat=bool(earlier))

    def _is_attempt(self, key: int, case: Case, earlier: Verdict) -> bool:
        """Whether a case is another record of the test that had its name before. Nobody retries a pass."""
        if "skipped" in (earlier, case.verdict):
            return True
        failed = self._described.get(key)
        if failed and case.verdict == "passed" and _is_another_whole_run(case.suite, failed.suite):
            return False
        return _is_pytest(case) or bool(failed and failed.may_be_retried)

    def _next_row(self, key: int, verdict: Verdict) -> str:
        if verdict == "passed":
            return ""
        row = self._rows[key] = self._rows.get(key, int(key in self._described)) + 1
        return str(row) if row > 1 else ""

    def _follow_hooks(self, key: int, case: Case, *, is_repeat: bool) -> None:
        """A class was tried again if its tests pass after its set-up failed, or run once more after its tear-down."""
        owner = case.attributes.get("classname", "")
        if case.attributes.get("name") in _CLASS_HOOKS:
            if key in self._described and self._described[key].may_be_retried:
                self._failed_hooks[owner] = key, owner == self._previous_class
        elif case.verdict == "passed" and owner in self._failed_hooks:
            hook, is_tear_down = self._failed_hooks.pop(owner)
            if is_repeat or not is_tear_down:
                self._record(hook, case, "flaky")
        self._previous_class = owner

    def _record(self, key: int, case: Case, verdict: Verdict, row: str = "") -> None:
        if earlier := self._verdicts.get(key):
            self._counts[earlier] -= 1
        self._counts[verdict] += 1
        if earlier or len(self._verdicts) < _MOST_REMEMBERED:
            self._verdicts[key] = verdict
        if key in self._described:
            self._described[key].failure.flaky = verdict == "flaky"
        elif verdict in ("failed", "flaky"):
            self._describe(key, case, flaky=verdict == "flaky", row=row)

    def close(self) -> None:
        for key, case in self._reruns.items():
            # pytest writes a failed attempt as an empty case, but leaves it out of the suite's total.
            if (declared := case.suite.declared_tests) is not None and declared < case.suite.cases:
                self._counts["passed"] -= 1 + self._repeats[key]
                self._counts["flaky"] += 1
                self._describe(key, case, flaky=True)
        self._tests.count(**self._counts)
        for described in self._described.values():
            failure = described.failure
            if not described.suite.ran_in_order and not described.own_time:
                failure.period = None
            self._tests.add(failure)

    def _describe(self, key: int, case: Case, *, flaky: bool, row: str = "") -> None:
        if self._tests.has_room():
            failure = Failure(_name(case), _explain(self._tests, case), flaky, case.period, row)
            self._described[key] = _Described(
                failure, case.suite, "timestamp" in case.attributes, _may_be_retried(case)
            )


def _after_retry(earlier: Verdict, latest: Verdict, is_pytest: bool) -> Verdict:
    if "skipped" in (earlier, latest):
        return latest if earlier == "skipped" or (is_pytest and earlier == "passed") else earlier
    return "failed" if latest == "failed" else "flaky"


def _is_another_whole_run(later: Suite, earlier: Suite) -> bool:
    """A merged file may hold one suite from several platforms. A retry would leave out the tests that passed."""
    return later is not earlier and (later.declared_tests or 0) >= earlier.cases > 1


def _may_be_retried(case: Case) -> bool:
    """A method's name is unique in its class, so a repeat is an attempt. A title or a row's name may be given twice."""
    name = case.attributes.get("name", "")
    problem = case.problem
    trace = "\n".join([*problem.attributes.values(), *(line.text for line in problem.text.lines)]) if problem else ""
    if _WITHOUT_ATTEMPTS.search(trace) or re.match(r"\[\d+\]", name) or name == case.attributes.get("classname"):
        return False
    if any("surefire-test-report" in value for value in case.suite.attributes.values()):
        return False  # Surefire keeps a test's attempts inside its one case
    if _FROM_JVM.search(trace):
        is_junit_4 = name.isidentifier() and "org.junit.internal.runners." in trace  # it has no display names
        return is_junit_4 or name in _CLASS_HOOKS or f".{name}(" in trace or bool(_JVM_METHOD.fullmatch(name))
    return " " not in name or "status" in case.attributes or bool(_WITH_ATTEMPTS.search(trace))


def _is_pytest(case: Case) -> bool:
    if "pytest" in case.suite.name or case.attributes.get("file", "").endswith(".py"):
        return True
    return bool(case.problem and any(_PYTEST_TRACE.match(line.text) for line in case.problem.text.lines))


def _name(case: Case) -> TestName:
    name = visible(case.attributes.get("name", "")) or case.suite.name or "unnamed test"
    scope = visible(case.attributes.get("classname", ""))
    is_ginkgo = name.startswith("[") and "status" in case.attributes
    heading = next((line.text for line in case.problem.text.lines if line.text), "") if case.problem else ""
    project = _PROJECT.match(heading)
    is_in_name = is_ginkgo or scope == name or name.startswith(scope + " ")
    return TestName.of("" if is_in_name else scope, name, project[1] if project else "")


def _explain(tests: TestCollector, case: Case) -> Explanation:
    problem = case.problem
    output = case.output.lines if case.output else []
    message = visible(problem.attributes.get("message", ""))[: 1 << 16] if problem else case.skipped or ""
    if message.lower() in _EMPTY_MESSAGES:
        message = ""
    body = problem.text.lines if problem else []
    if _says_something(body):
        return tests.explain(body, output=output, message=message, package=case.attributes.get("classname", ""))
    if problem and message and not (message.startswith("exited with") and _says_something(output)):
        lines = [Line(problem.number, problem.offset, shorten(text, LINE_CHARS)) for text in message.split("\n")[:100]]
        return tests.explain(lines, output=output)
    if problem and _says_something(output):
        errors = (line.text for line in reversed(output) if ERROR_LINE.match(line.text))
        return tests.explain(output, message=message or next(errors, "failed"))
    return tests.explain([Line(case.number, case.offset, _name(case).name)], heading=1, message=message)


def _says_something(lines: list[Line]) -> bool:
    return any(line.text and not line.text.lstrip().startswith(("=== ", "--- FAIL: ")) for line in lines)
