"""Masks secrets. Every text that cisift stores, prints or sends has been through `redact`."""

import re
from collections.abc import Callable, Collection
from functools import cache, lru_cache

from cisift.match.patterns import pattern_set
from cisift.match.redaction import assignments, blocks, commands, private_keys, repeats, requests, sentences, tokens
from cisift.match.redaction.deadline import is_too_late, masking_until
from cisift.match.redaction.kind import MASK, SecretKind, Span
from cisift.match.regex import regex

__all__ = ["KINDS", "MASK", "masking_until", "redact", "secret_values"]

KINDS: tuple[SecretKind, ...] = tuple(
    kind
    for module in (private_keys, tokens, requests, commands, blocks, sentences, assignments)
    for kind in module.KINDS
)
_LONGEST_CACHED = 4000
_LONGEST_IN_HASTE = 250  # a title is masked with care however late it is
_PASSES = 4  # a mask can put a word boundary before another secret
_ESCAPED_LINE_END = regex(r"\\(?:\\{0,7}r\\)?\\{0,7}n")


def redact(text: str, known: Collection[str] = ()) -> str:
    """Replace each secret by `MASK`, also where its value comes again, as may those `known` from other texts.

    Keeps the number of lines, and changes nothing the second time. Past the deadline, a long text is masked whole.
    """
    if len(text) > _LONGEST_IN_HASTE and is_too_late():
        return re.sub(r"[^\n]+", MASK, text)
    safe = _redact_short(text) if len(text) <= _LONGEST_CACHED else _redact(text)
    if known and (present := [value for value in known if value in safe]):
        return _redact(repeats.without(safe, present))
    return safe


def secret_values(line: str, surroundings: str) -> list[str]:
    """The secrets of a line that can be recognized elsewhere by their value alone."""
    return list(repeats.distinctive(line, _find(line), surroundings))


def _redact(text: str) -> str:
    for _ in range(_PASSES):
        if not (spans := _find(text)):
            break
        safe = _masked(text, spans)
        text = repeats.without(safe, repeats.distinctive(text, spans, text, only_in=safe))
    return text


_redact_short = lru_cache(maxsize=1024)(_redact)  # names, messages and lines of evidence come again and again


def _find(text: str) -> list[Span]:
    spans = _find_in_lines(text)
    if "\\n" in text:  # a JSON string can hold a whole file: look at its lines as lines, in the same positions
        spans += _find_in_lines(_ESCAPED_LINE_END.sub(lambda found: "\n".rjust(len(found[0]), "\r"), text))
    return [(start, end) for start, end in spans if text[start:end] != MASK] if spans and MASK in text else spans


def _find_in_lines(text: str) -> list[Span]:
    spans: list[Span] = []
    for index in _triggered()(text.encode("utf-8", "replace")):  # for most texts, none
        spans += KINDS[index].find(text)
    return spans


def _masked(text: str, spans: list[Span]) -> str:
    kept: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not kept:
            kept.append(text[done:start])
        if end > done:
            done = end
    return MASK.join([*kept, text[done:]])


@cache
def _triggered() -> Callable[[bytes], list[int]]:
    return pattern_set(kind.trigger for kind in KINDS)
