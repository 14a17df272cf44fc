"""Chooses the few lines of evidence that a reader sees without opening the report."""

import re

from cisift.match.excerpt import shorten
from cisift.model.report import Finding
from cisift.present.summary.plain import lines_of
from cisift.present.summary.stitch import stitched

ROOM_FOR_A_BLOCK = 10

_LINE_LENGTH = 400
_SEARCHED_LINES = 400
_SEARCHED_CHARACTERS = 20_000
_RULER = re.compile(r"(([.=_*#-])\2{29})\2+")  # a row of dots or dashes is shortened
_WORD = re.compile(r"\w{3,}")


def quote(finding: Finding, limit: int) -> list[str]:
    """At most `limit` lines of the most telling evidence, among them the one that the title comes from.

    Evidence that only repeats the title is not quoted.
    """
    if not finding.evidence or limit < 1:
        return []
    # A gist of a record is easier to read than the record. A gist of console output is only shorter.
    if limit >= ROOM_FOR_A_BLOCK and finding.kind in ("test", "build"):
        lines = _as_logged(finding, limit)
    else:
        lines = _window(finding.evidence[0].gist or finding.evidence[0].text, finding.title, limit)
    repeats_title = len(lines) == 1 and _WORD.findall(lines[0]) == _WORD.findall(finding.title)
    return [] if repeats_title else lines


def _as_logged(finding: Finding, limit: int) -> list[str]:
    first, *others = stitched(finding.evidence)
    gist = _window(first.gist or "", finding.title, limit)
    lines = _window(first.text, finding.title, limit)
    if not {line.strip() for line in gist} <= {line.strip() for line in lines}:
        lines = gist
    # A test's other pieces tell the same failure again; a build's are further suspects.
    for passage in others if finding.kind == "build" else ():
        if passage.gist and (room := limit - len(lines) - 1) > 1:
            lines += ["…", *_window(passage.gist, finding.title, room)]
    return lines


def _window(text: str, title: str, limit: int) -> list[str]:
    logged = "\n".join(text.split("\n", _SEARCHED_LINES)[:_SEARCHED_LINES])
    lines = [line.rstrip().expandtabs(4) for line in lines_of(logged, _SEARCHED_CHARACTERS) if line.strip()]
    key = key_line(lines, title)
    start = 0 if key < limit - 2 else max(0, min(key - (limit - 1) // 2, len(lines) - limit))
    lines = lines[start : start + limit]
    indent = min((len(line) - len(line.lstrip()) for line in lines), default=0)
    return [_RULER.sub(r"\1", _around_title(line[indent:], title)) for line in lines]


def key_line(lines: list[str], title: str) -> int:
    """The index of the first line that shares most with the title. Later words count more: they hold the cause."""
    weights = {word: len(word) + place for place, word in enumerate(_WORD.findall(title[:_LINE_LENGTH]))}
    if ": " in title:  # what comes before it only says where, such as a test's name
        where, _, why = title[:_LINE_LENGTH].partition(": ")
        weights |= dict.fromkeys(set(_WORD.findall(where)) - set(_WORD.findall(why)), 1)
    scores = [sum(weights.get(word, 0) for word in set(_WORD.findall(line))) for line in lines]
    return scores.index(max(scores)) if scores else 0


def _around_title(line: str, title: str) -> str:
    phrase = max(re.split(r"<\w+>|: ", title[:_LINE_LENGTH]), key=len).strip()[:40]
    return shorten(line, _LINE_LENGTH, around=line.find(phrase))
