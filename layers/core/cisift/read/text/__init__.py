"""A member's bytes as blocks of clean lines that still know where they came from."""

from cisift.read.text.block import Block
from cisift.read.text.encoding import decode_document, sniff_encoding
from cisift.read.text.prefixes import without_marks
from cisift.read.text.reader import read_blocks

__all__ = ["Block", "decode_document", "read_blocks", "sniff_encoding", "without_marks"]
