"""Masks secrets. Every text that cisift stores, prints or sends has been through `redact`."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, lru_cache
from itertools import islice

from cisift.match.patterns import pattern_set
from cisift.match.redaction import assignments, blocks, commands, private_keys, requests, tokens, values
from cisift.match.redaction.kind import MASK, SecretKind, Span

__all__ = ["KINDS", "MASK", "redact", "secret_values"]

KINDS: tuple[SecretKind, ...] = tuple(
    kind for module in (private_keys, tokens, requests, commands, blocks, assignments) for kind in module.KINDS
)
_MOST_VALUES = 100  # that are sought again in one text
_LONGEST_CACHED = 1000
_PASSES = 4  # a mask can put a word boundary before another secret
_ESCAPED_LINE_END = re.compile(r"(?:\\{1,8}r)?\\{1,8}n")


def redact(text: str, known: Collection[str] = ()) -> str:
    """Replace each secret by `MASK`, also where its value comes again, as may those `known` from other texts.

    Keeps the number of lines, and changes nothing the second time.
    """
    for _ in range(_PASSES):
        spans = _find_in_short(text) if len(text) <= _LONGEST_CACHED else _find(text)
        if spans or known:
            spans = [*spans, *_occurrences(text, [*known, *_distinctive(text, spans)])]
        if not spans:
            break
        text = _masked(text, spans)
    return text


def secret_values(text: str) -> list[str]:
    """The secrets of a text that can be recognized elsewhere by their value alone."""
    return _distinctive(text, _find(text))


def _find(text: str) -> list[Span]:
    views = [text]
    if "\\n" in text:  # a JSON string can hold a whole file: look at its lines as lines, in the same positions
        views.append(_ESCAPED_LINE_END.sub(lambda found: "\n".rjust(len(found[0]), "\r"), text))
    spans = (span for view in views for kind in _kinds_in(view) for span in kind.find(view))
    return [(start, end) for start, end in spans if text[start:end] != MASK]


_find_in_short = lru_cache(maxsize=2048)(_find)  # names, messages and lines of evidence come again and again


def _distinctive(text: str, spans: list[Span]) -> list[str]:
    found = dict.fromkeys(text[start:end] for start, end in spans)
    passwords = (part for value in found for part in {value, value.partition(":")[2]})  # as in "user:password"
    return list(islice(filter(values.is_distinctive, passwords), _MOST_VALUES))


def _occurrences(text: str, secrets: Iterable[str]) -> Iterator[Span]:
    for secret in secrets:
        end = 0
        while (start := text.find(secret, end)) >= 0:
            end = start + len(secret)
            yield start, end


def _masked(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not pieces:
            pieces += (text[done:start], MASK)
        if end > done:
            done = end
    return "".join([*pieces, text[done:]])


def _kinds_in(text: str) -> list[SecretKind]:
    """Which kinds can be in a text. For most texts that is none."""
    data = text.encode("utf-8", "replace")
    return [kinds[index] for kinds, triggered in _triggers() for index in triggered(data)]


@cache
def _triggers() -> list[tuple[list[SecretKind], Callable[[bytes], list[int]]]]:
    # In one automaton, a count such as {64} would multiply the states of all the other patterns.
    groups = [[kind for kind in KINDS if ("{64" in kind.trigger) is counts] for counts in (True, False)]
    return [(kinds, pattern_set(kind.trigger for kind in kinds)) for kinds in groups]
