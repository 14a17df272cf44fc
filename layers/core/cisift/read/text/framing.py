"""Recognises what container runtimes and CI systems put around every line of a log, and takes it off."""

import re
from collections.abc import Callable
from functools import cache
from typing import Protocol

from msgspec import Struct

from cisift.match.patterns import LineFinder, compile_pattern, is_in
from cisift.match.regex import regex
from cisift.read.text.block import STAMP, Block, RawLines
from cisift.read.text.decorations import undecorate
from cisift.read.text.fragments import (
    CRI_HEADER,
    DOCKER_HEADER,
    GITLAB_HEADER,
    CriJoiner,
    DockerJoiner,
    GitLabJoiner,
)
from cisift.read.text.tables import CSV_HEADER, MAY_BE_CSV, CsvJoiner

_HEAD_LINES = 60
_MAX_LAYERS = 3
_COLOUR = rb"(?:\x1b\[[0-9;]{0,20}m){0,4}"
LEVEL = (
    rb"(?i:trace|debug|verbose|info|information|notice|warn|warning|error|severe|fatal|crit|critical|alert|emergency"
    rb"|success|err|inf|wrn|dbg|ftl|trc|vrb|note|system)"
)
# After a time, a level means that the time is the logger's own. Between them can stand all but prose and another time.
_BEFORE_LEVEL = b"|".join(
    (
        rb"[-|]|[AP]M|\d{1,9}|[0-9a-f-]{36}",  # a separator, a process id, a request id
        rb'[\[{](?:[^\]}:"\n]|:(?!\d\d:)){1,60}+[\]}]',  # "[main]", "{sync.py:42}"
        rb"[A-Za-z][\w-]*+(?:(?:\.[\w-]++)++|(?= [-|] ))",  # a logger's name: "shop.sync", "shop - "
        rb'\w++=[^\s"]++',  # "pid=7"
    )
)
LEVEL_FOLLOWS = rb" *+(?:%s(?:%s)%s ++){0,6}?%s(?:[\w.-]{1,60}\.|[\[(<] ?)?%s[\s\])>:\x1b]" % (
    (_COLOUR, _BEFORE_LEVEL, _COLOUR, _COLOUR, LEVEL)
)
_DATED_CLOCK = (  # 10:15:04,123 or [2026-03-02 10:15:04] or, as `ts` writes it, Mar 02 10:15:04
    r"[\[(]?(?:\d{4}-\d\d-\d\d[T ]|[JFMASOND][a-z][a-z] [ \d]\d )?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-][\d:]+)?[\])]?"
)
_OWN_TIME = r"""(?:\[|time="?|ts=)?\d{4}-\d\d-\d\d[T ]\d|[IWEF]\d{4} \d\d:|\{.*"(?:ts|@?time|@?timestamp)":"""
# A program that stamps another's output also stamps what no logger would: a line that is empty, indented or has a time.
_STAMPS_ANY_LINE = rf"\n{_DATED_CLOCK}(?: *\r?(?:\n|$)| (?:\t|  +[^\s\d]|{_OWN_TIME}))"
# Build tools can have a time and a level on each line too. What they then say tells them from a service.
_BUILD_TOOL_SPEAKS = (
    r"\[INFO\] (?:Scanning for projects|--- [\w.-]+:\S+ \(|BUILD [SF]|Download\w+ from )"  # Maven
    r"|\[info\] (?:welcome to sbt|[cC]ompiling \d+ Scala)|\[LIFECYCLE\] \[|INFO: (?:Invocation ID|Analyzed )"
    rf"|\n{_DATED_CLOCK} +(?:Collecting \S+[=<>~]=|Requirement already satisfied: |Using pip \d|WARNING: pip "
    r"|(?:Compiling|Checking) \S+ v\d|yarn (?:run|install) v\d|> \S+@\d\S* \w|Checking formatting\.\.\."
    r"|Cloning into '|Step \d+/\d+ : |\[INFO\] Compiling \d+ source|INFO: Found \d+ (?:test )?target"
    r"|=+ test session starts|=== RUN  |test\w+ \(.*\) \.\.\. |.*\.{10}(?:Passed|Failed))"
)
_END = rb"(?: |(?=\r?$))"


class Layer(Protocol):
    def unwrap(self, block: Block, last: bool) -> None: ...


@cache
def _after_newline(header: bytes, unless: bytes = b"") -> re.Pattern[bytes]:
    """A literal first byte lets the search skip from line to line."""
    return re.compile(rb"\n" + header + (rb"(?!" + unless + rb")" if unless else b""), re.MULTILINE)


class _Prefix:
    def __init__(self, header: bytes) -> None:
        self._header = _after_newline(header)

    def unwrap(self, block: Block, last: bool) -> None:
        block.text = b"\n".join(self._header.split(b"\n" + block.text))[1:]  # twice as fast as `sub`


class Framing(Struct, frozen=True):
    name: str
    header: bytes
    sample: str  # a framed line whose text is "hello", or the header of a table
    gate: bytes  # the first bytes that a framed line can have, to skip compiling the rest
    share: float = 0.6  # of the first lines that must have the header
    unless: bytes = b""  # a header that this follows does not count towards the share
    joiner: Callable[[int], Layer] | None = None
    needs: str = ""  # a pattern that the first lines must have

    def fits(self, text: bytes, first_bytes: bytes) -> bool:
        """`text` has a newline before each line, and `first_bytes` are those that its lines start with."""
        needed = self.share * len(first_bytes)
        if len(first_bytes) - len(first_bytes.translate(None, self.gate)) < needed:
            return False
        if self.needs and not is_in(compile_pattern(self.needs), text):
            return False
        unless = b"" if b"Z ##[" in text else self.unless  # no logger's time stands before a CI's marker
        return len(_after_newline(self.header, unless).findall(text)) >= needed

    def layer(self, record_bytes: int) -> Layer:
        return self.joiner(record_bytes) if self.joiner else _Prefix(self.header)


