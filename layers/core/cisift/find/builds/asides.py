"""Finds the passages in which no line is a cause, whatever its words: quoted code, dumps of data, help and advice."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import accumulate, chain, count, islice, takewhile

from cisift.find.builds.catalog import QUOTED, SCRIPT, BuildRule, classify
from cisift.find.builds.kinds import STRONG
from cisift.find.builds.store import LineStore
from cisift.match.patterns import LineFinder, verbose
from cisift.match.regex import regex

_OPENING = regex(
    r"""(?P<margin>[ >]*) @@\ -\d+(?:,(?P<old>\d+))?\ \+\d+(?:,(?P<new>\d+))?\ @@   # a hunk of a diff
      | (?P<traceback> \ *Traceback\ \(most\ recent\ call\ last\) )
      | (?P<frame> \ [\ |]*File\ ".*",\ line\ \d+,\ in\  )
      | (?P<script> >\ [@\w][\w@/.-]*@\S+\ \S )    # npm names a script, and then quotes it
      | (?P<throw> (?:node:|file://|/)\S+:\d+$ )   # Node.js quotes the code that threw
      | (?P<dump> \ +at\ .*\ \{$ )                 # and then prints the error's fields
      | (?P<advice> (?:If\ you|To\ [a-z]+)\ .*[\w,]$ )   # a sentence that goes on below
      | (?P<example> (?:For\ e|E)xample:$ )
      | (?P<console> \ \ console\.(?:error|warn|log|info)$ )   # what a test printed under Jest
      | (?P<help> (?:\[ERROR\])? [\ \#*]* (?i:
            usage:.* | (?: (?:global\ |available\ )?(?:flags|options|commands) | suggestions | recommendations | hints
                         | warnings | (?:common|possible)\ (?:causes|reasons|solutions|fixes)[\w\ ]* | next\ steps
                         | (?:how\ )?to\ (?:fix|address|resolve)\b[\w\ ,]* | troubleshooting
                         | reasons\ (?:it|this|for|why)\ [\w\ ]+ ) :? ) $ )""",
    re.VERBOSE,
)
_GOES_ON = {
    "dump": regex(r"  "),
    "advice": regex(r"[a-z]+ [a-z]|`"),
    "example": regex(r"$|\s|[\[$]|\w+ = "),
    "help": regex(r"\s+\S|[-*•] |\d+[.)] |$"),
}
_ADVICE = BuildRule("", "advice", (), (), ())
_RULES: dict[str | None, BuildRule] = {"help": _ADVICE, "advice": _ADVICE, "example": _ADVICE, "script": SCRIPT}
_THROW_LINES = 3


def asides(lines: LineStore) -> dict[int, BuildRule]:
    """The rule that each line of such a passage gets in place of its own."""
    found: dict[int, BuildRule] = {}
    indexes, ends = list(lines.kept), list(accumulate(map(len, lines.kept.values())))
    for position in _possible_openings().starts(b"".join(lines.kept.values())):
        start = indexes[bisect_right(ends, position)]
        if start not in found and (opening := _OPENING.match(lines[start].text)):
            length = _length(opening, (lines[index].text for index in takewhile(lines.__contains__, count(start + 1))))
            found |= dict.fromkeys(range(start, start + length), _RULES.get(opening.lastgroup, QUOTED))
    return found


@cache
def _possible_openings() -> LineFinder:
    return LineFinder(f"^(?:{verbose(_OPENING.pattern)})")


def _length(opening: re.Match[str], below: Iterator[str]) -> int:
    """How many lines the passage has, the opening one included."""
    match opening.lastgroup:
        case "traceback":  # of a script whose command failed, and which has no more to say than that command
            exception = next((text for text in below if not text.startswith(opening[0].partition("T")[0] + " ")), "")
            return int(classify(exception.encode()).kind == "echo")
        case "frame":
            return 1 + next(below, "").startswith(opening[0].partition("File")[0] + " ")
        case "script":
            return 1 + next(below, "").startswith("> ")
        case "throw":
            _, caret = next(below, ""), next(below, "")
            return _THROW_LINES if caret.strip().startswith("^") else 0
        case "console":
            return 1 + _count(lambda text: text.startswith("    ") or not text, below)
        case "dump" | "advice" | "example" | "help":
            goes_on = _GOES_ON[opening.lastgroup].match
            return _count(_is_harmless, chain([opening.string], takewhile(goes_on, below)))
    most, margin = int(opening["old"] or 1) + int(opening["new"] or 1), len(opening["margin"])
    return 1 + _count(lambda text: text[margin:][:1] in " +-\\", islice(below, most))


def _count(belongs: Callable[[str], bool], lines: Iterable[str]) -> int:
    return sum(1 for _ in takewhile(belongs, lines))


def _is_harmless(text: str) -> bool:
    """A rule for a tool knows better than the shape of a passage."""
    return classify(text.encode()).kind not in {*STRONG, "warning"}
