"""A value that was masked once, where it comes again without its name."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from cisift.match.redaction.kind import MASK, Span
from cisift.match.redaction.values import is_prose, looks_generated
from cisift.match.regex import regex

_MOST_VALUES = 100  # of one text
_SHORTEST = 6
_MOST_USES = 50  # of a word, that are looked at
# What test databases have for a password. Errors are full of these words.
_STOCK_PASSWORD = regex(
    r"""(?ix) pass(?:word|wd|phrase) | secret | postgres(?:ql)? | mariadb | mongodb | oracle | elastic | rabbit(?:mq)?
    | docker | travis | github | gitlab | jenkins | runner | ubuntu | android | vagrant | keycloak | grafana | airflow
    | default | example | testing | database | server | system | service | public | private | master | develop(?:ment)?
    """
)
# After these a plain word was masked only to be safe: "bad password: complexity", "token = reply", "f(token=reply)".
_SENTENCE_OR_CODE = regex(r"(?:[a-z] [\w-]*[a-z]: | = |[(,] ?\w+=)\Z")
_NAMES_SOMETHING = regex(r"(?:(?:/\S*|\W|^)/|_|(?:user\w*|name|db|database|host|-u)\W{1,4})\Z")  # "/work/", "DB_USER="
_NAME_GOES_ON = regex(r"[/_-]|\.[a-z]")


def distinctive(text: str, spans: list[Span], surroundings: str, only_in: str | None = None) -> Iterator[str]:
    """The secrets at `spans` that can be masked wherever they stand. `only_in` spares the work on the others."""
    starts = {text[start:end]: start for start, end in spans[:_MOST_VALUES]}
    starts |= {value.partition(":")[2]: start for value, start in starts.items() if ":" in value}  # "user:password"
    for value, start in starts.items():
        if (only_in is not None and value not in only_in) or len(value) < _SHORTEST or MASK[1:7] in value:
            continue
        is_unsure = not looks_generated(value) and (
            _SENTENCE_OR_CODE.search(text, max(0, start - 60), start) or _is_ordinary(value, surroundings)
        )
        if not is_unsure and value not in MASK:
            yield value


def _is_ordinary(word: str, surroundings: str) -> bool:
    """True for a word that logs use for other things too, such as the name of a folder or a user."""
    if is_prose(word) or _STOCK_PASSWORD.fullmatch(word):
        return True
    text = surroundings.lower()
    return any(
        _NAMES_SOMETHING.search(text, max(0, use.start() - 20), use.start()) or _NAME_GOES_ON.match(text, use.end())
        for use in islice(re.finditer(re.escape(word.lower()), text), _MOST_USES)
    )


def without(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):  # one can be a part of another
        if looks_generated(secret):
            text = text.replace(secret, MASK)
        else:  # only as a whole word, which may follow an escaped newline
            text = re.sub(rf"(?:\b|(?<=\\[nrt])|(?=\W)){re.escape(secret)}(?!\w)", MASK, text)
    return text
