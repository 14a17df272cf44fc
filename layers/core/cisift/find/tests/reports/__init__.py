"""Test report files. Each format is a module with `read(chunks, tests)`, known by its content and not by its name."""

import re
from importlib import import_module

from cisift.match.regex import regex
from cisift.model.result import Result
from cisift.read.archive import Member
from cisift.read.text import sniff_encoding

# A module, and how its files start, after any XML declarations and comments.
FORMATS = {
    "junit": r"<(?:\w++:)?testsuites?[\s>/]",
    "trx": r"<TestRun[\s>]",
    "nunit": r"<test-(?:run|results)[\s>]",
    "xunit": r"<assemblies[\s>]|<assembly\s[^>]*\b(?:total|test-framework)=",
    "ctrf": r"""(?x: \{ (?> (?: (?!\n\{) . )*? (?= "(?:reportFormat|results)": ) )   # in the first object, in any order
        (?= .*? "tests": ) (?: "reportFormat": \s* "CTRF"
        | "results": \s* \{ (?: \s* "tests": \s* \[ (?= .*? "status": ) | .*? "(?:tool|summary)": \s* \{ ) ) )""",
    "mocha_json": r"""(?x: \{ \s* (?: "stats": \s* \{ (?= [^}]* "passes" ) (?! [^}]* Percent" )   # not Mochawesome's
        | "(?:failures|passes|pending|tests)": \s* \[ (?= .*? "fullTitle": ) (?= .*? "currentRetry": ) ) )""",
    "playwright_json": r'\{\s*"config":\s*\{.{0,2000}?"forbidOnly":',
}

PROLOG = "(?:\ufeff)?" + r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*+)?>)*+"
_START = regex(f"{PROLOG}(?:{'|'.join(f'(?P<{name}>{start})' for name, start in FORMATS.items())})", re.DOTALL)
_EXTENSIONS = (".xml", ".trx")
_ROOT_AFTER_TEXT = regex(r"<\?xml |^<\w|<testsuites?\s", re.MULTILINE)


def report_format(name: str, head: bytes) -> str | None:
    first_line = head[: head.find(b"\n")]
    if first_line.startswith(b'{"') and first_line.endswith(b"}") and b'"test' not in first_line:
        return None  # a record a line, as most members are
    text = head.decode(sniff_encoding(head), "replace")
    found = _START.match(text)
    # What a tool printed before its report. Without such a name, it is rather a log that quotes one.
    if not found and name.lower().endswith(_EXTENSIONS) and (root := _ROOT_AFTER_TEXT.search(text)):
        found = _START.match(text, root.start())
    return found.lastgroup if found else None


class Reports:
    """Reads the reports of one archive. A runner that is asked for several formats writes each test in all of them."""

    def __init__(self) -> None:
        self._alike: dict[tuple[int, int, int], dict[str, list[str]]] = {}  # members by what they say, and by format

    def read(self, member: Member, format_name: str) -> Result:
        from cisift.find.tests.collector import TestCollector  # most members are no reports, and need none of this

        tests = TestCollector(member.coverage, "report")
        import_module(f"{__name__}.{format_name}").read(member.chunks(), tests)
        result = tests.result()
        if tests.names and member.coverage.complete:
            failures = sum(not candidate.flaky for candidate in result.candidates)
            formats = self._alike.setdefault((tests.names, tests.counts.total, failures), {})
            formats.setdefault(format_name, []).append(member.name)
        return result

    def superseded(self) -> dict[str, str]:
        """The reports that repeat one in an earlier of the `FORMATS`; each with a note."""
        notes: dict[str, str] = {}
        for formats in self._alike.values():
            kept, *others = (sorted(formats[name]) for name in FORMATS if name in formats)
            for members in others:
                notes |= {member: f"repeats {original}" for member, original in zip(members, kept, strict=False)}
        return notes
