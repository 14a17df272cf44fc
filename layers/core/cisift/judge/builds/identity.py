"""Makes the fingerprint of a build's cause: its words, without what differs from run to run."""

import re
from collections.abc import Sequence

from cisift.find.builds.kinds import ECHOES, STRONG
from cisift.judge.builds.wording import trimmed
from cisift.match.masks import fingerprint, mask
from cisift.match.regex import regex
from cisift.model.result import BuildLine

_ABSOLUTE_FOLDERS = regex(
    r"""(?<![\w:/.@>~\\-]) (?:[A-Za-z]:|file://|\.\.?|~)? [/\\]
        (?:[\w.@+~-]++[/\\]++)+ (?=[\w.@+~-])   # /src/shop/ of /src/shop/cart.c""",
    re.VERBOSE,
)
_RELATIVE_FOLDERS = regex(
    r"""(?<![\w:/.@<>~+\\-]) (?:[\w.@+~<>-]++[/\\])++
        (?=[\w<>-]++(?:\.\w+)++[:(\ ])   # src/shop/ of src/shop/cart.c: error""",
    re.VERBOSE,
)
_POSITION = regex(
    r"""(\.[A-Za-z]\w*+|file) (?: :\[<n>,<n>\] | (?::<n>)++ | \(<n>(?:,<n>)*\) )   # cart.c:<n>:<n>
      | (?:,?\ at|,?\ on|:)\ line\ <n> (?:,?\ col(?:umn)?\ <n>)?                  # at line <n>
      | (?<=^not\ ok)\ <n>                                                        # TAP's count of tests""",
    re.VERBOSE,
)
_NAMELESS_HEADER = regex(r": (?:Failure|FAILED)$|Failed(?: example)?$")
_MANNER = regex(
    r"""\b(?: \w*(?:Error|Exception)
            | (?:13[4-9]|[45]\d\d)(?![.,]\w)   # a signal's exit code, or an HTTP status
            | refused | denied | time[d\ ]*out )\b""",
    re.VERBOSE,
)
# By rule: one cause, whichever command it strikes.
_ONE_CAUSE = {"disk-full": "disk-full", "out-of-memory": "out-of-memory", "heap-full": "out-of-memory"}


def fingerprint_of(lines: Sequence[BuildLine], exit_code: int | None) -> str:
    """Of the lines that state a cause, the last of which is its message."""
    *headers, message = lines
    header = ": ".join(_masked(line.text) for line in headers)
    text = ": ".join(filter(None, (_masked(line.text) for line in lines))) or mask(lines[0].text.strip())
    if message.rule in _ONE_CAUSE:
        text = _ONE_CAUSE[message.rule]
    elif headers and headers[0].kind == "test" and not _NAMELESS_HEADER.search(header):
        # The values that a test compared differ from run to run. The way in which it failed does not.
        text = " ".join([header, message.rule or "", *_MANNER.findall(_masked(message.text))])
    elif message.kind not in STRONG and message.kind not in ECHOES and exit_code not in (None, 1):
        text += f" (exit code {exit_code})"  # the words alone say little
    return fingerprint("build", _RELATIVE_FOLDERS.sub("", text))


def _masked(text: str) -> str:
    text = _POSITION.sub(r"\1", mask(" ".join(_ABSOLUTE_FOLDERS.sub("", trimmed(text)).split())))
    return text.rstrip(": ") if re.search(r"\w", text) else ""
