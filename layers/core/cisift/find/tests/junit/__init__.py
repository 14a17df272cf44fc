"""JUnit XML in its dialects, read as a stream."""

from collections.abc import Iterable

from cisift.find.tests.junit.parser import Parser
from cisift.find.tests.junit.pieces import clean_pieces
from cisift.find.tests.junit.tally import Tally
from cisift.find.tests.ledger import Ledger
from cisift.model.result import MemberCoverage


def read_junit(chunks: Iterable[bytes], ledger: Ledger, coverage: MemberCoverage) -> None:
    tally = Tally(ledger)
    parser = Parser(tally.add, tally.has_room)
    for piece in clean_pieces(chunks):
        parser.feed(piece)
    faults = parser.close()
    tally.close()
    coverage.records = tally.cases
    if faults:
        coverage.complete = False
        coverage.note = "; ".join(filter(None, [coverage.note, *faults, f"test cases read: {tally.cases:,}"]))
