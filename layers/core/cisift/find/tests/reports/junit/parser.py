"""Streams test cases out of JUnit XML, and reads on at the next case where the XML is broken."""

import re
from collections.abc import Callable
from xml.parsers import expat

from cisift.find.tests.reports import PROLOG
from cisift.find.tests.reports.junit.elements import Case, Problem, Suite, seconds
from cisift.find.tests.reports.xml_text import LONGEST_TAG, SAFE_PROLOG, Piece, Text
from cisift.model.result import Line

_FILE_PROLOG = re.compile(PROLOG.encode(), re.DOTALL)
_RESUME = re.compile(rb"<(?:\w{1,5}:)?test(?:suites?|case)[\s>/]")
_PROBLEM = re.compile(rb"<(?:failure|error)[\s>/]")
_SUITES = {"testsuites", "testsuite"}
_PROBLEMS = {"failure", "error", "flakyFailure", "flakyError", "rerunFailure", "rerunError"}
_FAILURE_TOTALS = ("failures", "errors")
_OUTPUTS = {"system-out", "system-err"}
_DEEPEST = 100


class _UnreadableError(Exception):
    pass


class Parser:
    def __init__(self, deliver: Callable[[Case], None], wants_text: Callable[[], bool]) -> None:
        self.declared_failure: Line | None = None  # a suite whose totals have one
        self._deliver = deliver
        self._wants_text = wants_text
        self._expat: expat.XMLParserType | None = None
        self._piece = Piece(b"", 1, 0, "utf-8")
        self._piece_index = 0  # where the piece starts, by the parser's count of bytes
        self._first_line = 0  # where the parser started
        self._counted = (0, 0)  # a position in the piece, and the newlines before it
        self._open: list[str] = []
        self._suites: list[Suite] = []
        self._case: Case | None = None
        self._previous: Case | None = None  # held back, since Bazel puts a case's output after it
        self._text: Text | None = None
        self._text_depth = 0
        self._damage: list[str] = []
        self._damaged_places = 0
        self._stray_text = False

    def feed(self, piece: Piece) -> None:
        self._piece_index += len(self._piece.data)
        position = prolog.end() if not self._piece.data and (prolog := _FILE_PROLOG.match(piece.data)) else 0
        self._piece, self._counted = piece, (0, 0)
        while True:
            if not self._expat:
                if not (found := _RESUME.search(piece.data, position)):
                    return
                position = found.start()
            parser = self._expat or self._restart(position)
            try:
                parser.Parse(memoryview(piece.data)[position:])
                if self._piece_index + len(piece.data) - parser.CurrentByteIndex > LONGEST_TAG:
                    raise _UnreadableError(f"a tag of over {LONGEST_TAG >> 20} MiB")
            except (expat.ExpatError, _UnreadableError) as error:
                position = max(position + 1, self._abandon(parser, error))
            else:
                return

    def close(self) -> list[str]:
        """Returns what could not be read."""
        faults = list(self._damage)
        if self._damaged_places > 1:
            faults.append(f"broken in {self._damaged_places - 1:,} more places")
        if self._expat and self._open:
            faults.append("the XML is cut short")
        if self._stray_text:
            faults.append("text after the XML was not analyzed")
        if self._case and self._case.verdict != "passed":  # otherwise its failure may be what was cut off
            self._end_case()
        self._release()
        self._expat = None  # its handlers refer back to this; without the cycle, its memory is free at once
        return faults

    def _restart(self, position: int) -> expat.XMLParserType:
        prolog = SAFE_PROLOG + "".join(f"<{suite.tag}>" for suite in self._suites).encode()
        parser = self._expat = expat.ParserCreate("utf-8")
        parser.Parse(prolog)
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.SkippedEntityHandler = self._entity
        self._open = [suite.tag for suite in self._suites]
        self._piece_index = len(prolog) - position
        self._counted = position, self._counted[1] + self._piece.data.count(b"\n", self._counted[0], position)
        self._first_line = self._piece.first_line + self._counted[1]
        return parser

    def _abandon(self, parser: expat.XMLParserType, error: Exception) -> int:
        """Note the damage and give up on the parser. Returns its position in the piece."""
        position = max(0, parser.CurrentByteIndex - self._piece_index)
        between_documents = not self._open and self._piece.data.startswith(b"<", position)
        between_documents |= not self._open and self._piece.data.startswith(b"<!", max(0, position - 2))
        if not between_documents:
            reason = expat.ErrorString(error.code) if isinstance(error, expat.ExpatError) else str(error)
            self._damage = self._damage or [f"broken XML at line {self._place()[0]:,}: {reason}"]
            self._damaged_places += 1
        if self._case:
            following = _RESUME.search(self._piece.data, position)
            start = max(0, self._case.offset - self._piece.offset, position - 4096)
            if _PROBLEM.search(self._piece.data, start, following.start() if following else len(self._piece.data)):
                self._case.problem = self._case.problem or Problem("failure", {}, *self._place())
            if self._case.verdict != "passed":
                self._end_case()
        self._expat = self._case = self._text = None
        return position

    def _place(self) -> tuple[int, int]:
        assert self._expat
        offset = self._piece.offset_of(self._expat.CurrentByteIndex - self._piece_index)
        return self._first_line + self._expat.CurrentLineNumber - 1, max(0, offset)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) >= _DEEPEST:
            raise _UnreadableError("elements are nested too deeply")
        if not self._open:
            self._listen(None)
        self._open.append(tag)
        name = tag.rpartition(":")[2]
        if name == "testcase":
            self._end_case()
            suite = self._suites[-1] if self._suites else Suite("testsuite", {})
            self._case = Case(attributes, suite, *self._place(), suite.elapsed)
            suite.cases += 1
            suite.elapsed += seconds(attributes)
        elif name in _SUITES and not self._case:
            self._suites.append(Suite(tag, attributes))
            if total := next((key for key in _FAILURE_TOTALS if attributes.get(key, "").strip("0").isdecimal()), None):
                self.declared_failure = Line(*self._place(), f'<{name} {total}="{attributes[total][:20]}">')
        elif self._case:
            self._start_detail(self._case, name, attributes)
        elif name in ("failure", "error") and self._suites and self._open[-2] == self._suites[-1].tag:
            self._case = Case({}, self._suites[-1], *self._place(), self._suites[-1].elapsed, is_suite_error=True)
            self._start_detail(self._case, name, attributes)
        elif name == "property" and self._suites and attributes.get("name") == "go.version":
            self._suites[-1].is_sorted = True
        elif name in _OUTPUTS and (case := self._previous) and case.suite.cases == 1 and case.problem:
            self._start_detail(case, name, attributes)

    def _start_detail(self, case: Case, name: str, attributes: dict[str, str]) -> None:
        if name == "skipped":
            case.skipped = attributes.get("message", "")
        elif name in _PROBLEMS and (not case.problem or (name in ("failure", "error") and case.verdict == "flaky")):
            case.problem = Problem(name, attributes, *self._place())
            self._capture(case.problem.text)
        elif name in _OUTPUTS and case.verdict in ("failed", "flaky"):
            case.output = case.output or Text()
            if not self._text:
                self._capture(case.output)
        elif name in _OUTPUTS and case.attributes.get("status") == "passed":
            self._listen(self._watch_for_retry)

    def _end(self, tag: str) -> None:
        if not self._open:
            raise _UnreadableError("mismatched tag")
        if self._text:
            self._text.end_line()
        if not self._text or len(self._open) == self._text_depth:
            self._text = None
            self._listen(None)
        self._open.pop()
        if tag.endswith("testcase") or (self._case and self._case.is_suite_error and not self._text):
            self._end_case()
        elif self._suites and tag == self._suites[-1].tag and not self._case:
            self._suites.pop()
            self._release()
        if not self._open:
            self._listen(self._watch_for_stray_text)

    def _end_case(self) -> None:
        if self._case:
            self._release()
            self._previous, self._case = self._case, None

    def _release(self) -> None:
        if self._previous:
            self._deliver(self._previous)
            self._previous = None

    def _listen(self, handler: Callable[[str], None] | None) -> None:
        """Without a handler, the output of passed tests costs no Python at all."""
        assert self._expat
        self._expat.CharacterDataHandler = handler

    def _capture(self, text: Text) -> None:
        if not self._wants_text():
            return
        self._text, self._text_depth = text, len(self._open)
        self._listen(lambda fragment: text.add(fragment, self._place))

    def _entity(self, name: str, _is_parameter: bool) -> None:
        if self._text:
            self._text.add(f"&{name};", self._place)

    def _watch_for_retry(self, fragment: str) -> None:
        """Ginkgo reports a flaky spec as passed; only its timeline tells."""
        if self._case and "Attempt #" in fragment and "Retrying" in fragment:
            self._case.retried = True

    def _watch_for_stray_text(self, fragment: str) -> None:
        self._stray_text |= bool(fragment.strip(" \t\n\x7f\ufeff"))
