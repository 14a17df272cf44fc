"""cargo test: for each test binary a line a test, the output of the failed ones, and the totals."""

import re

from cisift.find.tests.collector import Capped, Failure, TestCollector
from cisift.find.tests.explanation import Explanation
from cisift.find.tests.names import TestName
from cisift.find.tests.printout import Printout
from cisift.find.tests.runners import read_totals
from cisift.match.regex import regex
from cisift.model.result import Line

MARKERS = (r"running \d+ tests?$", "test result: ")

_START = regex(r"running \d+ tests?$")
_FAILED = regex(r"test (.+?)(?: - should panic)? \.\.\. FAILED$")
_OUTPUT = regex(r"---- (.+) stdout ----$")
_RUNNING = regex(
    r"""test\ (\S+)\ (?: \.\.\.$ | has\ been\ running\ for\ over )
      | (?:test\ \S+\ \.\.\.\ )? thread\ '([^']+)'\ (?:\(\d+\)\ )? has\ overflowed
    """,
    re.VERBOSE,
)
_PANIC = regex(r"(?:test \S+ \.\.\. )?thread '([^']+)' (?:\(\d+\) )?panicked at ")


class Reader:
    def __init__(self, tests: TestCollector) -> None:
        self.following = False
        self._tests = tests
        self._failed: dict[str, Line] = Capped()
        self._explained: dict[str, Explanation] = Capped()
        self._output: tuple[str, Printout] | None = None
        self._captured = False  # with --nocapture a panic is printed at once, and known by its thread's name
        self._in_list = False
        self._running: tuple[str, Printout] | None = None

    def read(self, line: Line) -> bool:
        text = line.text
        self._watch_running(line)
        if text.startswith("test result: "):
            self._tests.session_ended("cargo test")
            self._running = None
            totals = read_totals(text)
            self._tests.count(passed=totals["passed"], skipped=totals["ignored"])
            self._end_binary(totals["failed"])
        elif _START.match(text):
            self.close()
            self._tests.session_started("cargo test")
            self.following = True
        elif text.startswith("  process didn't exit successfully: ") and not self._captured:
            self._tests.runner_failed("a Rust test binary died")
            is_explained = self._running is not None
            self.close()
            return is_explained
        elif found := _OUTPUT.match(text) or (not self._captured and _PANIC.match(text)):
            self._end_output()
            self._output, self._in_list = (found[1], Printout([line])), False
            self._captured = text.startswith("-")
        elif text in ("failures:", "successes:"):
            self._end_output()
            self._in_list = text == "failures:"
        elif text.startswith("test ") and not self._captured:
            self._end_output()
            if text.endswith("FAILED") and (found := _FAILED.match(text)):
                self._failed[found[1]] = line
        elif self._output:
            self._output[1].add(line)
        elif self._in_list and text.startswith("    "):
            self._failed[text.strip()] = self._failed.get(text.strip(), line)
        else:
            return bool(self._running) and ("overflow" in text or text == "Caused by:")
        return True

    def close(self) -> None:
        if self._running:
            self._tests.was_running(TestName.of("", self._running[0]), self._running[1].lines)
        self._running = None
        self._end_binary(len(self._failed))

    def _watch_running(self, line: Line) -> None:
        if found := _RUNNING.match(line.text):
            self._running = found[1] or found[2], Printout([line])
        elif self._running and (line.text in ("ok", "FAILED") or line.text.startswith(f"test {self._running[0]} ... ")):
            self._running = None
        elif self._running:
            self._running[1].add(line)

    def _end_output(self) -> None:
        if self._output:
            name, output = self._output
            self._explained[name] = self._tests.explain(output.lines, heading=int(self._captured))
        self._output = None

    def _end_binary(self, failed: int) -> None:
        self._end_output()
        self._tests.count(failed=failed)
        for name, line in self._failed.items():
            explanation = self._explained.get(name) or self._tests.explain([line], heading=1)
            self._tests.add(Failure(TestName.of("", name), explanation))
        self._failed, self._explained = Capped(), Capped()
        self.following = self._captured = self._in_list = False
