"""Makes untrusted text safe to display, and words numbers for a reader."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

# Controls, line separators, bidirectional overrides, lone surrogates and what SQS refuses.
_ACTIVE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufff9-\ufffb\ufffe\uffff]"
)
_CONTROL_PICTURES = 0x2400
_YEAR_9999 = 253_370_764_800


def inert(text: str) -> str:
    """Give one line in which every character that would act on a display is a visible stand-in."""
    return text if text.isprintable() else _ACTIVE.sub(_stand_in, text)


def _stand_in(match: re.Match[str]) -> str:
    if match[0] in "\t\n\r":
        return " "
    code = ord(match[0])
    return chr(_CONTROL_PICTURES + code) if code < 0x20 else "\ufffd"


def lines_of(text: str, length: int = 4200) -> list[str]:
    """Split at line feeds only, as line numbers do. Each line is inert but for its tabs, and at most `length` long."""
    return ["\t".join(map(inert, clip(line.removesuffix("\r"), length).split("\t"))) for line in text.split("\n")]


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def clip_middle(text: str, length: int) -> str:
    """Shorten a name or a path, whose end usually tells more than its middle."""
    if len(text) <= length:
        return text
    head = (length - 1) // 3
    return text[:head] + "…" + text[head + 1 - length :]


def name(text: str, length: int = 80) -> str:
    return inert(clip_middle(text.strip(), length))


def sentence(text: str, length: int = 300) -> str:
    return inert(clip(text.strip(), length))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Sequence[str], total: int, shown: int = 2) -> str:
    """As in "a, b and 3 more"."""
    listed = [name(each, 70) for each in names[:shown]]
    if total > len(listed):
        listed.append(f"{total - len(listed):,} more")
    return " and ".join(filter(None, [", ".join(listed[:-1]), *listed[-1:]]))


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours:,} h {minutes} m" if minutes else f"{hours:,} h"
    if minutes:
        return f"{minutes} m {rest} s" if rest else f"{minutes} m"
    return f"{rest} s"


def is_date(moment: float) -> bool:
    """Whether seconds since the epoch, as taken from a log, can be a real time."""
    return 86_400 < moment < _YEAR_9999


def clock(moment: float, style: str = "%H:%M:%S") -> str:
    return datetime.fromtimestamp(moment, UTC).strftime(style)


def run_name(run_id: str, commit: str | None) -> str:
    return f"run {short_id(run_id)}" + (f" ({short_commit(commit)})" if commit else "")


def short_id(run_id: str) -> str:
    return run_id[:8] if is_digest(run_id) else name(run_id, 40)


def short_commit(commit: str) -> str:
    return commit[:7] if is_digest(commit) else name(commit, 20)


def is_digest(text: str) -> bool:
    return len(text) >= 12 and not text.isdecimal() and not text.lower().strip("0123456789abcdef")
