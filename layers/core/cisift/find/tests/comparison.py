"""Tells in a few words what an assertion compared, from the values or the diff below its message."""

import re
from collections.abc import Sequence

from cisift.find.tests.lazy_pattern import pattern

_VALUE = pattern(
    r"""(?i)(?: (?:expected|received|actual|want) (?:\ [a-z]+){0,3}    # Expected length: 2
              | got | but(?:\ was)? | left | right | snapshot | locator | which\ is
            ) \ * [:=] \ *+ (?=\S)
            | received\ (?=function\ |promise\ )                    # Received function did not throw
    """,
    re.VERBOSE,
)
_PYTEST_DETAIL = pattern(r"At index \d+ diff: |\{.*\} != \{|(?:Left|Right) contains .*: \S")
_DIFF_LEGEND = pattern(
    r"""(?i) [-+]{1,3}\ (?:expected|received|snapshot|actual|want|got)\b   # - Expected  - 1
      | [-+]{3}(?:\ |$) | -{4}                                            # --- a/cart.json
    """,
    re.VERBOSE,
)
_HAS_VALUES = pattern(
    r"""\ [=!]==?\  | \ to\ (?:\w+\ )?(?:be|equal)\   # 80 == 90, or: expected 80 to deeply equal 90
      | \bbut\ (?:was|got)\b | \bgot:?\ \S.*\ want | \bwant:?\ \S.*\ got\b
    """,
    re.VERBOSE,
)
_PLAYWRIGHT_WAIT = pattern(r"- waiting for \S+\(")
_ELIDED = pattern(r"\[\d+ chars\]|\.\.\.|…|\[ ?(?:Array|Object)")
_NEAR_LINES = 8
_VALUE_CHARS = 44
_LEAD_IN = 16


def compared_values(message: str, below: Sequence[str]) -> str:
    """Empty if there are none, or if the message has them already."""
    if _HAS_VALUES.search(message) and not has_elided_values(message) and "left == right" not in message:
        return ""
    if detail := next((text for text in below[:_NEAR_LINES] if _PYTEST_DETAIL.match(text)), None):
        return f"({detail})"
    values = [(found[0], text[found.end() :]) for text in below[:_NEAR_LINES] if (found := _VALUE.match(text))][:3]
    if not values and (wait := next((text for text in below[:_NEAR_LINES] if _PLAYWRIGHT_WAIT.match(text)), None)):
        return f"({wait[2:]})"
    if len(values) < 2:
        values += _first_difference(below)
    labels, texts = [label for label, _ in values], [text.rstrip(",") for _, text in values]
    if all(text.strip("\"'") in message for text in texts) and not has_elided_values(message):
        return ""
    if len(values) >= 2:
        texts[-2:] = _where_they_differ(*texts[-2:])
    return " ".join(label + text for label, text in zip(labels, texts, strict=True))


def has_elided_values(message: str) -> bool:
    return _ELIDED.search(message) is not None


def _first_difference(texts: Sequence[str]) -> list[tuple[str, str]]:
    for at, text in enumerate(texts[: min(_NEAR_LINES, len(texts) - 2)]):
        if text.startswith("First differing element "):  # unittest
            return [("", texts[at + 1]), ("!= ", texts[at + 2])]
    legend = " ".join(text for text in texts if _DIFF_LEGEND.match(text)).lower()
    labels = {"-": "-", "+": "+"}
    if "+ expected" in legend or "- expected" in legend or "- snapshot" in legend:
        labels = dict(zip("+-" if "+ expected" in legend else "-+", ("Expected: ", "Received: "), strict=True))
    changed = [text for text in texts if not _DIFF_LEGEND.match(text) and not text.startswith("+  where ")]
    firsts = {sign: next((t[1:].strip() for t in changed if t[:1] == sign and t[1:].strip()), "") for sign in labels}
    if not legend and not all(firsts.values()):
        return []  # a list, and no diff
    return [(labels[sign], text) for sign, text in firsts.items() if text]


def _where_they_differ(one: str, other: str) -> list[str]:
    """Two long values, without the start that they share."""
    if max(len(one), len(other)) <= _VALUE_CHARS:
        return [one, other]
    unlike = (at for at, (mine, theirs) in enumerate(zip(one, other, strict=False)) if mine != theirs)
    start = next(unlike, min(len(one), len(other))) - _LEAD_IN
    values = [one, other] if start < _LEAD_IN else ["…" + one[start:], "…" + other[start:]]
    return [value if len(value) <= _VALUE_CHARS else value[: _VALUE_CHARS - 1] + "…" for value in values]
