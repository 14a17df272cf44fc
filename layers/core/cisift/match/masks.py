"""Masks the parts of a message that change from run to run, and names a cause by what is left.

Fingerprints are stored, so a change here that regroups anything needs a new FINGERPRINT_VERSION.
"""

import re
from functools import lru_cache
from hashlib import blake2b
from unicodedata import normalize

FINGERPRINT_VERSION = "v1"

_SUFFIX = "[bcdfghjklmnpqrstvwxz2456789]"  # the alphabet of Kubernetes' generated names
_EDGE = r"(?<![^\W_])"
_END = r"(?![^\W_])"

# Specific before general. Each applies within one word, and the part of its name before "_" is the placeholder.
_MASKS = {
    "tmp": r"(?<![\w.])(?:(?:/private)?/(?:tmp|var/tmp|var/folders)/|/(?:[\w.-]{1,60}/){1,6}_temp/"
    r"""|[A-Za-z]:\\(?:[^\\]{1,60}\\){0,6}_?[Tt]emp\\)[^"':,;)\]]*""",
    "time": _EDGE + r"(?:\d{4}[-/]\d\d[-/]\d\d(?:[T_]\d\d[:-]\d\d[:-]\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?)?"
    r"|(?<![.:])\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?(?!:\w)|\d\d?/\d\d?/\d{4}|\d{8}T\d{6}Z?)" + _END,
    "id_uuid": _EDGE + r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}" + _END,
    "node": _EDGE + r"(?:ip-\d{1,3}(?:-\d{1,3}){3}(?:\.[a-z0-9.-]{0,40}internal)?|(?:gke|aks)-[a-z0-9-]{8,80}"
    r"|fv-az\d+-\d+|runnervm\w{1,12})",
    "ip": r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?::\d{1,5})?(?![\w]|\.\d)|\[[0-9a-f]{0,4}:[0-9a-f:]{1,36}\](?::\d{1,5})?",
    "id_pod": rf"(?<=\w-)(?:(?:{_SUFFIX}|[0-9a-f]){{6,10}}-)?(?!https|httpd|pgsql|mssql|pkcs){_SUFFIX}{{5}}" + _END,
    "duration": r"(?<![\w.])(?:\d{1,12}(?:\.\d{1,12})?(?:ns|[uµ]s|ms|secs?|mins?|s|m|h)){1,4}" + _END,
    "size": r"(?<![\w.])\d{1,12}(?:\.\d{1,12})?(?:[kKMGT]i?B|[KMGT]i?|B)" + _END,
    "id_hex": _EDGE + r"(?:0x[0-9a-fA-F]{4,}|(?=[a-f]{0,64}\d)(?=\d{0,64}[a-f])[0-9a-f]{6,}+|[0-9a-f]{8,}+"
    r"|(?=\d{0,64}[A-F])[0-9A-F]{8,}+|(?<=\w-)(?!facade|decade)[0-9a-f]{6,}+)" + _END,
    "id_token": _EDGE + r"(?:tmp[a-z0-9_]{8}|(?=(?:[A-Za-z]{0,30}\d{1,30}+){3})[A-Za-z0-9]{12,}+)" + _END,
    "version": r"(?<![\w.])v?\d{1,9}(?:\.\d{1,9}){2,3}|(?<=[A-Za-z=@^~])\d{1,3}\.\d{1,3}(?!\d)",
    "n": _EDGE + r"\d++(?:\.\d++)?" + _END + r"|(?<=-w)\d{1,2}" + _END + r"|(?<=gw)\d{1,2}" + _END,
}
_KEPT = {"version"}

_CANDIDATE = re.compile(r"[\d/\\-]|tmp|[a-f]{8}")
_SMALL_NUMBER = re.compile(r"\d(?<![\w./]\d)(?<!\w-\d)\d{0,4}(?![\w%]|[.:/-]\d)")
# A number after one of these says what happened: exit code 137 is not exit code 1.
_CODE_BEFORE = re.compile(
    r"(?i)(?:code|status|exit(?:ed)?|signal|errno|error|err|sqlstate|\brc|http(?:/[\d.]+)?|returned|responded|response"
    r"|\bgot|\bnon|expected|actual|received|want(?:ed)?|assert|[=!]=|but was|to be|to equal)"
    r"""(?: (?:of|with|is|was|value))?[\s:=(\[<"'#-]{0,4}$"""
)
_HTTP_STATUS = re.compile(r"4(?:0[0-9]|1[0-8]|2[2-9]|31|51|99)|5(?:0[0-8]|2[0-9])")
_HTTP_BEFORE = re.compile(r"""(?i)(?:^|[^\w\s#] ?|/\S{0,200} |\b(?:with|an?|failed) )$""")
_HTTP_AFTER = re.compile(
    r"(?i)\W{0,3}(?:ok\b|bad (?:req|gate)|unauth|forbidden|not (?:found|allowed)\W*$|conflict|too many"
    r"|internal|service un|gateway|client error|server error|status|response)"
)
_COUNTED_THINGS = re.compile(r" (?!status|does\b|\w*ss\b)[a-z]{3,30}s\b")
_COMPARED = re.compile(r"(?i)got|expected|actual|received|want|assert|[=!]=|but was|to be|to equal|code|status|exit")
_LINE_NUMBER_BEFORE = re.compile(r"\w:$|\.\w{1,6}[(:]$|\d,$")
_CALENDAR = re.compile(
    r"\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +)?(?:<n> +)?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
    r"(?:,? +<(?:n|time)>)+"
)
_SPELLED_DURATION = re.compile(r"<n> ?(?:ms|s|secs?|mins?|(?:milli)?seconds?|minutes?|hours?)\b")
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
    return _pattern().sub(_placeholder, word) if _CANDIDATE.search(word) else word


_mask_known_word = lru_cache(maxsize=1 << 11)(_mask_word)


@lru_cache(maxsize=1)
def _pattern() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _MASKS.items()))


def _placeholder(match: re.Match[str]) -> str:
    name = match.lastgroup or ""
    return match[0] if name in _KEPT else f"<{name.partition('_')[0]}>"
