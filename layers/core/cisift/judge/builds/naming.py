"""Names the cause that a block shows."""

import math
import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

import orjson

from cisift.find.builds.catalog import find, line_rules
from cisift.find.builds.kinds import CAUSES, ECHOES, STRONG, telling
from cisift.match.masks import fingerprint, mask
from cisift.model.result import BuildBlock, BuildLine
from cisift.read.text import without_marks

_LONGEST_TITLE = 200
_REACH = 12  # lines from the key line, within which another may say it better
_FAR_LESS_LIKELY = 2.5  # a line above the key line that scores this much less is an earlier, separate event
_NEXT_LINES = 6  # below a test's header; further down only a strong line is its message
_GIST_LINES = 4
_MAX_NAMINGS = 5

_NO_CAUSE = "No cause found; the log ends with: "
_MESSAGE_KEYS = ("msg", "message", "error", "err")
_RUN = "##[group]Run "
_LEAD_IN = 25
_LONGEST_URL = 60

# What is taken out of a line on its way to a title, in this order, before masking.
_TRIMS = (
    (
        r"^(?:(?:\[(?i:error|fatal|info|warn)\]|npm (?:ERR!|error)|E {2,}|stderr:|##\[group\]|Title: {4}|Issues :-\($"
        r"|==\d+==|[│×●✖✗❌>#=]|\* |\d+\)|\d+\. (?:\[L\d+\])?|\d+:\d+(?= +\w))\s*)+",
        "",
    ),
    (r"(?<![-_=─⎯*])[-_=─⎯*]{3,}+|\.{4,}|^\^-*\^?", " "),
    (r"^Failed to execute goal (?:\S+ \(\S+\) )?on project \S+: (?:Execution \S+ of goal \S+ failed: )?", ""),
    (r"^Plugin \S+ or one of its dependencies could not be resolved: ", ""),
    (r" -> \[Help \d\]$|\.? (?:Check|See) http\S+ for more information\.?$|: for help visit \S+$", ""),
    (r" \[\S+\.\w*proj\]$| \((?:are you missing a|did you mean) [^)]*\)|\.? Did you mean\b.*", ""),
    (r"(https?://[^\s?\"']++)\?[^\s\"']+", r"\1"),
    (r"(?<![\w:/.@>~\\-])(?:[A-Za-z]:|file://|\.\.?|~)?[/\\](?:[\w.@+~-]++[/\\]++)+(?=[\w.@+~-])", ""),  # folders
)
_POSITION = (
    r"(\.[A-Za-z]\w*+|file)(?::\[<n>,<n>\]|(?::<n>)++|\(<n>(?:,<n>)*\))"
    r"|(?:,? at|,? on|:) line <n>(?:,? col(?:umn)? <n>)?|(?<=^not ok) <n>"
)
_RELATIVE_FOLDERS = r"(?<![\w:/.@<>~+\\-])(?:[\w.@+~<>-]++[/\\])++(?=[\w<>-]++(?:\.\w+)++[:( ])"
_ONE_CAUSE = ("disk-full", "out-of-memory")  # whichever command they happen to strike
_NAMELESS = r": (?:Failure|FAILED)$|Failed(?: example)?$"
_MANNER = r"\b(?:\w*(?:Error|Exception)|(?:13[4-9]|[45]\d\d)(?![.,]\w)|refused|denied|time[d ]*out)\b"
_ONLY_A_PLACE = r"\S+\.\w+:\d+(?::\d+)?$"


@dataclass(slots=True)
class Naming:
    title: str
    fingerprint: str
    lines: list[BuildLine]  # those that the title is made of; the last is the message
    is_inconclusive: bool  # nothing says that its log failed, let alone why

    @property
    def message(self) -> BuildLine:
        return self.lines[-1]


