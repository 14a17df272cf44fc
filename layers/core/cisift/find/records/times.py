"""The times that loggers write, as seconds since the epoch."""

import re
from datetime import UTC, datetime, timedelta

from cisift.match.regex import regex

UNKNOWN_YEAR = 1972  # stands in where a format has no year; a leap year, so that every date exists
UNKNOWN_YEAR_ENDS = datetime(UNKNOWN_YEAR + 1, 1, 1, tzinfo=UTC).timestamp()

_KLOG = regex(r"(\d\d)(\d\d) (\d\d:\d\d:\d\d\.\d+)")
_CLOCK = regex(
    r"""(?x) (?<!\d) (?P<hour>\d\d?) (?P<minutes>:\d\d(?::\d\d(?:[.,]\d+)?)?) [ ]? (?P<half>[AP]M)?   # 3:04PM
    [ ]? (?P<zone>Z|UTC|GMT|[+-]\d\d:?\d\d)?"""
)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_EPOCH = regex(r"\d{1,20}(?:\.\d{1,20})?(?:e\+\d\d)?")
_WITHOUT_COLONS = regex(
    r"""(?x) (?:20|(?=\d{6}\D)) (\d\d)\W?(\d\d)\W?(\d\d) [T_ -]?       # 20260302T101504Z, 260302 101504
    (\d\d)[.-]?(\d\d)[.-]?(\d\d) ((?:[.,]\d+)?Z?)"""
)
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
        if text[4:14:9] == "-:" and text[-1] in "Z0123456789":  # the first "-" and ":" of 2026-03-02T10:15
            moment = datetime.fromisoformat(text)
        elif digits := _WITHOUT_COLONS.fullmatch(text):
            moment = datetime.fromisoformat("20{}-{}-{}T{}:{}:{}{}".format(*digits.groups()))
        elif _EPOCH.fullmatch(text):
            return parse_time(float(text))
        else:
            moment = datetime.fromisoformat(_as_iso(text[:60]))
    except ValueError:
        return None
    if not UNKNOWN_YEAR <= moment.year < 2100:
        return None
    return (moment.timestamp(), True) if moment.tzinfo else (moment.replace(tzinfo=UTC).timestamp(), False)


def _as_iso(text: str) -> str:
    if klog := _KLOG.fullmatch(text):
        return f"{UNKNOWN_YEAR}-{klog[1]}-{klog[2]}T{klog[3]}"
    if not (clock := _CLOCK.search(text)):
        return text
    hour = int(clock["hour"]) % 12 + (12 if clock["half"] == "PM" else 0) if clock["half"] else int(clock["hour"])
    zone = "Z" if clock["zone"] in ("UTC", "GMT") else clock["zone"] or ""
    return f"{_date(text[: clock.start()])}T{hour:02}{clock['minutes']}{zone}"


def _date(text: str) -> str:
    """Nothing says whether 03/02/2026 is in March, so only its time of day is used."""
    numbers = re.findall(r"\d+", text)
    if len(numbers) == 3 and len(numbers[0]) == len("2026"):
        return "-".join(numbers)
    month = next((number for number, name in enumerate(_MONTHS, 1) if name in text), None)
    if month is None or not numbers:
        return f"{UNKNOWN_YEAR}-01-01"
    return f"{numbers[1] if len(numbers) > 1 else UNKNOWN_YEAR}-{month:02}-{int(numbers[0]):02}"
