"""What to say of the test that was running when a runner's output stopped."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cisift.find.ci.step import Step
from cisift.match.regex import regex
from cisift.model.result import Line

_LAST_WORDS = regex(
    r"""(?P<timeout> \+{5}\ Timeout\ \+{5} )                                  # pytest-timeout
      | Fatal\ Python\ error:\ .* | \bKeyboardInterrupt\b | \bExit:\ [^!]*[^!\ ]
      | \bKilled(?=$|\ \ ) | Segmentation\ fault | Aborted\ +\(core\ dumped\)  # a shell's words
      | stack\ overflow | \bSIG[A-Z]{3,4}(?=:)
    """,
    re.VERBOSE,
)
_HOW_LONG = regex(
    r"""(?: execution\ took\ longer\ than | exceeded\ the\ maximum\ execution\ time\ of | timed\ out\ after
          | has\ been\ running\ for\ over
        ) \ \d\w* (?:\ (?:second|minute|hour)s?)?
    """,
    re.VERBOSE,
)


class Ending(NamedTuple):
    message: str
    lines: Sequence[Line]
    is_failure: bool = True  # or else the log may only be incomplete


def how_it_ended(lines: Sequence[Line], step: Step | None) -> Ending | None:
    """`lines` are what was printed since the test began. None if the test is not to blame."""
    if step and step.timed_out:
        how_long = next((f" ({found[0]})" for line in reversed(lines) if (found := _HOW_LONG.search(line.text))), "")
        return Ending(f"was running when the step timed out{how_long}", lines)
    if step and (step.cancelled or step.state in ("passed", "retried")):
        return None
    for at, line in enumerate(lines):
        if words := _LAST_WORDS.search(line.text):
            message = f"was running when the process ended: {words[0]}"
            shown = [*lines[: min(at, 1)], *lines[at:]]
            return Ending("timed out, and ended the run" if words["timeout"] else message, shown)
    if step and step.state == "failed" and step.exit_code:
        return Ending(f"was running when the step ended with exit code {step.exit_code}", lines)
    return Ending("was running when the output stopped", lines, is_failure=False)
