"""go test -json: one event a line, with the packages interleaved."""

from datetime import datetime
from typing import Any

import orjson

from cisift.find.tests.collector import Capped, TestCollector
from cisift.find.tests.printout import Printout
from cisift.find.tests.runners.gopackage import Package, starts_a_crash
from cisift.model.result import Line, Period

MARKERS = (r'\{"Time":"[^"\n]{20,40}","Action":"', r'\{"Action":"', r'\{"ImportPath":"')

_MOST_PACKAGES = 5000
_FRAMING = ("# ", "PASS", "FAIL", "ok  \t", "coverage: ")


class Reader:
    following = False

    def __init__(self, tests: TestCollector) -> None:
        self._tests = tests
        self._packages: dict[str, Package] = {}
        self._output: dict[str, Printout] = Capped()  # by package: what the compiler says, and what no test does

    def read(self, line: Line) -> bool:
        try:
            event = orjson.loads(line.text)
        except orjson.JSONDecodeError:
            return False
        name, test, action = (str(event.get(key, "")) for key in ("Package", "Test", "Action"))
        text = str(event.get("Output", "")).rstrip().replace("\n", " ")
        if action in ("output", "build-output") and not test and not text.startswith(_FRAMING):
            self._remember(str(event.get("ImportPath", name)), line.saying(text))
        if action == "build-fail":  # since Go 1.24
            self._blame(str(event.get("ImportPath")), "did not build")
        if action.startswith("build-"):
            return True
        if name not in self._packages:
            if not name or len(self._packages) >= _MOST_PACKAGES:
                return False
            self._packages[name] = Package(self._tests)
        package = self._packages[name]
        if action == "run":
            package.start(test, line.saying(f"=== RUN   {test}"))
        elif action == "output":
            if starts_a_crash(text):
                package.crash(test, line.saying(text))
            elif not text.startswith(("=== ", "FAIL\t")):
                package.say(test, line.saying(text))
        elif action in ("pass", "fail", "skip") and test:
            package.end(test, action, _period(event) if action == "fail" else None)
        elif action in ("pass", "fail"):
            if not package.close(name, failed=action == "fail"):
                self._blame(name, "failed outside any test")
            self._output.pop(name, None)
        return True

    def close(self) -> None:
        for name, package in self._packages.items():
            package.abandon(name)

    def _remember(self, package: str, line: Line) -> None:
        output = self._output[package] = self._output.get(package) or Printout()
        output.add(line)

    def _blame(self, package: str, how: str) -> None:
        if output := self._output.pop(package, None):
            self._tests.add_error(f"{package.partition(' ')[0]} {how}", output.lines)


def _period(event: dict[str, Any]) -> Period | None:
    try:
        end = datetime.fromisoformat(event["Time"]).timestamp()
        return Period(end - float(event.get("Elapsed", 0)), end)
    except (KeyError, TypeError, ValueError):
        return None
