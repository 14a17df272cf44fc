"""The pipeline's one source of time, and the one way in which it writes a moment down."""

import time
from datetime import UTC, datetime


def now() -> float:
    return time.time()


def pause(seconds: float) -> None:
    time.sleep(seconds)


def microseconds() -> int:
    return round(now() * 1_000_000)


def sortable(moment: datetime | str) -> str:
    """UTC ISO 8601 of fixed width, so that text order is time order."""
    parsed = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    zoned = parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    return zoned.isoformat(timespec="microseconds")
