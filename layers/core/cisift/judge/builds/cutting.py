"""Shortens a title without cutting through its reason."""

import re
from collections.abc import Iterator, Sequence

from cisift.find.builds.catalog import match_position
from cisift.find.builds.prose import without_advice
from cisift.match.regex import regex

LONGEST = 200
BESIDES = "; "  # begins a part that the log does not give as the reason for the one before it
_LONG = 120
_SHORT_CLAUSE = 45
_LEAD_IN = 15  # characters kept before the words that a rule matched
_BETWEEN_CLAUSES = regex(r"(?<=.{12})(?<! ): ")  # not after an opening "error"
_DUMP = regex(r": \{\w+=|[{\[]['\"{]|\(\w+=|<\w+:|$")  # its colons part no clauses
_LONG_URL = regex(r"""(https?://[^/\s]+/)[^\s"']{30,}(/[^\s"'/]{1,40})""")
_LONG_QUOTE = regex(r"`([^`]*)`|\"((?:[^\"\\]|\\.)*)\"")
_PACKAGE = regex(r"(?<![\w./@-])(?:[a-z_]\w*+\.){2,}+(?=[A-Z])")  # org.shop. of org.shop.Cart
_DISPENSABLE_IN_A_NAME = (
    regex(r"(?<![\w.])(?:[a-z_]\w*+\.)++(?=[A-Z])"),  # a package
    regex(r"(?<=\w)\([\w.,\[\] ]+\)| \([\w.]+\)$"),  # the types of parameters; unittest's class
    regex(r"(?<=[\w)]) ?\[.{20,}\]"),  # long parameters
    regex(r"^\w+(?:\.|::|\\)(?=\w+(?:[.#\\]|::)\w)"),  # a namespace
    regex(r"^.*? [>›] (?=.{20})"),  # an outer suite
)


def fit(name: str, parts: Sequence[str], ending: str, rule: str | None = None) -> str:
    """The parts between a name and an ending, which stay whole. `rule` is the one that matched the first part."""
    room = LONGEST - len(name) - len(ending)
    if len(name) + len(" ".join(parts)) + len(ending) > _LONG:
        parts = [_LONG_URL.sub(r"\1…\2", without_advice(part)) for part in parts]
    text = next(text for text in _ever_shorter(parts, rule, room) if len(text) <= room)
    return (name + (text.rstrip(".") if ending else text) + ending)[:LONGEST]


def short_name(name: str, length: int) -> str:
    """A test's name is most specific at its end, before its parameters."""
    for pattern in _DISPENSABLE_IN_A_NAME:
        while len(name) > length and (shorter := pattern.sub("", name, 1)) != name:
            name = shorter
    return start_of(name, length)


def start_of(text: str, length: int) -> str:
    """Whole words, where one ends near the limit."""
    if len(text) <= length:
        return text
    space = text.rfind(" ", length * 2 // 3, length - 1)
    return text[: space if space > 0 else length - 1].rstrip(":,;… ") + "…"


def _ever_shorter(parts: Sequence[str], rule: str | None, room: int) -> Iterator[str]:
    """What a reader misses least goes first: packages, later sentences, quoted code, and then clauses."""
    yield _joined(parts)
    parts = [_PACKAGE.sub("", part) for part in parts]
    yield _joined(parts)
    for at in reversed(range(len(parts))):
        reason = max(match_position(rule, parts[at]), parts[at].rfind(": ", 0, room), _SHORT_CLAUSE // 2)
        while (end := parts[at].rfind(". ")) > reason:
            parts[at] = parts[at][: end + 1]
            yield _joined(parts)
    text = _joined(parts)
    if (unquoted := _LONG_QUOTE.sub(_short_quote, text)) != text and match_position(rule, text) < _SHORT_CLAUSE:
        yield unquoted
    yield start_of(_main_clauses(text, match_position(rule, text), room), room)


def _joined(parts: Sequence[str]) -> str:
    return ": ".join([*(part.rstrip(".!") for part in parts[:-1]), *parts[-1:]]).replace(f": {BESIDES}", BESIDES)


def _short_quote(found: re.Match[str]) -> str:
    return found[0][0] + start_of(found[0][1:-1], _SHORT_CLAUSE) + found[0][0]


def _main_clauses(text: str, reason: int, room: int) -> str:
    """The clause at the position `reason` has first call on the room, then the last, where tools put the root cause."""
    dump = next(_DUMP.finditer(text)).start()
    clauses = _BETWEEN_CLAUSES.split(text[:dump])
    clauses[-1] += text[dump:]
    last = len(clauses) - 1
    main = len(_BETWEEN_CLAUSES.findall(text[: min(reason, dump)]))
    before_reason = reason - sum(len(clause) + 2 for clause in clauses[:main])
    cut = clauses[main].rfind(" ", 0, max(0, before_reason - _LEAD_IN)) + 1
    if cut > room // 3:
        clauses[main] = f"{start_of(clauses[main][:cut], room // 4).rstrip('… ')}… {clauses[main][cut:]}"

    needed = list(dict.fromkeys([main, last, 0] if reason else [last, 0]))
    kept = ["…"] * len(clauses)
    for at in needed:
        kept[at] = start_of(clauses[at], _SHORT_CLAUSE)
    for at in (*needed, *range(last - 1, 0, -1)):
        spare = room - len(_rejoined([*kept[:at], "x", *kept[at + 1 :]])) + 1
        if len(clauses[at]) <= spare or (at in needed and spare > _SHORT_CLAUSE):
            kept[at] = start_of(clauses[at], spare)
    return _rejoined(kept)


def _rejoined(clauses: Sequence[str]) -> str:
    return re.sub(r"…?(?:: …)+:|…:", "…", ": ".join(clauses))
