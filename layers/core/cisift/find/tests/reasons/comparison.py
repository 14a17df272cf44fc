"""Tells in a few words what an assertion compared, from the values or the diff below its message."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from cisift.match.regex import regex
from cisift.match.titles.trims import without_folders
from cisift.match.titles.values import PROSE, where_they_differ

_VALUE = regex(
    r"""(?i)(?: (?:expected|received|actual|want|desired) (?:\ [a-z]+){0,6}    # Expected length: 2
              | got | but(?:\ was)? | \[?(?:left|right)\]? | snapshot | locator | which\ is | panic\ message
              | (?-i:String|Collection|Not\ found)                                # xUnit
              | re(?:jected|solved)\ to\ value
              | error(?:\ message|(?=:\ element)) | number\ of\ calls(?=:\ 0)
            ) \ * [:=] \ *+
            | received\ (?=function\ )                               # Received function did not throw
    """,
    re.VERBOSE,
)
_SUMMARY = regex(
    r"""At\ index\ \d+\ diff:\  | \{.*\}\ !=\ \{ | (?:Left|Right)\ contains\ .*:\ \S   # pytest
      | \w+:\ .*\ !=\                                                              # its dataclasses
      | \S+\ +\|\ \S+\ +\|\ \S+\ ± | Snapshot\ '.*'\ does\ not\ exist                  # its approx; Syrupy
      | Mismatched\ elements:\  | shapes\ \( | \d+\ pixels\                           # NumPy, PyTorch, Playwright
    """,
    re.VERBOSE,
)
_DIFF_LEGEND = regex(
    r"""(?i) [-+]{1,3}\ (?:expected|received|snapshot|actual|want|got) (?::?$|\ +[-+])   # - Expected  - 1
      | diff\ <\ left | full\ diff: | -old\ snapshot
      | [-+]{3}(?:\ |$) | -{4}                                            # --- a/cart.json
    """,
    re.VERBOSE,
)
_HAS_VALUES = regex(
    r"""\ [=!]==?\  | \ to\ (?:\w+\ )?(?:be|equal)\ (?!called)   # 80 == 90, or: expected 80 to deeply equal 90
      | \bbut\ (?:was|got)\b | \bgot:?\ \S.*\ want | \bwant:?\ \S.*\ got\b
    """,
    re.VERBOSE,
)
_VALUES_FOLLOW = regex(r"left == right|with ==+ failed|:$|Strings differ at index")
_MINUS_IS_EXPECTED = {"-": "Expected: ", "+": "Received: "}
_SIGNS = (  # by the words of a diff's legend
    ("+ expected", {"+": "Expected: ", "-": "Received: "}),
    ("- expected", _MINUS_IS_EXPECTED),
    ("- snapshot", _MINUS_IS_EXPECTED),
    ("diff < left", {"<": "left: ", ">": "right: "}),
)
_PLAYWRIGHT_WAIT = regex(r"- (?:waiting for \S+\(|navigating to \S)")
_ELIDED = regex(r"\[\d+ chars\]|\.\.\.|…|\[ ?(?:Array|Object)|\[\+ received\]")
_LEGEND_AT_MARGIN = regex(r"- (?:Expected|Snapshot)|\+ expected|--- Expected")
_LEGEND_IN_MESSAGE = regex(r"\(?-\w+,? ?\+\w+\)")  # (-want +got)
# A diff says nothing for these matchers.
_NO_EQUALITY = regex(r" to (?:not )?(?:contain|include|match /)| to not throw|instead of rejecting")
_FIRST_VALUE = regex(r"(?:^|(?<=: ))(?:assert|expected) |(?:expected )?[\[{('\"<]")
_VERB = regex(r" to (?:deeply equal|strictly equal|match object|throw error \w+|be|equal)\b")
_JUNIT_PAIR = regex(r"(?>(.*?expected: ?<))(?>(.*?)(> but was: ?<))(.*)>")
_EQUALITY = regex(r"(.+)(?:\nWhich is: (.*))?\n(?!Which is: )(.+)(?:\nWhich is: (.*))?")  # GoogleTest's
_LONG_COMPARISON = 80
_NEAR_LINES = 8
_VALUE_CHARS, _WORDS_CHARS = 44, 64


def unindented(lines: Sequence[str]) -> list[str]:
    """An unchanged line of a diff that begins with a sign, such as `--quiet`, keeps a space before it."""
    texts = list(map(str.strip, lines))
    margin = None
    for at, text in [(at, text) for at, text in enumerate(texts) if text and text[0] in "+-"]:
        if _LEGEND_AT_MARGIN.match(text):
            margin = lines[at].index(text)
        elif margin is not None and lines[at].index(text) > margin:
            texts[at] = text if _PLAYWRIGHT_WAIT.match(text) else f" {text}"
    return texts


def compared_values(message: str, below: Sequence[str]) -> str:
    """Empty if there are none, or if the message has them already."""
    is_complete = not _has_unreadable_values(message)
    if _NO_EQUALITY.search(message):
        return ""
    if _HAS_VALUES.search(message) and is_complete and not _VALUES_FOLLOW.search(message):
        return ""
    near = below[:_NEAR_LINES]
    detail = next((text for text in near if _SUMMARY.match(text.removeprefix("("))), "")
    difference = _first_difference(message, below)
    if detail and (len(detail) <= 2 * _VALUE_CHARS or len(difference) < 2):
        return detail if detail.startswith("(") else f"({detail})"
    values = _labelled_values(below)
    if not values and (wait := next((text for text in near if _PLAYWRIGHT_WAIT.match(text)), None)):
        return "" if wait.split(" ", 3)[3] in message else f"({wait[2:].partition(', waiting until')[0]})"
    if len(values) < 2:
        values += difference
    elif message and len(difference) == 2 and max(len(text) for _, text in values[-2:]) > _VALUE_CHARS:
        values[-2:] = difference
    labels, texts = [label for label, _ in values], [text.rstrip(",") for _, text in values]
    if all(text.strip("\"'") in message for text in texts) and is_complete:
        return ""
    if len(values) >= 2 and "message" not in "".join(labels):  # an error's words are worth their length
        if len(set(bare := [without_folders(text) for text in texts])) == len(texts):  # unless those are what differs
            texts = bare
        length = _WORDS_CHARS if any(map(PROSE.search, texts[-2:])) else _VALUE_CHARS
        texts[-2:] = where_they_differ(texts[-2], texts[-1], length)
    return " ".join(label + text for label, text in zip(labels, texts, strict=True))


def begins_with_values(message: str, below: Sequence[str]) -> bool:
    """Whether a report has no sentence before its values or its diff."""
    return message.lower() == "--- expected" or bool(below and _VALUE.match(message) and _VALUE.match(below[0]))


def without_unreadable_values(message: str) -> str:
    """For a message that is followed by its difference."""
    if not (len(message) > _LONG_COMPARISON or "[+ received]" in message) or not _has_unreadable_values(message):
        return message
    start = _FIRST_VALUE.split(message, 1)[0].removesuffix(": ") or "AssertionError"
    if verb := _VERB.search(message):
        return f"{start}: expected …{verb[0]} …:"
    return f"{start}: values differ" if start.isidentifier() else start


def joined_pair(message: str, below: Sequence[str]) -> str:
    """JUnit's `expected: <a> but was: <b>`, whose values may be long or span lines, or GoogleTest's pair."""
    if message == "Expected equality of these values:" and (sides := _EQUALITY.match("\n".join(below))):
        values = where_they_differ(sides[2] or sides[1], sides[4] or sides[3], _VALUE_CHARS)
        return f"Expected equality: {values[0]} != {values[1]} ({sides[1] if sides[2] else sides[3]})"
    if "expected:" not in message:
        return ""
    found = _JUNIT_PAIR.match(message) or _JUNIT_PAIR.match(" ".join([message, *below])[:8000])
    if not found or found.end() < len(message):
        return ""
    expected, actual = where_they_differ(found[2], found[4], _VALUE_CHARS)
    return f"{found[1]}{expected}{found[3]}{actual}>"


def _has_unreadable_values(message: str) -> bool:
    """Whether its values are cut, or too long to show where they differ."""
    return bool(_ELIDED.search(message) or (len(message) > 3 * _VALUE_CHARS and _HAS_VALUES.search(message)))


def _labelled_values(texts: Sequence[str]) -> list[tuple[str, str]]:
    """A value follows its label. Where there are several, each may be a paragraph below it."""
    labels = {at: found for at, text in enumerate(texts) if (found := _VALUE.match(text))}
    quotes_code = any(text.startswith("code: ") for text in texts[:2])  # ExUnit, however long the statement is
    reach = len(texts) if quotes_code else _NEAR_LINES
    inline = [(found[0], value) for at, found in labels.items() if at < reach and (value := texts[at][found.end() :])]
    if len(inline) == len(labels) == 2 and inline[0][1] == inline[1][1]:  # they differ below their first lines
        spans = pairwise([*labels, len(texts)])
        return [(labels[at][0], " ".join(texts[at:end])[labels[at].end() :].rstrip()) for at, end in spans]
    if len(inline) > 1 or len(labels) < 2 or min(labels) >= _NEAR_LINES:
        return inline[:3]
    values = []
    for at, end in pairwise([*labels, len(texts)]):
        value = texts[at][labels[at].end() :] or " ".join(takewhile(bool, texts[at + 1 : end]))
        values += [(f"{labels[at][0].rstrip()} ", value)] if value else []
    return values[:3] if len(values) > 1 else inline


def _first_difference(message: str, texts: Sequence[str]) -> list[tuple[str, str]]:
    for at, text in enumerate(texts[: min(_NEAR_LINES, len(texts) - 2)]):
        if text.startswith("First differing element "):  # unittest
            return [("", texts[at + 1]), ("!= ", texts[at + 2])]
    # Mocha adds a diff of its own to that of Node.js, with the signs reversed.
    legend = " ".join([text for text in texts if _DIFF_LEGEND.match(text)][:2]).lower().partition(" + expected - ")[0]
    labels = next((labels for words, labels in _SIGNS if words in legend or words in message), {"-": "-", "+": "+"})
    changed = [text for text in texts if not _DIFF_LEGEND.match(text) and not text.startswith(("+  where ", "+  and "))]
    sides = {sign: [rest for text in changed if text[:1] == sign and (rest := text[1:].strip())] for sign in labels}
    if all(len(side) > 1 and side[0].endswith(("[", "{")) for side in sides.values()):  # they differ inside
        sides = {sign: side[1:] for sign, side in sides.items()}
    firsts = {sign: side[0] if side else "" for sign, side in sides.items()}
    if not (legend or _LEGEND_IN_MESSAGE.search(message)) and not all(firsts.values()):
        return []  # a list, and no diff
    return [(labels[sign], text) for sign, text in firsts.items() if text]
