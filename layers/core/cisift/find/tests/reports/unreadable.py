"""Recognizes a test report that cannot be read. It may hold the failure, so it keeps a run from passing."""

import re

from cisift.match.regex import regex
from cisift.read.text import sniff_encoding

_REPORT_NAME = regex(r"(?i)\.(?:xml|trx|tap)$|(?:junit|ctrf|test|report|result)[^/]*\.json$")
_ONLY_A_REPORT = regex(r"(?:^|/)(?:TEST-[^/]*|(?i:junit)[^/]*)\.xml$|\.trx$")
_ERROR_PAGE = regex(r"(?i)\ufeff?\s*+(?:<\?xml[^>]*+>\s*+)?<(?:!DOCTYPE )?(?:html|Error)[\s>]")  # a failed download
_EMPTY = regex(r"\ufeff?\s*+(?:<\?xml[^>]*+>?)?\s*+(?:<\w*+)?")  # or cut before its root has a name
_OTHER_FORMAT = regex(
    r"""(?: \ufeff | \s | <\?.*?\?> | <!--.*?--> )*+
        (?: < (?: [\w:-]* (?:[Tt]est[\w-]*[Rr]esults?|TestLog|TestRun|testExecutions) | robot | Catch | e:events
                | test-?run | testcase ) [\s>/]
          | <Site\b .*? <Testing>                                    # CTest
          | TAP\ version\ \d
          | (?> (?:[^\n]*+\n)*? [{\[] )                              # JSON, perhaps below what npm printed
                  .*? (?: "(?:numFailedTests|testResults|testCaseId|failure_count|pendingPercent|exitcode)" \s*:
                        | "(?:reportFormat|fullTitle|forbidOnly)" \s*: | "results" \s*:\s* \{ \s* "tool"
                        | "keyword" \s*:\s* "(?:Feature|Scenario)    # Cucumber
                        | "full_description" \s*: )                  # RSpec
        )""",
    re.VERBOSE | re.DOTALL,
)
_FAILURE_COUNT = regex(r"""(?i)\b(?:num)?(?:fail(?:ed|ures?)|errors|exitcode)\w*"?\s*[=:]\s*"?(\d+)""")


def doubt_about(name: str, head: bytes) -> str | None:
    """For a member that is in none of the known formats."""
    if name.endswith((".log", ".txt")) or not _REPORT_NAME.search(name):
        return None
    text = head.decode(sniff_encoding(head), "replace")
    if _EMPTY.fullmatch(text):
        return f"the test report {name} is empty"
    if not _OTHER_FORMAT.match(text):
        is_replaced = _ONLY_A_REPORT.search(name) or _ERROR_PAGE.match(text)
        return f"{name} holds something other than a test report" if is_replaced else None
    if set(_FAILURE_COUNT.findall(text)) == {"0"}:  # its totals are plain to see
        return None
    return f"{name} is a test report in a format that cisift cannot read"
