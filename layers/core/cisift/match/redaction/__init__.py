"""Masks secrets. Every text that cisift stores, prints or sends has been through `redact`."""

import re
from collections.abc import Callable
from functools import cache

from cisift.match.patterns import pattern_set
from cisift.match.redaction import assignments, blocks, private_keys, requests, tokens
from cisift.match.redaction.kind import MASK, SecretKind

__all__ = ["KINDS", "MASK", "redact"]

# Those known by their shape go first, so that the looser ones do not cut a secret in two.
KINDS: tuple[SecretKind, ...] = (*private_keys.KINDS, *tokens.KINDS, *requests.KINDS, *blocks.KINDS, *assignments.KINDS)
_PASSES = 4  # a mask can put a word boundary before another secret


def redact(text: str) -> str:
    """Replace each secret by `MASK`. Keeps the number of lines, and changes nothing the second time."""
    for _ in range(_PASSES):
        triggered = _triggers()(text.encode("utf-8", "replace"))
        if not triggered:
            break
        kinds = [KINDS[index] for index in sorted(triggered)]
        masked = _mask(text, kinds)
        if "\\n" in masked:
            masked = _mask_escaped_lines(masked, kinds)
        if masked == text:
            break
        text = masked
    return text


def _mask(text: str, kinds: list[SecretKind]) -> str:
    for kind in kinds:
        text = kind.mask(text)
    return text


def _mask_escaped_lines(text: str, kinds: list[SecretKind]) -> str:
    """A JSON string can hold a whole file or a command's output. Look at its lines as lines."""
    parts = re.split(r"(\n|(?:\\{1,8}r)?\\{1,8}n)", text)
    parts[::2] = _mask("\n".join(parts[::2]), kinds).split("\n")
    return "".join(parts)


@cache
def _triggers() -> Callable[[bytes], list[int]]:
    """One pass over a text that tells which kinds can be in it. For most texts that is none."""
    return pattern_set(kind.trigger for kind in KINDS)
