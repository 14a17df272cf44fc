"""Runs texts through the real analysis, as the members of one run."""

import io
from dataclasses import astuple
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from cisift.find.archive import analyze
from cisift.find.ci import Job
from cisift.find.tests.console import ConsoleScanner
from cisift.judge.report import merge
from cisift.model.config import Config
from cisift.model.result import MemberCoverage, Result
from cisift.read.archive import Source
from cisift.read.text import read_blocks

TOOLS = Path(__file__).parents[2] / "fixtures" / "tools"


class Read(NamedTuple):
    counts: tuple | None  # passed, failed, skipped, flaky
    found: list
    coverage: list
    result: Result
    outcome: str

    @property
    def titles(self):
        return [candidate.title for candidate in self.found]

    @property
    def flaky(self):
        return [candidate.subjects[0] for candidate in self.found if candidate.flaky]


def fixture(name):
    return (TOOLS / name).read_bytes()


def read(*members, **named):
    named = {f"member-{index}": data for index, data in enumerate(members)} | named
    merged = merge([analyze([_source(name, data) for name, data in named.items()], Config())], Config())
    result = merged.result
    found = [candidate for candidate in result.candidates if candidate.test]
    return Read(result.tests and astuple(result.tests), found, result.coverage.members, result, merged.run.outcome)


def _source(name, data):
    if isinstance(data, Path):
        return Source.from_path(data)
    return Source.from_stream(name, io.BytesIO(data.encode() if isinstance(data, str) else data))


def scan(data, size):
    """A console in blocks of about `size` bytes: its result, and the lines that runners claimed."""
    scanner, claimed = ConsoleScanner(MemberCoverage("ci.log"), Job()), []
    for block in read_blocks([data[at : at + size] for at in range(0, len(data), size)], block_bytes=size):
        claimed += [block.text.split(b"\n")[index].decode(errors="replace") for index in sorted(scanner.feed(block))]
    return scanner.finish(), claimed


def suite(*cases, attributes='name="shop"'):
    return "\n".join([f"<testsuite {attributes}>", *cases, "</testsuite>"])


def case(name, inner="", attributes=""):
    return f'<testcase classname="shop.cart" name="{name}" {attributes}>{inner}</testcase>'


def failing(name, text="AssertionError: the cart is empty", attributes=""):
    return case(name, f"<failure>{text}</failure>", attributes)


def explained(text, name="t"):
    return read(suite(failing(name, escape(text)))).found[0]
