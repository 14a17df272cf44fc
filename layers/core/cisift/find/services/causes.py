"""From an error record to its cause: the innermost part of the error that still says something."""

from functools import lru_cache
from itertools import compress, count
from unicodedata import normalize

from cisift.find.records import Record
from cisift.find.services.names import mask_arguments, mask_names, mask_own_name
from cisift.find.services.titles import REMEDY, TITLE_LENGTH, fit
from cisift.match.masks import mask
from cisift.match.patterns import compile_pattern, is_in, verbose
from cisift.match.redaction import redact
from cisift.match.regex import regex

_SHORT_ENOUGH = 120
_CHAIN_LENGTH = 1200
_ENOUGH_WORDS = 4
_HINT = "; hint: "
_NO_MESSAGE = "An error without a message"

_EXCEPTION = regex(
    r"""(?x) (?: Caused\ by:[ ] | --->[ ] | Exception\ in\ thread\ "[^"]*"[ ] | Uncaught[ ] )?
    ( (?:[\w$]+\.)* [A-Z][\w$]* (?:Error|Exception|Throwable|Failure)\b.* | Error\b.* )  # java.io.IOException: full"""
)
_WRAPPER = regex(
    r"""(?ix) (?: reconciler?\ error | reconcil\w+\ (?:failed|error) | unhandled\ error | failed
    | (?:an?[ ]|unexpected[ ]|internal[ ])? (?:error|exception) (?:\ occurred)?     # An error occurred.
    | request\ (?:failed|errored) | Traceback\ \(most\ recent\ call\ last\): )? [.:!]?"""
)
_LINK = regex(r'(?:"[^"]*+"|\([^()]*+\)|[^:]|:(?! ))++')
# These say how something failed, but not what.
_GENERIC = regex(
    r"""(?ix) (?:dial|read|write)\ (?:tcp|udp|unix)\b.* | lookup\ .* | connect | net/http | transport
    | (?:\w+[ ])? (?: connection\ (?:refused|reset|timed\ out) | no\ such\ (?:host|file) | i/o\ timeout | broken\ pipe
      | context\ (?:deadline\ exceeded|canceled) | no\ route\ to\ host | permission\ denied | request\ canceled
      | timed\ out\ waiting\ for\ the\ condition | network\ is\ unreachable ) .*"""
)
_TARGET = regex(r"(?:Get|Post|Put|Patch|Delete|Head) \"?\w+://|dial \w+ [a-z]|(?:open|stat|mkdir) /")
# A link of the chain with one of these changes what the rest means.
_DECISIVE = regex(
    r"""(?x) \b\d{1,5}\b | code\ =\ \w+ | \w(?:Error|Exception)$ | ^panic$ | ^fatal\ error$   # HTTP 403, KeyError
    | (?i:\b(?:refused|timeout|timed\ out|forbidden|denied|unauthorized|is\ invalid|not\ found)\b)"""
)
_CODE_KEYS = frozenset(
    {"status", "status_code", "statusCode", "http_status", "http.status_code", "http.response.status_code"}
    | {"code", "exit_code", "exitCode", "exit_status", "grpc.code"}
)
_CODE = regex(r"[1-9]\d{0,2}|[A-Z][A-Za-z_]{3,30}")
_SAYS_MISSING = verbose(
    r"""(?i) missing | required | \bunset | has\ no\ key | undefined | empty | resolve | must\ be  # DB_URL is not set
    | no\ value | (?:not|n't) [ ] (?:set|defined|configured|provided|specified|found)"""
)
_SETTING = regex(
    r"""(?x) \b([A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++)\b                                  # DB_URL
    | ["'`]([A-Z]{3,40})["'`] [ ] (?:is|was|must|not)\b                              # "PORT" is required
    | ["'`]([\w.-]{1,80})["'`] [ ] (?:option|setting|flag|parameter|property|(?:environment\ )?variable)\b
    | \b(?i: variable|var|env|setting|option|flag|parameter|placeholder|property|config(?:uration)?(?:\ key|\ value)?
      | (?:missing|required|no)\ key | value\ for | key(?=\ \S++\ is\ (?:missing|required|not\ set)) )
      (?:s|\(s\))? [ :=]++ (?:(?:name|key)=)?
      (?: ["'`\[]([\w.: ,-]{1,80})["'`\]] | (?=[^\W_]*+[_-]|[A-Z]{3})([\w-]{1,80}) )     # setting "smtp.host"
    """
)
_SETTING_KEYS = (
    *("setting", "variable", "var", "env", "env_var", "envVar", "option", "flag", "parameter", "property"),
    *("config_key", "configKey", "key"),
)
_REMEDY_KEYS = ("hint", "remedy", "remediation", "suggestion", "fix")
_DETAIL_KEYS = _CODE_KEYS.union(_SETTING_KEYS, _REMEDY_KEYS)
_SETTING_NAME = regex(r"[A-Za-z_][A-Za-z_.-]{1,80}\d?")
_ARGUMENT = regex(r"[\w.-]++=<name>")
_WORD = regex(r"(?<![<\w])[^\W\d]{2,}")


