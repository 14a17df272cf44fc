"""The one module that knows RE2, whose searches take linear time on any text.

Searches on the hot path call RE2's extension directly, since its Python wrapper adds a third or more to each call.
That interface is private, which is why pyproject.toml caps the version.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

import re2

_AT_START, _ANYWHERE = re2._Anchor.ANCHOR_START, re2._Anchor.UNANCHORED
_LAYOUT = re.compile(r"(\\.|\[(?:\\.|[^\]])+\])|\s+|#.*")  # spaces and comments, unless escaped or in a class


class PatternError(ValueError):
    """Says why a pattern is not valid RE2."""


def verbose(pattern: str) -> str:
    """RE2 has no verbose flag, so this takes the layout and the comments out of a pattern that is written that way."""
    return _LAYOUT.sub(r"\1", pattern)


@cache
def compile_pattern(pattern: str, *, groups: bool = False, within_a_line: bool = False) -> Any:
    """A pattern with the methods of `re.Pattern`, for a string or for UTF-8."""
    options = _options(within_a_line)
    options.never_capture = not groups
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        reason = error.args[0]
        raise PatternError(reason.decode("utf-8", "replace") if isinstance(reason, bytes) else reason) from None


def pattern_set(patterns: Iterable[str], *, anchored: bool = False, utf8: bool = False) -> Callable[[bytes], list[int]]:
    """A function that tells in one pass which patterns a text has: their positions in the list, in no order."""
    options = (_options if utf8 else _byte_options)(within_a_line=False)
    compiled = (re2.Set.MatchSet if anchored else re2.Set.SearchSet)(options)
    try:
        for pattern in patterns:
            compiled.Add(pattern.encode())
        compiled.Compile()
    except re2.error as error:
        raise PatternError(str(error)) from None
    match: Callable[[bytes], list[int]] = compiled._set.Match
    return match


def is_in(pattern: Any, text: bytes) -> bool:
    """Whether a text has a pattern from `compile_pattern`."""
    found: bool = pattern._regexp.Match(_ANYWHERE, text, 0, len(text))[0][1] >= 0
    return found


class LineFinder:
    """Finds the lines of a text that have a pattern. `^` and `$` hold at every line."""

    def __init__(self, pattern: str) -> None:
        pattern = re.sub(r"(?<!\\)\(\?P<\w+>", "(?:", pattern)  # to fill a named group, RE2 would leave its fast engine
        # Anchoring a lazy skip spares RE2 the backward search for where the match begins.
        self._match = re2.compile(rf"(?m)\C*?(?:{pattern})".encode(), _byte_options(within_a_line=True))._regexp.Match

    def starts(self, text: bytes, position: int = 0, stop: int | None = None) -> Iterator[int]:
        """Where each starts. `position` and `stop` must be starts of lines too."""
        match, stop = self._match, len(text) if stop is None else stop
        while position < stop and (end := match(_AT_START, text, position, stop)[0][1]) > 0:
            yield text.rfind(b"\n", 0, end) + 1
            position = text.find(b"\n", end) + 1 or stop

    def is_in(self, text: bytes) -> bool:
        found: bool = self._match(_AT_START, text, 0, len(text))[0][1] > 0
        return found


def _byte_options(within_a_line: bool) -> Any:
    options = _options(within_a_line)
    options.encoding = re2.Options.Encoding.LATIN1  # so that bytes which are not UTF-8 cannot stop a match
    return options


def _options(within_a_line: bool) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    options.never_nl = within_a_line
    options.max_mem = 64 << 20
    return options
