"""A log that a viewer has exported as CSV. Each row becomes a line of JSON, as a log shipper would write it."""

import csv
import re

import orjson

from cisift.read.text.block import Origin
from cisift.read.text.fragments import JoinedLine, Joiner

# The names of columns, in lower case. Of several that hold logged text, the first that is not empty counts.
_ONLY_IN_LOGS = ("textpayload", "_raw", "@message", "logmessage", "logentry")
_TEXT = (*_ONLY_IN_LOGS, "message", "jsonpayload.message", "msg", "content", "log", "line", "body")
_LEVEL = r"level|severity|log.?level"
_TIME = r"[@_]?(?:time(?:stamp|generated)?|date|ts)(?: \[\w+\])?"
_NAMES = r'[\w@.,;\t" \[\]/-]'
_COLUMN = rf'(?:{_NAMES}*[,;\t])? *"?(?i:%s)"? *(?:[,;\t]|\r?$)'
_LINE_OVERHEAD = 200  # in memory, while its row is open

MAY_BE_CSV = _COLUMN % "|".join((_TIME, *_ONLY_IN_LOGS))
# Only the first line can be one, unless Excel's `sep=,` stands above it.
CSV_HEADER = rf"(?<=\A\n)(?:sep=.\r?\n)?(?={_NAMES}++\r?$)(?={MAY_BE_CSV})(?={_COLUMN % '|'.join(_TEXT)})".encode()


class CsvJoiner(Joiner):
    """A row goes on over several lines while a cell's quotes are open."""

    def __init__(self, record_bytes: int) -> None:
        super().__init__(record_bytes)
        csv.field_size_limit(max(csv.field_size_limit(), 2 * record_bytes))
        self._names: list[str] = []
        self._delimiter = ","
        self._row: list[tuple[str, Origin]] = []  # its lines so far
        self._size = 0
        self._in_quotes = False

    def _read(self, line: bytes, origin: Origin) -> None:
        text = line.replace(b"\r", b"").decode("utf-8", "replace") + "\n"
        if self._names:
            self._row.append((text, origin))
            self._size += len(line) + _LINE_OVERHEAD
            cells = self._cells(['"' * self._in_quotes + text])
            self._in_quotes = bool(cells) and cells[-1].endswith("\n")
            if not self._in_quotes or self._size > self._record_bytes:
                self._end_row()
        elif text.strip() and not text.startswith("sep="):
            self._delimiter = max(",;\t", key=text.count)
            self._names = list(map(_usual_name, self._cells([text])))

    def _release(self, last: bool) -> list[JoinedLine]:
        if last:
            self._end_row()
        return super()._release(last)

    def _cells(self, lines: list[str]) -> list[str]:
        """Empty unless the lines are one row."""
        rows = list(csv.reader(lines, delimiter=self._delimiter))
        return rows[0] if len(rows) == 1 else []

    def _end_row(self) -> None:
        row, self._row, self._size = self._row, [], 0
        cells = self._cells([text for text, _ in row])
        if len(cells) > len(self._names) and len(row) == 1:  # a script has left out the quotes
            cells = row[0][0][:-1].split(self._delimiter, len(self._names) - 1)
        if cells and len(cells) == len(self._names):
            self._add(b"", row[0][1], self._as_json(cells), ends=True)
            return
        for text, origin in row:
            self._add(b"", origin, text[:-1].encode(), ends=True)

    def _as_json(self, cells: list[str]) -> bytes:
        fields = {name: cell for name, cell in zip(self._names, cells, strict=True) if cell}
        logged = next((fields.pop(name) for name in _TEXT if name in fields), "")
        return orjson.dumps({"timestamp": None, **fields, "log": logged})


def _usual_name(column: str) -> str:
    name = column.strip(' "').lower()
    return "timestamp" if re.fullmatch(_TIME, name) else "level" if re.fullmatch(_LEVEL, name) else name