def namings(block: BuildBlock) -> Iterator[Naming]:
    """The ways to name a block, best first. Each leaves out the message lines of those before it.

    A report takes the first whose message the baseline lacks. History stores them all, since it has no baseline.
    """
    spoken = [line for line in block.lines if line.kind != "blank"]
    passed_over: set[int] = set()
    for _ in range(_MAX_NAMINGS):
        keys = [line for line in spoken if line.score is not None and line.shape not in passed_over]
        first_key = next(line for line in spoken if line.number == block.key_line)
        lines = _title_lines(spoken, max(keys, key=lambda line: line.score or 0.0, default=first_key), passed_over)
        if passed_over and (lines[-1].kind not in STRONG or lines[-1].shape in passed_over):
            return
        yield _name(block, lines)
        passed_over.add(lines[-1].shape)


def _name(block: BuildBlock, lines: list[BuildLine]) -> Naming:
    title = ": ".join(filter(None, (_tidy(line.text) for line in lines))) or mask(lines[0].text.strip())
    identity = _identity(lines, title, block.exit_code)
    is_inconclusive = lines[-1].kind == "plain" and len(lines) == 1 and block.step_state == "presumed"
    if is_inconclusive:
        title = _NO_CAUSE + title
    if len(title) > _LONGEST_TITLE:
        title = _shorten(title, lines[-1])
    return Naming(title, fingerprint("build", identity), lines, is_inconclusive)


def _identity(lines: Sequence[BuildLine], title: str, exit_code: int | None) -> str:
    """What must stay the same for two blocks to be one cause."""
    *headers, message = lines
    header = ": ".join(_tidy(line.text) for line in headers)
    if message.rule in _ONE_CAUSE:
        title = message.rule
    elif headers and headers[0].kind == "test" and not re.search(_NAMELESS, header):
        # The values that a test compared differ from run to run. The way in which it failed does not.
        title = " ".join([header, message.rule or "", *re.findall(_MANNER, _tidy(message.text))])
    elif message.kind not in STRONG and message.kind not in ECHOES and exit_code not in (None, 1):
        title += f" (exit code {exit_code})"  # the words alone say little
    return re.sub(_RELATIVE_FOLDERS, "", title)


def gist(shown: Sequence[BuildLine], naming: Naming) -> str:
    """The title's lines, and what follows them, for a chat message."""
    spoken = [line for line in shown if line.kind != "blank" and re.search(r"\w", line.text)]
    chosen = [line for line in spoken if line in naming.lines]
    below = [line for line in spoken if line.number > naming.message.number and line.kind not in ECHOES]
    above = [line for line in reversed(spoken) if line.number < naming.message.number and line not in chosen]
    frames = [line for line in below if line.kind == "frame"]
    chosen += [line for line in below if line.kind != "frame" or line is frames[0]][:2] + above[:2]
    return "\n".join(line.text for line in sorted(chosen[:_GIST_LINES], key=lambda line: line.number))


def _title_lines(lines: list[BuildLine], key: BuildLine, familiar: Set[int]) -> list[BuildLine]:
    at = lines.index(key)
    if key.kind == "echo" and lines[0].text.startswith(_RUN):
        return [lines[0], key]
    header = next((line for line in reversed(lines[: at + 1]) if line.kind == "test"), None)
    if header:
        report = lines[lines.index(header) + 1 :]
        report = report[: next((at for at, line in enumerate(report) if _ends_report(line, at)), len(report))]
        if header.heading and report:
            header, report = report[0], report[1:]
        names = [header, *_nested_name(header, report)]
        report = [line for line in report if line not in names]
        message = _most_telling(report[:_NEXT_LINES] + [line for line in report if line.kind in STRONG], familiar)
        return [*names, message] if message else names

    reach = len(lines) if key.heading else _REACH
    if key.heading and key.kind == "exception" and not any(line.kind in STRONG for line in lines[at + 1 :]):
        return [next((line for line in lines[at + 1 :] if not line.text[:1].isspace()), key)]
    floor = (key.score or 0.0) - _FAR_LESS_LIKELY if key.kind in STRONG else -math.inf
    above = [line for line in lines[max(0, at - _REACH) : at] if line.score is None or line.score >= floor]
    best = _most_telling(above + lines[at : at + reach], familiar) or key
    if key.heading and " " not in _tidy(best.text):
        best = key
    if best.kind not in STRONG and not key.heading and (key.kind in STRONG or telling(best.kind) <= telling(key.kind)):
        best = key
    return [best, *_continuation(best, lines[lines.index(best) + 1 :])]


