"""JUnit XML in its dialects, read as a stream."""

from collections.abc import Iterable

from cisift.find.tests.collector import TestCollector
from cisift.find.tests.reports.junit.parser import Parser
from cisift.find.tests.reports.junit.tally import Tally
from cisift.find.tests.reports.xml_text import clean_pieces


def read(chunks: Iterable[bytes], tests: TestCollector) -> None:
    tally = Tally(tests)
    parser = Parser(tally.add, tests.has_room)
    for piece in clean_pieces(chunks):
        parser.feed(piece)
    faults = parser.close()
    tally.close()
    tests.coverage.records = tally.cases
    if parser.declares_failures and not tally.problems and not faults:
        tests.runner_failed(f"{tests.coverage.name} counts an error that belongs to no test")
    if faults:
        tests.note_damage("; ".join([*faults, f"test cases read: {tally.cases:,}"]))