def error_text(record: Record) -> str:
    """The error that a record carries: a field of its own, or the exception that its stack trace names."""
    if record.error == "<" and record.trace:  # klog puts a value of several lines below the record
        return record.trace[0].decode("utf-8", "replace").strip()
    if record.error and "\n" not in record.error.strip():
        return record.error.strip()
    lines = record.error.split("\n") if record.error else [line.decode("utf-8", "replace") for line in record.trace]
    if not record.error and "\n" in record.message:
        lines = record.message.split("\n")[1:]
    if record.trace and any(
        line.strip() == record.message for line in lines[:2]
    ):  # .NET indents the message and its exception alike
        lines = [line.strip() for line in lines[1:]]
    if any(line.startswith('  File "') for line in lines):  # Python names the exception last
        return next((line for line in reversed(lines) if line[:1].isalpha() and not is_wrapper(line)), "")
    exceptions = [found[1] for line in lines if (found := _EXCEPTION.match(line[:_CHAIN_LENGTH]))]
    if exceptions:
        return exceptions[-1]  # the last "Caused by"
    if record.error or record.text.startswith(b"thread '"):
        return next((line.strip() for line in lines if line.strip()), "")
    return ""


def detail_in_fields(record: Record) -> str:
    """A status, an exit code or a missing setting's name that is only in a field, then a remedy that is."""
    if _DETAIL_KEYS.isdisjoint(record.fields):
        return ""
    remedy = next((value for value in map(record.fields.get, _REMEDY_KEYS) if value and isinstance(value, str)), "")
    return _code_or_setting(record) + (_HINT + remedy[:_CHAIN_LENGTH] if remedy else "")


def _code_or_setting(record: Record) -> str:
    for key in sorted(_CODE_KEYS.intersection(record.fields)):
        code = str(record.fields[key])
        if _CODE.fullmatch(code) and code not in record.message and code not in record.error:
            return f" ({'exit code' if 'exit' in key.lower() else 'status'} {code})"
    for key in _SETTING_KEYS:
        if key in record.fields and _SETTING_NAME.fullmatch(name := str(record.fields[key])):
            said = f"{record.message} {record.error}"[:_CHAIN_LENGTH]
            is_setting = key not in ("key", "env") or name.isupper() or "config" in said or "setting" in said
            if is_setting and name not in said and _says_missing(said):
                return f" ({name})"
    return ""


def cause_of(message: str, error: str, crash: bool, own_name: str, detail: str) -> tuple[str, str]:
    """One masked line that is the same for every record with this cause, and the same part with its real values."""
    message = message.strip().partition("\n")[0]
    real, links, remedy = _chain(error or message, own_name)
    detail, _, hint = detail.partition(_HINT)
    remedy = remedy or (hint and _HINT + redact(hint))
    start, is_specific = _root(links)
    if error and not is_specific and not is_wrapper(message) and message not in error:
        outer_real, outer, _ = _chain(message, own_name)
        if error in message:
            real, links = outer_real, outer
        else:
            real, links = outer_real[-1:] + real, outer[-1:] + links
    start = 0 if crash else start
    masked = ": ".join(links[start:]) or _NO_MESSAGE
    if len(masked) > TITLE_LENGTH:
        masked = f"{masked[: TITLE_LENGTH // 2]}…{masked[-TITLE_LENGTH // 2 + 1 :]}"
    whole = ": ".join(real)
    settings = [name for name in _missing_settings(whole) if name not in masked]
    shows_whole = settings or len(real) != len(links) or (not error and len(whole) <= _SHORT_ENOUGH)
    title = fit(whole if shows_whole else ": ".join(real[start:]), detail + remedy) or _NO_MESSAGE
    # The same id is all digits in one run, hex in the next and like a name in a third.
    return masked.replace("<id>", "<name>").replace("<n>", "<name>") + detail + " ".join(settings), title


def is_wrapper(message: str) -> bool:
    """True for a message that only says that there was an error."""
    return _WRAPPER.fullmatch(message) is not None


def _says_missing(text: str) -> bool:
    return is_in(compile_pattern(_SAYS_MISSING), text.encode("utf-8", "replace"))


def _missing_settings(text: str) -> list[str]:
    """Masking would take these for the names of objects, but each is a cause of its own."""
    names = ["".join(groups) for groups in _SETTING.findall(text)] if _says_missing(text) else []
    return [name for name in names if mask(name) == name]


def _chain(text: str, own_name: str) -> tuple[list[str], list[str], str]:
    """The links of Go's "outer: inner" chain as logged, the same masked, and the remedy that follows them."""
    text = redact(normalize("NFC", text))
    if len(text) > _CHAIN_LENGTH:
        head, tail = text[: _CHAIN_LENGTH // 2], text[-_CHAIN_LENGTH // 2 :]
        text = f"{head.rpartition(' ')[0] or mask(head)} … {tail.partition(' ')[2]}"
    remedy = REMEDY.search(text) if "; " in text or ". " in text or ", " in text else None
    text = text[: remedy.start()] if remedy else text
    masked = mask_arguments(mask_names(mask_own_name(text, own_name) if own_name else text))
    return _links(text), _links(masked), remedy[0] if remedy else ""


def _links(text: str) -> list[str]:
    if ": " not in text:
        return [text] if text else []
    links = _LINK.findall(text) if '"' in text or "(" in text else text.split(": ")
    return list(filter(None, map(str.strip, links)))


def _root(links: list[str]) -> tuple[int, bool]:
    """Where the part of the chain starts that names the cause, and whether the chain had enough to say."""
    words = 0
    for start in range(len(links) - 1, -1, -1):
        link = links[start]
        if not _GENERIC.fullmatch(link):
            words += len(_WORD.findall(_ARGUMENT.sub("", link) if "=" in link else link))
        if words >= _ENOUGH_WORDS or _TARGET.match(link):
            return next(compress(count(), map(_is_decisive, links[:start])), start), True
    return 0, False


@lru_cache(maxsize=1024)  # the outer links of one service's errors are few
def _is_decisive(link: str) -> bool:
    return _DECISIVE.search(link) is not None