_ACTIONS_STAMP = rb"(?:|\xef\xbb\xbf)....-..-..T..:..:..\.\d......Z" + _END  # a dot is faster than a digit
_CLOCK = rb"\[?\d\d:\d\d:\d\d\]?"
_BUILD_CLOCK = _DATED_CLOCK.encode() + rb"(?: \[main\])?" + _END
_CLOCK_BYTES = b"012[(JFMASOND"
_NAME_BYTES = bytes(range(33, 256)).replace(b"{", b"")

FRAMINGS = (
    Framing("csv", CSV_HEADER, "timestamp,message", _NAME_BYTES, 0.01, joiner=CsvJoiner),
    Framing("cri", CRI_HEADER, "2026-03-02T10:15:04.123456789Z stdout F hello", b"12", 0.3, joiner=CriJoiner),
    Framing("docker", DOCKER_HEADER, '{"log":"hello\\n","stream":"stdout"}', b"{", 0.3, joiner=DockerJoiner),
    Framing("gitlab", GITLAB_HEADER, "2026-03-02T10:15:04.123456Z 01O hello", b"12", 0.3, joiner=GitLabJoiner),
    Framing("actions", _ACTIONS_STAMP, "2026-03-02T10:15:04.1234567Z hello", b"12\xef", 0.01, LEVEL_FOLLOWS),
    Framing(
        "actions",  # as `gh run view --log` prints it
        rb"[^\t\n]{1,200}+\t[^\t\n]{1,200}+\t" + _ACTIONS_STAMP,
        "build\tRun tests\t2026-03-02T10:15:04.1234567Z hello",
        _NAME_BYTES,
    ),
    Framing(
        "tekton",
        _COLOUR + rb"\[(?!" + LEVEL + rb"\])[a-z0-9][a-z0-9-]{0,80}(?: : [a-z0-9-]{1,80})?\]" + _COLOUR + _END,
        "[e2e : run-tests] hello",
        b"[\x1b",
        0.8,
        unless=LEVEL + rb" +[\w.$]+ - ",  # Java's loggers put the thread there
    ),
    Framing("kubectl", STAMP + _END, "2026-03-02T10:15:04.123456789Z hello", b"12", unless=LEVEL_FOLLOWS),
    Framing("jenkins", rb"\[" + STAMP + rb"\]" + _END, "[2026-03-02T10:15:04.123Z] hello", b"[", 0.01, LEVEL_FOLLOWS),
    Framing("clock", _CLOCK + rb" " + _END, "10:15:04  hello", b"012[", 0.8, LEVEL_FOLLOWS),  # Jenkins' timestamper
    Framing("clock", _CLOCK + _END, "[10:15:04] hello", b"012[", 0.8, LEVEL_FOLLOWS),
    Framing("build", _COLOUR + _BUILD_CLOCK, "10:15:04,123 hello", _CLOCK_BYTES, 0.3, needs=_BUILD_TOOL_SPEAKS),
    Framing("clock", _BUILD_CLOCK, "Mar 02 10:15:04 hello", _CLOCK_BYTES, 0.8, LEVEL_FOLLOWS, needs=_STAMPS_ANY_LINE),
)
_JENKINS = next(framing for framing in FRAMINGS if framing.name == "jenkins")
_JENKINS_OPENING = regex(rb"Started by |\[Pipeline\] ")
# Every framing has a line that starts like this. It spares most small files the search for each.
_MAY_BE_FRAMED = r'^(?:[012\[(\x1b\xef]|\{ ?"(?:log|stream)"|Started by |\w+ +\d+ \d\d:|[^\t{]+\t.*Z\b)'


@cache
def _may_be_framed() -> LineFinder:
    return LineFinder(f"{_MAY_BE_FRAMED}|^{MAY_BE_CSV}")


def detect(head: bytes, record_bytes: int) -> list[Framing]:
    """The framings of a log that starts with `head`, outermost first."""
    if not _may_be_framed().is_in(head):
        return []
    lines = head.removeprefix(b"\xef\xbb\xbf").split(b"\n", _HEAD_LINES)[:_HEAD_LINES]
    text = b"\n".join(lines) + b"\n"
    block = Block(text, len(lines), RawLines(text, 1, 0))
    found: list[Framing] = []
    while len(found) < _MAX_LAYERS and (lines := [line for line in block.text.split(b"\n") if line.strip()]):
        text, first_bytes = b"\n".join([b"", *lines]), bytes([line[0] for line in lines])
        framing = next((f for f in FRAMINGS if f.fits(text, first_bytes) and f not in found), None)
        if framing is None:
            # Timestamper starts where the pipeline asks for it, which can be far down.
            if _JENKINS not in found and _JENKINS_OPENING.match(undecorate(lines[0])):
                found.append(_JENKINS)
            break
        found.append(framing)
        framing.layer(record_bytes).unwrap(block, True)
    return found
