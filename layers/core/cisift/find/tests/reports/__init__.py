"""Test report files. Each format is a module with `read(chunks, tests)`, known by its content and not by its name."""

import re
from importlib import import_module

from cisift.model.result import Result
from cisift.read.archive import Member
from cisift.read.text import sniff_encoding

# A module, and how its files start, after any XML declarations and comments.
FORMATS = {
    "junit": r"<(?:\w++:)?testsuites?[\s>/]",
}

PROLOG = "(?:\ufeff)?" + r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*+)?>)*+"
_START = re.compile(f"{PROLOG}(?:{'|'.join(f'(?P<{name}>{start})' for name, start in FORMATS.items())})", re.DOTALL)


def report_format(head: bytes) -> str | None:
    found = _START.match(head.decode(sniff_encoding(head), "replace"))
    return found.lastgroup if found else None


def read_report(member: Member, format_name: str) -> Result:
    from cisift.find.tests.collector import TestCollector  # most members are no reports, and need none of this

    tests = TestCollector(member.coverage, "report")
    import_module(f"{__name__}.{format_name}").read(member.chunks(), tests)
    return tests.result()
