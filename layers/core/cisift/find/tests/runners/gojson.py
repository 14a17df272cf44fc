"""go test -json: one event a line, with the packages interleaved."""

from dataclasses import replace
from datetime import datetime
from typing import Any

import orjson

from cisift.find.tests.collector import Capped, TestCollector
from cisift.find.tests.printout import Printout
from cisift.find.tests.runners.gopackage import Package
from cisift.model.result import Line, Period

MARKERS = (r'\{"Time":"[^"\n]{20,40}","Action":"', r'\{"Action":"', r'\{"ImportPath":"')

_MOST_PACKAGES = 5000


class Reader:
    following = False

    def __init__(self, tests: TestCollector) -> None:
        self._tests = tests
        self._packages: dict[str, Package] = {}
        self._compiler_output: dict[str, Printout] = Capped()
        self._unbuilt = False

    def read(self, line: Line) -> bool:
        try:
            event = orjson.loads(line.text)
        except orjson.JSONDecodeError:
            return False
        name, test, action = (str(event.get(key, "")) for key in ("Package", "Test", "Action"))
        text = str(event.get("Output", "")).rstrip().replace("\n", " ")
        if action.startswith("build-"):
            self._read_build(str(event.get("ImportPath", "")), action, replace(line, text=text))
            return True
        if self._unbuilt and ("FailedBuild" in event or text.endswith((" [build failed]", " [setup failed]"))):
            return True
        if name not in self._packages:
            if not name or len(self._packages) >= _MOST_PACKAGES:
                return False
            self._packages[name] = Package(self._tests)
        package = self._packages[name]
        if action == "run":
            package.start(test, replace(line, text=f"=== RUN   {test}"))
        elif action == "output":
            if text.startswith(("panic: ", "fatal error: ")):
                package.crash(test, replace(line, text=text))
            elif not text.startswith(("=== ", "FAIL\t")):
                package.say(test, replace(line, text=text))
        elif action in ("pass", "fail", "skip") and test:
            package.end(test, action, _period(event) if action == "fail" else None)
        elif action in ("pass", "fail"):
            package.close(name, failed=action == "fail")
        return bool(test)

    def close(self) -> None:
        for name, package in self._packages.items():
            package.abandon(name)

    def _read_build(self, target: str, action: str, line: Line) -> None:
        """Since Go 1.24, the compiler's errors are events too."""
        output = self._compiler_output.pop(target, None) or Printout()
        if action == "build-output":
            output.add(line)
            self._compiler_output[target] = output
        elif lines := output.lines:
            self._unbuilt = True
            heading = int(len(lines) > 1 and lines[0].text.startswith("# "))
            self._tests.add_error(f"{target.partition(' ')[0]} did not build", lines, heading=heading)


def _period(event: dict[str, Any]) -> Period | None:
    try:
        end = datetime.fromisoformat(event["Time"]).timestamp()
        return Period(end - float(event.get("Elapsed", 0)), end)
    except (KeyError, TypeError, ValueError):
        return None
