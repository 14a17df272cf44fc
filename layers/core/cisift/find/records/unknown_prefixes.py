"""Learns prefixes that no known tool writes from the entries behind them, and takes them off every line.

So a text record, its stack trace and JSON over several lines are read after anything. Most lines of the log must have
such a prefix, which leaves a build's output as it is.
"""

import re
from collections.abc import Iterator
from functools import cache

from cisift.find.records.documents import WHOLE_STRING, is_unmistakable_entry
from cisift.find.records.fields import LEVEL_KEYS
from cisift.find.records.json_format import QUOTES_JSON
from cisift.find.records.text_formats import DOT_NET, is_quiet_entry, is_stamped, text_record
from cisift.match.patterns import LineFinder
from cisift.match.regex import regex
from cisift.read.text import Block
from cisift.read.text.framing import LEVEL

_HEAD_BYTES = 1 << 14
_PREFIX_BYTES = 200
_MOST_PREFIXES = 100
_MOST_MISSES = 50  # lines with a time but no entry: room for a banner, where the prefix has the time
_MISSES_PER_PREFIX = 5

_NOTHING = regex(rb"(?!)")
_WORD_START = regex(rb"(?<=[\s|>\])])(?=\S)|(?<=\D:)(?:\d++:)?(?=\S)")  # also after grep's "api.log:12:"
_BEFORE_FIELDS = regex(rb'[^={]{1,%d}(?<=[\s|>\]:])(?=\{"|time=|ts=)' % _PREFIX_BYTES)
_IS_NO_PREFIX = regex(
    rb"""\W*\w?\W*\Z | (?:\S+\ )? \W* %s (?![\w./-])   # "+ ", "E   ", "[INFO] ", "npm error "
       | \s+ \S+\.go:\d+:                           # a Go test's own line, which its runner's reader needs
    """
    % LEVEL,
    re.VERBOSE,
)
_INDENTED_JSON = regex(rb"\n*+([ \t]++)[\[{]\n")  # at the top only: further down, a test has printed it
_STRUCTURED = regex(rb'(?:"level":|level=).*')
_LEVEL_KEY = regex(rb'"(?:%s)" ?:' % "|".join(map(re.escape, LEVEL_KEYS)).encode())


def without_unknown_prefixes(blocks: Iterator[Block]) -> Iterator[Block]:
    """The first block decides, so that other logs pay for one quick look."""
    first = next(blocks, None)
    if first is None:
        return
    prefixes = LearnedPrefixes()
    if not prefixes.are_on_most_lines(first):
        yield first
        yield from blocks
        return
    yield prefixes.remove(first)
    for block in blocks:
        prefixes.learn(block.text)
        yield prefixes.remove(block)


class LearnedPrefixes:
    def __init__(self) -> None:
        self._patterns: list[bytes] = []
        self._any = _NOTHING
        self._misses = 0

    def are_on_most_lines(self, block: Block) -> bool:
        """Learns from the block. Lines of JSON or logfmt, which are read after anything, do not count against it."""
        text = block.text
        if text.startswith((b'{"', b"{\n", b"[\n")) or is_quiet_entry(text[:_PREFIX_BYTES].partition(b"\n")[0]):
            return False
        self.learn(text[:_HEAD_BYTES])
        if not self._patterns:
            return False
        self.learn(text)
        prefixed = len(self._any.findall(text))
        return prefixed >= 2 and prefixed + len(_STRUCTURED.findall(text)) >= block.line_count / 2

    def learn(self, text: bytes) -> None:
        self._misses = 0
        self._go_on_learning(text)

    def strip(self, line: bytes) -> bytes:
        """For lines that come one at a time, out of an envelope. Only the first ones teach."""
        if b":" in line and not self._has_given_up:
            self._go_on_learning(line + b"\n")
        return self._any.sub(b"", line) if self._patterns else line

    @property
    def _has_given_up(self) -> bool:
        known = len(self._patterns)
        return self._misses >= _MOST_MISSES + _MISSES_PER_PREFIX * known or known >= _MOST_PREFIXES

    def _go_on_learning(self, text: bytes) -> None:
        for start in _possible_entries().starts(text):
            if self._has_given_up:
                return
            if self._any.match(text, start):
                continue
            if prefix := _prefix_at(text, start):
                # Numbers and their padding vary from line to line, and an empty line loses the space after its prefix.
                pattern = re.sub(rb"(?:\\ )*+\d++", rb" *+\\d++", re.escape(prefix.removesuffix(b" ")))
                self._patterns.append(pattern + (rb"(?: |$)" if prefix.endswith(b" ") else b""))
                self._patterns.sort(key=len, reverse=True)  # one can be the start of another
                self._any = re.compile(rb"(?m)^(?:%s)" % b"|".join(self._patterns))
            else:
                self._misses += 1

    def remove(self, block: Block) -> Block:
        block.prefixed, block.text = block.prefixed or block.text, self._any.sub(b"", block.text)
        block.interleaved = True
        return block


def _prefix_at(text: bytes, start: int) -> bytes:
    """What stands before the entry in the line at `start`. Empty if nothing does, or if it has no entry."""
    line, _, below = text[start : start + 10 * _PREFIX_BYTES].partition(b"\n")
    line, prefix = line.rstrip(), b""
    if line.lstrip() == b"{" and (indented := _INDENTED_JSON.match(text)) and _LEVEL_KEY.search(below):
        return indented[1]
    if line.endswith(b"{") and len(line) < _PREFIX_BYTES:
        name = line.rstrip(b"{ \t")
        if _shape(below).startswith(_shape(name)) and below[len(name) :].lstrip().startswith(b'"'):
            prefix = line[:-1][: len(name) + 1] if _LEVEL_KEY.search(below) else b""
    elif before := _before_timed_fields(line):
        prefix = before
    elif not text_record(line) and not WHOLE_STRING.match(line):
        cuts = (word.end() for word in _WORD_START.finditer(line[:_PREFIX_BYTES].partition(b'{"')[0]))
        prefix = next((line[:cut] for cut in cuts if is_unmistakable_entry(line[cut:])), b"")
    return b"" if _IS_NO_PREFIX.match(prefix) else prefix


def _before_timed_fields(line: bytes) -> bytes:
    """JSON and logfmt are read after anything, but the rare text record among them needs their prefix to be known."""
    found = _BEFORE_FIELDS.match(line)
    before, fields = (found[0], line[found.end() :]) if found else (b"", b"")
    is_entry = (_LEVEL_KEY.search(fields) or _STRUCTURED.search(fields)) and is_stamped(fields)
    return before if is_entry and not (text_record(before) or QUOTES_JSON.search(before)) else b""


def _shape(text: bytes) -> bytes:
    return text.translate(None, b"0123456789")


@cache
def _possible_entries() -> LineFinder:
    return LineFinder(rf'\d:\d\d[:AP ]|\{{[ \t]*$|"(?:ts|time)": ?\d|{DOT_NET}')
