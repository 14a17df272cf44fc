"""Removes what a terminal or a CI's log viewer would not show."""

from itertools import compress, count, repeat
from operator import contains

from cisift.match.patterns import compile_pattern, is_in
from cisift.match.regex import regex

_BOM = b"\xef\xbb\xbf"
_ESCAPE = regex(
    rb"\x1b(?:"
    rb"\[8mha:[^\x1b\n]*\x1b\[0m"  # a Jenkins console note
    rb"|\[[0-?]*+[ -/]*+[@-~]"  # colours and cursor movement
    rb"|[\]_][^\x07\x1b\n]*+(?:\x07|\x1b\\)"  # titles, hyperlinks and Buildkite's stamps
    rb"|[()][0-9A-B]|[=>78cM])"
)
_CARET_COLOUR = regex(rb"\^\[(?=\[[0-9;?]*+[A-Za-z])")  # as `cat -v` and `gh run view` spell ESC
_QUOTED_COLOUR = regex(r"(?:\x1b|\\{1,4}(?:u00|x)1[bB])\[[0-9;]{0,40}[mK]")
_BACKSPACES = regex(rb"(\x08\x08*+)")
_MAY_BE_A_MARKER = "_(?:fold|time|start|end):"  # RE2 skips to each "_", which is faster than `in`
_TRAVIS_MARKER = regex(rb"travis_(?:fold|time):(?:start|end):[^\r\n\x1b ]*+(?:\r|(?=\x1b))")
_GITLAB_MARKER = regex(rb"section_(?:start|end):\d+:[^\r\n\x1b ]*+(?:\r|(?=\x1b))")


def undecorate(text: bytes) -> bytes:
    """Keep what stays visible of each line. The number of lines does not change."""
    if b"\xef" in text:
        text = text.replace(_BOM, b"")  # GitHub's runner starts every chunk with one
    if b"\xc2" in text:
        text = text.replace(b"\xc2\xa0", b" ")  # a log copied from a web page has no-break spaces
    if b"\x00" in text:
        text = text.replace(b"\x00", b"")
    if b"^" in text:
        text = _CARET_COLOUR.sub(b"\x1b", text)
    has_returns, has_escapes = b"\r" in text, b"\x1b" in text
    if (has_returns or has_escapes) and is_in(compile_pattern(_MAY_BE_A_MARKER), text):
        text = _GITLAB_MARKER.sub(b"", _TRAVIS_MARKER.sub(b"", text))
    if has_escapes:
        text = _ESCAPE.sub(b"", text)
    if b"\x08" in text:
        text = _apply_backspaces(text)
    return _apply_returns(text) if has_returns else text


def without_quoted_colours(text: str) -> str:
    """For a record's strings, where ESC is spelled `\\u001b`. A clean line keeps that: a test may be comparing it."""
    return _QUOTED_COLOUR.sub("", text)


def _apply_backspaces(text: bytes) -> bytes:
    """A spinner draws a character and steps back over it."""
    first, *rest = _BACKSPACES.split(text)
    shown = bytearray(first)
    for steps, typed in zip(rest[::2], rest[1::2], strict=True):
        reach = max(0, len(shown) - len(steps))
        shown[shown.rfind(b"\n", reach) + 1 or reach :] = typed
    return bytes(shown)


def _apply_returns(text: bytes) -> bytes:
    """Drop what a carriage return overwrote. At the end of a line it overwrites nothing."""
    lines = text.split(b"\r\n")
    for index in compress(count(), map(contains, lines, repeat(13))):
        lines[index] = b"\n".join([line.rstrip(b"\r").rpartition(b"\r")[2] for line in lines[index].split(b"\n")])
    return b"\n".join(lines)
