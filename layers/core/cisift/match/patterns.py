"""The one module that knows RE2, whose searches take linear time on any text.

Searches on the hot path call RE2's extension directly, since its Python wrapper adds a third or more to each call.
That interface is private, which is why pyproject.toml caps the version.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import chain
from typing import Any

import re2

_AT_START, _ANYWHERE = re2._Anchor.ANCHOR_START, re2._Anchor.UNANCHORED
_LAYOUT = re.compile(r"(\\.|\[(?:\\.|[^\]])+\])|\s+|#.*")  # spaces and comments, unless escaped or in a class
_UP_TO_A_SIGN = re.compile(r"(?:[^\\\[()|]++|\\.|\[(?:\\.|[^\]])+\])*+([()|]?)")  # a bracket or a bar, if not escaped
_CLASS = re.compile(r"\\[\\\[sWD]|\[(?:\\.|[^\]])+\]")  # those that may hold a newline, and what can look like one
_NAMED_GROUP = re.compile(r"(?<!\\)\(\?P<\w+>")
_FIRST_CHARACTER = re.compile(r"\^(?!\.\*)|(?:[A-Z#:]|\\[+{])(?![?*+{])")  # those rare enough to skip to
_ANY_OPENING = re.compile(r"^\^(?:(?:\\s\+)?\\S|\[\^[^\]]+\])?(?=\.\*).*\.\*(?![^(]*\)) ?")
_KEEPS_A_NEWLINE = re.compile(r"(?<!\\)\[(?!\^)[^\]]*\\[WDn]")  # such as [\W_], which cannot be rewritten
_MOST_PASSES = 4
_FIRST_LOOP = re.compile(r"(\(\?i\)|)((?:\\[sSWd]| )[*+])(?!\?)")
_FIRST_GROUP = re.compile(r"(\\b)?\(\?:")


class PatternError(ValueError):
    """Says why a pattern is not valid RE2."""


def verbose(pattern: str) -> str:
    """RE2 has no verbose flag, so this takes the layout and the comments out of a pattern that is written that way."""
    return _LAYOUT.sub(r"\1", pattern)


def spelled_out(pattern: str) -> list[str]:
    """Patterns that together match the same, but open with no choice: "(?:a|b)c|d" gives "ac", "bc" and "d".

    RE2 can then merge their starts with those of other patterns, and builds its automaton in half the time.
    """
    if "|" not in pattern:
        return [pattern]
    flags = "(?i)" if pattern.startswith("(?i)") else ""
    return [flags + each for branch in _branches(pattern.removeprefix(flags))[0] for each in _spelled_branch(branch)]


def _spelled_branch(branch: str) -> list[str]:
    group = _FIRST_GROUP.match(branch) if "|" in branch else None
    choices, rest = _branches(branch[group.end() :]) if group else ([], "")
    if not group or rest.startswith(("?", "*", "+", "{")):
        return [branch]
    return [each for choice in choices for each in _spelled_branch(f"{group[1] or ''}{choice}{rest}")]


def any_of(patterns: Iterable[str]) -> str:
    r"""One pattern for all, with their common starts joined, so that RE2 builds its automaton sooner.

    RE2 itself joins only neighbours, and never a start such as `\s*`.
    """
    by_start: dict[str, list[str]] = {}
    for pattern in sorted(patterns):
        loop = _FIRST_LOOP.match(pattern)
        if loop and ("|" not in pattern or len(_branches(pattern)[0]) == 1):
            by_start.setdefault(loop[2], []).append(f"(?:{loop[1]}{pattern[loop.end() :]})")
        else:
            by_start.setdefault("", []).append(f"(?:{pattern})")
    return "|".join(f"{start}(?:{'|'.join(rest)})" if start else "|".join(rest) for start, rest in by_start.items())


def _branches(pattern: str) -> tuple[list[str], str]:
    """The alternatives up to the end or to a bracket that it did not open, and what follows that bracket."""
    branches: list[str] = []
    start = depth = 0
    for token in _UP_TO_A_SIGN.finditer(pattern):
        if (sign := token[1]) == "(":
            depth += 1
        elif sign == ")" and depth:
            depth -= 1
        elif sign == ")":
            return [*branches, pattern[start : token.start(1)]], pattern[token.end() :]
        elif sign and not depth:
            branches.append(pattern[start : token.start(1)])
            start = token.end()
    return [*branches, pattern[start:]], ""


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
    """Finds the lines of a text that have a pattern. `^` and `$` hold at every line.

    It is several times as fast if each choice opens with `^` or with one of a few characters, since RE2 can skip to
    the next newline or to such a character. `without_any_opening` helps with that.
    """

    def __init__(self, pattern: str) -> None:
        pattern = _NAMED_GROUP.sub("(?:", pattern)  # to fill a named group, RE2 would leave its fast engine
        choices = _by_first_character(pattern)
        openings = "|".join(choice[1:] for choice in choices.pop("^", ()))
        after_a_newline = rf"\n(?:{_CLASS.sub(_without_newline, openings)})"
        self._openings: Any = _search(after_a_newline, within_a_line=False) if openings else None
        self._others = [(_search("|".join(alike)), _ANYWHERE) for alike in choices.values()]
        self.skips = bool(openings or choices)
        if not self.skips:
            # Anchoring a lazy skip spares RE2 the backward search for where the match begins.
            self._others = [(_search(rf"\C*?(?:{pattern})"), _AT_START)]
        self._passes = [partial(_lines_with, match, anchor) for match, anchor in self._others]
        self._passes += [partial(_lines_opening_with, self._openings)] if openings else []

    def starts(self, text: bytes, position: int = 0, stop: int | None = None) -> Iterator[int]:
        """Where each starts. `position` and `stop` must be starts of lines too."""
        found = [search(text, position, len(text) if stop is None else stop) for search in self._passes]
        return found[0] if len(found) == 1 else iter(sorted(set().union(*found)))

    def cursor(self, text: bytes) -> Callable[[int], int]:
        """A function that gives the first such line from a position on, or the text's end. Positions must not fall."""
        ahead = dict.fromkeys(self._passes, -1)

        def first_from(position: int) -> int:
            for search, start in ahead.items():
                if start < position:
                    ahead[search] = next(search(text, position, len(text)), len(text))
            return min(ahead.values())

        return first_from

    def is_in(self, text: bytes) -> bool:
        for match, anchor in self._others:
            if match(anchor, text, 0, len(text))[0][1] > 0:
                return True
        return bool(self._openings) and 0 <= self._openings(_ANYWHERE, b"\n" + text, 0, len(text) + 1)[0][0] < len(text)


