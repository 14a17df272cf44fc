"""Text records. A format is a pattern for an entry's first line, a way to read the rest of it, and samples."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from cisift.find.records import json_format
from cisift.find.records.fields import error_of, structured_record
from cisift.find.records.record import Level, Record, level_named

_DATE = r"\d{4}[-/]\d\d[-/]\d\d[T ]"
_TIME = rf"(?P<time>(?:{_DATE})?\d\d:\d\d:\d\d(?:[.,]\d{{1,9}})?(?:Z| ?[+-]\d\d:?\d\d)?)"
_WORDS = "TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|SEVERE|CRITICAL|CRIT|FATAL|D?PANIC|EMERG|ERR|INF|WRN|DBG|FTL"
_LEVEL = rf"(?P<level>{_WORDS})"
_ANY_CASE_LEVEL = rf"(?P<level>(?i:{_WORDS})|Level\(-\d+\)|LEVEL\(-\d+\))"
_BRACKETS = r"(?:[\[(][^\[\]()]{0,120}[\])](?::? ++|(?=\[)))"
# A word in lower case is a level only where no sentence would have it: in brackets, before a colon, or first.
_MARKED_LEVEL = rf"(?<=\[)(?i:{_WORDS})|(?i:{_WORDS})(?=:)|(?<![a-z] )(?:error|info|warn)(?= )"
# What stands between the level and the message: threads, process ids and the logger's name.
_SOURCE = (
    rf"[ :|-]*+(?:\d{{1,7}} --- |\d{{1,7}}#\d{{1,7}}: )?{_BRACKETS}{{0,4}}"
    r"(?:[\w.$:/-]{1,160}+ ++[-:|] |[a-z]\w*+(?:(?:\.|::)[a-z_]\w*+)++: )?"
)
_PAIR = re.compile(r'(?<!\S)([\w.@/-]{1,64})=(?:"((?:[^"\\]++|\\.)*+)"?|(\S*+))')
_QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
_FIRST_PAIR = re.compile(r" [\w.-]{1,64}=")

# Every format's first line starts like this, so most lines of a build need no closer look.
OPENING = (
    rb"\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d|\d{10}\.\d+\t|\d\.\d+e\+\d\d\t|[IWEF]\d{4} "
    rb"|(?:time|ts|t|timestamp|level|lvl|at|app|logger|caller|component|msg)=|(?:DEBUG|INFO|WARNING|ERROR|CRITICAL):[\w.]++:"
    rb"|(?:TRAC|DEBU|INFO|WARN|ERRO|FATA|PANI)\[|\[?(?:DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\]? ++\[?\d{4}-"
    rb"|(?:\[[a-z][\w-]{0,60}\] )?(?:DEBUG|INFO|WARN|WARNING|ERROR|FATAL|CRITICAL) |[A-Z][a-z]{2} [ \d]\d \d\d:"
    rb"|\d{1,10} ++\["
)
FIRST_BYTES = rb"0-9\[IWEFDCTPJMASONtlacm"

_SHAPE_BYTES = 48
_ANY_DIGIT = bytes.maketrans(b"123456789", b"000000000")


def _pairs(text: str) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, quoted, bare in _PAIR.findall(text):
        fields.setdefault(key, json_format.unescape(quoted) if quoted else bare)
    return fields


def _with_pairs(rest: str) -> tuple[str, dict[str, Any]]:
    """A message that key=value pairs may follow."""
    if rest.startswith('"') and (quoted := _QUOTED.match(rest)):
        return json_format.unescape(quoted[1]), _pairs(rest[quoted.end() :])
    first = _FIRST_PAIR.search(rest) if "=" in rest else None
    if not first:
        return rest, {}
    fields = _pairs(rest[first.start() :])
    prose_follows = _PAIR.sub("", rest[first.start() :]).strip()
    ends_message = not prose_follows and ("error" in fields or "err" in fields)
    return rest[: first.start()].rstrip() if ends_message else rest, fields


def _zap_columns(rest: str) -> tuple[str, dict[str, Any]]:
    """The logger and the caller are optional, so the message is the last column before the fields."""
    columns, tab, tail = rest.partition("\t{")
    encoded = ("{" + tail).encode()
    fields = (json_format.decode(encoded) or json_format.salvage(encoded)) if tab else {}
    return columns.rpartition("\t")[2], fields


@dataclass(frozen=True)
class TextFormat:
    name: str
    head: str  # with the groups `level` and, if there is one, `time`
    read_rest: Callable[[str], tuple[str, dict[str, Any]]]
    samples: tuple[str, ...]  # errors with the message "sync failed"


FORMATS = (
    TextFormat(
        "klog",
        r"(?P<level>[IWEF])(?P<time>\d{4} \d\d:\d\d:\d\d\.\d{6}) ++\d++ [^\]\s]++\] ?",
        _with_pairs,
        (
            "E0302 10:15:04.123456       1 sync.go:42] sync failed",
            'E0302 10:15:04.123456 1 sync.go:42] "sync failed" err="disk full" pod="shop/api"',
        ),
    ),
    TextFormat(
        "zap console",
        rf"(?P<time>\d[\d:.TZe+-]{{8,40}})\t{_ANY_CASE_LEVEL}\t",
        _zap_columns,
        (
            '2026-03-02T10:15:04Z\tERROR\tsync failed\t{"error": "disk full"}',
            "1.772446504e+09\terror\tshop.sync\tsync.go:42\tsync failed",
        ),
    ),
    TextFormat(
        "logrus on a terminal",
        r"(?P<level>TRAC|DEBU|INFO|WARN|ERRO|FATA|PANI)\[(?P<time>[^\]]{1,40})\] ",
        _with_pairs,
        ('ERRO[0012] sync failed          error="disk full"', "ERRO[2026-03-02T10:15:04Z] sync failed"),
    ),
    TextFormat(
        "Python logging's default",
        r"(?P<level>DEBUG|INFO|WARNING|ERROR|CRITICAL):[\w.]++:",
        _with_pairs,
        ("ERROR:shop.sync:sync failed",),
    ),
    TextFormat(
        "time and level in one bracket: Celery, env_logger",
        rf"\[{_TIME}:? {_LEVEL}(?:[/ ][^\[\]]{{0,120}})?\] ",
        _with_pairs,
        ("[2026-03-02 10:15:04,123: ERROR/MainProcess] sync failed", "[2026-03-02T10:15:04Z ERROR shop] sync failed"),
    ),
    TextFormat(
        "Flask",
        rf"\[{_TIME}\] {_LEVEL} in [\w.]{{1,120}}+: ",
        _with_pairs,
        ("[2026-03-02 10:15:04,123] ERROR in app: sync failed",),
    ),
    TextFormat(
        "Python logging, with colons",
        rf"{_TIME}:(?:[\w.]{{1,120}}+:)??{_LEVEL}:(?:[\w.]{{1,120}}+:(?=[^ /]))?",
        _with_pairs,
        ("2026-03-02 10:15:04,123:ERROR:shop.sync:sync failed", "2026-03-02 10:15:04,123:shop:ERROR:sync failed"),
    ),
    TextFormat(
        "log4j's default: milliseconds since the start",
        rf"\d{{1,10}} ++\[[^\[\]]{{1,120}}\] {_LEVEL} {_SOURCE}",
        _with_pairs,
        ("176 [main] ERROR com.example.Sync  - sync failed",),
    ),
    TextFormat(
        "time, then level: log4j, Logback, Python logging, plain text",
        # The first level counts: the repeats are lazy, so that "[INFO]" is not passed over as a thread's name.
        rf"\[?{_TIME}(?:\]?[ :|-]++|\](?=\[)){_BRACKETS}{{0,3}}?(?:[\w.-]{{1,120}}+ [-|] |[a-z][\w.-]{{0,120}}+ ++)??"
        rf"(?:\[ ?)?(?P<level>{_WORDS}|{_MARKED_LEVEL})(?: *+\]|(?=[ :]|$)){_SOURCE}",
        _with_pairs,
        (
            "2026-03-02 10:15:04,123 ERROR [main] com.example.Sync - sync failed",
            "10:15:04.123 [pool-1-thread-2] ERROR com.example.Sync - sync failed",
            "2026-03-02T10:15:04.123Z ERROR 7 --- [nio-8080-exec-1] c.e.Sync     : sync failed",
            "2026-03-02 10:15:04,123 - shop.sync - ERROR - sync failed",
            "2026-03-02 10:15:04,123 shop.sync ERROR sync failed",
            "[2026-03-02 10:15:04 +0000] [7] [ERROR] sync failed",
            "2026/03/02 10:15:04 [error] 7#7: sync failed",
            "[2026-03-02 10:15:04.123][7][error][main] [sync.cc:42] sync failed",
            "2026-03-02T10:15:04.123456Z ERROR shop::sync: sync failed",
        ),
    ),
    TextFormat(
        "level, then time",
        rf"\[?{_LEVEL}\]? ++\[?(?={_DATE}){_TIME}\]?{_SOURCE}",
        _with_pairs,
        ("ERROR 2026-03-02 10:15:04,123 sync failed", "[ERROR] [2026-03-02 10:15:04] [main] sync failed"),
    ),
    TextFormat(
        "syslog",
        rf"[A-Z][a-z]{{2}} [ \d]\d {_TIME} \S++ [^\s:]++: \[?{_LEVEL}\]?:? ",
        _with_pairs,
        ("Mar  2 10:15:04 node-1 shop[7]: ERROR sync failed",),
    ),
    TextFormat(
        "a level and no time",  # but not "ERROR:" or "[ERROR]", which is how build tools speak
        rf"(?:\[[\w-]{{1,60}}\] )?{_LEVEL} (?! *+(?:in |at |collecting |\S+\.py\b)){_SOURCE}",
        _with_pairs,
        ("ERROR sync failed", "[main] ERROR com.example.Sync - sync failed"),
    ),
)
LOGFMT_SAMPLES = (
    'time="2026-03-02T10:15:04Z" level=error msg="sync failed" error="disk full"',
    'level=ERROR ts=2026-03-02T10:15:04Z msg="sync failed"',
)
_LOGFMT_OPENING = re.compile(r"[a-z]{1,9}=")


@cache
def _heads() -> list[tuple[re.Pattern[str], TextFormat]]:
    return [(re.compile(text_format.head), text_format) for text_format in FORMATS]


def is_quiet_entry(line: bytes) -> bool:
    """True if the start of a line already shows an entry below warning level. Few starts differ in more than digits."""
    return _is_quiet_shape(line[:_SHAPE_BYTES].translate(_ANY_DIGIT)) and b'{"' not in line


@lru_cache(maxsize=4096)
def _is_quiet_shape(shape: bytes) -> bool:
    record = text_record(shape.rpartition(b" ")[0] + b" ")  # without a last word that may be half of one
    return record is not None and record.level is Level.INFO


@cache
def _opening() -> re.Pattern[bytes]:
    return re.compile(OPENING)


def text_record(text: bytes) -> Record | None:
    """Read the first line of an entry, or return None if it is no entry."""
    if not _opening().match(text):
        return None
    line = text.decode("utf-8", "replace")
    if _LOGFMT_OPENING.match(line):
        pairs = _pairs(line)
        return structured_record(pairs, text) if "level" in pairs or "lvl" in pairs else None
    for pattern, text_format in _heads():
        if head := pattern.match(line):
            level = level_named(head["level"]) or Level.INFO
            message, fields = text_format.read_rest(line[head.end() :].strip(" "))
            error = error_of(fields) if fields and level >= Level.ERROR else ""
            return Record(level, message, text, error, head["time"] if "time" in pattern.groupindex else None, fields)
    return _stamped_json(line, text) if '{"' in line else None


def _stamped_json(line: str, text: bytes) -> Record | None:
    """A JSON record that a plain logger, such as Go's, has put its own time in front of."""
    stamp = re.match(rf'\[?{_TIME}\]? (?=\{{")', line)
    fields = json_format.decode(line[stamp.end() :].encode()) if stamp else None
    return structured_record({"t": stamp["time"]} | fields, text) if stamp and fields else None