def _ends_report(line: BuildLine, position: int) -> bool:
    return line.kind == "test" or (line.kind == "summary" and position > 0)


def _nested_name(header: BuildLine, report: list[BuildLine]) -> list[BuildLine]:
    """Mocha's header is the outermost suite. The test is the last of a staircase of lines below it."""
    above = header.text
    for line in report:
        if above.endswith(":") or _indent(line.text) <= _indent(above) or not re.match(r" *\d+\) ", header.text):
            break
        if line.text.endswith(":") and _indent(line.text) > _indent(header.text) + 3:
            return [line]
        above = line.text
    return []


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _most_telling(lines: list[BuildLine], familiar: Set[int]) -> BuildLine | None:
    """The first line of the most telling kind, so that a title does not change with the lines after it."""
    spoken = [
        line
        for line in lines
        if line.kind in CAUSES and not line.heading and line.shape not in familiar and _tidy(line.text)
    ]
    return max(spoken, key=lambda line: telling(line.kind), default=None)


def _continuation(best: BuildLine, below: list[BuildLine]) -> list[BuildLine]:
    """The line that finishes the sentence, if `best` only says where or that something went wrong."""
    text = best.text.rstrip()
    if not (best.heading or re.search(_ONLY_A_PLACE, text[-200:]) or (text.endswith(":") and best.kind != "lint")):
        return []
    spoken = [line for line in below[:3] if line.kind in CAUSES and _tidy(line.text)]
    finished = [line for line in spoken if not line.text.rstrip().endswith(":") and " " in _tidy(line.text)]
    return (finished or spoken)[:1]


def _tidy(text: str) -> str:
    text = without_marks(text.encode("utf-8", "replace")).decode("utf-8", "replace").strip()
    text = _message_of_record(text) or text
    for pattern, replacement in _TRIMS:
        text = re.sub(pattern, replacement, text)
    text = re.sub(_POSITION, r"\1", mask(" ".join(text.split())))
    return text.rstrip(": ") if re.search(r"\w", text) else ""


def _message_of_record(text: str) -> str | None:
    """What a JSON log record says, without the fields that differ from run to run."""
    if not text.startswith('{"'):
        return None
    try:
        record = orjson.loads(text)
    except orjson.JSONDecodeError:
        return None
    return ": ".join(record[key] for key in _MESSAGE_KEYS if isinstance(record.get(key), str))


def _shorten(title: str, message: BuildLine) -> str:
    """Long URLs go first. Then the start stays, and what the rule matched, or else the end, where reasons are put."""
    title = re.sub(rf"(https?://[^/\s]+/)[^\s\"']{{{_LONGEST_URL},}}", r"\1…", title)
    if len(title) <= _LONGEST_TITLE:
        return title
    half = _LONGEST_TITLE // 2 - 2
    text = title.encode()
    patterns = (pattern for rule in line_rules() if rule.id == message.rule for pattern in rule.patterns)
    matched = len(
        text[: next(filter(None, (find(pattern, text) for pattern in patterns)), 0)].decode("utf-8", "ignore")
    )
    if half - _LEAD_IN < matched < len(title) - half + _LEAD_IN:
        start = matched - _LEAD_IN
        rest = title[start : start + half].split(" ", 1)[-1].rsplit(" ", 1)[0] + " …"
        return f"{title[: min(half, start)].rsplit(' ', 1)[0]} … {rest}"
    sentence_end = title.rfind(". ", half // 2, _LONGEST_TITLE)
    if sentence_end > matched > 0:
        return title[: sentence_end + 1]
    return f"{title[:half].rsplit(' ', 1)[0]} … {title[-half:].split(' ', 1)[-1]}"
