"""Finds the passages in which no line is a cause, whatever its words: quoted code, dumps of data, help and advice."""

import re
from collections.abc import Iterator, Mapping
from itertools import count, takewhile

from cisift.find.builds.catalog import QUOTED, SCRIPT, BuildRule, classify
from cisift.find.builds.kinds import STRONG
from cisift.match.regex import regex
from cisift.model.result import Line

_OPENING = regex(
    r"""(?P<margin>[ >]*) @@\ -\d+(?:,(?P<old>\d+))?\ \+\d+(?:,(?P<new>\d+))?\ @@   # a hunk of a diff
      | (?P<traceback> Traceback\ \(most\ recent\ call\ last\) )
      | (?P<frame> \ [\ |]*File\ ".*",\ line\ \d+,\ in\  )
      | (?P<script> >\ [@\w][\w@/.-]*@\S+\ \S )    # npm names a script, and then quotes it
      | (?P<throw> (?:node:|file://|/)\S+:\d+$ )   # Node.js quotes the code that threw
      | (?P<dump> \ +at\ .*\ \{$ )                 # and then prints the error's fields
      | (?P<help> (?:\[ERROR\])? [\ \#*]* (?i:
            usage:.* | (?: (?:global\ |available\ )?(?:flags|options|commands) | suggestions | recommendations | hints
                         | warnings | (?:common|possible)\ (?:causes|reasons|solutions|fixes)[\w\ ]* | next\ steps
                         | (?:how\ )?to\ (?:fix|address|resolve)\b[\w\ ,]* | troubleshooting ) :? ) $ )""",
    re.VERBOSE,
)
_ITEM = regex(r"\s+\S|[-*•] |\d+[.)] |$")
_RULES: dict[str | None, BuildRule] = {"help": BuildRule("", "advice", (), (), ()), "script": SCRIPT}
_THROW_LINES = 3


def asides(lines: Mapping[int, Line]) -> dict[int, BuildRule]:
    """By the index of each such line, the rule that it gets in place of its own."""
    found: dict[int, BuildRule] = {}
    for start, line in lines.items():
        if opening := _OPENING.match(line.text):
            below = (lines[index].text for index in takewhile(lines.__contains__, count(start + 1)))
            found |= dict.fromkeys(range(start, start + _length(opening, below)), _RULES.get(opening.lastgroup, QUOTED))
    return found


def _length(opening: re.Match[str], below: Iterator[str]) -> int:
    """How many lines the passage has, the opening one included."""
    match opening.lastgroup:
        case "traceback":  # of a script whose command failed, and which has no more to say than that command
            exception = next((text for text in below if not text.startswith(" ")), "")
            return int(classify(exception.encode()).kind == "echo")
        case "frame":
            return 1 + next(below, "").startswith(opening[0].partition("File")[0] + " ")
        case "script":
            return 1 + next(below, "").startswith("> ")
        case "throw":
            return _THROW_LINES if next(below, "") and next(below, "").strip(" ^") == "" else 0
        case "dump":
            return 1 + len(list(takewhile(lambda text: text.startswith("  ") and not _is_strong(text), below)))
        case "help":
            return 1 + len(list(takewhile(lambda text: _ITEM.match(text) and not _is_strong(text), below)))
    most, margin = int(opening["old"] or 1) + int(opening["new"] or 1), len(opening["margin"])
    hunk = takewhile(lambda text: text[margin:][:1] in " +-\\", below)
    return 1 + len(list(zip(range(most), hunk, strict=False)))


def _is_strong(text: str) -> bool:
    return classify(text.encode()).kind in STRONG
