"""Where a line or a record stands in a block. Its number and offset are worked out only if it is kept."""

from msgspec import Struct
from msgspec.structs import replace

from cisift.read.text import Block


class Place(Struct, frozen=True, gc=False):
    block: Block
    line_index: int
    line_start: int  # in the block's text
    column: int = 0
    stored: bytes | None = None  # of text inside a JSON string: that string, as it is in the block
    time: object = None  # what a prefix or an envelope says

    def right(self, columns: int) -> "Place":
        """All that a JSON string holds shares one place."""
        return (
            self
            if self.stored
            else Place(self.block, self.line_index, self.line_start, self.column + columns, None, self.time)
        )

    def at(self, time: object) -> "Place":
        return replace(self, time=time)

    def after(self, passed: bytes) -> "Place":
        """The place behind the text `passed`, which starts here."""
        if self.stored or (newline := passed.rfind(b"\n")) < 0:
            return self.right(len(passed))
        line_start = self.line_start + self.column + newline + 1
        return Place(self.block, self.line_index + passed.count(b"\n"), line_start, len(passed) - newline - 1)

    def locate(self, text: bytes) -> tuple[int, int]:
        """The line number and the byte offset that `text`, which starts here, has in the member."""
        raw = self.block.raw
        if self.block.text is raw.data and raw.encoding == "utf-8":  # nothing was removed
            return raw.first_line + self.line_index, raw.offset + self.line_start + self.column
        first_line = (self.stored or text)[:64].partition(b"\n")[0]
        return self.block.locate_record(self.line_index, self.column, first_line)
