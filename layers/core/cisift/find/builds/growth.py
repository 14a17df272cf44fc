"""Grows a line into the block that a reader needs to understand it."""

from cisift.find.builds.kinds import CAUSES, ECHOES, ROUTINE, STRONG
from cisift.find.builds.survey import BELOW, Survey
from cisift.find.ci.step import Step

_MOST_ABOVE = 40
_LEAD_IN = 2
_VAGUE_LEAD_IN = 6
_HEADING_REACH = 30
_GAP = 3  # lines that say nothing, between two parts of one report
_STOPS = ROUTINE | {"absent", "claimed"}


def grow(survey: Survey, step: Step, key: int, taken: set[int]) -> range:
    """The block around `key`, within its step and clear of lines that other blocks have."""
    first = max(step.start, key - _MOST_ABOVE)
    last = min(step.end, key + BELOW)
    first = next((index + 1 for index in range(key - 1, first - 1, -1) if index in taken), first)
    last = next((index - 1 for index in range(key + 1, last + 1) if index in taken), last)
    start = _start(survey, key, first)
    return range(start, _end(survey, start, key, last) + 1)


def _start(survey: Survey, key: int, first: int) -> int:
    if survey.kind(key) == "test":
        return key
    if (heading := _heading_above(survey, key, first)) is not None:
        outer = _heading_above(survey, heading, max(first, heading - _LEAD_IN))  # a linter's file, above its rule
        return outer if outer is not None and survey.kind(heading) == survey.kind(outer) == "lint" else heading
    is_strong = survey.kind(key) in STRONG
    start, spare = key, _LEAD_IN if is_strong else _VAGUE_LEAD_IN
    for index in range(key - 1, first - 1, -1):
        kind = survey.kind(index)
        if kind in _STOPS or kind in ECHOES or (kind == "blank" and (is_strong or key - index > _GAP)):
            break
        if kind == "blank":
            continue
        is_list = survey.indent(start) > 0 and start == index + 1  # an indented list has its heading above it
        if kind in ("plain", "notice", "script", "frame") and not is_list:
            spare -= 1
        if spare < 0:
            break
        start = index
        if kind == "script":
            break
    return start


def _heading_above(survey: Survey, key: int, first: int) -> int | None:
    """The header of the failed test or the traceback that the key line belongs to."""
    for index in range(key - 1, max(first, key - _HEADING_REACH) - 1, -1):
        kind = survey.kind(index)
        if kind in _STOPS or kind in ECHOES or kind == "summary":
            return None
        if kind == "test" or (kind != "blank" and survey.rule(index).heading):
            return index
        if kind == "plain" and not survey.indent(index) and index < key - _GAP and survey.text(index)[:1] != b">":
            return None
    return None


def _end(survey: Survey, start: int, key: int, last: int) -> int:
    end, idle, in_paragraph = key, 0, True
    margin = survey.indent(start)
    is_a_hook = survey.rule(key).id == "pre-commit-hook"  # whose output follows a blank line
    for index in range(key + 1, last + 1):
        kind = survey.kind(index)
        if kind in _STOPS and (kind in ("absent", "claimed", "passed") or survey.indent(index) <= margin):
            break
        if kind == "blank":
            in_paragraph = is_a_hook and end - key <= _GAP
        elif kind in ECHOES and not (in_paragraph and kind == "echo"):
            idle += 1
        elif in_paragraph or survey.indent(index) > margin or (kind in CAUSES and kind not in ("plain", "notice")):
            end, idle, in_paragraph = index, 0, True
        elif survey.text(end).endswith(b":"):
            end, in_paragraph = index, True
        else:
            idle += 1
        if idle > _GAP:
            break
    return end
