"""pytest's ids for tests, such as `tests/test_cart.py::TestCart::test_adds[2]`, and which of them are running."""

import re

from cisift.find.tests.collector import Capped
from cisift.find.tests.names import TestName
from cisift.find.tests.printout import Printout
from cisift.match.locations import repository_path
from cisift.match.regex import regex
from cisift.model.result import Line

NODE = r"[^\s:]++(?:::[^\s\[]++(?:\[.*?\](?= - | [A-Z]|$))?)?"
STOP_MARKERS = (
    r"\S+\.py(?: [.FEsxX]*)?$",  # a file's line of progress that never got its percentage
    r".*(?:\+\+\+\+\+ Timeout \+{5}|Fatal Python error: )",
)

_STARTED = regex(rf"(?=[^\s:]++(?<=\.py)(?:::|(?: [.FEsxX]*+)?$))({NODE})")
_VERDICT = regex(
    r"""(?:^|\ ) (?:PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|RERUN)
        (?:\ \(.*\))? (?:\ +\[[^\]]*\])* $   # SKIPPED (no carrier) [0.1s] [ 50%]
      | \[\ *\d+%\] $
    """,
    re.VERBOSE,
)
_WORKERS_VERDICT = regex(rf"\[gw\d+\] (?:\[[ \d/%]+\] )?[A-Z]+ ({NODE})")
_CRASH = regex(r"\+{5} Timeout \+{5}|Fatal Python error: ")
_INTERRUPTION = regex(r"!+ (?:KeyboardInterrupt|\S*Exit: )")
_TEST_FRAME = regex(r'\s*+File "([^"]+)", line \d+,? in (test\w*)$')
_STACK_DUMP = ("  ", "~~~", "+++", "Thread 0x", "Current thread 0x", "Extension modules: ")


class RunningTests:
    """The tests that have begun and have no verdict yet. Under xdist there are several."""

    def __init__(self) -> None:
        self._started: dict[str, Line] = Capped()
        self._output = Printout()  # since the latest began
        self._has_workers = self._crashed = False
        self._interruption: Line | None = None

    @property
    def following(self) -> bool:
        return bool(self._started or self._crashed)

    def read(self, line: Line, *, in_progress: bool) -> bool:
        """Returns whether the line tells of a crash or an interruption."""
        text = line.text
        if text.startswith("!") and _INTERRUPTION.match(text):
            self._interruption = line
            return True
        if not in_progress or not text:
            return False
        if text.startswith("[gw") and (ended := _WORKERS_VERDICT.match(text)):
            self._started.pop(ended[1], None)
            self._has_workers, self._crashed = True, False
        elif _VERDICT.search(text) and not self._has_workers:
            self._started, self._crashed = Capped(), False
        elif not self._crashed and (started := _STARTED.match(text)):
            self._started[started[1]], self._output = line, Printout()
        else:
            self._output.add(line)
        is_crash = bool(_CRASH.search(text))
        self._crashed |= is_crash
        return is_crash or (self._crashed and text.startswith(_STACK_DUMP))

    def stopped(self, *, has_totals: bool) -> tuple[TestName, list[Line]] | None:
        """The test in which the session stopped early, with what was printed since it began."""
        if not self._interruption and (has_totals or not self.following):
            return None
        # Of several workers' tests, the one that began first is the likeliest to hang.
        node, start = next(
            iter(self._started.items()) if self._has_workers else reversed(self._started.items()), ("", None)
        )
        lines = [line for line in (start, *self._output.lines, self._interruption) if line]
        frames = [frame for line in lines if self._crashed and (frame := _TEST_FRAME.match(line.text))]
        if frames and "::" not in node:
            node = f"{repository_path(frames[-1][1])}::{frames[-1][2]}"
        return name_of(node) if "::" in node else TestName.of("", node or "pytest"), lines


def title_of_node(node: str) -> str:
    """As in the heading of its failure."""
    path, bracket, parameters = node.partition("[")
    return (".".join(path.split("::")[1:]) or path) + bracket + parameters


def guessed_node(file: str, title: str) -> str:
    path, bracket, parameters = title.partition("[")
    return f"{file}::{path.replace('.', '::')}{bracket}{parameters}"


def name_of(node: str) -> TestName:
    """The same parts as in pytest's JUnit file."""
    path, bracket, parameters = node.partition("[")
    file, *names = path.split("::")
    module = file.removesuffix(".py").replace("\\", "/").replace("/", ".")
    *scope, name = module, *names
    return TestName.of(".".join(scope), name + bracket + parameters)
