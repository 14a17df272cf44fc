"""Chooses among the sentences and clauses of a message that nothing else has made short enough."""

import re
from itertools import pairwise

from cisift.match.regex import regex
from cisift.match.titles.values import VALUE, squeezed, start_of, without_middle

_SHORTEST_CLAUSE, _SHORT_CLAUSE = 12, 45
_LEAD_IN = 15  # characters kept before the key words
_BETWEEN_CLAUSES = regex(r"(?<! ): (?!\0+(?:\.?$|,))")  # but not before a last value, which is blanked out here
_LABEL = r"\b(?:expect(?:ed|ing)|received|actual|want|got|left|right|was)(?: [a-z]+)?:"
_UNDIVIDED = regex(rf"(?i)\([^()]*\)|{_LABEL}.*{_LABEL}.*")  # a remark; two compared values


def first_sentences(message: str, room: int, key: str) -> str:
    """A sentence with the key words stays, and so does one whose colon could lead to the reason."""
    plain = _blanked(message)
    reason = max(message.find(key), plain.rfind(": ", 0, max(room, 0)), _SHORT_CLAUSE // 2)
    while len(message) > room and (end := plain.rfind(". ", 0, len(message) - 1)) > reason:
        message = message[: end + 1]
    return message


def main_clauses(message: str, room: int, key: str) -> str:
    """The clause with the key words has first call on the room, then the last, where tools put the root cause."""
    start = max(_SHORTEST_CLAUSE, message.find(" "))  # an opening "error" or "KeyError" is no clause
    ends = [found.end() for found in _BETWEEN_CLAUSES.finditer(_blanked(message), start)]
    clauses = [message[begin:end].removesuffix(": ") for begin, end in pairwise([0, *ends, len(message)])]
    last, position = len(clauses) - 1, max(0, message.find(key))
    main = sum(end <= position for end in ends) if position else last
    cut = clauses[main].rfind(" ", 0, max(0, clauses[main].find(key) - _LEAD_IN)) + 1
    if cut > room // 3:
        clauses[main] = f"{start_of(clauses[main][:cut], room // 4).rstrip('… ')}… {clauses[main][cut:]}"

    needed = list(dict.fromkeys([main, last, 0]))
    kept = [clause[:_SHORT_CLAUSE] if at in needed else "…" for at, clause in enumerate(clauses)]  # to hold their room
    for at in (*needed, *sorted(range(last - 1, 0, -1), key=lambda at: "://" in clauses[at])):
        spare = room - len(_rejoined([*kept[:at], "x", *kept[at + 1 :]])) + 1
        if len(clauses[at]) <= spare or at in needed:
            kept[at] = squeezed(clauses[at], max(spare, _SHORT_CLAUSE), keeps_its_end=at in (main, last))
    return without_middle(_rejoined(kept), max(room, _SHORT_CLAUSE))


def _blanked(message: str) -> str:
    """Punctuation in quotes, brackets and comparisons divides nothing."""
    for enclosed in (VALUE, _UNDIVIDED):
        message = enclosed.sub(lambda found: "\0" * len(found[0]), message)
    return message


def _rejoined(clauses: list[str]) -> str:
    return re.sub(r"…?(?:: …)+:|…:", "…", ": ".join(clauses))
