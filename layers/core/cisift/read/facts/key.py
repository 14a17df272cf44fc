"""Reads a run's identity from an object's key."""

from typing import Any

from cisift.match.patterns import PatternError, compile_pattern
from cisift.model.errors import UsageError
from cisift.model.run import RunFacts
from cisift.read.facts.fields import READERS, fact_named, read_fields


def from_key(key: str, prefix: str, pattern: str | None) -> RunFacts:
    """`key` is already URL-decoded. A pattern is matched from its start, with or without the prefix."""
    rest = key.removeprefix(prefix).lstrip("/")
    if pattern:
        compiled = _compile(pattern)
        match = compiled.fullmatch(rest) or compiled.fullmatch(key) or compiled.match(rest) or compiled.match(key)
        if match:
            return read_fields(match.groupdict(), "key")[0]
    folders = [folder for folder in rest.split("/")[:-1] if folder]
    run_id = folders.pop() if len(folders) > 1 else None
    return read_fields({"job": "/".join(folders), "run_id": run_id}, "key")[0]


def check_key_pattern(pattern: str) -> None:
    groups = _compile(pattern).groupindex
    known = ", ".join(READERS)
    for group in groups:
        if not fact_named(group) and group != "file":
            raise UsageError(f"key_pattern has a group named '{group}'; the names are {known}")
    if not any(map(fact_named, groups)):
        raise UsageError(f"key_pattern needs a named group such as (?P<job>[^/]+); the names are {known}")


def _compile(pattern: str) -> Any:
    try:
        return compile_pattern(pattern, groups=True)
    except PatternError as reason:
        raise UsageError(f"key_pattern is not a valid regular expression: {reason}") from None
