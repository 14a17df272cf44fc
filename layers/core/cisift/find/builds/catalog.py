"""The built-in rules for console output, and the RE2 matchers that are compiled from them on first use."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from zlib import crc32

import rtoml
from msgspec import Struct
from xxhash import xxh3_64_intdigest

from cisift.find.builds.kinds import KINDS, SOUGHT, STRONG
from cisift.find.builds.prose import is_vague
from cisift.match.patterns import LineFinder, any_of, compile_pattern, pattern_set, spelled_out, without_any_opening
from cisift.match.regex import regex
from cisift.model.result import Category
from cisift.read.text.prefixes import MARK, without_marks

_FOLDER = Path(__file__).with_name("rules")
_LONGEST_CACHED_LINE = 300
_MOST_CACHED = 1 << 14
_LONG_MATCH = 100
_SHAPE_BYTES = 250
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")
_HEX_ID = regex(rb"[0a-f][0a-f][0a-f][0a-f][0a-f-]*")  # a count would slow the search
_CODE = regex(rb"function\(|=>|[;{]var |[;{]const |[;{}]return|\)\{")
_LABEL = regex(  # before output that is passed on
    r"""(?: \[[^\]]{1,40}\]:?\ ? ){1,3} (?:▸\ )? (?:❌\ )? | \ {7}>[ ]   # [10:11:41]: ▸ ❌
      | npm\ (?:ERR!|error)[ ] | ERROR\ [\d-]+\ [\d:]+\ \[\S+\][ ]       # ERROR 03-04 10:11:41 [engine.py:400]
    """.encode(),
    re.VERBOSE,
)
_REASON_FIRST = regex(  # No tests found, exiting with code 1
    rb"(?i)[^'\"`]{0,100}\b(?:no [\w ]{1,30} found|not found|is missing|cannot|could not|unable to)\b.*[,.;] +exit"
)
_MINIFIED = 6  # of those in one line
# What a pattern asks of the text around its words. A search can do without, and then needs far fewer states.
_CONTEXT = regex(
    r"""\\b | ^(\(\?i\))? (?: \\[sS] | \[\^[^\]]+\]                   # a first character such as \S or [^,]
                            | \\\.\[[Aa][Za-z-]+\]\+                  # or a file's extension, \.[a-z]+
                            | \(\?:\^\| (?:\[.+?\]|[^()\[])+ \) ) (?![+*?{])  # or such as (?:^|[ ,])
    """,
    re.VERBOSE,
)
_FIRST_NUMBER = regex(r"^(\(\?i\))?(?:\[1-9\]\\d\*|\\d\+) ")  # its last digit will do


class BuildRule(Struct, frozen=True):
    id: str
    kind: str
    patterns: Sequence[str]
    examples: Sequence[str]
    counterexamples: Sequence[str]
    infrastructure: bool = False
    heading: bool = False
    category: Category | None = None  # where its kind does not tell

    @property
    def match(self) -> str:
        return any_of(self.patterns)


class Reading(Struct, frozen=True, gc=False):
    rule: BuildRule
    shape: int  # only of a sought kind


PLAIN = BuildRule("", "plain", (), (), ())
VAGUE = BuildRule("vague", "summary", (), (), ())
QUOTED = BuildRule("", "frame", (), (), ())  # source code, whatever errors it speaks of
SCRIPT = BuildRule("", "script", (), (), ())  # no cause, but no end to a block
_ANNOTATED = BuildRule("annotation", "error", (), (), ())
_MAY_BE_VAGUE = frozenset({"annotation", "error", "exception", "trouble-word", "cross-mark", "logged-error"})


@cache
def line_rules() -> tuple[BuildRule, ...]:
    rules = [rule for path in sorted(_FOLDER.glob("*.toml")) for rule in _load(path)]
    return tuple(sorted(rules, key=lambda rule: KINDS.index(rule.kind)))


def forget_rules() -> None:
    """Drops all that was derived from `line_rules`, for training with another set of rules."""
    _finders.cache_clear()
    _line_matcher.cache_clear()
    _readings.clear()


def notable_lines(text: bytes, passed_over: Sequence[tuple[int, int]] = ()) -> list[int]:
    """Where each line starts that a rule of a sought kind may match, outside these byte ranges."""
    edges = [0, *chain.from_iterable(passed_over), len(text)]
    stretches = zip(edges[::2], edges[1::2], strict=True)
    return sorted({start for stretch in stretches for finder in _finders() for start in finder.starts(text, *stretch)})


def may_tell_of_trouble(text: bytes) -> bool:
    at_start, anywhere = _finders()
    return _mention_finder().is_in(text) or at_start.is_in(text) or anywhere.is_in(text)


def mention_shapes(text: bytes) -> Iterator[int]:
    """Of each line with a word of trouble, whatever else it is."""
    return (shape_of(text[start : text.find(b"\n", start)]) for start in _mention_finder().starts(text))


def classify(line: bytes) -> BuildRule:
    return examine(line).rule


_readings: dict[bytes | int, Reading] = {}  # a long line is remembered by its hash


def examine(line: bytes) -> Reading:
    key = line if len(line) <= _LONGEST_CACHED_LINE else xxh3_64_intdigest(line)
    if (reading := _readings.get(key)) is None:
        if len(_readings) >= _MOST_CACHED:
            _readings.clear()
        reading = _readings[key] = _examine(line)
    return reading


def shape_of(line: bytes) -> int:
    """A hash that stays the same when numbers, hex ids and spacing change."""
    return _shape_of_start(without_marks(line)[:_SHAPE_BYTES].translate(_DIGITS_AS_ZERO))


@lru_cache(maxsize=1024)
def _shape_of_start(start: bytes) -> int:
    return crc32(_HEX_ID.sub(b"", start).translate(None, b"0 \t"))


def find(pattern: str, line: bytes) -> int:
    """Where a rule's pattern matches in valid UTF-8, or 0. Of a long match, its last words count."""
    found = compile_pattern(pattern).search(line)
    return int(max(found.start(), found.end() - _LONG_MATCH)) if found else 0


def rule_named(name: str | None) -> BuildRule:
    """A stored line may name a rule that has since gone."""
    return next((rule for rule in line_rules() if rule.id == name), PLAIN)


def match_position(rule: str | None, text: str) -> int:
    """Where the first of a rule's patterns that is in the text starts, or 0."""
    matches = (compile_pattern(pattern).search(text) for pattern in rule_named(rule).patterns)
    return next((int(found.start()) for found in matches if found), 0)


def _examine(line: bytes) -> Reading:
    text = without_marks(line)
    rule = _line_matcher().first(text) or PLAIN
    is_relayed = (rule.id == "error" and text.startswith((b"npm ", b"ERROR "))) or (
        rule.kind == "marked" and b"]: " in text
    )
    if (rule.kind == "mention" or is_relayed) and (label := _LABEL.match(text)):
        inner = _line_matcher().first(text[label.end() :]) or PLAIN
        rule = inner if inner.kind in STRONG or inner.kind == "frame" else rule
    if rule.kind == "mention" and text.startswith(b"  "):  # pip and cargo indent the output of what they run
        inner = _line_matcher().first(text.lstrip()) or PLAIN
        rule = inner if inner.kind in ("tool", "diagnostic", "dependency") and not inner.heading else rule
    if rule.kind in ("plain", "mention", "progress") and line.startswith((b"##[error]", b"::error")):
        rule = _ANNOTATED
    if rule.id == "exit-code" and _REASON_FIRST.match(text):
        rule = rule_named("error")
    if rule.id in _MAY_BE_VAGUE and is_vague(text.decode("utf-8", "replace")):
        rule = VAGUE
    elif len(text) > _LONGEST_CACHED_LINE and text.count(b";") > 3 and len(_CODE.findall(text[:1000])) > _MINIFIED:
        rule = QUOTED
    return Reading(rule, shape_of(line) if rule.kind in SOUGHT else 0)


_RankedSet = tuple[Callable[[bytes], list[int]], list[int]]  # with the rank of each pattern's rule


class _Group(Struct, frozen=True):
    """Patterns that share an automaton.

    One for all would need a state for each combination of partial matches, and take four times as long to build.
    """

    finder: LineFinder | None  # only the lines that it reports can match
    is_anchored: bool
    has_gap: bool = False
    ignores_case: bool = False


def _group_of(pattern: str, *, is_sought: bool) -> _Group:
    at_start, anywhere = _finders()
    if not is_sought or _is_anchored(without_any_opening(pattern)):
        return _Group(at_start if is_sought else None, _is_anchored(pattern))
    has_gap = ".*" in pattern
    return _Group(anywhere, _is_anchored(pattern), has_gap, pattern.startswith("(?i)") and not has_gap)


class _Matcher:
    """Finds the first of some rules that matches a line."""

    def __init__(self, rules: Sequence[BuildRule]) -> None:
        self._rules = rules
        groups: dict[_Group, dict[str, int]] = {}
        for rank, rule in enumerate(rules):
            for pattern in rule.patterns:
                group = _group_of(pattern, is_sought=rule.kind in SOUGHT)
                for each in [pattern] if group.is_anchored else spelled_out(pattern):
                    groups.setdefault(group, {}).setdefault(each, rank)
        self._sets: dict[LineFinder | None, list[_RankedSet]] = {}
        for group, ranks in groups.items():
            match = pattern_set(ranks, anchored=group.is_anchored)
            self._sets.setdefault(group.finder, []).append((match, list(ranks.values())))

    def first(self, line: bytes) -> BuildRule | None:
        best = None
        for finder, sets in self._sets.items():
            for match, ranks in sets if not finder or finder.is_in(line) else ():
                if found := match(line):
                    rank = ranks[min(found)]
                    best = rank if best is None or rank < best else best
        return None if best is None else self._rules[best]


@cache
def _line_matcher() -> _Matcher:
    return _Matcher(line_rules())


@cache
def _finders() -> tuple[LineFinder, LineFinder]:
    sought = [without_any_opening(pattern) for rule in line_rules() if rule.kind in SOUGHT for pattern in rule.patterns]
    starts = [pattern.replace("^", "", 1) for pattern in sought if _is_anchored(pattern)]
    words = [_CONTEXT.sub(r"\1", _without_gap(pattern)) for pattern in sought if not _is_anchored(pattern)]
    choices = [_CONTEXT.sub(r"\1", each) for pattern in words for each in spelled_out(pattern)]
    anywhere = {_FIRST_NUMBER.sub(r"\1\\d ", each) for each in choices}
    return LineFinder(f"^(?:nl)?{MARK}{{0,2}}(?:::error|##\\[error|{any_of(starts)})"), LineFinder(any_of(anywhere))


@cache
def _mention_finder() -> LineFinder:
    return LineFinder(any_of(rule.match for rule in line_rules() if rule.kind == "mention"))


def _without_gap(pattern: str) -> str:
    """The longest piece of "a.*b". An automaton that remembers every gap it has entered outgrows its memory."""
    flags = "(?i)" if pattern.startswith("(?i)") else ""
    pieces = pattern.removeprefix(flags).split(".*")
    if any(piece.count("(") - piece.count("\\(") != piece.count(")") - piece.count("\\)") for piece in pieces):
        return pattern  # a gap inside a group
    return flags + max(pieces, key=len)


def _is_anchored(pattern: str) -> bool:
    return pattern.removeprefix("(?i)").startswith("^")


def _load(path: Path) -> Iterator[BuildRule]:
    return (BuildRule(**entry) for entry in rtoml.load(path)["rules"])
