"""Notices new objects in moto's buckets, and makes the events that S3 and EventBridge would send for them."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import quote_plus

from moto.s3.models import FakeKey, s3_backends

from cisift.local.function import Function
from cisift.local.template import ACCOUNT, REGION, Template

Event = dict[str, Any]


class Notifications:
    def __init__(self, template: Template, functions: Sequence[Function]) -> None:
        self._functions = functions
        self._rules = list(template.resources("AWS::Events::Rule").values())
        self._seen: dict[tuple[str, str], datetime] = {}
        self._waiting: dict[str, deque[Event]] = {function.name: deque() for function in functions}

    def next_for(self, function: Function) -> Event | None:
        waiting = self._waiting[function.name]
        if not waiting:
            for bucket, stored in sorted(self._new_objects(), key=lambda found: found[1].last_modified):
                for each in self._functions:
                    self._waiting[each.name].extend(self._events(each, bucket, stored))
        return waiting.popleft() if waiting else None

    def _new_objects(self) -> Iterator[tuple[str, FakeKey]]:
        for bucket in s3_backends[ACCOUNT]["aws"].buckets.values():
            for key in bucket.keys:
                stored = bucket.keys[key]
                if isinstance(stored, FakeKey) and self._seen.get((bucket.name, key)) != stored.last_modified:
                    self._seen[bucket.name, key] = stored.last_modified
                    yield bucket.name, stored

    def _events(self, function: Function, bucket: str, stored: FakeKey) -> Iterator[Event]:
        facts = (bucket, stored.name, stored.etag.strip('"'), stored.size, f"{stored.last_modified.isoformat()}Z")
        for trigger in function.triggers("S3"):
            filters = {rule["Name"]: rule["Value"] for rule in trigger["Filter"]["S3Key"]["Rules"]}
            passes = stored.name.startswith(filters.get("prefix", "")) and stored.name.endswith(
                filters.get("suffix", "")
            )
            if trigger["Bucket"] == bucket and "ObjectCreated" in str(trigger["Events"]) and passes:
                yield s3_event(*facts)
        event = eventbridge_event(*facts)
        for rule in self._rules:
            if any(target["Arn"] == function.arn for target in rule["Targets"]) and _matches(
                rule["EventPattern"], event
            ):
                yield event


def s3_event(bucket: str, key: str, etag: str, size: int, time: str) -> Event:
    stored = {"key": quote_plus(key, safe="/"), "size": size, "eTag": etag}
    record = {
        "eventVersion": "2.1",
        "eventSource": "aws:s3",
        "awsRegion": REGION,
        "eventTime": time,
        "eventName": "ObjectCreated:Put",
        "s3": {"bucket": {"name": bucket, "arn": f"arn:aws:s3:::{bucket}"}, "object": stored},
    }
    return {"Records": [record]}


def eventbridge_event(bucket: str, key: str, etag: str, size: int, time: str) -> Event:
    detail = {"bucket": {"name": bucket}, "object": {"key": key, "size": size, "etag": etag}}
    return {"source": "aws.s3", "detail-type": "Object Created", "time": time, "region": REGION, "detail": detail}


def _matches(pattern: Any, value: Any) -> bool:
    if isinstance(pattern, Mapping):
        return all(name in value and _matches(inner, value[name]) for name, inner in pattern.items())
    return any(value.startswith(each["prefix"]) if isinstance(each, Mapping) else each == value for each in pattern)
