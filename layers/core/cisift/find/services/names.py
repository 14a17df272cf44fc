"""Masks the names of objects, so that one cause on many objects reads the same."""

import re
from functools import lru_cache

from cisift.match.masks import mask
from cisift.match.regex import regex

_URL = regex(r"(\w++://)(?:[^/@\s]*+@)?([^/\s\"]++)([^\s\"?#]*+)[^\s\"]*?(?=[,.:;)]?(?:[\s\"]|$))")  # less its query
_API_PATH = regex(r"/namespaces/[^/]+(/[^/]+)?(/[^/]+)?")
_LIST = regex(r"(?<=[ =])\[(?:[^\[\]]{0,2000}+\]|[^\[\]]*+$)")
_QUOTED = regex(r"""(?<!\w)(["'`])(?!\w+://)[^\s"'`]{1,253}\1""")
_PUNCTUATION = "()[]{},.;:"
_OBJECT_NAME = regex(r"(?:[a-z0-9][a-z0-9.-]*+/)?[a-z0-9][a-z0-9.-]*+(?:@[a-z0-9./-]++)?")
_KIND = regex(
    r"""(?x) [A-Z]+[a-z]*[A-Z][A-Za-z]*     # HTTPRoute
    | (?i: namespace|pod|node|service|deployment|daemonset|statefulset|job|secret|configmap|container|volume|cluster|key
    | model|tenant|user|customer|order|account|gateway|route|subscription|bucket|queue|topic|certificate|ingress|for
    | database|host|lookup )"""
)
_NOT_A_NAME = regex(r"i/o|n/a|tcp/ip|and/or|read/write|input/output|application/.*|text/.*|.*\.[a-z]{1,4}/v\d\w*")
_QUOTED_TERM = regex(
    r"(?i)(?:attribute|module named|property|reading|method|field|column|relation|table|symbol|class|verb|Error:) $"
)
_VERBS = frozenset({"is", "was", "has", "not", "does", "did", "could", "cannot", "failed", "already"})
_ACTED_ON = regex(
    r"\b(to [a-z]{2,20} (?!the |an? )[a-z]{2,30} )[a-z][a-z0-9]*+(?:-[a-z0-9]++)++(?=: )"
)  # to sync cart a-b:
# An id can be any letters and digits, so what stands before it has to say that it is one.
_ID_WORDS = ("request", "session", "trace", "span", "transaction", "order", "job", "task", "run", "uid", "id", "ID")
_SHORTEST_ID = 6
_INTRODUCED_ID = regex(
    rf"((?:\b(?:{'|'.join(_ID_WORDS)})|_id|[a-z]I[dD])(?: #?|=|: ))([A-Za-z0-9]{{{_SHORTEST_ID},64}}+)(?![\w/-]|\.\w)"
)
_GENERATED_SEGMENT = regex(r"(?<=[\w>][/-])(?=[a-z]{0,40}+\d)(?=\d{0,40}+[a-z])[a-z0-9]{6,40}+(?!\w)")  # /8o8h54
_WORD_WITH_DIGITS = regex(r"[a-z]{3,}\d{1,3}|v\d+[a-z]+\d+|(?:s3|ec2|k8s|e2e|x509|i18n|oauth2|utf8|log4j)[a-z]{3,}")
_UNLIKE_A_WORD = regex(r"\d|[bcdfghj-np-tv-xz]{6}|[a-z][A-Z][a-z]?[A-Z][a-z]")
_PERSON = regex(r"\b(for (?:user|customer|tenant|account) )[\w.-]{1,64}(?=[:,]|$)")
_EMAIL = regex(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,4}")
_NUMBERED = regex(r"[A-Za-z]{1,30}_?\d{3,}")
_PREFIXED_ID = regex(r"[a-z]{2,8}_(?=[a-zA-Z]*+\d)(?=[a-z\d]*+[A-Z])[a-zA-Z\d]{6,64}")  # ord_8Fk2Lq
_ARGUMENT = regex(
    r"""(?x) (?<![^\s(\[{,;?]) ([A-Za-z_][\w.-]{0,63})
    (?: =(?!=) | [ ]=[ ](?=[\w.@/-]++(?:,[ ]|$)) )                             # bucket = logs, owner = ana
    ( (?: "[^"]*+" | '[^']*+' | \{[^{}]*+\} | \((?:[^()]|\([^()]*+\))*+\)    # leaves=date(2026, 5, 2)
        | [^\s,;:)\]}] | [,:](?=\S) )++
      (?: (?:[ ][A-Z][a-z]++){1,4} (?=,?[ ][\w.-]++=|$) )? )                    # name=Ann Lee"""
)
_TELLING_KEY = regex(
    r"""(?ix) (?: err(?:or|no)?|exception|reason|cause|msg|message|desc|status|signal | ^rc | ^op
    | (?: ^|err(?:or)?|exc(?:eption)?|fail(?:ure)?|status|exit|return|http|grpc|sql|result|response )
      [_.-]? (?:code|state|type|kind) ) $                   # but not country_code or content_type"""
)
_ALREADY_ALIKE = frozenset({"<time>", "<duration>", "<size>", "<ip>", "<tmp>", "<node>"})
_ERROR_CODE = regex(r"[A-Z]{1,6}-?\d{3,6}|(?i:sha|x|rfc|iso|aes|rsa|p)-?\d+")


