"""What a name says about its value. A telling word counts anywhere in it: `DB_PASSWORD_PROD`, `apiKeyV2`, `SSHPASS`."""

import re
from functools import lru_cache
from typing import NamedTuple

# Every telling word has one of these, or "token" or "pass". Both `re` and RE2 accept the pattern.
STEMS = "pw|psw|secret|key|cred|auth|jwt|salt|bearer|_pat|-pat|_pin|-pin|_cookie"

_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"
# Searched in the name's words, in lower case and with a space between them.
_TELLING = r"""(?x)\b(?:
    (?P<password> [a-z]*(?:pass\ ?(?:word|wd|phrase|code)|pwd) | psw | pswd
        | (?<=\ )(?:pass|pw) | ^(?:pass|pw)$                                    # "db pass", but not "pass through"
        | (?!(?:by|com|encom|sur|over|multi|render|low|high|ask|x)pass)[a-z]+pass )    # "sshpass", "storepass"
    | (?P<key> (?:api|access|secret|private|account|signing|encryption|master|license|client|app|auth|admin)\ ?key )
    | (?P<secret> [a-z]*secret )
    | (?P<token> [a-z]*token )
    | (?P<hint> credentials? | creds? | auth | pat | pin | jwt | salt | bearer | cookie | key    # often not secret
        | api\ ?keys | [a-z]*(?:password|secret|token)[a-z]+ )                  # "secrets", "passwordprod"
)\b"""
_HINTS_IN_ANY_CASE = frozenset({"credential", "credentials", "cred", "creds", "auth", "pat", "jwt"})
# After the telling word, these leave the value the secret itself: "SECRET_KEY_BASE", "VAULT_SECRET_ID".
_SAME_THING = frozenset({"data", "base", "b", "string", "value", "id"})
# These make it something about the secret: "PASSWORD_FILE", "tokenUrl", "TokenExpiredError".
_ABOUT = frozenset(
    """file files path dir url uri endpoint host port sock name names ref arn username usr type kind
    mode method format version ttl expiry expires expiration lifetime timeout at length len size count rate limit min
    max enabled required policy var field param prefix stdin fd command cmd result regex pattern
    strategy encoder encryption helper hashers validators algorithm issuer audience scope scopes
    error exception spec reset status alias fingerprint py go js ts rb rs java json yaml yml xml txt""".split()  # noqa: SIM905
)
# And these may do so, or say whose secret it is: "TOKEN_SERVICE", "DB_PASSWORD_USER".
_ABOUT_OR_WHOSE = frozenset("server user email provider manager service store source env backend tests".split())  # noqa: SIM905
# Before it, these say that it is no credential: "nextPageToken", "CACHE_KEY".
_OTHER_MEANING = r"\b(?:next|page|continu\w+|cancel\w+|request|public ?key|[be]os|pad|cache|sort|primary|public) ?\Z"


class Telling(NamedTuple):
    word: str  # a group of `_TELLING`
    ends_name: bool  # other words after it make it less sure


@lru_cache(maxsize=1 << 10)
def telling_word(name: str) -> Telling | None:
    words = " ".join(re.findall(_WORD, name)).lower()
    matches = list(re.finditer(_TELLING, words))
    if not name.isupper() and not name.startswith("-"):  # maps have keys too, and "tokenizer" is a word of its own
        matches = [match for match in matches if not match["hint"] or match[0] in _HINTS_IN_ANY_CASE]
    if not matches or name == "KEY" or re.fullmatch(r"[A-Z]\w*Pass", name):  # a compiler's "InlinerPass"
        return None
    found = max(reversed(matches), key=lambda match: (match.lastgroup != "hint", match.start()))
    word, rest = found.lastgroup or "", words[found.end() :].split()
    if not _ABOUT.isdisjoint(rest) or (rest == ["id"] and word in ("token", "hint")):
        return None
    if word != "password" and re.search(
        _OTHER_MEANING, words[: found.start()] + re.sub("(?:token|key)$", "", found[0])
    ):
        return None
    if not _ABOUT_OR_WHOSE.isdisjoint(rest) and rest[0] not in ("for", "of"):
        if word == "hint" or not name.isupper():
            return None
        word = word if word == "password" else "hint"
    return Telling(word, _SAME_THING.issuperset(rest))
