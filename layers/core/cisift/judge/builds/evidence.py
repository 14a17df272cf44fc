"""Decides which lines of which blocks a reader sees, and in what order."""

import re
from collections.abc import Sequence
from itertools import accumulate
from math import ceil
from operator import attrgetter

from cisift.find.builds.kinds import CAUSES, ECHOES, ROUTINE, STRONG
from cisift.judge.builds.ranking import RankedBlock
from cisift.judge.builds.statement import Statement
from cisift.match.excerpt import excerpt
from cisift.model.result import BuildBlock, BuildLine, Evidence, Line

_FIRST_LINES = 10  # lines
_ALL_LINES = 30
_CLOSE_RIVAL = 0.08  # of the lead's share
_FIRST_LINES_SPLIT = {1: (10,), 2: (6, 4), 3: (5, 3, 2)}  # by the number of blocks that share them
_ENDING_LINES = 4
_LEAD_IN = 2
_PLAIN_LEAD_IN = 3
_CONTEXT = 5
_CLOSING_LINES = 2
_FAR = 60  # lines
_GIST_LINES = 4
_SURE = frozenset({"test", "diagnostic", "crash", "lint"})

_Pick = tuple[BuildBlock, BuildLine]


class EvidencePicker:
    """Lays out the evidence of a report's findings. No line is shown twice in one finding."""

    def __init__(self, shown: Sequence[Evidence] = ()) -> None:
        self._shown = {(span.member, span.first_line + at) for span in shown for at in range(span.text.count("\n") + 1)}

    def arrange(
        self,
        ranked: Sequence[RankedBlock],
        ending: BuildBlock | None,
        room: int = _ALL_LINES,
        following: RankedBlock | None = None,
    ) -> list[Evidence]:
        """The message of each likely block within the first ten lines; then more of them, and how the step ended.

        `following` leads the next finding. It gets a part of the first ten lines, and shows those again there.
        """
        lead = ranked[0]
        likely = _likely([*ranked, following] if following else ranked)
        closing = _closing_words(ending, likely) if ending and room > _FIRST_LINES else []
        first = self._first_lines(likely, min(room, _FIRST_LINES - len(closing)))
        first += self._take(ending, closing, len(closing)) if ending else []
        room -= len(first)
        if following and following in likely:
            likely.remove(following)
            self._shown -= {(block.member, line.number) for block, line in first if block is following.block}

        last_lines = _last_lines(ending) if ending else []
        rest = self._take(ending, last_lines, min(_ENDING_LINES, room // 3)) if ending else []
        total = sum(each.share for each in likely)
        portions = [round((room - len(rest)) * each.share / total) for each in likely]
        for each, portion in [*zip(likely, portions, strict=True), *((each, room) for each in likely)]:
            rest += self._take(each.block, _outwards(each), min(portion, room - len(rest)))
        for repeat in lead.repeats:
            if repeat.step_key == lead.step_key:
                rest += self._take(repeat.block, repeat.block.lines, room - len(rest))
        if ending:
            rest += self._take(ending, last_lines + ending.lines[: -_FIRST_LINES - 1 : -1], room - len(rest))
        for each in ranked[len(likely) :]:
            rest += self._take(each.block, _around_message(each, _FIRST_LINES), room - len(rest))

        blocks = [each.block for each in (*ranked, *lead.repeats)] + ([ending] if ending else [])
        passages = _passages(first + _in_reading_order(rest, lead), blocks)
        evidence = [_evidence(block, lines) for block, lines in passages]
        if evidence:
            evidence[0].gist = _gist(passages[0][1], lead.statement) or None
        return evidence

    def ending(self, ending: BuildBlock) -> list[Evidence]:
        picks = self._take(ending, ending.lines[::-1], max(_ENDING_LINES, _ALL_LINES - len(self._shown)))
        return [_evidence(block, lines) for block, lines in _passages(picks[::-1], [ending])]

    def _first_lines(self, likely: Sequence[RankedBlock], room: int) -> list[_Pick]:
        picks: list[_Pick] = []
        for each, limit in zip(likely, accumulate(_FIRST_LINES_SPLIT[len(likely)]), strict=True):
            size = ceil(limit * room / _FIRST_LINES) - len(picks)
            lines = _around_message(each, size)
            if (header := each.statement.lines[0]) not in lines and len(lines) > _LEAD_IN:
                lines = [*_around_message(each, size - 1), header]
            picks += self._take(each.block, lines, size)
        return picks

    def _take(self, block: BuildBlock, lines: Sequence[BuildLine], most: int) -> list[_Pick]:
        spoken = {line.number: line for line in lines if line.kind != "blank"}
        fresh = [line for number, line in spoken.items() if (block.member, number) not in self._shown]
        del fresh[max(0, most) :]
        self._shown.update((block.member, line.number) for line in fresh)
        return [(block, line) for line in fresh]


def _gist(shown: Sequence[BuildLine], statement: Statement) -> str:
    """The title's lines, and what follows them, for a chat message."""
    spoken = [line for line in shown if line.kind != "blank" and re.search(r"\w", line.text)]
    chosen = [line for line in spoken if line in statement.lines]
    below = [line for line in spoken if line.number > statement.message.number and line.kind not in ECHOES]
    above = [line for line in reversed(spoken) if line.number < statement.message.number and line not in chosen]
    frames = [line for line in below if line.kind == "frame"]
    chosen += [line for line in below if line.kind != "frame" or line is frames[0]][:2] + above[:2]
    return "\n".join(line.text for line in sorted(chosen[:_GIST_LINES], key=lambda line: line.number))


def _likely(ranked: Sequence[RankedBlock]) -> list[RankedBlock]:
    """The lead, the best of each other command that failed, and close rivals."""
    lead, *others = ranked
    commands = {other.step_key: other for other in reversed(others) if other.failed_beside(lead)}
    rivals = [other for other in others if other.share >= _CLOSE_RIVAL * lead.share]
    chosen = list(dict.fromkeys([*rivals[:1], *list(commands.values())[-1:], *rivals]))[: len(_FIRST_LINES_SPLIT) - 1]
    return [lead, *(other for other in others if other in chosen)]


def _closing_words(ending: BuildBlock, likely: Sequence[RankedBlock]) -> list[BuildLine]:
    """The last that the step had to say, if every likely block lies above it and could be an error that it survived."""
    spoken = [line for line in ending.lines if line.kind in CAUSES]
    errors = [line for line in spoken if line.kind in STRONG]
    lead = likely[0].statement
    if any(line.kind in _SURE for line in lead.lines):
        is_far = ending.key_line - lead.message.number > _FAR
        spoken = [line for line in errors if is_far and line.kind != lead.message.kind][-1:]
    closing = (
        (errors[-1:] + spoken[-1:]) if errors and spoken and errors[-1] is not spoken[-1] else spoken[-_CLOSING_LINES:]
    )
    blocks = [each.block for each in likely if each.block.member == ending.member]
    numbers = {line.number for block in blocks for line in block.lines}
    return [line for line in closing if line.number not in numbers]


def _around_message(ranked: RankedBlock, size: int) -> list[BuildLine]:
    """Up to `size` lines that hold the message, from the block's start if that is near enough."""
    if size <= 0:
        return []
    lines = ranked.block.lines
    spoken = [at for at, line in enumerate(lines) if line.kind != "blank"]
    message = spoken.index(lines.index(ranked.statement.message))
    first = 0 if message < (size - 1 if size > _LEAD_IN else size) else message - min(size // 2, size - 1)
    first = max(0, min(first, len(spoken) - size))
    if lines[spoken[message]].kind in STRONG and all(lines[at].kind == "plain" for at in spoken[first:message]):
        first = max(first, message - _PLAIN_LEAD_IN)
    return lines[spoken[first] : spoken[min(first + size, len(spoken)) - 1] + 1]


def _outwards(ranked: RankedBlock) -> list[BuildLine]:
    """The block's lines, nearest to its message first, and those below it before those above."""
    message = ranked.statement.message.number
    return sorted(ranked.block.lines, key=lambda line: max(line.number - message, 2 * (message - line.number)))


def _last_lines(ending: BuildBlock) -> list[BuildLine]:
    """From the end backwards, as far as the step was reporting its failure."""
    spoken = [line for line in reversed(ending.lines) if line.kind != "blank"]
    routine = (at for at, line in enumerate(spoken) if line.kind in ROUTINE or line.kind == "script")
    return spoken[: next(routine, len(spoken))]


def _in_reading_order(picks: list[_Pick], lead: RankedBlock) -> list[_Pick]:
    return sorted(picks, key=lambda pick: (pick[0] is not lead.block, pick[0].member, pick[1].number))


def _passages(picks: list[_Pick], blocks: Sequence[BuildBlock]) -> list[tuple[BuildBlock, list[BuildLine]]]:
    """Join each line to the one before it if only blank lines lie between them."""
    blanks = {(block.member, line.number): line for block in blocks for line in block.lines if line.kind == "blank"}
    passages: list[tuple[BuildBlock, list[BuildLine]]] = []
    for block, line in picks:
        if passages and passages[-1][0].member == block.member and passages[-1][1][-1].number < line.number:
            between = [(block.member, n) for n in range(passages[-1][1][-1].number + 1, line.number)[:_ALL_LINES]]
            if len(between) < _ALL_LINES and all(place in blanks for place in between):
                passages[-1][1].extend([*(blanks[place] for place in between), line])
                continue
        passages.append((block, [line]))
    return passages


def _evidence(block: BuildBlock, lines: list[BuildLine]) -> Evidence:
    first, last = block.lines[0].number, block.lines[-1].number
    # A silent step's block has a gap between its script and its exit code, and what came before belongs to the latter.
    before = block.before.split("\n") if block.before and last - first < len(block.lines) else []
    after = block.after.split("\n") if block.after else []
    numbered = [*enumerate(before, first - len(before)), *enumerate(after, last + 1)]
    known = sorted(
        [*_plain(block.lines), *(Line(number, 0, text) for number, text in numbered)], key=attrgetter("number")
    )
    above = [line for line in known if line.number < lines[0].number][-_CONTEXT:]
    below = [line for line in known if line.number > lines[-1].number][:_CONTEXT]
    shown = slice(len(above), len(above) + len(lines))
    return excerpt(block.member, [*above, *_plain(lines), *below], shown, context=_CONTEXT)


def _plain(lines: list[BuildLine]) -> list[Line]:
    return [Line(line.number, line.offset, line.text) for line in lines]
