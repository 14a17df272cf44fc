"""Shortens the values in a message: quotations, lists, objects, addresses and very long words."""

import re
from functools import partial
from itertools import pairwise

from cisift.match.regex import regex

_QUOTED = r"""(?<![\w'"\\]) (?: '[^']*+' | "(?:[^"\\]|\\.)*+" | `[^`']*+' (?![^`]*+`(?!\w)) | `[^`]*+` )"""
_BRACKETED = "(?!)"
for _ in range(8):  # levels of nesting
    _BRACKETED = rf"""[(\[{{] (?: {_BRACKETED} | [^()\[\]{{}}"]++ | "[^"]*+" | ")*+ (?:[)\]}}]|$) """
VALUE = regex(
    rf"""{_QUOTED} | (?! (?<!\w)\( ) {_BRACKETED}   # 'a', [1], the (1) of Cart(1), but no remark in parentheses
       | <(?=\S) (?: [^<>] | <[^<>]*+> )*+ >    # <Cart 7>
       | (?<!\w) (?: \w++://[^\s"']*[\w/] | \w{{65,}} )""",
    re.VERBOSE,
)
_QUOTATION = regex(_QUOTED, re.VERBOSE)
_URL = regex(r"""(\w+://[^/\s]+/)[^\s"'…]{12,}(/[^\s"'/]{1,70})""")
PROSE = regex(r"(?i:[a-z]{2})(?: [a-z]{2,}){2}")
_LAST_REMARK = regex(r" \([^()]*+\)$")
_OPENING = regex(r"""^<?['"`]|^[<\[{]""")
_CLOSING = str.maketrans("<[{", ">]}")
_BOUNDARY = regex(r"[ _/]|(?<=[a-z])(?=[A-Z])")
_NEAR = 16  # characters that are shown beside a difference, or given up for a cut between words
_FEW_VALUES = 3
_LONG_VALUE, _SHORT_VALUE = 64, 40


def with_short_data(message: str, room: int, length: int = _LONG_VALUE) -> str:
    """Cuts values to about `length`. Quoted words and objects are spared, since they may be the reason."""
    for one, other in pairwise(VALUE.finditer(message)):
        if one[0][: 2 * _NEAR] == other[0][: 2 * _NEAR] and one[0] != other[0]:
            first, second = where_they_differ(one[0], other[0], length)
            between, rest = message[one.end() : other.start()], message[other.end() :]
            message = message[: one.start()] + first + between + second + rest
            break
    return VALUE.sub(partial(_short_data, length=length), message) if len(message) > room else message


def squeezed(clause: str, room: int, *, keeps_its_end: bool = True) -> str:
    """Makes it fit: data gives way, then objects and quoted words, the longest first, and last its own words."""
    if len(clause) <= room:
        return clause
    clause = with_short_data(clause, room, _SHORT_VALUE)
    sizes = sorted(map(len, VALUE.findall(clause)))
    spare = room - len(clause) + sum(sizes)
    while sizes and sizes[0] * len(sizes) <= spare:  # the short ones stay, and the others share the rest
        spare -= sizes.pop(0)
    if 0 < len(sizes) <= _FEW_VALUES:  # a cut in each of many leaves nothing to read
        clause = VALUE.sub(partial(_short_value, length=max(_SHORT_VALUE, spare // len(sizes))), clause)
    remark = _LAST_REMARK.search(clause)
    if remark and remark[0] not in without_middle(clause, room) and not PROSE.search(remark[0]):
        clause = clause[: remark.start()]  # half of its data would tell nothing
    return without_middle(clause, room) if keeps_its_end else start_of(clause, room)


def where_they_differ(one: str, other: str, length: int) -> list[str]:
    """Two long values, without most of the start and the end that they share."""
    if max(len(one), len(other)) <= length:
        return [one, other]
    head = _shared(one, other)
    tail = _shared(one[head:][::-1], other[head:][::-1])
    start = head - _NEAR if head >= 2 * _NEAR and one != other else 0
    start = start and max(start, one.find(" ", start - 1, start + _NEAR // 2) + 1)
    values = []
    for value in (one, other):
        opening = "".join(_OPENING.findall(value))
        shown = f"{opening}…{value[start:]}" if start else value
        end = min(length, len(shown) - (tail - _NEAR if tail >= 2 * _NEAR else 0))
        if len(shown) > end + _NEAR // 4:
            shown, closing = start_of(shown, end), opening[::-1].translate(_CLOSING)
            shown += "" if closing in shown[1:] else closing
        values.append(shown)
    return values


def start_of(text: str, length: int) -> str:
    """Whole words, where one ends near the limit."""
    if len(text) <= length:
        return text
    ends = [found.start() for found in _BOUNDARY.finditer(text, max(length * 2 // 3, length - _NEAR), length)]
    end = max(ends, key=lambda at: (text[at] == " ", at), default=length - 1)
    return text[:end].rstrip(":,;… ") + "…"


def without_middle(text: str, length: int, end: int = 0) -> str:
    """Keeps up to `end` of its last characters, or a third. Whole words, where one begins near the cut."""
    if len(text) <= length:
        return text
    cut = len(text) - (end or length // 3)
    starts = [found.start() for found in _BOUNDARY.finditer(text, cut, min(cut + _NEAR, len(text) - 4))]
    tail = text[min(starts, key=lambda at: (text[at] != " ", at), default=cut) :]
    return start_of(text, length - len(tail)) + tail.removeprefix(" …")


def _shared(one: str, other: str) -> int:
    """The length of their common start."""
    unlike = (at for at, (mine, theirs) in enumerate(zip(one, other, strict=False)) if mine != theirs)
    return next(unlike, min(len(one), len(other)))


def _short_data(found: re.Match[str], length: int) -> str:
    value = found[0]
    if len(value) <= length + _NEAR // 2:
        return value
    if value[0] in "{(":
        return value[0] + VALUE.sub(partial(_short_data, length=length), value[1:])
    if "://" in value and " " not in value and len(address := _URL.sub(r"\1…\2", value)) < 2 * _LONG_VALUE:
        return address  # its host and its file are what matters
    return value if PROSE.search(value) else _one_cut(without_middle(value, length))


def _short_value(found: re.Match[str], length: int) -> str:
    """An object keeps the last words that it quotes, which are the innermost."""
    value = found[0]
    if len(value) <= length:
        return value
    words = [quote for quote in _QUOTATION.findall(value) if PROSE.search(quote)] if value[0] in "[{(" else []
    if words and len(words[-1]) + _NEAR < length:
        before = value[: value.rindex(words[-1])]
        return f"{start_of(before, length - len(words[-1]) - 2)}{words[-1]}…{value[-1]}"
    return _one_cut(without_middle(value, length, length // 2))


def _one_cut(value: str) -> str:
    """Of a value that had been cut before."""
    return re.sub(r"(?<=...)….*…(?=...)", "…", value)
