"""Where an archive goes in the bucket."""

import re
from urllib.parse import quote

from cisift.model.errors import UsageError
from cisift.model.run import DEFAULT_JOB, RunFacts

_CONTENT_ID_DIGITS = 12
_LONGEST_KEY_BYTES = 1024
_AWKWARD = re.compile(r"[%/\\\x00-\x1f\x7f]|^\.(?=\.?$)")


def upload_key(prefix: str, facts: RunFacts, digest: str, name: str | None) -> str:
    """Without a `name` the content names the archive, so that no shard or attempt overwrites another."""
    content_id = digest[:_CONTENT_ID_DIGITS]
    job = [segment for segment in (facts.job or "").split("/") if segment] or [DEFAULT_JOB]
    file = f"{facts.attempt or 1}-{name or content_id}.tar.gz"
    key = prefix + "/".join(_escaped(segment) for segment in (*job, facts.run_id or content_id, file))
    if len(key.encode("utf-8", "replace")) > _LONGEST_KEY_BYTES:
        raise UsageError(f"the job, run id and name make a key of more than {_LONGEST_KEY_BYTES:,} bytes")
    return key


def _escaped(segment: str) -> str:
    return _AWKWARD.sub(lambda found: "%2E" if found[0] == "." else quote(found[0], safe=""), segment)