def mask_names(text: str) -> str:
    """Like `mask`, but objects' names and lists of them go too."""
    if "[" in text:
        text = _LIST.sub("<list>", text)
    if "://" in text:
        text = _URL.sub(_url, text)
    if '"' in text or "'" in text or "`" in text:
        text = _QUOTED.sub(_quoted, text)
    if "for " in text:
        text = _PERSON.sub(r"\1<name>", text)
    if "to " in text and "-" in text and ": " in text:
        text = _ACTED_ON.sub(r"\1<name>", text)
    words = text.split()
    return mask(" ".join(map(_word, words, ["", *words], [*words[1:], ""])))


def mask_arguments(text: str) -> str:
    """Mask the values of key=value arguments, unless the key says that the value is what went wrong."""
    return _ARGUMENT.sub(_argument, text) if "=" in text else text


def _argument(found: re.Match[str]) -> str:
    return found[0] if _TELLING_KEY.search(found[1]) or found[2] in _ALREADY_ALIKE else f"{found[1]}=<name>"


def mask_own_name(text: str, name: str) -> str:
    """Mask the name of the object that a record is about. One that is a plain word must follow its kind."""
    words = text.split(" ")
    for at, word in enumerate(words):
        if word.strip(_PUNCTUATION) != name:
            continue
        before = words[at - 1] if at else ""
        follows_kind = _KIND.fullmatch(before) or (before.istitle() and before.isalpha() and not before.endswith("ing"))
        if follows_kind or not name.isalpha():
            words[at] = word.replace(name, "<name>", 1)
    return " ".join(words)


def _url(url: re.Match[str]) -> str:
    path = _API_PATH.sub(lambda parts: f"/namespaces/<name>{parts[1] or ''}{'/<name>' if parts[2] else ''}", url[3])
    return url[1] + url[2] + path


def _introduced_id(found: re.Match[str]) -> str:
    is_word = not found[1].lower().endswith("id=") and not _UNLIKE_A_WORD.search(found[2])
    is_worth_keeping = found[2].isdigit() or _ERROR_CODE.fullmatch(found[2])  # `mask` knows numbers from codes
    return found[0] if is_word or is_worth_keeping else f"{found[1]}<id>"


def _segment(found: re.Match[str]) -> str:
    return found[0] if _WORD_WITH_DIGITS.fullmatch(found[0]) else "<id>"


def _quoted(quoted: re.Match[str]) -> str:
    # What the code lacks is the cause itself; what the data lacks is one object of many.
    if _QUOTED_TERM.search(quoted.string, max(0, quoted.start() - 16), quoted.start()):
        return quoted[0]
    return f"{quoted[1]}<name>{quoted[1]}"


@lru_cache(maxsize=1 << 10)
def _word(word: str, before: str, after: str) -> str:
    core = word.strip(_PUNCTUATION)
    if core and _is_name(core, before, after):
        return word.replace(core, "<name>", 1)
    if len(core) >= _SHORTEST_ID and (before in _ID_WORDS or before.endswith(":") or "=" in word):
        word = _INTRODUCED_ID.sub(_introduced_id, f"{before} {word}").rpartition(" ")[2]
    is_path_or_host = "/" in word or "." in core
    return _GENERATED_SEGMENT.sub(_segment, word) if is_path_or_host and mask(word) == word else word


def _is_name(word: str, before: str, after: str) -> bool:
    if word.isalpha():
        return before == "namespace" and word not in ("is", "was", "not", "does", "has", "to", "and", "for", "in")
    if _ERROR_CODE.fullmatch(word):
        return False
    if _EMAIL.fullmatch(word) or _NUMBERED.fullmatch(word) or _PREFIXED_ID.fullmatch(word):
        return True
    if not word[0].isalpha() or not _OBJECT_NAME.fullmatch(word) or _NOT_A_NAME.fullmatch(word):
        return False
    if "." in word:  # a host or a file says what was wanted, unless it belongs to one object
        return word.endswith((".svc", ".cluster.local"))
    if "/" in word or word.count("-") > 2 or _KIND.fullmatch(before):
        return True
    is_generated = mask(word) != word or _GENERATED_SEGMENT.sub(_segment, word) != word
    return "-" in word and (is_generated or (before.isalpha() and after in _VERBS))
