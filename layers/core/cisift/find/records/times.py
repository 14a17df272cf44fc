"""The times that loggers write, as seconds since the epoch."""

import re
from datetime import UTC, datetime, timedelta

UNKNOWN_YEAR = 1972  # stands in where a format has no year; a leap year, so that every date exists
UNKNOWN_YEAR_ENDS = datetime(UNKNOWN_YEAR + 1, 1, 1, tzinfo=UTC).timestamp()

_KLOG = re.compile(r"(\d\d)(\d\d) (\d\d:\d\d:\d\d\.\d+)")
_TIME_OF_DAY = re.compile(r"\d\d:\d\d:\d\d")
_EPOCH = re.compile(r"\d{1,20}(?:\.\d{1,20})?(?:e\+\d\d)?")
_LATEST = 4e9


def parse_time(value: object) -> tuple[float, bool] | None:
    """Return the time, and whether the log gave its zone. Without a zone, UTC is assumed."""
    if isinstance(value, str):
        return _from_text(value)
    if isinstance(value, int | float) and 1e8 < value < 1e20:
        seconds = float(value)
        while seconds > _LATEST:  # milli-, micro- or nanoseconds
            seconds /= 1000
        return seconds, True
    return None


def with_year_of(seconds: float, reference: float) -> float:
    """Move a time of unknown year to the year that puts it closest to `reference`."""
    moment = datetime.fromtimestamp(seconds, UTC)
    if moment.year != UNKNOWN_YEAR:
        return seconds
    near = datetime.fromtimestamp(reference, UTC)
    if moment.timetuple().tm_yday == 1 and near.timetuple().tm_yday > 1:  # a time of day alone
        return datetime.combine(near.date(), moment.timetz()).timestamp()
    in_year = [moment.replace(year=near.year + step, day=1) + timedelta(moment.day - 1) for step in (-1, 0, 1)]
    return min((option.timestamp() for option in in_year), key=lambda option: abs(option - reference))


def _from_text(text: str) -> tuple[float, bool] | None:
    try:
        if text[4:5] != "-":
            if _EPOCH.fullmatch(text):
                return parse_time(float(text))
            text = _as_iso(text)
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    if not UNKNOWN_YEAR <= moment.year < 2100:
        return None
    return (moment.timestamp(), True) if moment.tzinfo else (moment.replace(tzinfo=UTC).timestamp(), False)


def _as_iso(text: str) -> str:
    if klog := _KLOG.fullmatch(text):
        return f"{UNKNOWN_YEAR}-{klog[1]}-{klog[2]}T{klog[3]}"
    if _TIME_OF_DAY.match(text):
        return f"{UNKNOWN_YEAR}-01-01T{text}"
    return text.replace("/", "-")
