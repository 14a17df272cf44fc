"""Masks the parts of a message that change from run to run, and names a cause by what is left.

Fingerprints are stored, so a change here that regroups anything needs a new FINGERPRINT_VERSION.
"""

import re
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple
from unicodedata import normalize

from cisift.match.regex import regex

FINGERPRINT_VERSION = "v1"

_POD_LETTER = "[bcdfghjklmnpqrstvwxz2456789]"  # the alphabet of Kubernetes' generated names
_WORD_START = r"(?<![^\W_])"  # unlike for \b, an underscore ends a word
_WORD_END = r"(?![^\W_])"


class Mask(NamedTuple):
    placeholder: str | None  # None keeps the text, and so shields it from the masks below
    pattern: str  # in verbose form; it applies within one word
    examples: str  # separated by spaces; each has a match


# Specific before general.
MASKS = (
    Mask(
        "tmp",
        r"""(?<![\w.]) (?: (?:/private)?/(?:tmp|var/tmp|var/folders)/ | /(?:[\w.-]{1,60}/){1,6}_temp/
            | [A-Za-z]:\\(?:[^\\]{1,60}\\){0,6}_?[Tt]emp\\ ) [^"':,;)\]]*""",
        r"/tmp/build1/a.o /private/var/folders/x1/T /home/runner/work/_temp/a.sh C:\Users\ci\Temp\a.ps1",
    ),
    Mask(
        "time",
        _WORD_START
        + r"""(?: \d{4}[-/]\d\d[-/]\d\d (?:[T_]\d\d[:-]\d\d[:-]\d\d (?:[.,]\d+)? (?:Z|[+-]\d\d:?\d\d)?)?
            | (?<![.:]) \d\d?:\d\d:\d\d (?:[.,]\d+)? (?:Z|[+-]\d\d:?\d\d)? (?!:\w)
            | \d\d?/\d\d?/\d{4} | \d{8}T\d{6}Z? )"""
        + _WORD_END,
        "2026-03-02T10:15:04.1Z 10:15:04 3/2/2026 20260302T101504Z",
    ),
    Mask(
        "id",
        _WORD_START + r"[0-9a-fA-F]{8} (?:-[0-9a-fA-F]{4}){3} -[0-9a-fA-F]{12}" + _WORD_END,
        "9f3c07be-1111-4222-8333-44445555abcd",
    ),
    Mask(
        "node",
        _WORD_START
        + r"""(?: ip-\d{1,3}(?:-\d{1,3}){3} (?:\.[a-z0-9.-]{0,40}internal)? | (?:gke|aks)-[a-z0-9-]{8,80}
            | fv-az\d+-\d+ | runnervm\w{1,12} )""",
        "ip-10-0-3-7.ec2.internal gke-shop-pool-1a2b fv-az412-873 runnervm3x9kq",
    ),
    Mask(
        "ip",
        r"""(?<![\w.]) \d{1,3}(?:\.\d{1,3}){3} (?::\d{1,5})? (?![\w]|\.\d)
            | \[[0-9a-f]{0,4}:[0-9a-f:]{1,36}\] (?::\d{1,5})?""",
        "10.0.3.7:5432 [::1]:8080",
    ),
    Mask(
        "id",  # the end of a pod's name
        rf"""(?<=\w-) (?:(?:{_POD_LETTER}|[0-9a-f]){{6,10}}-)?
            (?!https|httpd|pgsql|mssql|pkcs) {_POD_LETTER}{{5}}"""
        + _WORD_END,
        "api-7d9f8c6b5-x2x4z agent-x2x4z",
    ),
    Mask(
        "duration",
        r"(?<![\w.]) (?: \d{1,12}(?:\.\d{1,12})? (?:ns|[uµ]s|ms|secs?|mins?|s|m|h) ){1,4}" + _WORD_END,
        "250ms 1m30.5s",
    ),
    Mask("size", r"(?<![\w.]) \d{1,12}(?:\.\d{1,12})? (?:[kKMGT]i?B|[KMGT]i?|B)" + _WORD_END, "1.5GiB 512Mi 90B"),
    Mask(
        "id",  # hexadecimal: the shorter it is, the more must speak against a word or a number
        _WORD_START
        + r"""(?: 0x[0-9a-fA-F]{4,} | (?=[a-f]{0,64}\d)(?=\d{0,64}[a-f])[0-9a-f]{6,}+ | [0-9a-f]{8,}+
            | (?=\d{0,64}[A-F])[0-9A-F]{8,}+ | (?<=\w-)(?!facade|decade)[0-9a-f]{6,}+ )"""
        + _WORD_END,
        "0xc000ab 3f2a91c 17724465 9F3C07BE run-123456",
    ),
    Mask(
        "id",  # Python's temporary names, and letters with three numbers among them
        _WORD_START + r"(?: tmp[a-z0-9_]{8} | (?=(?:[A-Za-z]{0,30}\d{1,30}+){3}) [A-Za-z0-9]{12,}+ )" + _WORD_END,
        "tmpk2_x9qzw Zk2Vx9Lm4Rtx",
    ),
    Mask(
        None, r"(?<![\w.]) v?\d{1,9}(?:\.\d{1,9}){2,3} | (?<=[A-Za-z=@^~]) \d{1,3}\.\d{1,3}(?!\d)", "v1.2.3 python3.11"
    ),
    Mask(
        "n",  # also the number of a test runner's worker
        rf"{_WORD_START} \d++(?:\.\d++)? {_WORD_END} | (?:(?<=-w)|(?<=gw)) \d{{1,2}} {_WORD_END}",
        "4096 0.75 shop-w3 gw11",
    ),
)

