"""Lines to records: one log entry with its continuation lines, in any of the common formats."""

from cisift.find.records.entries import Interest
from cisift.find.records.reader import RecordReader
from cisift.find.records.record import Level, Record
from cisift.find.records.unknown_prefixes import without_unknown_prefixes

__all__ = ["Interest", "Level", "Record", "RecordReader", "without_unknown_prefixes"]
