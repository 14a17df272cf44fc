"""Takes out of a long message what it can spare whole: advice, repetitions, folders and packages."""

import re
from functools import lru_cache

from cisift.match.regex import regex
from cisift.match.titles.advice import without_advice

_PLAIN_TYPE = regex(
    r"""(?<!\S) (?: Assert(?:ion(?:Failed)?)?Error | ComparisonFailure | MultipleFailuresError | Minitest::Assertion
                  | TestingLibraryElementError | Exception | Message
                ) (?:\ \[ERR_ASSERTION\])? :\ (?=\S++\ \S++\ \S)   # only before a sentence
    """,
    re.VERBOSE,
)
_LONG_FOLDERS = regex(
    r"""(?<![\w/.…@~}*-]) (?<!:(?=//)) (?=[^\s:]{30})
        /(?:[\w@.+-]++/){3,} (?=[\w@.+-]++/[\w@.+-]++(?![/…]))   # all but the last of /var/tmp/shop/build/cart.js""",
    re.VERBOSE,
)
_TRIMS = (  # in the order in which they go
    (_PLAIN_TYPE, ""),
    (regex(r"^False is not true : "), ""),
    # Matchers that repeat themselves: expect(received).toBe(expected), and toBeVisible: … Expected: visible
    (regex(r"expect\([\w.]+(?:\(\))?\)\.([\w.]+)\([\w., ]*\)(?: failed)?(?= (?!is not))"), r"\1:"),
    (regex(r"(toBe(\w+):.*) Expected: (?i:\2)\b"), r"\1"),
    (regex(r"Locator: (?=\w+\()"), ""),
    (regex(r"called (`Result::unwrap\(\)`) on an `Err` value"), r"\1"),
    (regex(r",-warnings-as-errors(?=\])| HINT: .*|Regex pattern did not match\. (?=Expected regex)"), ""),
    # The test's own name.
    (regex(r"(crashed while running) '.*'$"), r"\1 it"),
    (regex(r"Snapshot `.* \d+` mismatched"), "Snapshot mismatched"),
    # Values that the rest of the message sums up: Playwright's, Vitest's and AssertJ's.
    (regex(r"(resolved to \d+ elements):.*"), r"\1"),
    (regex(r"(called with arguments:) \[ .*? \](?= -| Expected)"), r"\1"),
    (regex(r"^Expecting(?>.*? (to(?: [a-z]++)++)).* (but (?:could not find|some elements))"), r"Expecting \1, \2"),
    (regex(r"(Because .*?), we can conclude that .*"), r"\1"),  # what uv infers from its reason
    (_LONG_FOLDERS, "…/"),
    (regex(r"(?<= in | as )(?:[a-z]\w*+\.){3,}+(?=[A-Z])"), ""),  # the package of a class in a sentence
    (regex(r"(cannot import name .* from '[\w.]+') \([^()]+\.py\)"), r"\1"),  # the file of a module
)
_PACKAGE = regex(
    r"""(?<![\w./@-]) (?<!::) (?<!NotFoundException:\ )
        (?: (?:[a-z_]\w*+\.){2,}+ | (?:[A-Z]\w*+(?:\.|::)){2,} (?=\w+(?:Exception|Error):) )
        ([A-Z]\w*+)   # Cart, of org.shop.Cart""",
    re.VERBOSE,
)
_FOLDERS_OF_A_PLACE = regex(r"(?<![^\s(\[])(?:[\w.@…-]++/)++(?=[\w.-]+\.\w+:\d)")


@lru_cache(maxsize=64)  # many tests fail alike
def trimmed(message: str, room: int) -> str:
    message = without_advice(message)
    for dispensable, replacement in _TRIMS:
        if len(message) > room:
            message = dispensable.sub(replacement, message)
    return message


def without_packages(message: str, _room: int) -> str:
    """They stay where they are the point: a class that was not found, or java.util.Date beside java.sql.Date."""
    classes = {found[0]: found[1] for found in _PACKAGE.finditer(message)}
    return _PACKAGE.sub(r"\1", message) if len(set(classes.values())) == len(classes) else message


def without_folders(text: str, _room: int = 0) -> str:
    """Of each file that is named with its line."""
    return _FOLDERS_OF_A_PLACE.sub("", text)
