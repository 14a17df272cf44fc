"""Tells from a report file's path which try at the tests it records."""

import re

from cisift.match.regex import regex

SUPERSEDED = 0  # a later attempt is known to exist
FIRST = 1

_ATTEMPT = regex(
    r"""(?<![A-Za-z])
        (?: (?P<superseded> test_attempts/ )                      # Bazel: test_attempts/attempt_1.xml
          | attempt [-_\ ]? (?P<attempt> \d{1,3} )                # attempt-2/junit.xml
          | re (?:-?runs?|try|tries) [-_\ ]? (?P<retry> \d{1,3} )?  # junit-rerun.xml, retry2.xml
            (?![A-Za-z])
        )""",
    re.VERBOSE,
)


def attempt_of(path: str) -> int:
    found = _ATTEMPT.search(path)
    if not found:
        return FIRST
    if found["superseded"]:
        return SUPERSEDED
    return max(int(found["attempt"]), FIRST) if found["attempt"] else FIRST + max(int(found["retry"] or 1), 1)
