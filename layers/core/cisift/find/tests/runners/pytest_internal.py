"""An error in pytest itself or in a plug-in: a traceback with `INTERNALERROR>` before each line."""

from cisift.find.tests.collector import TestCollector
from cisift.find.tests.printout import Printout
from cisift.model.result import Line

_PREFIX = "INTERNALERROR>"
MARKERS = (_PREFIX,)


class Reader:
    def __init__(self, tests: TestCollector) -> None:
        self._tests = tests
        self._traceback: Printout | None = None

    @property
    def following(self) -> bool:
        return self._traceback is not None

    def read(self, line: Line) -> bool:
        if not line.text.startswith(_PREFIX):
            self.close()
            return False
        self._traceback = self._traceback or Printout()
        self._traceback.add(line.saying(line.text[len(_PREFIX) + 1 :]))
        return True

    def close(self) -> None:
        if self._traceback:
            self._tests.add_error("pytest's internal error", self._traceback.lines)
        self._traceback = None
