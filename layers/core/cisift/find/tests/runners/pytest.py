"""pytest: a section for each failure, a summary that gives their full ids, and a line of totals."""

import re
from collections import Counter

from msgspec import Struct, field

from cisift.find.tests.collector import MOST_FAILURES, Failure, TestCollector
from cisift.find.tests.explanation import Explanation, spans
from cisift.find.tests.printout import Printout
from cisift.find.tests.runners import read_totals
from cisift.find.tests.runners.pytest_nodes import (
    NODE,
    STOP_MARKERS,
    RunningTests,
    guessed_node,
    name_of,
    title_of_node,
)
from cisift.match.regex import regex
from cisift.model.result import Line

MARKERS = (
    "=+ .* =+$",
    "_+ (?:[^_]|_[^ ]).* _+$",
    "-+ (?:Captured |coverage: |[Gg]enerated )",
    "!+ .* !+$",
    r"[1-9]\d* (?:failed|passed|skipped|xfailed|xpassed|errors?)(?:,| in )",
    r"(?:FAILED|ERROR|RERUN) (?:\S+ )?[^\s:]+\.py::",
    r"\[gw\d+\] .*(?:FAILED|ERROR|RERUN) ",
    r"[^\s:]+\.py::\S+(?:$| (?:[^PSX]|P[^A]|S[^K]|X[^FP]))",  # anything but PASSED, SKIPPED, XFAIL or XPASS
    r"(?:\S+\.py )?[.FEsxX]*R[.RFEsxX]*(?: +\[.*)?$",  # progress with a rerun
    *STOP_MARKERS,
)

_MOST_OUTPUTS = 50  # captured output only ties a test to services, and is most of a large log
_START = "test session starts"
_OWN_BANNER = regex(
    r"""(?: test\ session\ starts | FAILURES | ERRORS | short\ test\ summary\ info ) $
      | no\ tests\ ran | \d.*\ in\ [\d.]+\ ?s   # 5 passed in 0.1s
    """,
    re.VERBOSE,
)
_LAST_BANNER = regex(r"no tests ran|.* in [\d.]+s\b")
_BANNER = regex(r"=++ (.*) =+$")
_TOTALS = regex(
    r"""(?:=++\ )? ( (?: \d++\ [a-z\ -]++ (?:,\ |(?<=\ in\ )) )++ )   # === 1 failed, 9 passed in
        [\d.]++ (?:s|\ seconds) (?:\ \([\d:]+\))? (?:\ =+)? $          # 75.20s (0:01:15) ===
    """,
    re.VERBOSE,
)
_HEADING = regex(r"_++ (?!_ )(?:ERROR (?:at (\w+) of|collecting) )?(.*\S) _+$")
_CAPTURED = regex(r"-++ Captured ")
_REPORT = regex(r"-++ (?:coverage: |[Gg]enerated )")
_VERDICT = r"(FAILED|ERROR|RERUN|PASSED)"
_TOOK = r"(?: \[[\d.]++s\])?"  # a plug-in may add it
_VERDICT_FIRST = regex(rf"(?:\[gw\d+\] (?:\[[ \d/%]+\] )?)?{_VERDICT}{_TOOK} ({NODE})(?: - (.*))?$")
_VERDICT_LAST = regex(rf"({NODE}) {_VERDICT}{_TOOK}(?: +\[[ \d/%]+\])?$")
_PROGRESS = regex(r"(?:\S+\.py )?([.RFEsxX]++)(?: +\[[ \d]+%\])?$")
_SUBTEST = regex(r"([\w.]++(?:\[[^\]]*+\])?) [\[(]")  # test_rate (region='fr'), which its JUnit file lacks
_CRASHED = regex(r"worker '\w+' crashed while running '(.+)'$")
_FRAME = regex(r'(?:\s+File ")?([^\s:"]++)(?::\d+:|", line)')


class _Section(Struct):
    title: str
    phase: str | None
    trace: Printout
    output: Printout | None = None


class _Explained(Struct):
    title: str
    phase: str | None
    file: str
    explanation: Explanation


class _Session(Struct):
    part: str = ""
    running: RunningTests = field(default_factory=RunningTests)
    nested: int = 0  # sessions that a test ran itself, shown in its captured output
    section: _Section | None = None
    explained: list[_Explained] = []
    failed: dict[str, tuple[Line, str]] = {}  # by node id
    failed_in_call: set[str] = set()  # by title
    rerun: dict[str, Line] = {}
    unnamed_flakes: int = 0
    run_again: set[str] = set()  # of those that failed in an earlier session
    only_last_failed: bool = False


