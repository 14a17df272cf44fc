"""What the common schemas call the level, the message, the error and the time of a structured record."""

from typing import Any

from cisift.find.records.record import Level, Record, level_named

LEVEL_KEYS = (
    *("level", "severity_text", "severity", "log.level", "levelname", "lvl", "severityText", "SeverityText"),
    *("@level", "@l", "Level", "LEVEL", "Severity", "LogLevel", "loglevel", "log_level", "level_name", "L"),
    *("severity_number", "severityNumber", "SeverityNumber"),
)
MESSAGE_KEYS = ("msg", "message", "body", "event", "Body", "@message", "@m", "@mt", "Message", "Msg", "MESSAGE", "M")
_ERROR_KEYS = ("error", "err", "exception.message", "error.message", "exception", "Error", "Exception", "@x", "reason")
_ERROR_LIST_KEYS = ("errors", "errs")
_TRACE_KEYS = ("exc_info", "stack_trace", "error.stack_trace", "exception.stacktrace", "stack")
_TIME_KEYS = ("ts", "timestamp", "time", "@timestamp", "asctime", "Timestamp", "timeUnixNano", "@t", "T", "t")
_NESTED_KEYS = ("attributes", "Attributes", "fields")
_LONGEST_TEXT = 1 << 14


def level_of(key: str, value: object) -> Level | None:
    if isinstance(value, str) and (len(value) > 3 or not value.isdecimal()):
        return level_named(value[:20])
    if not isinstance(value, int | str) or isinstance(value, bool):
        return None
    # OpenTelemetry counts to 24, pino and bunyan to 60.
    steps = (13, 17, 21) if key.lower().endswith("number") else (40, 50, 60)
    return Level(sum(int(value) >= step for step in steps))


def structured_record(fields: dict[str, Any], text: bytes) -> Record | None:
    """Make a record of decoded fields, or None if they are data and not a log entry."""
    level = _level(fields)
    if level is None:
        return None
    for key in _NESTED_KEYS:
        if key in fields:
            fields = _attributes(fields[key]) | fields
    record = Record(level, _text(_first(fields, MESSAGE_KEYS)), text, time=_first(fields, _TIME_KEYS), fields=fields)
    if level >= Level.ERROR:
        record.error = error_of(fields)
    return record


def error_of(fields: dict[str, Any]) -> str:
    for keys in (_ERROR_KEYS, _ERROR_LIST_KEYS, _TRACE_KEYS):
        for key in keys:
            if key in fields and (error := _text(fields[key])) and error not in ("null", "<nil>", "None"):
                kind = fields.get(key.replace(".message", ".type")) if key.endswith(".message") else None
                return f"{kind}: {error}" if kind else error
    return ""


def _level(fields: dict[str, Any]) -> Level | None:
    for key in LEVEL_KEYS:
        if key in fields and (level := level_of(key, fields[key])) is not None:
            return level
    if isinstance(nested := fields.get("log"), dict):  # ECS
        return level_of("level", nested.get("level"))
    if "msg" in fields and "ts" in fields:  # Kubernetes' JSON format gives errors no verbosity, and nothing a level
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
        message = _first(value, ("message", "msg", "stringValue", "error", "stack", "stack_trace"))
        kind = _first(value, ("type", "name", "kind", "class"))
        value = ": ".join(part for part in (kind, message) if isinstance(part, str) and part)
    if not isinstance(value, str):
        return ""
    # A trace names its error at one end or the other.
    return value if len(value) <= _LONGEST_TEXT else f"{value[: _LONGEST_TEXT // 2]}\n{value[-_LONGEST_TEXT // 2 :]}"
