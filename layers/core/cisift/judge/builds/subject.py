"""Finds what a message is about, where another line says that: a test, a package, a heading."""

import re
from itertools import pairwise, takewhile

from cisift.find.builds.kinds import CAUSES, ROUTINE, STRONG
from cisift.find.builds.prose import is_narration, names_something
from cisift.judge.builds.completion import CAUSED_BY
from cisift.judge.builds.running import started_test
from cisift.judge.builds.statement import Statement, indent, is_under
from cisift.judge.builds.wording import readable, unmarked
from cisift.match.regex import regex
from cisift.model.result import BuildLine

_NEAR = 8  # lines
_LONGEST_ROW = 130  # that has room for its heading
_ROWS = frozenset({"plain", "mention", "marked", "notice"})
_NAMELESS = regex(r"(?:(?:\d|file): (?:Failure|FAILED)|failing tests|^ *(?:\d+\) )?(?:Failure|Error)):?$")
_TEST_MARK = regex(
    r"""^(?: \(fail\) | \[\ *(?:FAILED|ERROR|-)\ *\](?:\ -)?
           | FAIL\ +\[[\ \d.]+s\] | FAILED | FAIL | Failed(?!\ example)
           | Testcase: | not\ ok\ \d+(?:\ [-+])? | \d+/\d+(?:\ Test\ \#\d+:)? )\ + (?:\S+\.lua\ @\ \d+:\ )?
      | ^JUnit\ \w+: | :?\ (?: \[E\] | \[FAIL\] | FAILED | [\d.]+m?s(?:\ \(\S+s\))? | stdout | \#\ time=\S+ )$""",
    re.VERBOSE,
)
_DENO_HEADER = regex(r"(\S.*) => \S+\.[jt]sx?:\d+:\d+$")
_RULER = "-" * 79  # Catch2 prints a test's name between two
_NAMES_A_TEST = frozenset({"verdict", "marked", "test"})
_FILE = regex(r"\S+/\S+\.\w+")


def subject_of(statement: Statement) -> str:
    *headers, message = statement.lines
    if name := _failed_test(statement):
        return name
    if not headers and (outer := _outer_error(statement)):
        return readable(outer.text)
    if message.rule == "advisory" and not headers:
        packages = (re.match(r"(?:Crate|Package):\s+(\S+)", line.text) for line in reversed(statement.above))
        return next((f"Security advisory for {found[1]}" for found in packages if found), "")
    if message.text.startswith("| ") and not headers:  # a table's row, and its heading
        table = takewhile(lambda line: line.text.startswith(("|", "+-")), reversed(statement.above))
        return next((readable(line.text) for line in list(table)[::-1] if line.text.count("|") == 2), "")
    if message.text.startswith("Dubious, ") and statement.above:  # prove names the script on the line above
        return readable(statement.above[-1].text)
    if not headers and message.kind == "network" and (complaint := _complaint_above(statement)):
        return readable(complaint.text)
    if not headers and (message.kind in _ROWS or message.rule == "cross-mark"):
        return _heading_of(statement)
    return ": ".join(readable(line.text) for line in headers if not line.text.startswith("* What went wrong"))


def _heading_of(statement: Statement) -> str:
    """What stands above the indented or bulleted list that the message is a row of."""
    row = statement.message.text
    above = statement.above[::-1]
    heading = next((line for line in above if is_under(row, line.text) and readable(line.text)), None)
    if not heading and " " not in row.strip():  # a list of names needs no indentation
        heading = next((line for line in above if " " in line.text.strip()), None)
    if not heading or heading.kind not in CAUSES.keys() - {"notice"} or len(row) > _LONGEST_ROW:
        return ""
    if is_narration(words := readable(heading.text)):
        return ""
    is_heading = re.search(r"(?:[:{\[]|: \d+)\s*$", heading.text) or heading.kind != "plain" or _FILE.fullmatch(words)
    return words if is_heading and names_something(words) else ""


def _failed_test(statement: Statement) -> str:
    *headers, message = statement.lines
    first, near = statement.lines[0], statement.above[::-1][:_NEAR]
    if headers and first.text == "Failed example:":  # doctest's, whose code is the next line
        return " ".join(line.text.strip() for line in statement.above if line.number - first.number in (0, 1))
    if near and (named := _DENO_HEADER.match(near[0].text)):
        return named[1]
    if headers and "#test_" in first.text:
        return _test_name(first)
    if headers and first.kind == "test" and not _NAMELESS.search(first.text):
        return " › ".join(_test_name(line) for line in headers)
    if not headers and message.kind == "exception":  # only directly under a verdict, since any program may raise one
        nearest = next((line for line in near if line.kind in STRONG | ROUTINE), None)
        return _test_name(nearest) if nearest and nearest.rule == "failed-test-name" else ""
    if message.kind != "assertion" and not (headers and first.kind == "test"):
        return ""
    ruled = [name for ruler, name in pairwise(near) if ruler.text == _RULER]
    if ruled and headers and first.text.endswith(": FAILED:"):
        return readable(ruled[0].text)
    above = [line for line in near if line not in headers and not line.heading]
    verdicts = (
        line for line in (*above, *statement.below[:_NEAR]) if line.kind in _NAMES_A_TEST or "#test_" in line.text
    )
    return next(filter(None, (*(started_test(line.text) for line in above), *map(_test_name, verdicts))), "")


def _complaint_above(statement: Statement) -> BuildLine | None:
    """The checker's complaint that the message is indented under."""
    heading = next((line for line in statement.above[::-1] if is_under(statement.message.text, line.text)), None)
    return heading if heading and heading.kind == "lint" and not heading.heading else None


def _outer_error(statement: Statement) -> BuildLine | None:
    """The error that the message is the `Caused by` of."""
    if not any(CAUSED_BY.match(unmarked(line.text)) for line in (statement.message, *statement.above[-1:])):
        return None
    outer = (line for line in statement.above[::-1][:_NEAR] if line.kind in STRONG and not indent(line.text))
    return next((line for line in outer if not CAUSED_BY.match(unmarked(line.text))), None)


def _test_name(line: BuildLine) -> str:
    name = readable(line.text)
    return name if line.rule == "pre-commit-hook" else _TEST_MARK.sub("", name)
