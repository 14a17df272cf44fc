"""Passes over the lines with which some runners open a report. They give the test or its code, but not the reason."""

import re

from cisift.match.regex import regex

_OPENING = regex(
    r"""\n*+ (?: Failure/Error:(?:\ .*|(?:\n.+)+(?=\n\n))             # RSpec quotes the code
               | (?:Failure|Error):\n\S+\ \[\S+:\d+\]:                # Minitest: test_add [cart_test.rb:5]:
               | [\w\\]+Test::\w+ (?:\ with\ data\ set\ .*)?          # PHPUnit
               | FAILED: | unknown\ file                              # Catch2; GoogleTest
               | (?:.*+\n)*? \S+:\d+:\ (?:Failure|FAILED:)            # the same in all that CTest captured
               | not\ ok\ .* (?:\n++\#\ +(?:Failed\ test|at)\ .*)+    # TAP, with comments
               | --- (?:\n(?:name|assertion|operator):\ .*)+          # or with YAML
               | (?:\(from\ function\ .*\n(?:from\ .*\n)*|\() in\ test\ file\ .*\)   # Bats
             ) (?=\n++.)
      | \n*+ \[?Error\ \[ERR_TEST_FAILURE\]: (?s:.*?) \ncause:\ (?=\w*Error\b)   # Node.js wraps each error
    """,
    re.VERBOSE,
)
_FIRST_LINES = 80


def without_opening(texts: list[str]) -> list[str]:
    """Its lines become blank. The same list comes back if there is none."""
    found = _OPENING.match("\n".join(texts[:_FIRST_LINES]))
    if not found:
        return texts
    *above, start = found[0].split("\n")
    below = [text.removeprefix("# ").lstrip() for text in texts[len(above) + 1 :]]
    return [*[""] * len(above), texts[len(above)].removeprefix(start), *below]
