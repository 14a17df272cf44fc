"""What the common schemas call the level, the message, the error and the time of a structured record."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from msgspec import Struct

from cisift.find.records.record import ERROR, Level, Record, level_named

LEVEL_KEYS = (
    *("level", "severity_text", "severity", "log.level", "levelname", "lvl", "severityText", "SeverityText"),
    *("@level", "@l", "Level", "LEVEL", "Severity", "LogLevel", "loglevel", "log_level", "level_name", "L"),
    *("severity_number", "severityNumber", "SeverityNumber", "levelName", "logLevel", "_level_name", "levelLabel"),
)
MESSAGE_KEYS = ("msg", "message", "body", "event", "Body", "@message", "@m", "@mt", "Message", "Msg", "MESSAGE", "M")
_ERROR_KEYS = ("error", "err", "exception.message", "error.message", "exception", "Error", "Exception", "@x", "reason")
_ERROR_LIST_KEYS = ("errors", "errs", "errorMessage")
_TRACE_KEYS = ("exc_info", "stack_trace", "error.stack_trace", "exception.stacktrace", "stack")
_TIME_KEYS = (
    *("ts", "timestamp", "time", "@timestamp", "asctime", "Timestamp", "timeUnixNano", "@t", "T", "t"),
    *("datetime", "date", "Time", "timeMillis", "__REALTIME_TIMESTAMP"),
)
_NESTED_KEYS = ("attributes", "Attributes", "fields", "context")
_PAYLOAD_KEYS = ("jsonPayload", "log_processed")  # a shipper has put the service's own record here
# Linters and compilers report in JSON too, with a level and a message but no time.
_DIAGNOSTIC_KEYS = frozenset(
    {"line", "file", "column", "code", "rule", "ruleId", "location", "locations", "range", "spans", "path", "severity"}
)
_SYSLOG_KEYS = frozenset({"short_message", "PRIORITY"})  # GELF and journald count as syslog does
_SYSLOG_LEVELS = {"0": Level.FATAL, "1": Level.ERROR, "2": Level.ERROR, "3": Level.ERROR, "4": Level.WARNING}
_LONGEST_LEVEL = 20
_LONGEST_TEXT = 1 << 14


def level_of(key: str, value: object) -> Level | None:
    if isinstance(value, dict):  # Loguru
        value = value.get("name")
    if isinstance(value, str) and (len(value) > 3 or not value.isdecimal()):
        return level_named(value[:_LONGEST_LEVEL])
    if not isinstance(value, (int, str)) or isinstance(value, bool):
        return None
    number = int(value)
    if key.lower().endswith("number"):
        steps = (13, 17, 21)  # OpenTelemetry
    elif number < 100:
        steps = (40, 50, 60)  # pino, bunyan
    else:
        steps = (400, 500, 800) if key == "severity" else (300, 400, 600)  # Google Cloud, Monolog
    return Level(sum(number >= step for step in steps))


def level_key_of(fields: dict[str, Any], keys: Sequence[str] = LEVEL_KEYS) -> str | None:
    """Every logger numbers its levels in its own way, so a name beats a number."""
    numbered = None
    for key in keys:
        if key in fields and level_of(key, value := fields[key]) is not None:
            if not str(value).isdecimal():
                return key
            numbered = numbered or key
    return numbered


def time_of(fields: dict[str, Any]) -> object:
    return _first(fields, _TIME_KEYS)


def is_log_entry(record: Record) -> bool:
    """Whether JSON that does not stand on a line of its own was logged, and is not data that has a level."""
    return bool(record.message or record.error) and (bool(record.time) or _DIAGNOSTIC_KEYS.isdisjoint(record.fields))


class _Layout(Struct, frozen=True):
    """Which of the known keys a record has. One log has few layouts, and looking for each key anew is slow."""

    level_name: str | None  # the key that most likely has the level as a word
    levels: list[str]
    messages: list[str]
    times: list[str]
    nested: list[str]


@lru_cache(maxsize=256)
def _layout(keys: tuple[str, ...]) -> _Layout:
    known = (
        LEVEL_KEYS,
        (*MESSAGE_KEYS, "textPayload", "short_message", "log", "protoPayload"),
        _TIME_KEYS,
        _PAYLOAD_KEYS + _NESTED_KEYS,
    )
    levels, *others = ([key for key in choices if key in keys] for choices in known)
    return _Layout(levels[0] if levels and _SYSLOG_KEYS.isdisjoint(keys) else None, levels, *others)


def structured_record(fields: dict[str, Any], text: bytes) -> Record | None:
    """Make a record of decoded fields, or None if they are data and not a log entry."""
    layout = _layout(tuple(fields))
    name = fields[layout.level_name] if layout.level_name else None
    level = level_named(name) if isinstance(name, str) and len(name) <= _LONGEST_LEVEL else None
    if level is None:
        level = _level(fields, layout.levels)
    if layout.nested:
        for key in layout.nested:
            inner = _attributes(fields[key])
            if key in _PAYLOAD_KEYS and (own_level := _level(inner, LEVEL_KEYS)) is not None:
                level = own_level
            fields = fields | inner if key in _PAYLOAD_KEYS else inner | fields
        layout = _layout(tuple(fields))
    if level is None:
        return None
    message = fields[layout.messages[0]] if layout.messages else ""
    if not isinstance(message, str) or len(message) > _LONGEST_TEXT:
        message = _text(message)
    error = error_of(fields) if level >= ERROR else ""
    return Record(level, message, text, error, fields[layout.times[0]] if layout.times else None, fields)


def error_of(fields: dict[str, Any]) -> str:
    for keys in (_ERROR_KEYS, _ERROR_LIST_KEYS, _TRACE_KEYS):
        for key in keys:
            if key in fields and (error := _text(fields[key])) and error not in ("null", "<nil>", "None"):
                kind = fields.get(key.replace(".message", ".type")) if key.endswith(".message") else None
                return f"{kind}: {error}" if kind else error
    return ""


def _level(fields: dict[str, Any], keys: Sequence[str]) -> Level | None:
    if not _SYSLOG_KEYS.isdisjoint(fields):
        return _SYSLOG_LEVELS.get(str(fields.get("PRIORITY", fields.get("level"))), Level.INFO)
    if key := level_key_of(fields, keys):
        return level_of(key, fields[key])
    if isinstance(nested := fields.get("log"), dict):  # ECS
        return level_of("level", nested.get("level"))
    if "status" in fields and "service" in fields and "message" in fields:  # Datadog
        return level_named(str(fields["status"])[:_LONGEST_LEVEL])
    if "s" in fields and "ctx" in fields:  # MongoDB
        return level_of("s", fields["s"]) or Level.INFO
    if "error_severity" in fields:  # PostgreSQL, whose FATAL ends one session
        return min(level_of("level", fields["error_severity"]) or Level.INFO, ERROR)
    if "prio" in fields and "label" in fields:  # MySQL
        return level_of("level", fields["label"]) or Level.INFO
    # Kubernetes' JSON format gives errors no verbosity, and nothing a level.
    if "msg" in fields and "ts" in fields and ("v" in fields or "err" in fields or "caller" in fields):
        return Level.INFO if "v" in fields or "err" not in fields else Level.ERROR
    return Level.INFO if "@t" in fields else None  # Serilog leaves out its default level


def _first(fields: dict[str, Any], keys: tuple[str, ...]) -> Any:
    for key in keys:
        if key in fields:
            return fields[key]
    return None


def _attributes(nested: object) -> dict[str, Any]:
    if isinstance(nested, list):  # OTLP
        return {str(pair.get("key")): _text(pair.get("value")) for pair in nested if isinstance(pair, dict)}
    return nested if isinstance(nested, dict) else {}


def _text(value: object) -> str:
    if isinstance(value, str) and len(value) <= _LONGEST_TEXT:
        return value
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = value["status"] if isinstance(value.get("status"), dict) else value  # Google Cloud's audit logs
        message = _first(value, ("message", "msg", "stringValue", "error", "stack", "stack_trace"))
        kind = _first(value, ("type", "name", "kind", "class"))
        value = ": ".join(part for part in (kind, message) if isinstance(part, str) and part)
    if not isinstance(value, str):
        return ""
    # A trace names its error at one end or the other.
    return value if len(value) <= _LONGEST_TEXT else f"{value[: _LONGEST_TEXT // 2]}\n{value[-_LONGEST_TEXT // 2 :]}"
