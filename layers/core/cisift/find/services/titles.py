"""A title has real values. Where the occurrences of a cause differ, a placeholder takes the value's place."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile

from cisift.match import titles
from cisift.match.masks import mask
from cisift.match.regex import regex
from cisift.match.titles.values import PROSE

TITLE_LENGTH = 200
REMEDY = regex(
    r"""(?x) [;.,] [ ] (?: (?i:please|hint:|to[ ]fix|did[ ]you)                  # , please add a label
      | (?<!,[ ]) (?i:set|ensure|try|check|see|use|make[ ]sure|consider)        # ; set spec.tenantRef
      | (?<!,[ ]) (?i:specify|add|remove|run|provide|increase|grant|you[ ](?:must|need|can|should)) (?=[ ]) )
    (?!\w) .*"""
)

_LIST_LENGTH = 70
_ENOUGH_WORDS = 4
_LONG_LIST = regex(rf"\[([^\[\]]{{{_LIST_LENGTH}}})[^\[\]]*+(?:\]|$)")
_WORD = regex(
    r"""(?x) (?: \[[^\[\]]*+\] | \{[^{}]*+\} | (?<=\w)\([^()]*+\)     # [a b], {'a': 1} and date(2026, 5, 2)
    | "[^"]*+" | (?<!\w)'[^']*+' | \S )++                             # stay whole, as a quoted text does"""
)
_SEPARATOR = regex(
    r"""(\[[^\[\]]*+\]|[/=&,;()}"'`]|[:.]$|(?:(?<=\.\d)|(?<=\.\d\d)|(?<=\.\d{3})|(?<=<ip>)):(?=[\d<]))"""
)
_OPENING = regex(r"""^(?:[\w.-]++=)?[("'`]*+""")  # carrier='
_CLOSING = ")\"'`,;:."


def fit(text: str, remedy: str = "") -> str:
    """Long lists always give way, so that titles can be joined, and so may a long remedy."""
    text = " ".join(text.split())
    if "[" in text:
        text = _LONG_LIST.sub(_short_list, text)
    if len(text + remedy) <= TITLE_LENGTH:
        return text + remedy
    remedy = remedy if len(remedy) <= TITLE_LENGTH // 2 else ""
    return titles.shortened(text, TITLE_LENGTH - len(remedy)) + remedy


def _short_list(long: re.Match[str]) -> str:
    """One that quotes words may hold the reason."""
    return long[0] if '"' in long[0] and PROSE.search(long[0]) else f"[{long[1].rpartition(' ')[0] or long[1]} …]"


@lru_cache(maxsize=1024)
def join_titles(one: str, other: str) -> str:
    """The title for the occurrences of both. A value only ever gets more general, so any order gives the same."""
    if one == other:
        return one
    (links, remedy), (other_links, other_remedy) = _split(one), _split(other)
    kept: list[str] = []
    for link, other_link in zip(reversed(links), reversed(other_links), strict=False):
        if len(kept) >= _ENOUGH_WORDS and _are_other_wrappers(link, other_link):
            break
        kept[:0] = _join_words(link, other_link)
    remedy = _join_words(remedy, other_remedy) if remedy and other_remedy else remedy or other_remedy
    return fit(" ".join(kept), " ".join(remedy))


def _split(title: str) -> tuple[list[list[str]], list[str]]:
    """The words of each link in "outer: inner", and those of the remedy."""
    remedy = REMEDY.search(title)
    links: list[list[str]] = [[]]
    for word in _WORD.findall(title[: remedy.start()] if remedy else title):
        if links[-1] and links[-1][-1].endswith(":"):
            links.append([])
        links[-1].append(word)
    return links, _WORD.findall(remedy[0]) if remedy else []


def _are_other_wrappers(words: list[str], others: list[str]) -> bool:
    return len(words) != len(others) or (words[0] != others[0] and (words[0] + others[0]).replace(":", "").isalpha())


def _join_words(words: list[str], others: list[str]) -> list[str]:
    if len(words) == len(others) and ("…" in words) == ("…" in others):
        return list(map(_join_word, words, others))
    start = list(_common(words, others))
    end = list(_common(words[len(start) :][::-1], others[len(start) :][::-1]))
    return [*start, "…", *reversed(end)]


def _common(words: Sequence[str], others: Sequence[str]) -> Iterator[str]:
    return (word for word, _ in takewhile(lambda pair: pair[0] == pair[1] != "…", zip(words, others, strict=False)))


def _join_word(word: str, other: str) -> str:
    """`shop/a` and `shop/b` give `shop/<name>`."""
    if word == other:
        return word
    parts, other_parts = _SEPARATOR.split(word), _SEPARATOR.split(other)
    if _outline(parts) == _outline(other_parts) and len(parts) < 16:
        return "".join(map(_join_value, parts, other_parts)).replace("<name>/<name>", "<name>")
    start = "".join(_common(*("".join(_OPENING.findall(each)) for each in (word, other))))
    end = "".join(_common(*(each[len(each.rstrip(_CLOSING)) :][::-1] for each in (word, other))))[::-1]
    return start + ("<list>" if all("[" in each or "<list>" in each for each in (word, other)) else "<name>") + end


def _outline(parts: list[str]) -> list[str]:
    return [separator[0] for separator in parts[1::2]]


def _join_value(value: str, other: str) -> str:
    if value == other:
        return value
    if value.startswith("["):
        return "<list>"
    return masked if (masked := mask(value)) == mask(other) else "<name>"
