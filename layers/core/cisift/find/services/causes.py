"""From an error record to its cause: the innermost part of the error that still says something."""

import re

from cisift.find.records import Record
from cisift.find.services.names import mask_names
from cisift.match.masks import mask
from cisift.match.redaction import redact

_TITLE_LENGTH = 200
_SHORT_ENOUGH = 120
_CHAIN_LENGTH = 1200
_ENOUGH_WORDS = 4

_EXCEPTION = re.compile(
    r"""(?x) (?: Caused\ by:[ ] | Exception\ in\ thread\ "[^"]*"[ ] | Uncaught[ ] )?
    ( (?:[\w$]+\.)* [A-Z][\w$]* (?:Error|Exception|Throwable|Failure)\b.* | Error\b.* )  # java.io.IOException: full"""
)
_WRAPPER = re.compile(
    r"""(?ix) (?: reconciler?\ error | reconcil\w+\ (?:failed|error) | unhandled\ error | failed
    | (?:an?[ ]|unexpected[ ]|internal[ ])? (?:error|exception) (?:\ occurred)?     # An error occurred.
    | request\ (?:failed|errored) | Traceback\ \(most\ recent\ call\ last\): )? [.:!]?"""
)
_LINK = re.compile(r'(?:"[^"]*+"|\([^()]*+\)|[^:]|:(?! ))++')
_ADVICE = re.compile(r"; (?:please|set|ensure|try|check|see|use|make sure|consider)\b.*")
# These say how something failed, but not what.
_GENERIC = re.compile(
    r"""(?ix) (?:dial|read|write)\ (?:tcp|udp|unix)\b.* | lookup\ .* | connect | net/http | transport
    | (?:\w+[ ])? (?: connection\ (?:refused|reset|timed\ out) | no\ such\ (?:host|file) | i/o\ timeout | broken\ pipe
      | context\ (?:deadline\ exceeded|canceled) | no\ route\ to\ host | permission\ denied | request\ canceled
      | timed\ out\ waiting\ for\ the\ condition | network\ is\ unreachable ) .*"""
)
_TARGET = re.compile(r"(?:Get|Post|Put|Patch|Delete|Head) \"?\w+://|dial \w+ [a-z]|(?:open|stat|mkdir) /")
# A link of the chain with one of these changes what the rest means.
_DECISIVE = re.compile(
    r"""(?x) \b\d{1,5}\b | code\ =\ \w+ | \w(?:Error|Exception)$ | ^panic$ | ^fatal\ error$   # HTTP 403, KeyError
    | (?i:\b(?:refused|timeout|timed\ out|forbidden|denied|unauthorized|is\ invalid|not\ found)\b)"""
)
_CODE_KEYS = frozenset(
    {"status", "status_code", "statusCode", "http_status", "http.status_code", "http.response.status_code"}
    | {"code", "exit_code", "exitCode", "exit_status", "grpc.code"}
)
_CODE = re.compile(r"[1-9]\d{0,2}|[A-Z][A-Za-z_]{3,30}")
_WORD = re.compile(r"(?<![<\w])[^\W\d]{2,}")


def error_text(record: Record) -> str:
    """The error that a record carries: a field of its own, or the exception that its stack trace names."""
    if record.error == "<" and record.trace:  # klog puts a value of several lines below the record
        return record.trace[0].decode("utf-8", "replace").strip()
    if record.error and "\n" not in record.error.strip():
        return record.error.strip()
    lines = record.error.split("\n") if record.error else [line.decode("utf-8", "replace") for line in record.trace]
    if not record.error and "\n" in record.message:
        lines = record.message.split("\n")[1:]
    if any(line.startswith('  File "') for line in lines):  # Python names the exception last
        return next((line for line in reversed(lines) if line[:1].isalpha()), "")
    exceptions = [found[1] for line in lines if (found := _EXCEPTION.match(line[:_CHAIN_LENGTH]))]
    if exceptions:
        return exceptions[-1]  # the last "Caused by"
    if record.error or record.text.startswith(b"thread '"):
        return next((line.strip() for line in lines if line.strip()), "")
    return ""


def code_of(record: Record) -> str:
    """A status or an exit code that the record has in a field and not in its text."""
    for key in sorted(_CODE_KEYS.intersection(record.fields)):
        code = str(record.fields[key])
        if _CODE.fullmatch(code) and code not in record.message and code not in record.error:
            return f" ({'exit code' if 'exit' in key.lower() else 'status'} {code})"
    return ""


def cause_of(message: str, error: str, crash: bool) -> tuple[str, str]:
    """One masked line that is the same for every record with this cause, and a fuller one for this record."""
    message = message.strip().partition("\n")[0]
    links = _chain(error or message)
    start, is_specific = _root(links)
    if error and not is_specific and not is_wrapper(message) and message not in error:
        links = _chain(message) if error in message else [*_chain(message)[-1:], *links]
    cause = ": ".join(links[0 if crash else start :]) or "An error without a message"
    if len(cause) > _TITLE_LENGTH:
        cause = f"{cause[: _TITLE_LENGTH // 2]}…{cause[-_TITLE_LENGTH // 2 + 1 :]}"
    whole = ": ".join(links)
    return cause, whole if not error and 0 < len(whole) <= _SHORT_ENOUGH else cause


def is_wrapper(message: str) -> bool:
    """True for a message that only says that there was an error."""
    return _WRAPPER.fullmatch(message) is not None


def _chain(text: str) -> list[str]:
    """Go's "outer: inner" chain, masked."""
    text = redact(text)
    if len(text) > _CHAIN_LENGTH:
        head, tail = text[: _CHAIN_LENGTH // 2], text[-_CHAIN_LENGTH // 2 :]
        text = f"{head.rpartition(' ')[0] or mask(head)} … {tail.partition(' ')[2]}"
    if "; " in text:
        text = _ADVICE.sub("", text)
    text = mask_names(text)
    links = [link.strip() for link in _LINK.findall(text)] if ": " in text else [text]
    return [link for link in links if link]


def _root(links: list[str]) -> tuple[int, bool]:
    """Where the part of the chain starts that names the cause, and whether the chain had enough to say."""
    words = 0
    for start in range(len(links) - 1, -1, -1):
        link = links[start]
        if not _GENERIC.fullmatch(link):
            words += len(_WORD.findall(link))
        if words >= _ENOUGH_WORDS or _TARGET.match(link):
            return next((at for at in range(start) if _DECISIVE.search(links[at])), start), True
    return 0, False
