"""Takes off what a tool puts before each line of the programs that it runs: BuildKit, Turborepo, Compose, stern.

Unlike a framing, such a prefix can be on a few lines only, anywhere in a log, and one can follow another.
"""

import re
from collections import Counter
from functools import cache

from cisift.match.patterns import LineFinder, compile_pattern, is_in, verbose
from cisift.match.regex import regex
from cisift.read.text.block import Block
from cisift.read.text.framing import LEVEL, LEVEL_FOLLOWS

_PARTS = {
    b"level": LEVEL,
    b"level_follows": rb"(?-x:%s)" % LEVEL_FOLLOWS,
    b"task": rb"(?:build|test|lint|typecheck|check)(?::[\w-]+)*",
    b"pod": rb"[a-z][a-z0-9.-]{2,250}+(?:(?<=-[bcdfghjklmnpqrstvwxz2456789]{5})|(?<=-\d))",
    b"prose": rb"(?:is|was|has|did|does|not|still|in|on|at|to|of|for|from|with|and|[a-z]+ed|[a-z]+ing)",
}
_PREFIX = regex(
    rb"""\n(?=[\#\d\[a-z@D]|\ ++\[)(?:                  # How all of these start, to pass over other lines quickly.
        \#\d++\ (?: \d++\.\d++(?:\ |$)                  # BuildKit: "#12 3.41 ", and "#12 " before its own words
            | (?=\[(?!internal\ f)|DONE\ |CACHED|CANCELED|ERROR|WARN|sha256:|resolve\ |[a-z]+ing\ |\.\.\.$))
        | \d{4}-\d\d-\d\dT[\d:]{8}\.\d{7}(?:\d\d)?(?:Z|[+-]\d\d:\d\d)(?:\ |$)(?!%(level_follows)s)  # docker logs -t
        | \ ++\[(?:exec|javac|java|junit)\](?:\ |$)     # Ant: "    [javac] "
        | \[[\d-]{10}\ [\d:]{8}\]\ \[(?:autobuild|build-std(?:out|err))\](?:\ |$)  # CodeQL
        | DEBUG\ util\.py:\d++:\ \ ?                    # Mock, which builds RPMs
        | (                                             # The rest name who wrote the line.
            [a-z@][\w@/.-]{0,250}+ (?:
                \ {1,80}+\|                             # Compose: "api  |"
                | (?::[a-z][\w-]*+){1,3}:               # Turborepo: "web:e2e:"
                | \ %(task)s:                           # pnpm: "packages/web test:"
                | (?<=\w)> )                            # Nix: "shop-1.2>"
            | (?:[a-z][a-z0-9-]*+\ )??%(pod)s\ (?!(?:%(prose)s|%(level)s)\ )[a-z][a-z0-9-]*+  # stern: "api-x2x4z app"
            | @[\w-]++/[\w.-]++:                        # Lerna: "@shop/web:"
            | \[(?:pod/[^\]\s]++|[a-z0-9-]++\ :\ [a-z0-9-]++|\d)\]  # "[pod/api-0/app]", Tekton, concurrently
            | \[(?!%(level)s\])[a-z][\w:-]{0,40}+\ *+\]   # concurrently with names, and run-p: "[lint:js]"
            | \[(?:rank\d++|@[\w-]++/[\w.-]++)\]:       # torchrun; Yarn: "[@shop/web]:"
        )(\ |$|(?<=\]:))
    )"""
    % _PARTS,
    re.VERBOSE | re.MULTILINE,
)
# Most blocks have no prefix, which RE2 tells four times as fast. All that `_PREFIX` or `_REPEAT` matches must fit this.
_MAY_BE_PREFIXED = r"""^(?: \#\d+[ ] | \ >\ \[ | [\d-]+T[\d:]+\.\d{7} | \ +\[(?:exec|j[au]) | DEBUG\ util | @\S+:
    | \[ (?: [\d-]+\ [\d:]+\]\ \[[ab] | pod/ | [a-z\d-]+\ :[ ] | (?:\d|[a-z@][\w:/.-]*\ *)\](?:[ :]|$) )
    | [a-z@][\w@/.-]* (?: \ +\| | :[a-z][\w:-]*: | \ (?:build|test|lint|typecheck|check)\S*: | > ) (?:\ |$)
    | (?:[a-z][a-z0-9-]*\ )? [a-z][a-z0-9.-]*-(?:[bcdfghjklmnpqrstvwxz2456789]{5}|\d)\ [a-z]
)"""
# Names that nothing else looks like. Tables and sentences can start like the others, so those must recur.
_UNMISTAKABLE = regex(rb"\S+[-_]\d{1,3} +\||\S+:%(task)s:|\S+/\S+ %(task)s:|\[(?:pod/|rank|.* : ).*" % _PARTS)
_LABEL = regex(rb"\[[a-z][\w:-]* *\]")
# Many tools put their own name in brackets. It is a prefix only if it also opens npm's banner or an exit code.
_VOUCHES = regex(rb"\n(\[[\w:-]++ *+\]) (?:> \S+@|[^\n]{1,200} exited with code )")
_NO_NAME = regex(rb"(?:%(level)s|stdout|stderr)[ :]|.*:%(level)s:" % _PARTS)
_NO_JSON_LINE = r"\n[^{]"
_LEAST_LINES = 3
_MOST_NAMES = 256
_MOST_NESTED = 3

