"""Tunes the garbage collector for a process that is cisift's own: it makes many objects, and few cycles."""

import gc
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

_LARGEST_REUSED = 2 << 20
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # at Python's 700, collecting takes half of the time of a large merge


@contextmanager
def starting_up() -> Iterator[None]:
    """What start-up makes stays for good, so the collector is spared all of it."""
    gc.disable()
    try:
        yield
    finally:
        bytes(_LARGEST_REUSED)  # once it has freed this much at once, glibc reuses smaller buffers
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()


def without_collection() -> AbstractContextManager[None]:
    """The same for a function, but not in the embedded stack's process, which has other things to collect."""
    return starting_up() if "LAMBDA_TASK_ROOT" in os.environ else nullcontext()