_MAY_NEED_A_MASK = regex(r"[\d/\\-]|tmp|[a-f]{8}")
_SMALL_NUMBER = regex(r"\d(?<![\w./]\d)(?<!\w-\d)\d{0,4}(?![\w%]|[.:/-]\d)")  # by itself: not in "a-1" or "1.5"
# A number after one of these says what happened: exit code 137 is not exit code 1.
_CODE_BEFORE = regex(
    r"""(?ix) (?: code | status | exit(?:ed)? | signal | errno | error | err | sqlstate | \brc | \bnon   # "exit 137"
        | http(?:/[\d.]+)? | returned | responded | response                                          # "HTTP/1.1 503"
        | \bgot | expected | actual | received | want(?:ed)? | assert | [=!]= | but\ was | to\ be | to\ equal )
    (?:\ (?:of|with|is|was|value))? [\s:=(\[<"'\#-]{0,4}$                                             # "status is: "
    """
)
_HTTP_STATUS = regex(r"4(?:0[0-9]|1[0-8]|2[2-9]|31|51|99)|5(?:0[0-8]|2[0-9])")
_HTTP_BEFORE = regex(r"(?i)(?:^|[^\w\s#] ?|/\S{0,200} |\b(?:with|an?|failed) )$")  # "GET /cart 404", "with 503"
_HTTP_AFTER = regex(
    r"""(?ix) \W{0,3} (?: ok\b | bad\ (?:req|gate) | unauth | forbidden | not\ (?:found|allowed)\W*$ | conflict
        | too\ many | internal | service\ un | gateway | client\ error | server\ error | status | response )
    """  # "403 Forbidden"
)
_COUNTED_THINGS = regex(r" (?!status|does\b|\w*ss\b)[a-z]{3,30}s\b")  # "returned 3 rows"
_COMPARED = regex(r"(?i)got|expected|actual|received|want|assert|[=!]=|but was|to be|to equal|code|status|exit")
_LINE_NUMBER_BEFORE = regex(r"\w:$|\.\w{1,6}[(:]$|\d,$")  # "cart.go:404", "Cart.cs(12,404)"
_CALENDAR = regex(
    r"""(?x) \b (?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),?\ +)? (?:<n>\ +)?
        (?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) (?:,?\ +<(?:n|time)>)+      # "Mon, <n> Mar <n> <time>"
    """
)
_SPELLED_DURATION = regex(r"<n> ?(?:ms|s|secs?|mins?|(?:milli)?seconds?|minutes?|hours?)\b")
_LONGEST_CACHED_WORD = 200


def mask(text: str) -> str:
    """Replace ids, times, addresses, generated names and incidental numbers with placeholders."""
    parts: list[str] = []
    done = 0
    for number in _SMALL_NUMBER.finditer(text):
        if _has_meaning(text, number):
            parts += (_mask_words(text[done : number.start()]), number[0])
            done = number.end()
    masked = "".join(parts) + _mask_words(text[done:])
    if "<n>" in masked:
        masked = _SPELLED_DURATION.sub("<duration>", _CALENDAR.sub("<time>", masked))
    return masked


def fingerprint(kind: str, *parts: str) -> str:
    digest = blake2b(normalize("NFC", "\x00".join((kind, *parts))).encode("utf-8", "replace"), digest_size=8)
    return f"{FINGERPRINT_VERSION}-{digest.hexdigest()}"


def short_fingerprint(full: str) -> str:
    version, _, digest = full.partition("-")
    return f"{version}-{digest[:8]}"


def _has_meaning(text: str, number: re.Match[str]) -> bool:
    start = number.start()
    before = text[max(0, start - 28) : start]
    if _SPELLED_DURATION.match("<n>" + text[number.end() : number.end() + 14]):
        return False
    code = _CODE_BEFORE.search(before)
    if _COUNTED_THINGS.match(text, number.end()) and not (code and _COMPARED.match(code[0])):
        return False
    if code:
        return True
    if not _HTTP_STATUS.fullmatch(number[0]) or _LINE_NUMBER_BEFORE.search(before):
        return False
    return bool(_HTTP_BEFORE.search(before) or _HTTP_AFTER.match(text, number.end()))


def _mask_words(text: str) -> str:
    return " ".join(
        [_mask_known_word(word) if len(word) <= _LONGEST_CACHED_WORD else _mask_word(word) for word in text.split(" ")]
    )


def _mask_word(word: str) -> str:
    return _pattern().sub(_placeholder, word) if _MAY_NEED_A_MASK.search(word) else word


_mask_known_word = lru_cache(maxsize=1 << 11)(_mask_word)


@lru_cache(maxsize=1)
def _pattern() -> re.Pattern[str]:
    return re.compile("|".join(f"({each.pattern})" for each in MASKS), re.VERBOSE)


def _placeholder(match: re.Match[str]) -> str:
    placeholder = MASKS[(match.lastindex or 1) - 1].placeholder
    return f"<{placeholder}>" if placeholder else match[0]
