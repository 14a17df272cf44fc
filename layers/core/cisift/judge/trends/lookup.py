"""Finds the fingerprint that a user means by its short form."""

import re
from collections.abc import Collection

from cisift.match.masks import FINGERPRINT_VERSION
from cisift.model.errors import UsageError

_GIVEN = re.compile(r"(?:(v\d+)-)?([0-9a-f]{4,})")
_LISTED = 5


def resolve_fingerprint(given: str, known: Collection[str], where: str) -> str:
    """`where` names what `known` covers, for the error."""
    parsed = _GIVEN.fullmatch(given.strip().lower())
    if not parsed:
        raise UsageError(f"'{given}' is not a fingerprint such as {FINGERPRINT_VERSION}-9f31c2d0")
    prefix = f"{parsed[1] or FINGERPRINT_VERSION}-{parsed[2]}"
    matches = sorted(fingerprint for fingerprint in known if fingerprint.startswith(prefix))
    if not matches:
        raise UsageError(f"no fingerprint starts with {prefix} in {where}")
    if len(matches) > 1:
        raise UsageError(f"{prefix} could be any of {', '.join(matches[:_LISTED])}; give more digits")
    return matches[0]
