"""Reads `cisift.json`, which is mostly written by hand or by a line of shell."""

import json
import re
from typing import NamedTuple

from cisift.model.run import RunFacts
from cisift.read.facts.fields import fact_named, read_fields
from cisift.read.text import decode_document

MANIFEST_NAME = "cisift.json"
MAX_MANIFEST_BYTES = 1 << 20
_STRING_OR_SLIP = r'("(?:[^"\\]|\\.)*+"?)|//[^\n]*+|/\*(?:[^*]|\*(?!/))*+(?:\*/)?|,(?=\s*+[}\]])'


class Manifest(NamedTuple):
    facts: RunFacts = RunFacts()
    note: str | None = None  # what was wrong with it
    broken: bool = False  # none of it could be used


def read_manifest(data: bytes) -> Manifest:
    try:
        document = _parse(data)
    except ValueError as problem:
        return Manifest(note=f"not used: {problem}", broken=True)
    facts, problems = read_fields(document, "manifest")
    unknown = [name for name in document if not fact_named(name) and name != "$schema"]
    problems = problems[:10] + [f"{name[:40]!r} is not a known field" for name in unknown[:5]]
    return Manifest(facts, f"ignored in part: {'; '.join(problems)}" if problems else None)


def _parse(data: bytes) -> dict[str, object]:
    if len(data) > MAX_MANIFEST_BYTES:
        raise ValueError("it is larger than the limit of 1 MiB")
    text = decode_document(data).rstrip("\0\x1a")
    if not text.strip():
        raise ValueError("it is empty")
    for _ in range(2):  # a comment can hide a trailing comma
        text = re.sub(_STRING_OR_SLIP, lambda match: match[1] or re.sub(r".", " ", match[0]), text)
    try:
        # Numbers stay as written: an id may be longer than a float is exact, and a commit may look like 12e45.
        document = json.loads(text, strict=False, parse_int=str, parse_float=_without_zero_fraction)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON ({error.msg}: line {error.lineno}, column {error.colno})") from None
    except RecursionError:
        raise ValueError("its JSON is nested too deeply") from None
    if not isinstance(document, dict):
        raise ValueError("it should be a JSON object")
    return document


def _without_zero_fraction(number: str) -> str:
    return number.removesuffix(".0")
