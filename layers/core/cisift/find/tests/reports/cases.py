"""Hands a report's test cases to the collector."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

from cisift.find.tests.collector import Failure, TestCollector
from cisift.find.tests.names import TestName
from cisift.find.tests.reasons import is_frame
from cisift.model.result import Line, Period

Verdict = Literal["passed", "failed", "skipped", "flaky"]

_QUALIFIED = re.compile(r"([\w.+]+)\.\w+(?:[(<]|\Z)")  # Shop.CartTests.Rounds(9.5)


def count(tests: TestCollector, verdict: Verdict) -> bool:
    """Returns whether the case is worth describing."""
    tests.coverage.records += 1
    tests.count(**{verdict: 1})
    return verdict in ("failed", "flaky") and tests.has_room()


def failure(tests: TestCollector, name: TestName, place: Line, lines: Sequence[Line]) -> Failure:
    """`place` is where the case starts, which is all there is to show of one that gives no reason."""
    if first := next((line.text for line in lines if line.text), None):
        return Failure(name, tests.explain(lines, message="failed" if is_frame(first) else ""))
    return Failure(name, tests.explain([Line(place.number, place.offset, name.name)], heading=1))


def dotnet_name(class_name: str, name: str) -> TestName:
    """.NET's runners give a method with or without its class, whose own name may end in its assembly's."""
    class_name = class_name.partition(", ")[0]
    if not class_name and (qualified := _QUALIFIED.match(name)):
        class_name = qualified[1]
    method = name.removeprefix(class_name)
    if class_name and method.startswith("("):  # CartTests("EUR").Rounds, of a fixture with arguments
        arguments, _, method = method[1:].partition(").")
        return TestName.of(class_name, f"{method} [{arguments}]")
    return TestName.of(class_name, name.removeprefix(f"{class_name}.") or "unnamed test")


def period(start: str | None, end: str | None) -> Period | None:
    try:
        times = [datetime.fromisoformat(time or "") for time in (start, end)]
    except ValueError:
        return None
    first, last = (time.replace(tzinfo=time.tzinfo or UTC).timestamp() for time in times)
    return Period(first, last, zoned=times[0].tzinfo is not None)
