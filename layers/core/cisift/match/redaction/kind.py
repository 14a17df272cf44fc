"""What a kind of secret consists of."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

MASK = "[REDACTED]"

Span = tuple[int, int]  # where a secret starts and ends in a text
Finder = Callable[[str], Iterable[Span]]

# Examples name these in braces, so that the source holds nothing that a scanner takes for a real secret.
_MIXED = "q7Zk2Vx9Lm4Rt8Bw3Ny6Hc1Jd5Fg0PsT" * 3
FILLERS = {
    "word": "marzipan",
    "short": _MIXED[:10],
    "upper16": _MIXED[:16].upper(),
    "hex32": "9f3c07be" * 4,
    "mixed": _MIXED[:36],
    "login": "Y2k6bWFyemlwYW4=",  # "ci:marzipan" in base64
    "line": _MIXED[:30] + "+/" + _MIXED[:32],
}


class SecretKind(NamedTuple):
    name: str
    trigger: str  # in RE2 syntax, and little more than literals: `find` runs only on a text that has it
    find: Finder
    secrets: tuple[str, ...]  # texts whose `{filler}` must be masked
    harmless: tuple[str, ...]  # near misses that must stay as they are


def matching(pattern: str, is_secret: Callable[[str], object] = bool) -> Finder:
    """Finds a verbose pattern's last matched group, or all of the match if it has none, where `is_secret` agrees.

    A pattern that fails after an unbounded scan takes quadratic time. Let it match, and say no in `is_secret`.
    """

    def find(text: str) -> Iterator[Span]:
        for match in re.finditer(pattern, text, re.VERBOSE):  # compiled on first use
            if is_secret(match[match.lastindex or 0]):
                yield match.span(match.lastindex or 0)

    return find


def within(outer: str, inner: Finder) -> Finder:
    """Applies `inner` to each stretch that `matching(outer)` finds."""
    return lambda text: (
        (offset + start, offset + end)
        for offset, stop in matching(outer)(text)
        for start, end in inner(text[offset:stop])
    )
