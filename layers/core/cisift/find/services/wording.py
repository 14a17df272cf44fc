"""What a message below error level says: that something is waited for, that something worked, or neither."""

import re
from collections.abc import Callable
from enum import Enum
from functools import cache

from cisift.match.patterns import pattern_set

_READ_LENGTH = 300


class Says(Enum):
    NOTHING = 0
    WAITING = 1
    SUCCESS = 2


_STATE = (
    "ready|available|synced|healthy|bound|running|reconciled|completed?|finished|reachable|up|provisioned|issued"
    "|accepted|established|assigned|active|initialized|scheduled|propagated|admitted|programmed|converged"
)
_WAITING = (
    rf"\b(?:a?wait(?:ing|s)?\b|(?:not|n't) (?:yet |been |all \w+ )?(?:{_STATE})\b|not yet\b|no \w+ (?:\w+ )?yet\b"
    r"|still (?:\w+ing|not|in progress|unavailable|un\w+ed|down)\b|(?:is|are|remains?) (?:pending|unavailable)\b"
    r"|blocked (?:on|by)\b|(?:not|n't) (?:\w+ ){1,3}yet\b|yet to\b|in progress\b|backing off\b"
    r"|[a-z]+:? pending(?:$|[^\w =])|(?:is|are) (?:being \w+ed|provisioning|initializing|progressing|terminating)\b"
    r"|stuck\b|will (?:retry|try again)\b|retrying\b)"
)
# A controller also comes back later when all is well, so that is a wait only if it says what is lacking.
_REQUEUE = r"\bre-?queu|\b(?:try|check|poll)(?:ing)? again\b"
_PAUSE = r"\bwait\w* (?:for )?\d[\w.]*(?: (?:seconds?|minutes?))?(?: before |\W*$)"
_LACK = r"\b(?:not|no|missing|un(?:available|ready|bound|healthy|reachable))\b|n't"
_SHARE_READY = r"\b(\d{1,6})(?:/| of | out of )(\d{1,6}) (?:\w+ ){0,3}(?:ready|available|healthy)\b"
# Waiting for work, or for the next turn, is what an idle service does.
_IDLE = (
    r"\bskip|\bignor|\boptional\b|\bresync|\bperiodic|\bheartbeat"
    r"|\b(?:done|finished|stopped|no longer|not|without) waiting"
    r"|\bwait\w* (?:\S+ ){0,2}(?:for|until|before) (?:the |a |an |any )?(?:next|new|more|incoming|work\b|events?\b"
    r"|messages\b|requests\b|connections\b|jobs\b|tasks\b|changes\b|signal|input|shutdown)"
    r"|nothing to do|client-side throttling|\bno (?:changes?|drift|updates?|errors?|action|need|work)\b"
    r"|\bunchanged\b|\bup.to.date\b|(?:not|n't|nothing) (?:changed|needed|required|due|expir)"
    r"|\b(?:no|nothing|0) (?:\w+ ){0,2}(?:pending|in progress)\b"
)
_SUCCESS = (
    r"\b(?:succe(?:ss|ed)\w*|done|completed?|finished|synced|reconciled|recovered|connected|established|acquired|ready"
    r"|healthy|available|bound|populated|issued|provisioned)\b"
)
_DOUBT = r"\b(?:not|no|never|un\w+|fail\w*|error|if|whether|check\w*|until)\b|n't"

_IS_WAITING, _IS_IDLE, _IS_SUCCESS, _HAS_DOUBT, _IS_REQUEUE, _HAS_SHARE, _IS_PAUSE, _HAS_LACK = range(8)


@cache
def _wordings() -> Callable[[bytes], list[int]]:
    """One pass over a text gives the numbers of all the patterns that it has."""
    patterns = (_WAITING, _IDLE, _SUCCESS, _DOUBT, _REQUEUE, _SHARE_READY, _PAUSE, _LACK)
    return pattern_set(f"(?i){pattern}" for pattern in patterns)


def says(message: str) -> Says:
    found = _wordings()(message[:_READ_LENGTH].encode("utf-8", "replace"))
    if not found:
        return Says.NOTHING
    if _IS_PAUSE in found:
        rest = re.sub(_PAUSE, "requeue ", message[:_READ_LENGTH], flags=re.IGNORECASE)
        found = _wordings()(rest.encode("utf-8", "replace"))
    waits = _IS_WAITING in found or (_IS_REQUEUE in found and _HAS_LACK in found)
    if (waits or (_HAS_SHARE in found and _falls_short(message))) and _IS_IDLE not in found:
        return Says.WAITING
    return Says.SUCCESS if _IS_SUCCESS in found and _HAS_DOUBT not in found else Says.NOTHING


def _falls_short(message: str) -> bool:
    share = re.search(_SHARE_READY, message[:_READ_LENGTH], re.IGNORECASE)
    return share is not None and int(share[1]) < int(share[2])


def may_say_something(line: bytes) -> bool:
    """False if no message within this line can."""
    found = _wordings()(line)
    return _IS_WAITING in found or _IS_SUCCESS in found or _IS_REQUEUE in found