def without_any_opening(pattern: str) -> str:
    r"""Of a pattern whose start fits most lines, such as `^\S.*`, only what follows its last gap. Else all of it."""
    return _ANY_OPENING.sub("", pattern)


def _by_first_character(pattern: str) -> dict[str, list[str]]:
    """The pattern's choices. Empty if RE2 could not skip to them, or would need too many passes."""
    choices: dict[str, list[str]] = {}
    branches = [] if pattern.startswith("(?i)") else _branches(pattern)[0]
    for choice in chain.from_iterable(map(_spelled_branch, branches)):  # one by one, since the first may settle it
        first = _FIRST_CHARACTER.match(choice)
        if not first or _KEEPS_A_NEWLINE.search(choice) or len({*choices, first[0]}) > _MOST_PASSES:
            return {}
        choices.setdefault(first[0], []).append(choice)
    return choices


def _search(pattern: str, within_a_line: bool = True) -> Any:
    return re2.compile(f"(?m){pattern}".encode(), _byte_options(within_a_line))._regexp.Match


def _without_newline(token: re.Match[str]) -> str:
    """Keeps a class or an escape from matching a newline. RE2's option for that would forbid the first one too."""
    if token[0].startswith("[^"):
        return r"[^\n" + token[0][2:].replace("-", r"\-", token[0][2] == "-")
    if token[0] in (r"\W", r"\D"):
        return rf"[^\n{token[0].lower()}]"
    return r"[ \t\r\f]" if token[0] == r"\s" else token[0].replace(r"\s", r" \t\r\f")


def _lines_with(match: Any, anchor: Any, text: bytes, position: int, stop: int) -> Iterator[int]:
    while position < stop and (end := match(anchor, text, position, stop)[0][1]) > 0:
        yield text.rfind(b"\n", 0, end) + 1
        position = text.find(b"\n", end) + 1 or stop


def _lines_opening_with(match: Any, text: bytes, position: int, stop: int) -> Iterator[int]:
    added = not position  # the first line has no newline before it
    if added:
        text, position, stop = b"\n" + text[:stop], 1, stop + 1
    position -= 1
    while 0 < (position := match(_ANYWHERE, text, position, stop)[0][0] + 1) < stop:
        yield position - added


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
