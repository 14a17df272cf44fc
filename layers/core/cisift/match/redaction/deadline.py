"""Holds masking to the analysis's deadline. It is called from everywhere, so the deadline is a context variable."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from msgspec import Struct

GRACE_SECONDS = 5.0  # for masking what was found before the deadline, which takes ordinary logs less than one


class Deadline(Struct):
    out_of_time: Callable[[], bool]
    grace_ends: float | None = None
    was_missed: bool = False


_current: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


@contextmanager
def masking_until(out_of_time: Callable[[], bool] | None) -> Iterator[Deadline]:
    deadline = Deadline(out_of_time or (lambda: False))
    previous = _current.set(deadline)
    try:
        yield deadline
    finally:
        _current.reset(previous)


def is_too_late() -> bool:
    deadline = _current.get()
    if deadline is None or not deadline.out_of_time():
        return False
    now = time.monotonic()
    deadline.grace_ends = deadline.grace_ends or now + GRACE_SECONDS
    deadline.was_missed = now >= deadline.grace_ends
    return deadline.was_missed
