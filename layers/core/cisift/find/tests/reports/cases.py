"""Hands a report's test cases to the collector."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from cisift.find.tests.attempts import FIRST
from cisift.find.tests.collector import Failure, TestCollector
from cisift.find.tests.names import TestName
from cisift.find.tests.reasons import is_frame
from cisift.model.result import Line, Period

Verdict = Literal["passed", "failed", "skipped", "flaky"]

_QUALIFIED = re.compile(r"([\w.+]+)\.\w+(?:[(<]|\Z)")  # Shop.CartTests.Rounds(9.5)


class Name(NamedTuple):
    """As the report spells it. Making a `TestName` of every test that passed would take too long."""

    scope: str
    name: str
    variant: str = ""


class Cases:
    def __init__(self, tests: TestCollector) -> None:
        self._tests = tests
        self._namesakes: Counter[Name] = Counter()

    def add(
        self, name: Name, verdict: Verdict, place: Line, lines: Sequence[Line], period: Period | None = None
    ) -> Failure | None:
        """`place` is where the case starts, which is all there is to show of one whose `lines` give no reason."""
        tests = self._tests
        tests.coverage.records += 1
        tests.count(**{verdict: 1})
        tests.note_name(name.name)
        if name.variant:
            tests.note_variant(TestName.of(*name))
        if verdict == "passed" and tests.attempt > FIRST:
            tests.note_pass(TestName.of(*name))
        if verdict in ("passed", "skipped") or not tests.has_room():
            return None
        test = TestName.of(name.scope, name.name or "unnamed test", name.variant)
        if first := next((line.text for line in lines if line.text), None):
            explanation = tests.explain(lines, message="failed" if is_frame(first) else "")
        else:
            explanation = tests.explain([Line(place.number, place.offset, test.name)], heading=1)
        failure = Failure(test, explanation, verdict == "flaky", period, row=str(self._namesakes[name] or ""))
        self._namesakes[name] += 1
        tests.add(failure)
        return failure

    def add_error(self, name: str, place: Line, lines: Sequence[Line]) -> None:
        """One outside any test."""
        self._tests.add_error(name, lines or [Line(place.number, place.offset, "failed")])


def dotnet_name(class_name: str, name: str) -> Name:
    """.NET's runners give a method with or without its class, whose own name may end in its assembly's."""
    class_name = class_name.partition(", ")[0]
    if not class_name and (qualified := _QUALIFIED.match(name)):
        class_name = qualified[1]
    if class_name and name.startswith(f"{class_name}("):  # CartTests("EUR").Rounds, of a fixture with arguments
        arguments, _, method = name.removeprefix(f"{class_name}(").partition(").")
        return Name(class_name, f"{method} [{arguments}]")
    return Name(class_name, name.removeprefix(f"{class_name}."))


def period(start: str, end: str) -> Period | None:
    try:
        times = [datetime.fromisoformat(time) for time in (start, end)]
    except ValueError:
        return None
    first, last = (time.replace(tzinfo=time.tzinfo or UTC).timestamp() for time in times)
    return Period(first, last, zoned=times[0].tzinfo is not None)