class Reader:
    def __init__(self, tests: TestCollector) -> None:
        self._tests = tests
        self._session = _Session()
        self._earlier: dict[str, list[Failure]] = {}  # by node id: the failures since the last full session
        self._full_size = 0
        self._reported: set[str] = set()

    @property
    def following(self) -> bool:
        """While tests pass there is nothing to read, unless they may be reruns."""
        session = self._session
        if session.part in ("", _START) or session.part.startswith("slowest "):
            return session.running.following or bool(session.part and self._earlier)
        return True

    @property
    def printout(self) -> Printout | None:
        section = self._session.section
        return (section.output or section.trace) if section else None

    def read(self, line: Line) -> bool:
        session, text = self._session, line.text
        banner = _BANNER.match(text) if text.startswith("=") else None
        if banner and not session.part and not _OWN_BANNER.match(banner[1]):
            return False
        totals = _TOTALS.match(text) if banner or text[:1].isdigit() else None
        starts = bool(banner and banner[1] == _START)
        ends = bool(totals or (banner and _LAST_BANNER.match(banner[1])))
        if session.section and session.section.output and (starts or session.nested):
            session.nested += starts - ends
            session.section.output.add(line)
        elif ends:
            self._tests.session_ended("pytest")
            self._end_session(read_totals(totals[1]) if totals else Counter())
        elif banner:
            self._end_section()
            if starts:
                self._end_session(None)
                self._tests.session_started("pytest")
            self._session.part = banner[1]
        elif session.part in ("FAILURES", "ERRORS") and not (text.startswith("!") and text.endswith("!")):
            self._read_section(line)
            return session.section is not None
        else:
            is_stop = session.running.read(line, in_progress=session.part == _START)
            return self._read_verdict(line) or is_stop or session.part in ("warnings summary", "RERUNS")
        return True

    def close(self) -> None:
        self._end_session(None)

    def _read_section(self, line: Line) -> None:
        section = self._session.section
        if heading := _HEADING.match(line.text):
            self._end_section()
            self._session.section = _Section(heading[2], heading[1], Printout([line]))
        elif _REPORT.match(line.text):
            self._end_section()
        elif section:
            if not section.output and _CAPTURED.match(line.text):
                section.output = Printout() if len(self._session.explained) < _MOST_OUTPUTS else Printout(end_lines=1)
            (section.output or section.trace).add(line)

    def _read_verdict(self, line: Line) -> bool:
        session, text = self._session, line.text
        if "R" in text and (progress := _PROGRESS.match(text)):
            session.unnamed_flakes += progress[1].count("R.")
        if self._earlier and text.startswith("run-last-failure: rerun previous"):
            session.only_last_failed = "first" not in text
        if (first_word := text.partition(" ")[0]) in self._earlier:  # its verdict may come after its output
            session.run_again.add(first_word)
        words = ("FAILED" in text or "ERROR" in text or "RERUN" in text) or (self._earlier and "PASSED" in text)
        if words and (found := _VERDICT_FIRST.match(text)):
            verdict, node, message = found.groups("")
        elif words and (found := _VERDICT_LAST.match(text)):
            (node, verdict), message = found.groups(), ""
        else:
            return False
        if "::" not in node and not (node.endswith(".py") and session.part == "short test summary info"):
            return False
        is_repeat = not session.part and node in self._reported  # a script prints the summary again
        if verdict == "PASSED":
            session.run_again.update(self._earlier.keys() & {node})
        elif not is_repeat and max(len(session.failed), len(session.rerun)) < MOST_FAILURES:
            _note_verdict(session, verdict, node, line, message)
        return True

    def _end_section(self) -> None:
        session = self._session
        section, session.section = session.section, None
        if section and self._tests.has_room():
            lines = section.trace.lines
            files = (found[1] for line in lines if ".py" in line.text and (found := _FRAME.match(line.text)))
            file = next((file for file in files if file.endswith(".py") and "site-packages" not in file), "")
            output = section.output.lines if section.output else []
            explanation = self._tests.explain(lines, heading=1, output=output)
            # xdist heads the crash of a worker with the file alone.
            crashed = next((found for line in lines[:4] if (found := _CRASHED.match(line.text))), None)
            title = title_of_node(crashed[1]) if crashed else _without_subtest(section.title)
            session.explained.append(_Explained(title, section.phase, file, explanation))

    def _end_session(self, totals: Counter[str] | None) -> None:
        self._end_section()
        session, self._session = self._session, _Session()
        if (session.part or totals is not None) and (stopped := session.running.stopped(has_totals=totals is not None)):
            self._tests.was_running(*stopped)
        by_node = self._failures(session)
        failures = list(by_node.values())
        flakes = {node: line for node, line in session.rerun.items() if node not in session.failed}
        if totals is None:  # killed or cut off, so a rerun may not have ended
            self._tests.count(failed=len(failures))
        else:
            self._count(session, totals, max(len(flakes), session.unnamed_flakes))
            self._settle_reruns(session, totals, by_node)
            for node, line in flakes.items():
                failures.append(Failure(name_of(node), self._tests.explain([line], heading=1), flaky=True))
        if self._tests.has_room():
            self._reported.update(by_node)
        for failure in failures:
            self._tests.add(failure)

    def _settle_reruns(self, session: _Session, totals: Counter[str], failures: dict[str, Failure]) -> None:
        """A session of no more tests than had failed is their rerun. A full one may be for another interpreter."""
        size = totals["passed"] + totals["failed"] + totals["error"] + totals["errors"]
        if size > len(self._earlier) or (size >= self._full_size and not totals["deselected"]):
            self._earlier, self._full_size = {}, size + totals["deselected"]
        else:
            passed = (self._earlier.keys() if session.only_last_failed else session.run_again) - failures.keys()
            for node in passed if len(passed) <= totals["passed"] else ():
                first, *reruns = self._earlier.pop(node)
                self._tests.passed_on_retry([first])
                for rerun in reruns:  # these were never counted
                    rerun.flaky = True
            self._tests.counts.failed -= min(len(failures.keys() & self._earlier), self._tests.counts.failed)
        for node, failure in failures.items():
            if self._tests.has_room():
                self._earlier.setdefault(node, []).append(failure)

    def _count(self, session: _Session, totals: Counter[str], flaky: int) -> None:
        """pytest counts a test that breaks in teardown twice: as it ended, and as an error."""
        failed = session.failed_in_call | {each.title for each in session.explained if each.phase != "teardown"}
        teardowns = [each.title for each in session.explained if each.phase == "teardown"]
        failed_twice = sum(title in failed for title in teardowns)
        self._tests.count(
            passed=totals["passed"] + totals["xpassed"] - flaky - (len(teardowns) - failed_twice),
            failed=totals["failed"] + totals["error"] + totals["errors"] - failed_twice,
            skipped=totals["skipped"] + totals["xfailed"],
            flaky=flaky,
        )

    def _failures(self, session: _Session) -> dict[str, Failure]:
        """Sections have the cause and the summary has the id; either may be missing."""
        nodes: dict[str, list[str]] = {}
        for node in session.failed:
            nodes.setdefault(title_of_node(node), []).append(node)
        found: dict[str, Explanation] = {}
        for each in sorted(session.explained, key=lambda each: each.phase == "teardown"):
            title = each.title.removeprefix("[doctest] ")
            named = nodes.get(title) or [title if title.endswith(".py") else guessed_node(each.file, title)]
            node = min(named, key=lambda node: (node in found, not node.startswith(each.file)))
            found.setdefault(node, each.explanation)
        for node, (line, message) in session.failed.items():
            if node not in found:
                found[node] = self._tests.explain([line], heading=1, message=message)
            elif not any(span.first_line <= line.number <= span.last_line for span in found[node].evidence):
                found[node].evidence[1:1] = spans(
                    self._tests.coverage.name, [line]
                )  # it has the id to rerun the test by
        return {node: Failure(name_of(node), explanation) for node, explanation in found.items()}


def _without_subtest(title: str) -> str:
    return found[1] if (found := _SUBTEST.match(title)) else title


def _note_verdict(session: _Session, verdict: str, node: str, line: Line, message: str) -> None:
    if verdict == "FAILED":
        session.failed_in_call.add(title_of_node(node))
    if verdict == "RERUN":
        session.rerun.setdefault(node, line)
    elif not session.failed.get(node, (line, ""))[1]:
        session.failed[node] = line, message
