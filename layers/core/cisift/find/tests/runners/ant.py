"""Ant's JUnit task: a block for each failed test. Its totals are worded like Surefire's, whose reader counts them."""

import re

from msgspec import Struct

from cisift.find.tests.collector import Failure, TestCollector
from cisift.find.tests.names import TestName
from cisift.find.tests.printout import Printout
from cisift.match.regex import regex
from cisift.model.result import Line

MARKERS = (r"(?: *\[junit\] )?(?:Testsuite|Testcase): \S",)

_TASK = regex(r" *\[junit\] ?")
_TEST = regex(
    r"""Testcase:\ (?: (?P<brief>.+) \( (?P<owner>[\w.$]+) \):\s+ (?:FAILED|Caused\ an\ ERROR)  # formatter "brief"
                     | (?P<plain>.+) \ took\ [\d.,]+\ sec                                      # formatter "plain"
                   )$""",
    re.VERBOSE,
)


class _Case(Struct):
    test: TestName
    printout: Printout
    has_failed: bool


class Reader:
    def __init__(self, tests: TestCollector) -> None:
        self._tests = tests
        self._suite = ""
        self._case: _Case | None = None
        self._has_frames = False

    @property
    def following(self) -> bool:
        return self._case is not None

    def read(self, line: Line) -> bool:
        text = _TASK.sub("", line.text, 1)
        case = self._case
        if text.startswith(("Testsuite: ", "Testcase: ")):
            self.close()
            if found := _TEST.match(text):
                test = TestName.of(found["owner"] or self._suite, found["brief"] or found["plain"])
                self._case = _Case(test, Printout([line]), has_failed=bool(found["brief"]))
            elif text.startswith("Testsuite: "):
                self._suite = text.removeprefix("Testsuite: ")
        elif case and not case.has_failed and text.strip() in ("FAILED", "Caused an ERROR"):
            case.has_failed = True
        elif case and case.has_failed and (text or not self._has_frames):
            case.printout.add(Line(line.number, line.offset, text))
            self._has_frames |= text.startswith("\tat ")
        else:
            self.close()
        return self._case is not None

    def close(self) -> None:
        case, self._case, self._has_frames = self._case, None, False
        if case and case.has_failed:
            explanation = self._tests.explain(case.printout.lines, heading=1, package=case.test.scope)
            self._tests.add(Failure(case.test, explanation))
