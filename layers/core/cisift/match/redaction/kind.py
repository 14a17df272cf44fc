"""What a kind of secret consists of."""

import re
from collections.abc import Callable
from typing import NamedTuple

MASK = "[REDACTED]"

# Examples name these in braces, so that the source holds nothing that a scanner takes for a real secret.
_MIXED = "q7Zk2Vx9Lm4Rt8Bw3Ny6Hc1Jd5Fg0PsT" * 3
FILLERS = {
    "word": "marzipan",
    "short": _MIXED[:10],
    "upper16": _MIXED[:16].upper(),
    "hex32": "9f3c07be" * 4,
    "mixed": _MIXED[:36],
    "line": _MIXED[:30] + "+/" + _MIXED[:32],
}


class SecretKind(NamedTuple):
    name: str
    trigger: str  # in RE2 syntax, and little more than literals: `mask` runs only on a text that has it
    mask: Callable[[str], str]
    secrets: tuple[str, ...]  # texts whose `{filler}` must be masked
    harmless: tuple[str, ...]  # near misses that must stay as they are


def masking(pattern: str, is_secret: Callable[[str], object] = bool) -> Callable[[str], str]:
    """Mask the pattern's last matched group, or all of the match if it has none, where `is_secret` agrees.

    A pattern that fails after an unbounded scan takes quadratic time. Let it match, and say no in `is_secret`.
    """

    def replace(match: re.Match[str]) -> str:
        start, end = match.span(match.lastindex or 0)
        text = match.string
        return text[match.start() : start] + MASK + text[end : match.end()] if is_secret(text[start:end]) else match[0]

    return lambda text: re.sub(pattern, replace, text)  # compiled on first use
