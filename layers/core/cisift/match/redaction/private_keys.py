"""Private keys, whole or in part: evidence is a window of lines, and may hold neither end of a key."""

import re

from cisift.match.redaction.kind import MASK, SecretKind, masking
from cisift.match.redaction.values import changes_case_often

_MARKER = r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_BASE64 = "A-Za-z0-9+/="
_LAST_WORD = rf"(?<![^\s\"'])[{_BASE64}]++(?=[\s\"',\\]{{0,8}}\Z)"
_ARMOUR_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): "
_SHORTEST_LINE = 16


def _mask_marked(text: str) -> str:
    pieces = re.split(_MARKER, text)  # text, BEGIN or END, text, ...
    markers = [marker[0] for marker in re.finditer(_MARKER, text)]
    sides = ["", *pieces[1::2], ""]
    masked = []
    for index, piece in enumerate(pieces[::2]):
        opened, closed = sides[index] == "BEGIN", sides[index + 1] == "END"
        masked.append(_mask_body(piece, opened, closed) if opened or closed else piece)
    return "".join(piece + marker for piece, marker in zip(masked, [*markers, ""], strict=True))


def _mask_body(text: str, opened: bool, closed: bool) -> str:
    parts = re.split(r"(\r?\n)", text)
    lines = parts[::2]
    if opened and closed and re.fullmatch(rf"[{_BASE64}\s_-]*+", text):
        lines = [re.sub(r"\S(?:.*\S)?", MASK, line) for line in lines]
    else:
        if opened:
            lines[0] = re.sub(rf"\A( ?)[{_BASE64}]{{16,}}+(?: [{_BASE64}]{{16,}}+)*+", rf"\1{MASK}", lines[0])
            _mask_lines(lines, range(1, len(lines)))
        if closed:
            _mask_lines(lines, range(len(lines) - 2, -1, -1), short_first=True)
    parts[::2] = lines
    return "".join(parts)


def _mask_lines(lines: list[str], order: range, short_first: bool = False) -> None:
    """Mask lines, which may have any prefix, until one is not part of a key."""
    for index in order:
        line = lines[index]
        word = re.search(_LAST_WORD, line)
        may_be_short = short_first and index == order[0]
        if word and (len(word[0]) >= _SHORTEST_LINE or word[0].endswith("=") or may_be_short):
            lines[index] = line[: word.start()] + MASK + line[word.end() :]
        elif line.strip() and MASK not in line and not re.search(_ARMOUR_HEADER, line):
            return


def _mask_unmarked(text: str) -> str:
    """Lines as wide as PEM, OpenSSH and MIME make them, and the shorter one that ends them."""

    def replace(match: re.Match[str]) -> str:
        if not changes_case_often(match[1]) or match[1] in (match[1].lower(), match[1].upper()):
            return match[0]
        return MASK + (match[2] + MASK if match[2] else "")

    end = r"(?=[ \t]?(?:[\r\n]|\Z))"
    width = rf"[{_BASE64}]{{64}}(?:[{_BASE64}]{{6}}){{0,2}}"
    last = rf"(?:(\r?\n(?:[^\n]{{0,60}}\s)?)[A-Za-z0-9+/]{{2,62}}={{1,2}}{end})?"
    return re.sub(rf"(?<![^\s\"'>])({width}){end}{last}", replace, text)


_BEGIN, _END = (f"-----{side} RSA PRIVATE" + " KEY-----" for side in ("BEGIN", "END"))
_ENCODED_STARTS = (
    r"LS0tLS1CRUdJTiB(?:SU0EgUFJJVkFUR|QUklWQVRF|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZBVEU|FTkNSWVBURUQg)"  # PEM in base64
    r"|MII[A-Za-z0-9+/]{3}IBA[AD]|MIGHAgEAMB|MHcCAQEE|MC4CAQAwBQ|b3BlbnNzaC1rZXktdjE"  # a body with no line breaks
)

KINDS = (
    SecretKind(
        "private key",
        r"PRIVATE KEY",
        _mask_marked,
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
        rf"(^|[\s\"'>]|\\n)[{_BASE64}]{{64,76}}[ \t]?([\r\n\\]|$)",
        _mask_unmarked,
        secrets=("{line}", "    {line}\n    {line}\n    {short}=="),
        harmless=(
            "Digest: " + "9f3c07be" * 8,
            "RUN " + "TestReconcilerKeepsTheFinalizerWhileChildrenExist/WithTwoParents",
        ),
    ),
    SecretKind(
        "encoded private key",
        _ENCODED_STARTS,
        masking(rf"(?:{_ENCODED_STARTS})[{_BASE64}]{{16,}}+"),
        secrets=("tls.key: LS0tLS1CRUdJTiBQUklWQVRF{line}", "KEY=MIIEvQIBAD{line}"),
        harmless=("tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUM=",),
    ),
)
