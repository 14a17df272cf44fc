"""Playwright: a numbered block for each test that failed an attempt, then the totals, which list them by verdict."""

import re

from cisift.find.tests.collector import Capped, Failure, TestCollector
from cisift.find.tests.names import TestName
from cisift.find.tests.printout import Printout
from cisift.match.regex import regex
from cisift.model.result import Line

MARKERS = (
    r"Running \d+ tests? using \d+ worker",
    r"  \d+\) (?:\[.+\] › )?\S+:\d+:\d+ › ",
    r"  (?:✓|✘|ok|x|-) +\d+ \[.+\] › \S+:\d+:\d+ › ",
    r"  \d+ (?:(?:failed|flaky|interrupted|skipped|did not run)$|passed \(\d)",
)

_TEST = regex(
    r"""(?: \ \ (?P<number>\d+)\)\  | \ {4} )       #   2) [firefox] › e2e/cart.spec.ts:9:3 › cart › adds ─────
        (?: \[ (?P<project>.+?) \] \ ›\  )? (?P<file>\S+?) : (?P<place>\d+:\d+) \ ›\  (?P<title>.*[^─\ ])
    """,
    re.VERBOSE,
)
_RESULT = regex(
    r"""\ \ (?:✓|✘|ok|x|-) \ ++ \d++ \ \[ (?P<project>.+?) \] \ ›\    #   ✓  3 [webkit] › cart.spec.ts:9:3 › adds (45ms)
        (?P<file>\S+?) :\d+:\d+ \ ›\  (?P<title>.*?) (?:\ \(retry\ \#\d+\))? (?:\ \([\d.]+m?[smh]\))? $
    """,
    re.VERBOSE,
)
_TOTAL = regex(r"  (\d{1,9}) (failed|flaky|interrupted|skipped|did not run|passed|errors? w\w+ not a part)\b")


class Reader:
    def __init__(self, tests: TestCollector) -> None:
        self._tests = tests
        self._block: tuple[re.Match[str], Printout] | None = None
        self._in_retry = False
        self._explained: dict[tuple[str, str], list[Failure]] = Capped()  # by project and place
        self._totals: dict[str, int] = {}
        self._listed: list[Failure] = []
        self._in_session = False

    @property
    def following(self) -> bool:
        return bool(self._block or self._totals)

    def read(self, line: Line) -> bool:
        text = line.text
        test, total = _TEST.match(text), _TOTAL.match(text)
        if result := _RESULT.match(text):
            self._tests.note_variant(TestName.of(result["file"], result["title"], result["project"]))
        if total and (self._in_session or self._totals or total[2] == "passed"):
            self._end_block()
            self._totals[total[2].split()[0].removesuffix("s")] = int(total[1])
        elif self._totals:
            if not test:
                self.close()
                return False
            self._list(test, line)
        elif test and test["number"]:
            self._end_block()
            self._block, self._in_retry, self._in_session = (test, Printout([line])), False, True
        elif text.startswith("Running "):
            self.close()
            self._in_session = True
            self._tests.session_started("Playwright")
        elif self._block and not text[:4].strip():
            self._in_retry |= text.startswith("    Retry #")
            if not self._in_retry:
                self._block[1].add(line)
        else:
            self._end_block()
            return False
        return True

    def close(self) -> None:
        self._end_block()
        totals = self._totals
        failures = self._listed
        if not failures and (not totals or "failed" in totals):  # the closing list is missing
            failures = [blocks[0] for blocks in self._explained.values()]
        if totals:
            self._tests.session_ended("Playwright")
        if not totals.get("failed") and totals.keys() & {"interrupted", "did", "error"}:
            self._tests.runner_failed("Playwright stopped early, or met an error outside any test")
        self._tests.count(
            passed=totals.get("passed", 0),
            failed=totals.get("failed", 0) if totals else len(failures),
            skipped=sum(totals.get(word, 0) for word in ("skipped", "interrupted", "did")),
            flaky=totals.get("flaky", 0),
        )
        for failure in failures:
            self._tests.add(failure)
        self._explained, self._totals, self._listed, self._in_session = Capped(), {}, [], False

    def _end_block(self) -> None:
        if self._block and self._tests.has_room():
            test, printout = self._block
            self._explained.setdefault(_place(test), []).append(self._failure(test, printout.lines))
        self._block = None

    def _list(self, test: re.Match[str], line: Line) -> None:
        """A block's heading can name the step that failed after the test's title, so the list has the true names."""
        verdict = next(reversed(self._totals))
        if verdict in ("failed", "flaky") and self._tests.has_room():
            failure = self._failure(test, [line])
            blocks = self._explained.get(_place(test), [])
            own = [block for block in blocks if f"{block.test.name} › ".startswith(f"{failure.test.name} › ")]
            failure.explanation = (own or [failure])[0].explanation
            failure.flaky = verdict == "flaky"
            self._listed.append(failure)

    def _failure(self, test: re.Match[str], lines: list[Line]) -> Failure:
        name = TestName.of(test["file"], test["title"], test["project"] or "")
        self._tests.note_variant(name)
        return Failure(name, self._tests.explain(lines, heading=1))


def _place(test: re.Match[str]) -> tuple[str, str]:
    return test["project"], f"{test['file']}:{test['place']}"
