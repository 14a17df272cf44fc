"""JUnit XML in its dialects, read as a stream."""

from collections.abc import Iterable

from cisift.find.tests.collector import Failure, TestCollector
from cisift.find.tests.names import TestName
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
    if parser.declared_failure and not tally.problems and not faults:
        # It is a finding only for want of a better one, such as the compile error in the console.
        explanation = tests.explain([parser.declared_failure], heading=1, message="counts an error outside any test")
        tests.add(Failure(TestName.of("", "the test report"), explanation, is_counted=False, inconclusive=True))
        tests.runner_failed(f"{tests.coverage.name} {explanation.message}")
    if faults:
        tests.note_damage("; ".join([*faults, f"test cases read: {tally.cases:,}"]))
