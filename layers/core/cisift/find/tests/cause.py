"""Says how a test failed: as a fingerprint that tests with the same cause share, and as a category."""

import re
from functools import lru_cache

from cisift.match.masks import fingerprint, mask
from cisift.match.regex import regex
from cisift.model.result import Category, Location

_COMPARISON = regex(
    r"""(?i) \bassert(?:ion|ing|_\w+)?\b | \bexpect(?:s|ed|ing)?\b | \bwant(?:ed)?\b | \ [=!]==?\  | \bnot\ equal
        | \bdiffer | \bmismatch | \bshould\  | \ not\ (?:found\ in|raised|greater|less)
    """,
    re.VERBOSE,
)
# Messages that a language or a runner gives to unrelated faults.
_STOCK_MESSAGE = regex(
    r"""(?i) time.?out | timed\ out | deadline | out\ of\ (?:range|bounds) | by\ zero | nil\ (?:pointer|map) | NoneType
        | propert\w+\ of\ (?:undefined|null) | `None`\ value | object\ reference\ not\ set | recursion\ depth
        | exit(?:ed)?\ (?:with\ )?(?:error\ )?(?:code|status)\ \d+$ | was\ running | snapshot | test\ failed
        | did\ not\ (?:raise|warn|panic) | never\ satisfied | not\ fulfilled | race\ detected\ during | was\ ended\ by
        | with\ overflow | unreachable\ code | crashed\ while | binary\ died$ | call\ stack\ size | not\ close
    """,
    re.VERBOSE,
)
_ERROR_TYPE = regex(r"^(?:[\w.$]+(?: \[\w+\])?: )+")
_VALUE = regex(r"""'[^']*+'|"[^"]*+"|<[^<>]*+>|\[[^\[\]]*+\]|\{[^{}]*+\}|(?<!\S)[^\s\d]*+\d\S*+""")
_BARE_ERROR = regex(r"\w*(?:Error|Exception)(?:: \S+(?: \S+)?)?")
_SPECIFIC_WORDS = 3

_CATEGORIES: dict[Category, str] = {
    "resource": r"out of memory|OutOfMemory|MemoryError|No space left|Too many open files|signal: killed|\bKilled\b",
    "network": r"Could not resolve host|no such host|ENOTFOUND|EAI_AGAIN|UnknownHost|name resolution|"
    r"Name or service not known|TLS handshake timeout|toomanyrequests|Max retries exceeded with url",
    "compile": r"^(?:Syntax|Indentation)Error: (?!.*JSON)|\bTS\d{4}:|Unresolved compilation|^\S+\.go:\d+:\d+: ",
    "timeout": r"when the step timed out",
}
_CATEGORY = regex("|".join(f"(?P<{name}>{words})" for name, words in _CATEGORIES.items()))
# Narrower than those categories: a test can fill its own memory, or ask for a host that never existed.
_INFRASTRUCTURE = regex(r"No space left|EAI_AGAIN|Temporary failure in name|TLS handshake timeout|toomanyrequests")


def cause_of(message: str, location: Location | None, test: str) -> str:
    """A specific message is a cause wherever it is raised. A generic one needs its place, or stays the `test`'s."""
    return _cause(message, location, str(location or test))


@lru_cache(maxsize=256)  # many tests fail alike
def _cause(message: str, location: Location | None, place: str) -> str:
    if location and _COMPARISON.search(message):  # one check fails with other values for each parameter
        return fingerprint("cause", _VALUE.sub("", message), place)
    return fingerprint("cause", mask(message), place) if is_generic(message) else fingerprint("cause", mask(message))


def is_generic(message: str) -> bool:
    """Whether unrelated faults can give this message."""
    is_terse = len(_ERROR_TYPE.sub("", message).split()) < _SPECIFIC_WORDS
    return is_terse or bool(_COMPARISON.search(message) or _STOCK_MESSAGE.search(message))


def is_bare_error(message: str) -> bool:
    """Such as `KeyError: 'fr'`, which means little without its place."""
    return bool(_BARE_ERROR.fullmatch(message))


def is_infrastructure(message: str) -> bool:
    return category_of(message) != "test" and bool(_INFRASTRUCTURE.search(message))


@lru_cache(maxsize=256)
def category_of(message: str) -> Category:
    """A message that only quotes such words in a comparison is an ordinary failure."""
    found = None if _COMPARISON.search(message) else _CATEGORY.search(message)
    return next((name for name in _CATEGORIES if found and found.lastgroup == name), "test")