# When a step fails, BuildKit prints its last lines again: "------", " > [3/4] RUN make:", "3.41 text", "------".
_REPEAT = regex(rb"\n------\n > \[.*:((?:\n(?:#\d+ )?\d+\.\d+(?: .*)?)++)(?=\n------\n)")
_MOST_REPEATS = 20  # in a block
_SECONDS = regex(rb"\n(?:#\d+ )?\d+\.\d+ ?")

# An annotation, or a time that may be the logger's own. Both mean something, so the clean line keeps them.
MARK = r"(?:##\[error\]|::error(?: [^:]*)?::|\[?\d\d:\d\d:\d\d(?:\.\d+)?\]? |\d{4}-\d\d-\d\dT[\d:.]+Z )"
_STRAY_NEWLINE = r"nl(?![\w.:=/-])|nl(?=[A-Z][a-z]|/Users/|error|warning)"  # left by Travis's macOS terminals
_MARKS_START_WITH = b"n#:[0123456789"
_MARKS = regex(f"(?:{_STRAY_NEWLINE}|{MARK}){{1,2}}".encode())


def without_marks(line: bytes) -> bytes:
    """What a clean line says after `##[error]` or a time."""
    marks = line and line[0] in _MARKS_START_WITH and _MARKS.match(line)
    return line[marks.end() :] if marks else line


@cache
def _may_be_prefixed() -> LineFinder:
    return LineFinder(verbose(_MAY_BE_PREFIXED))


class Prefixes:
    """Removes the prefixes of one member, and remembers the names that it has come to believe."""

    def __init__(self) -> None:
        self._names: set[bytes] = set()
        self._columns: set[int] = set()  # Compose pads its names to one width, which vouches for a rare one

    def remove(self, block: Block) -> None:
        if block.text.startswith(b"{") and not is_in(compile_pattern(_NO_JSON_LINE), block.text):
            return  # nothing but JSON
        if _may_be_prefixed().is_in(block.text):
            self._remove(block)
        block.interleaved = len(self._names) > 1 or "tekton" in block.framing

    def _remove(self, block: Block) -> None:
        text = original = b"\n" + block.text
        if b"\n------\n > [" in text:
            text = _REPEAT.sub(lambda found: self._note_repeat(block, found), text, _MOST_REPEATS)
        for depth in range(_MOST_NESTED):
            if depth and not _may_be_prefixed().is_in(text):
                break
            parts = _PREFIX.split(text)  # text, a name or None, the space after it, text, ...
            if not (names := parts[1::3]):
                break
            counts = Counter(filter(None, names))
            kept = self._disbelieved(counts, text, least=_LEAST_LINES if block.line_count > 4 else 2)
            if len(names) == sum(counts[name] for name in kept):
                break
            prefixes = zip(names, parts[2::3], strict=True)
            parts[1::3] = [b"\n" + name + space if name in kept else b"\n" for name, space in prefixes]
            del parts[2::3]
            text = b"".join(parts)
        if text is not original:
            block.prefixed, block.text = block.text, text[1:]

    def _disbelieved(self, counts: Counter[bytes], text: bytes, least: int) -> set[bytes]:
        labels = set(filter(_LABEL.fullmatch, counts)) - self._names
        kept = labels.difference(_VOUCHES.findall(text)) if labels else set()
        for name, count in counts.most_common():
            if name in kept:
                continue
            is_column = name.endswith(b"|")
            is_known = name in self._names or name in labels or (is_column and len(name) in self._columns)
            if not (is_known or count >= least or _UNMISTAKABLE.fullmatch(name)) or _NO_NAME.match(name):
                kept.add(name)
            elif len(self._names) < _MOST_NAMES:
                self._names.add(name)
                if is_column:
                    self._columns.add(len(name))
        return kept

    def _note_repeat(self, block: Block, found: re.Match[bytes]) -> bytes:
        first = found.string.count(b"\n", 0, found.start(1))
        block.repeated.update(range(first, first + found[1].count(b"\n")))
        return found.string[found.start() : found.start(1)] + _SECONDS.sub(b"\n", found[1])
