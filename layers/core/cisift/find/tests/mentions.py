"""The names of objects in a test's failure and output, by which it is tied to the errors of services."""

from collections.abc import Iterable, Iterator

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
        if ("-" in text or "/" in text) and not is_frame(text):
            for word in _WORD.findall(text):
                names.update(dict.fromkeys(_names_in(word.strip(".-"))))
            if len(names) >= _MOST:
                break
    return list(names)[:_MOST]


def _names_in(word: str) -> Iterator[str]:
    if _SOURCE_FILE.search(word):
        return
    parts = word.split("/")
    names = [part for part in parts if _NAME.fullmatch(part) and any(map(str.isalpha, part))]
    if len(names) == len(parts) == 2:
        yield word
    yield from (name for name in names if "-" in name)
