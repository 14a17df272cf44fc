"""The last gate: no text leaves the analysis without passing the masking of secrets."""

from collections.abc import Callable, Collection
from dataclasses import fields, is_dataclass, replace
from functools import cache, lru_cache
from itertools import islice
from typing import Any, TypeVar, cast

from cisift.match.patterns import LineFinder, verbose
from cisift.match.redaction import redact, secret_values
from cisift.model.result import Coverage, Result

T = TypeVar("T")

# Made by cisift, not read from an upload.
_TRUSTED = frozenset({"digest", "fingerprint", "cause", "category", "kind", "line_hashes"})
_NUMBERS = (bool, int, float, int | None, float | None)
_GIVES_A_VALUE = r"""(?i)(?:
    (?:pass(?:word|wd|phrase)?|pwd|psw|secret|token|api_?key|creds) (?:_\w+)? ["']? (?:\ ?=|:)\ ?  # DB_PASSWORD_PROD=
    | -(?:p|[a-z-]*(?:pass|password|token|creds))[ ]  # docker login -p
    | ["']-[a-z]*(?:p|pass|password|token)["'],[ ] | (?:mysql|sshpass)\S*\ (?:\S+\ )*-p  # in a list; mysql -px
    | redis-cli\ (?:\S+\ )*-a[ ] | \ (?-i:-P)[ ] | \ (?:-u|--user)\ \S+:                 # curl -u ci:x
) (?: [^\s*$]{6} | ["'][^*$"']{6} )
| [ "'](?:-u|--user)(?:["'],)?[ ]["'][^\s:]+:[^*$"']{6}                                  # curl -u 'ci:x y'
| ^\ +["']-(?:p\S*|[a-z-]*(?:pass|password|token))["'],?$                                # a list with a line for each
| ://[^\s:/]+:[^\s@/]{6,}@ | -stdin | add-mask:: | Password\ for\ \S
"""
_MOST_LINES = 50  # of a block
_LINE_BYTES = 2000
_LIST_LINES = 12
_SURROUNDING_BYTES = 8000  # these tell whether a password is also an ordinary word of this log
_MOST_KNOWN = 200
_MEMBERS_AT_ONCE = 1000


class Gate:
    """Remembers the secrets that an upload names, since evidence may show one again far from its name."""

    def __init__(self) -> None:
        self._known: dict[str, None] = {}

    def learn(self, text: bytes) -> None:
        for start in islice(_telling_lines().starts(text), _MOST_LINES):
            if len(self._known) >= _MOST_KNOWN:
                return
            line = text[start : start + _LINE_BYTES].partition(b"\n")[0]
            # `set -x` prints the `echo` that feeds a login on a line of its own, and a list's program stands above.
            if reach := 1 if b"-stdin" in line else _LIST_LINES if line.lstrip().startswith((b'"-', b"'-")) else 0:
                above = text[max(0, start - _LINE_BYTES) : start].split(b"\n")[-reach - 1 :]
                line = b"\n".join(above) + b"\n".join(text[start : start + _LINE_BYTES].split(b"\n")[:2])
            around = text[max(0, start - _SURROUNDING_BYTES) : start + _SURROUNDING_BYTES].decode("utf-8", "replace")
            self._known |= dict.fromkeys(secret_values(line.decode("utf-8", "replace"), around))

    def without_secrets(self, result: Result) -> Result:
        # A known value is sought in findings only: the run's commit or branch must not change by a coincidence.
        rest = without_secrets(replace(result, candidates=[], build_blocks=[], coverage=Coverage()))
        candidates, blocks = without_secrets((result.candidates, result.build_blocks), self._known)
        return replace(rest, candidates=candidates, build_blocks=blocks, coverage=_clean_coverage(result.coverage))


def _clean_coverage(coverage: Coverage) -> Coverage:
    """There can be 100,000 entries, so they are looked at many at a time first."""
    for start in range(0, len(coverage.members), _MEMBERS_AT_ONCE):
        members = coverage.members[start : start + _MEMBERS_AT_ONCE]
        texts = "\n".join([f"{member.name}\n{member.note or ''}" for member in members])
        if without_secrets(texts) != texts:
            return without_secrets(coverage)
    return coverage


def without_secrets(value: T, known: Collection[str] = ()) -> T:
    @lru_cache(maxsize=1024)  # the names of members, steps and objects come again and again
    def safe(text: str) -> str:
        # File names can hold lone surrogates, which JSON cannot.
        return redact(text if text.isascii() else text.encode("utf-8", "replace").decode(), known)

    return cast(T, _clean(value, safe))


def _clean(value: Any, safe: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return safe(value)
    if isinstance(value, (list, tuple)):
        cleaned = [_clean(item, safe) for item in value]
        return value if cleaned == list(value) else type(value)(cleaned)
    changes = {}
    kind: type = type(value)
    for name in _untrusted_fields(kind):
        if (old := getattr(value, name)) and (new := _clean(old, safe)) is not old and new != old:
            changes[name] = new
    return replace(value, **changes) if changes else value


@cache
def _untrusted_fields(kind: type) -> list[str]:
    own = fields(kind) if is_dataclass(kind) else ()
    return [field.name for field in own if field.name not in _TRUSTED and field.type not in _NUMBERS]


@cache
def _telling_lines() -> LineFinder:
    return LineFinder(verbose(_GIVES_A_VALUE))
