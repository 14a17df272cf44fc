"""Turns the output of one failed test into the reason and the lines that show it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress, count, takewhile

from msgspec import Struct

from cisift.find.tests.mentions import find_mentions
from cisift.find.tests.message import tidy_message
from cisift.find.tests.raise_site import raise_site
from cisift.find.tests.reasons import Reason, find_reason, is_frame
from cisift.match.excerpt import excerpt, masked, shorten
from cisift.match.regex import regex
from cisift.model.result import Evidence, Line, Location

_LEADING_LINES = 9  # a reader takes in about ten lines, and the next failure deserves one
_NEAR = 5  # a cause this close to the test's heading is shown together with it
_ALL_LINES = 30
_GIST_LINES = 3
_SHOWN_CHARS = 400
_VALUES = ("Expected", "Received", "left:", "right:", "got:", "want:", "but:")
_SHORT_FRAME = regex(r"\S+:\d+: in ")  # pytest's --tb=short, which does not mark the statement


class Explanation(Struct):
    message: str = ""
    evidence: list[Evidence] = []
    mentions: list[str] = []
    location: Location | None = None
    recognized: bool = False  # its message is worded as a failure, and not just the likeliest line


def explain(
    member: str,
    lines: Sequence[Line],
    *,
    heading: int,
    output: Sequence[Line],
    message: str,
    package: str,
    in_full: Callable[[str], bool],
) -> Explanation:
    """`in_full` is asked with the reason. If it declines, only the most telling lines are kept and searched."""
    # The message can repeat a secret that only the lines name.
    together = masked([*lines, *(Line(0, 0, text) for text in message.split("\n"))])
    lines, said = together[: len(lines)], [line.text for line in together[len(lines) :]]
    texts = [line.text for line in lines]
    reason = find_reason(texts[heading:], _masked_texts(output)) or Reason(-heading, "", recognized=False)
    key, statement = heading + reason.line, reason.message
    if message and not reason.recognized and (stated := find_reason(said)):
        statement = stated.message
    location = raise_site(texts, key, package)
    parts, others = _choose(texts, key), [statement]
    statement = tidy_message(statement)
    if is_in_full := in_full(statement):
        others += [*texts[key:], *texts[heading:key], *_masked_texts(output)]
    else:
        del parts[1:]
        others += [texts[at] for at in parts[0]]
    evidence = [span for part in parts for span in spans(member, [lines[at] for at in part])]
    evidence.sort(key=lambda span: not span.first_line <= lines[key].number <= span.last_line)
    if evidence:
        evidence[0].gist = (
            _gist(texts, key, heading, location) if is_in_full else shorten(texts[key].strip(), _SHOWN_CHARS)
        )
    mentions = find_mentions(others)
    return Explanation(statement, evidence, mentions, location, reason.recognized)


def _masked_texts(lines: Sequence[Line]) -> Iterator[str]:
    """Nothing is masked unless it is asked for."""
    for line in masked(lines):
        yield line.text


def spans(member: str, lines: Sequence[Line]) -> Iterator[Evidence]:
    """One piece of evidence for each run of consecutive lines, without the blank ones at its ends."""
    runs: list[list[Line]] = []
    for line in lines:
        if runs and 0 <= line.number - runs[-1][-1].number <= 1:
            runs[-1].append(line)
        elif line.text.strip():
            runs.append([line])
    for run in runs:
        while not run[-1].text.strip():
            run.pop()
        yield excerpt(member, run, width=_SHOWN_CHARS)


def _choose(texts: list[str], key: int) -> list[list[int]]:
    """The lines around the cause, then as many of the others as a reader will take."""
    filled = list(compress(count(), map(str.strip, texts)))
    if key not in filled:
        return [list(range(len(texts)))[:_LEADING_LINES]]
    at = filled.index(key)
    start = 0 if at <= _NEAR else at - 2
    end = min(start + _LEADING_LINES, len(filled))
    room = _ALL_LINES - (end - start)
    below = filled[end : end + room - min(start, room // 2)]
    above = filled[: min(start, room - len(below))]
    return [list(range(part[0], part[-1] + 1)) for part in (filled[start:end], above, below) if part]


def _gist(texts: list[str], key: int, heading: int, location: Location | None) -> str:
    """The cause with the values that it compared, then the failing statement and its place while there is room."""
    below = [at for at in range(key + 1, min(key + 6, len(texts))) if texts[at].strip()]
    message = list(takewhile(lambda at: not is_frame(texts[at]), below))
    if texts[key].endswith((":", "Expected")):  # it only introduces the message
        chosen = {key, *message}
    else:
        chosen = {key, *[at for at in message if texts[at].lstrip().startswith(_VALUES)][:2]}
    marked = [at for at, text in enumerate(texts) if text.lstrip().startswith("> ")]
    if not marked and key - 2 >= heading and _SHORT_FRAME.match(texts[key - 2]):
        marked = [key - 1]
    places = []
    if location:
        file = location.file.rpartition("/")[2]
        places = [at for at in range(heading, len(texts)) if str(location.line) in texts[at].partition(file)[2]]
    for at in (*sorted(marked, key=lambda at: abs(at - key))[:1], *(places or message)[:1]):
        if len(chosen) < _GIST_LINES:
            chosen.add(at)
    return "\n".join(shorten(texts[at].strip(), _SHOWN_CHARS) for at in sorted(chosen))
