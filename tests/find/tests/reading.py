"""Runs texts through a collector as the analysis does."""

from pathlib import Path
from typing import NamedTuple

from cisift.find.tests import TestCollector, is_junit
from cisift.model.config import Limits
from cisift.model.result import MemberCoverage
from cisift.read.text import read_blocks

TOOLS = Path(__file__).parents[2] / "fixtures" / "tools"


class Read(NamedTuple):
    counts: tuple | None  # passed, failed, skipped, flaky
    source: str | None
    found: list
    coverage: list

    @property
    def titles(self):
        return [candidate.title for candidate in self.found]

    @property
    def flaky(self):
        return [candidate.subjects[0] for candidate in self.found if candidate.flaky]


def fixture(name):
    return (TOOLS / name).read_bytes()


def read(*members, size=1 << 20):
    collector, coverage = TestCollector(Limits()), []
    for index, member in enumerate(members):
        data = member.encode() if isinstance(member, str) else member
        chunks = [data[at : at + size] for at in range(0, len(data), size)]
        coverage.append(MemberCoverage(f"member-{index}"))
        if is_junit(data[:8192]):
            collector.read_junit(coverage[-1].name, chunks, coverage[-1])
        else:
            scanner = collector.console(coverage[-1].name)
            for block in read_blocks(chunks, block_bytes=size):
                scanner.feed(block)
            scanner.close()
    counts, source, found = collector.finish()
    return Read(counts and (counts.passed, counts.failed, counts.skipped, counts.flaky), source, found, coverage)


def suite(*cases, attributes='name="shop"'):
    return "\n".join([f"<testsuite {attributes}>", *cases, "</testsuite>"])


def case(name, inner="", attributes=""):
    return f'<testcase classname="shop.cart" name="{name}" {attributes}>{inner}</testcase>'


def failing(name, text="AssertionError: the cart is empty", attributes=""):
    return case(name, f"<failure>{text}</failure>", attributes)
