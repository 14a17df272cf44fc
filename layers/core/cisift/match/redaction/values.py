"""Where a value ends, and whether it may be a secret or is a placeholder, a name or a word of a sentence."""

import re
from functools import cache

from cisift.match.redaction.kind import MASK
from cisift.match.regex import regex

QUOTE = r"""\\{0,7}["'`]"""  # escaped once for each JSON string that it is in

_BARE_VALUE = r"""(?x)(?:
    [^\s\\"'`&;,<%]++
    | [&;,](?![\\"']{0,8}[\w.-]{1,60}[\\"']{0,8}[=:]) | <(?!/) | %(?!26)  # unless the next field starts: "&page=", "</"
    | \\{0,7}["'`](?=[^\s"'`\\,;:.)\]}>/])              # a quote that closes nothing: ab"!cd
    | \\(?![\\nrt"'u])
)*+"""
_PLACEHOLDER = regex(
    r"""(?ix)
    \W* | [x-]{3,} | \*{3}.* | \W*(?:redacted|masked|secure|hidden|filtered|sensitive(?:\ value)?)\W*  # "[hidden]"
    | null | nil | none | true | false | yes | no | undefined
    | %[sqvdr] | %\w+% | <[\w .-]*>? | \{[\w.]*\}?                                   # "%s", "<your token>", "{token}"
    | \$?\{\{.* | \$[{(].* | \$(?-i:[A-Z_][A-Z0-9_]*|[a-z_]+|\w+_\w+|\d|env:\w+)     # "${{ secrets.A }}", "$TOKEN"
    """
)
_PROSE = frozenset(
    """a an the is are was has have not no or and to for from in of on with via as at be it this that if when
    must should can cannot can't could does did will may too ok eof bad empty null set unset found valid invalid
    missing unknown wrong incorrect unable unavailable forbidden timeout mismatch failure permission context input
    flag option argument value field requires needs using instead string str bytes int bool read write include
    same-origin omit bearer basic required expired failed passed skipped denied refused rejected revoked changed
    updated created deleted accepted provided enabled disabled expected variable parameter command unbound
    readonly please mandatory blank absent present""".split()  # noqa: SIM905
)
_COMPLAINT = regex(r"(?:un|mal)[a-z]+ed|\w*(?:error|exception)")  # "unauthorized", "KeyError"
_VALIDATION = regex(r"(?i)(?:is|can't|cannot|must|should|does ?n[o']t|(?:this |the )?(?:field|value)) [a-z].*")
_PATH = regex(r"(?:~|\.{0,2})/[a-z0-9_./-]*|[A-Z]:[\\/].*|/(?:Users|home|tmp|var|etc)/.*")
_WORDS = regex(r"[A-Za-z_./:' -]+")
_RUN = regex(r"[a-z]+|[A-Z][a-z]{2,}|[A-Z]+|\d+")
_RANDOM_AFTER_A_HYPHEN = regex(r"-.(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[\w-]{8,}")
_OBJECT_NAME = regex(
    r"""(?x) [a-z][a-z0-9-]*/[a-z][a-z0-9.-]*                                        # "shop/db-login"
    | (?:(?>[a-z]+\d{0,2}\b|[a-z0-9]{1,5})[-/.])++(?:[a-z]+\d{0,2}|[a-z0-9]{1,5})    # "default-token-x7k2p"
    """
)


def value_end(text: str, start: int, quote: str | None, limit: int) -> int:
    """Where the value ends that starts at `start`, after an opening `quote` if it has one."""
    if not quote and text.startswith(MASK, start):
        return start + len(MASK)
    found = _value(quote).match(text, start, limit)
    value = found[0] if found else ""
    return start + len(value if quote else value.rstrip(",;:.)]}"))


@cache
def _value(quote: str | None) -> re.Pattern[str]:
    if not quote:
        return re.compile(_BARE_VALUE)
    # The first two are how a shell writes a quote within quotes.
    return re.compile(rf"""(?:'\\+''|'"'"'|[^\r\n\\"'`]++|(?!{re.escape(quote)})\\{{0,16}}[^\r\n])*+""")


def is_given(value: str) -> bool:
    """False for what stands where a secret could: `$TOKEN`, `***`, `expired`, `/run/secrets/db`."""
    return not (is_placeholder(value) or is_prose(value) or _PATH.fullmatch(value) or _VALIDATION.fullmatch(value))


def is_placeholder(value: str) -> bool:
    return _PLACEHOLDER.fullmatch(value) is not None and not re.fullmatch(r"[!-)+-/:-@^-`~]{6,}", value)


def is_prose(word: str) -> bool:
    word = word.lower().rstrip(".,:;!")
    return word in _PROSE or (word.endswith(("ed", "error", "exception")) and _COMPLAINT.fullmatch(word) is not None)


def is_option(word: str) -> bool:
    """False for one random token in 64, which starts with a hyphen too: `-Xk29dj3LqP0`."""
    return word.startswith("-") and not _RANDOM_AFTER_A_HYPHEN.fullmatch(word)


def is_object_name(value: str) -> bool:
    """True for a name such as Kubernetes gives a Secret."""
    return _OBJECT_NAME.fullmatch(value) is not None


def looks_generated(value: str) -> bool:
    """False for words, identifiers and numbers."""
    if _WORDS.fullmatch(value):
        return changes_case_often(value) or (len(value) >= 20 and re.search(r"[a-z]{20}|[A-Z]{20}", value) is not None)
    return value.lower() != value.upper() or (len(value) >= 12 and value.isdigit())


def changes_case_often(value: str) -> bool:
    """True for base64 and the like, false for CamelCase and paths."""
    sample = value[:200]
    return len(sample) >= 12 and len(_RUN.findall(sample)) > len(sample) * 0.34
