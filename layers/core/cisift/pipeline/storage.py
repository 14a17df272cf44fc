"""Where everything is kept, in the bucket and in the table. docs/architecture.md describes it."""

import hashlib
import re
from collections.abc import Mapping

from cisift.pipeline.ports import Key

FORMAT = 1  # of items and queue messages

UPLOAD_PREFIX = "uploads/"
CONFIG_KEY = "config/cisift.toml"
JOBS_PARTITION = "jobs"
MUTE_PREFIX = "mute#"

_UNSAFE = re.compile(r"[^A-Za-z0-9._:-]+")
_LONGEST_NAME = 100


def short_hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]


def safe_name(text: str) -> str:
    """The text itself if it is short and plain. Otherwise what can be kept of it, and a hash that keeps it apart."""
    plain = _UNSAFE.sub("-", text[:_LONGEST_NAME])
    return text if plain == text and text.strip(".") else f"{plain[:60]}_~{short_hash(text)}"


def upload_id(bucket: str, key: str) -> str:
    return short_hash(bucket, key)


def content_id(etag: str, metadata: Mapping[str, str]) -> str:
    return short_hash(etag, sorted(metadata.items()))


def results_prefix(upload: str, content: str) -> str:
    return f"results/{upload}/{content}/"


def report_key(job: str, run_id: str, attempt: int, extension: str) -> str:
    return f"reports/{_job_name(job)}/{safe_name(run_id)}/{attempt}.{extension}"


def overview_key(digest: str, jobs: tuple[str, ...], extension: str) -> str:
    """No job's folder starts with "~"."""
    return f"reports/~overview/{safe_name(digest)}/{short_hash(jobs) if jobs else 'all'}.{extension}"


def message_key(body: bytes) -> str:
    return f"messages/{hashlib.sha256(body).hexdigest()}.json"


def job_partition(job: str) -> str:
    return f"job#{_job_name(job)}"


def job_item(job: str) -> Key:
    return Key(JOBS_PARTITION, _job_name(job))


def run_item(job: str, run_id: str, attempt: int) -> Key:
    return Key(job_partition(job), f"run#{safe_name(run_id)}#{attempt}")


def mute_item(job: str, fingerprint: str) -> Key:
    return Key(job_partition(job), MUTE_PREFIX + safe_name(fingerprint))


def upload_item(upload: str) -> Key:
    return Key(f"upload#{upload}", "upload")


def archives_item(job: str, run_id: str, attempt: int) -> Key:
    partition, prefix = attempts_prefix(job, run_id)
    return Key(partition, f"{prefix}{attempt}")


def attempts_prefix(job: str, run_id: str) -> Key:
    return Key(f"archives#{_job_name(job)}", f"{safe_name(run_id)}#")


def outbox_item(route: str, job: str, lane: str) -> Key:
    return Key(f"route#{safe_name(route)}#{_job_name(job)}", f"lane#{safe_name(lane)}")


def greeting_item(route: str, job: str) -> Key:
    return Key(f"route#{safe_name(route)}#{_job_name(job)}", "greeted")


def cap_item(route: str) -> Key:
    return Key(f"route#{safe_name(route)}", "cap")


def channel_item(route: str) -> Key:
    return Key(f"route#{safe_name(route)}", "channel")


def digest_item(route: str, digest: str) -> Key:
    return Key(f"route#{safe_name(route)}", f"digest#{safe_name(digest)}")


def notice_item(route: str) -> Key:
    return Key(f"route#{safe_name(route)}", "notice")


def _job_name(job: str) -> str:
    """A job keeps its slashes, so that the bucket can be browsed by them."""
    is_plain = len(job) <= _LONGEST_NAME and all(safe_name(part) == part for part in job.split("/"))
    return job if is_plain else safe_name(job)
