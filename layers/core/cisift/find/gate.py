"""The last gate: no text leaves the analysis without passing the masking of secrets."""

from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from cisift.match.redaction import redact

T = TypeVar("T")

# Made by cisift, not read from an upload.
_TRUSTED = frozenset({"digest", "fingerprint", "cause", "category", "kind", "line_hashes"})


def without_secrets(value: T) -> T:
    return cast(T, _clean(value))


def _clean(value: Any) -> Any:
    if isinstance(value, str):
        # File names can hold lone surrogates, which JSON cannot.
        return redact(value if value.isascii() else value.encode("utf-8", "replace").decode())
    if isinstance(value, list | tuple):
        cleaned = [_clean(item) for item in value]
        return value if cleaned == list(value) else type(value)(cleaned)
    if is_dataclass(value) and not isinstance(value, type):
        changes = {}
        for field in fields(value):
            old = getattr(value, field.name)
            if old and not isinstance(old, int | float) and field.name not in _TRUSTED:
                new = _clean(old)
                if new is not old and new != old:
                    changes[field.name] = new
        return replace(value, **changes) if changes else value
    return value
