"""An exception or a matcher's complaint, followed to its root cause: the JVM, .NET, JavaScript, Ruby and PHP."""

import re

from cisift.find.tests.reasons.rust import with_root_cause
from cisift.find.tests.reasons.statement import Reason, statement
from cisift.match.regex import regex

EXCEPTION = regex(
    r"""(?:[\w$]++\.)*+ [\w$]* (?:Error|Exception|Failure|Failed|Exit|Interrupt|Timeout) \w*+
        (?: \ ?: | \ \[ | $        # KeyError: 'fr'    AssertionError [ERR_ASSERTION]: no
          | \ at\ \w+\.\w+:\d+$    # IOException at Cart.java:5
        )""",
    re.VERBOSE,
)
_COMPLAINTS = (
    "expect(",
    "Failed asserting ",
    "Failure/Error: ",
    "Test timeout of ",
    "thrown: ",
    "Fatal Python error: ",
    "fatal runtime error: ",
)
_ONLY_WAITED = "Matcher did not succeed in time."  # Vitest gives it as the cause of the comparison that failed
_ROOT_CAUSE = regex(
    r"""^(?: Caused\ by:\ +                                        # the JVM
           | --->\  | -{4,}\ (?=[\w.]+Exception\ :\ )              # .NET, xUnit
           | \[cause\]:\ | (?:Cause|Errors\ contained\ in\ \w+):$  # Node.js, Jest
        )+""",
    re.VERBOSE,
)


def without_suppressed(lines: list[str]) -> list[str]:
    """The JVM indents the exceptions that came after the failure, as from closing a file. Their lines become blank."""
    if "Suppressed: " not in "".join(lines):
        return lines
    kept, margin = [], None
    for line in lines:
        indent = line[: len(line) - len(line.lstrip())]
        if margin is None or not indent.startswith(margin):
            margin = indent if indent and line.startswith("Suppressed: ", len(indent)) else None
        kept.append(line if margin is None else "")
    return kept


def exception_reason(texts: list[str]) -> Reason | None:
    for index, text in enumerate(texts):
        if text.startswith(_COMPLAINTS) or EXCEPTION.match(text):
            if text.startswith("Failed asserting ") and index and texts[index - 1]:  # below the test's own message
                return Reason(index, f"{texts[index - 1].rstrip('.')}: {statement(texts, index)}")
            return _root_cause(texts, index) or with_root_cause(texts, index)
    return None


def _is_cause(texts: list[str], at: int) -> bool:
    """Gradle gives the exception on the line below."""
    if texts[at].endswith(_ONLY_WAITED):
        return False
    return bool(_ROOT_CAUSE.match(texts[at]) or (texts[at - 1] == "Caused by:" and EXCEPTION.match(texts[at])))


def _root_cause(texts: list[str], index: int) -> Reason | None:
    """The last `Caused by`. The exceptions that wrap it count only if it has no message."""
    at = next((at for at in range(len(texts) - 1, index, -1) if _is_cause(texts, at)), None)
    if at is None:
        return None
    root = statement([_ROOT_CAUSE.sub("", texts[at]), *texts[at + 1 :]], 0)
    if ": " in root:
        return Reason(at, root)
    wrapper = statement(texts, index)
    return Reason(index, wrapper if root.partition(" at ")[0] in wrapper else f"{wrapper}, caused by {root}")
