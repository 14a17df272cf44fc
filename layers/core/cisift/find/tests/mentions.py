"""The names of objects in a test's failure and output, by which it is tied to the errors of services."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from cisift.find.tests.reasons import is_frame
from cisift.match.regex import regex

_WORD = regex(r"(?<![\w./-])(?=[\w.]*+[/-])[\w./-]{4,}+")
_NAME = regex(r"[a-z0-9][a-z0-9.-]{1,252}")
_SOURCE_FILE = regex(r"\.(?:py|go|rs|java|kt|scala|rb|[cm]?[jt]sx?)$")
_MOST = 50


def find_mentions(texts: Iterable[str]) -> list[str]:
    """Names such as `cart-blue` and `shop/cart-blue`, in order of first appearance."""
    names: dict[str, None] = {}
    for text in texts:
        if "-" in text or "/" in text:
            names |= _names_in_line(text)
            if len(names) >= _MOST:
                break
    return list(names)[:_MOST]


@lru_cache(maxsize=256)  # many tests fail alike
def _names_in_line(text: str) -> dict[str, None]:
    words = () if is_frame(text) else _WORD.findall(text)
    return dict.fromkeys(name for word in words for name in _names_in(word.strip(".-")))


def _names_in(word: str) -> Iterator[str]:
    if _SOURCE_FILE.search(word):
        return
    parts = word.split("/")
    names = [part for part in parts if _NAME.fullmatch(part) and any(map(str.isalpha, part))]
    if len(names) == len(parts) == 2:
        yield word
    yield from (name for name in names if "-" in name)
