"""Private keys, whole or in part: evidence is a window of lines, and may hold neither end of a key."""

import re
import string
from collections.abc import Iterable, Iterator
from itertools import pairwise

from cisift.match.redaction.kind import MASK, SecretKind, Span, matching
from cisift.match.redaction.values import changes_case_often

_MARKER = r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_BASE64 = "A-Za-z0-9+/="
_LAST_WORD = rf"(?<![^\s\"'])[{_BASE64}]++(?=[\s\"',\\]{{0,8}}\Z)"
_ARMOUR_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): "
_SHORTEST_LINE = 16
_BASE64_AS_X = bytes.maketrans((string.ascii_letters + string.digits + "+/=").encode(), b"x" * 65)
_UNMARKED = rf"""(?x)(?<![^\s"'>])
    ([{_BASE64}]{{64}}(?:[{_BASE64}]{{6}}){{0,2}}) (?=[ \t]?(?:[\r\n]|\Z))  # as wide as PEM, OpenSSH or MIME make it
    (?:\r*\n(?:[^\n]{{0,60}}\s)? ([A-Za-z0-9+/]{{2,62}}={{1,2}}) (?=[ \t]?(?:[\r\n]|\Z)))?  # the shorter last line
"""


def _marked(text: str) -> Iterator[Span]:
    for above, below in pairwise([None, *re.finditer(_MARKER, text), None]):
        opened, closed = above is not None and above[1] == "BEGIN", below is not None and below[1] == "END"
        start, end = above.end() if above else 0, below.start() if below else len(text)
        if opened and closed and re.fullmatch(rf"[{_BASE64}\s_-]*+", text[start:end]):
            yield from (line.span() for line in re.compile(r"\S(?:[^\r\n]*\S)?").finditer(text, start, end))
            continue
        lines = list(re.compile(r"\n[^\n]*").finditer(text, start, end)) if opened or closed else []
        if opened:
            if words := re.compile(rf" ?([{_BASE64}]{{16,}}+(?: [{_BASE64}]{{16,}}+)*+)").match(text, start, end):
                yield words.span(1)
            yield from _key_lines(lines)
        if closed and lines:
            first = re.compile(r"[^\n]*").finditer(text, start, lines[0].start())
            yield from _key_lines([*lines[-2::-1], next(first)], may_be_short=True)


def _key_lines(lines: Iterable[re.Match[str]], may_be_short: bool = False) -> Iterator[Span]:
    """The last word of each line, which may have any prefix, until one is not part of a key."""
    for line in lines:
        word = re.search(_LAST_WORD, line[0])
        if word and (len(word[0]) >= _SHORTEST_LINE or word[0].endswith("=") or may_be_short):
            yield line.start() + word.start(), line.start() + word.end()
        elif line[0].strip() and MASK not in line[0] and not re.search(_ARMOUR_HEADER, line[0]):
            return
        may_be_short = False


def _unmarked(text: str) -> Iterator[Span]:
    start = text.encode("ascii", "replace").translate(_BASE64_AS_X).find(b"x" * 64)  # far quicker than any pattern
    for line in re.compile(_UNMARKED).finditer(text, start) if start >= 0 else ():
        if changes_case_often(line[1]) and line[1] not in (line[1].lower(), line[1].upper()):
            yield from (line.span(group) for group in (1, 2) if line[group])


_BEGIN, _END = (f"-----{side} RSA PRIVATE" + " KEY-----" for side in ("BEGIN", "END"))
_PEM_IN_BASE64 = ("SU0EgUFJJVkFUR", "QUklWQVRF", "FQyBQUklWQVRF", "PUEVOU1NIIFBSSVZBVEU", "FTkNSWVBURUQg")
_BODY_STARTS = ("MIGHAgEAMB", "MHcCAQEE", "MC4CAQAwBQ", "b3BlbnNzaC1rZXktdjE")  # of EC, Ed25519 and OpenSSH keys
_ENCODED_STARTS = (*(f"LS0tLS1CRUdJTiB{start}" for start in _PEM_IN_BASE64), *_BODY_STARTS)
_ENCODED_START = "|".join(("MII[A-Za-z0-9+/]{3}IBA[AD]", *_ENCODED_STARTS))  # the first is RSA's

KINDS = (
    SecretKind(
        "private key",
        r"PRIVATE KEY",
        _marked,
        secrets=(
            f"{_BEGIN}\n{{line}}\n{{short}}\n{_END}",
            f'{{"pem":"{_BEGIN}\n{{line}}\n{{short}}\n{_END}\n"}}',
            f"{_BEGIN} {{line}} {{short}} {_END}",
            f"#8 0.41 {_BEGIN}\n#8 0.41 {{mixed}}\n#8 0.42 {{short}}==",
            f"E   {{mixed}}\nE   {{short}}\nE   {_END}",
        ),
        harmless=(f'expected "{_BEGIN}" in /home/runner/work/keys\nexit status 1', "found no PRIVATE KEY block"),
    ),
    SecretKind(
        "private key without its markers",
        # A count such as {64} would multiply the states of all the other triggers.
        rf"(?:[a-z0-9][A-Z][{_BASE64}]*){{3}}[ \t]?(?:[\r\n]|$)",
        _unmarked,
        secrets=("{line}", "    {line}\n    {line}\n    {short}=="),
        harmless=(
            "Digest: " + "9f3c07be" * 8,
            "RUN " + "TestReconcilerKeepsTheFinalizerWhileChildrenExist/WithTwoParents",
        ),
    ),
    SecretKind(
        "encoded private key",
        _ENCODED_START,
        matching(rf"(?:{_ENCODED_START})[{_BASE64}]{{16,}}+"),
        secrets=tuple(f"KEY: {start}{{line}}" for start in ("MIIEvQIBAD", *_ENCODED_STARTS)),
        harmless=("tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUM=",),
    ),
)
