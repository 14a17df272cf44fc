"""Has parse_archive analyze objects that are in the bucket already. Nothing is posted for them."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Literal

import orjson

from cisift.adapters.stack import Stack
from cisift.pipeline.events import backfill_event

# A new AWS account may run only ten functions at a time, and live uploads need their share.
_AT_ONCE = 4
_ARCHIVED = ("GLACIER", "DEEP_ARCHIVE")


@dataclass
class Listing:
    keys: list[str] = field(default_factory=list)  # oldest first, so that each run's report has the earlier ones
    too_old: int = 0
    archived: int = 0


@dataclass(frozen=True)
class Backfilled:
    key: str
    state: Literal["analyzed", "known", "skipped", "failed"]
    problem: str = ""


def list_uploads(stack: Stack, prefix: str, days: int) -> Listing:
    earliest = datetime.now(UTC) - timedelta(days=days)
    listing = Listing()
    dated = []
    for page in stack.client("s3").get_paginator("list_objects_v2").paginate(Bucket=stack.upload_bucket, Prefix=prefix):
        for entry in page.get("Contents", ()):
            if entry["Key"].endswith("/"):
                continue
            if entry["LastModified"] < earliest:
                listing.too_old += 1
            elif entry.get("StorageClass") in _ARCHIVED:
                listing.archived += 1
            else:
                dated.append((entry["LastModified"], entry["Key"]))
    listing.keys = [key for _, key in sorted(dated)]
    return listing


def backfill(stack: Stack, keys: Sequence[str], *, force: bool) -> Iterator[Backfilled]:
    client, function, bucket = stack.client("lambda"), stack.output("ParseFunctionName"), stack.upload_bucket

    def analyze(key: str) -> Backfilled:
        answer = client.invoke(FunctionName=function, Payload=orjson.dumps(backfill_event(bucket, key, force=force)))
        payload = orjson.loads(answer["Payload"].read())
        if "FunctionError" in answer:
            return Backfilled(key, "failed", f"{payload.get('errorType', 'Error')}: {payload.get('errorMessage', '')}")
        return Backfilled(key, "analyzed" if payload["analyzed"] else "known" if payload["known"] else "skipped")

    with ThreadPoolExecutor(1 if stack.is_local else _AT_ONCE) as pool:
        yield from pool.map(analyze, keys)
