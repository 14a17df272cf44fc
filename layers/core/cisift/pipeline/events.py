"""The events that name an upload: S3's own, EventBridge's, and a backfill's."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote_plus

from msgspec import Struct

from cisift.model.errors import UsageError
from cisift.pipeline import clock

_BACKFILL_SOURCE = "cisift.backfill"


class Upload(Struct, frozen=True):
    bucket: str
    key: str
    etag: str | None = None
    uploaded_at: str | None = None
    backfill: bool = False
    force: bool = False


def backfill_event(bucket: str, key: str, *, force: bool = False) -> dict[str, Any]:
    """Has parse_archive analyze an object without posting; with `force`, even one that it has analyzed before."""
    return {"source": _BACKFILL_SOURCE, "bucket": bucket, "key": key, "force": force}


def uploads_in(event: Mapping[str, Any]) -> list[Upload]:
    try:
        if event.get("Event") == "s3:TestEvent":
            return []
        if event.get("source") == _BACKFILL_SOURCE:
            return [Upload(event["bucket"], event["key"], backfill=True, force=event.get("force") is True)]
        if event.get("source") == "aws.s3":
            return [_from_eventbridge(event)] if event["detail-type"] == "Object Created" else []
        return [_from_s3(record) for record in event["Records"] if "ObjectCreated" in record["eventName"]]
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        lacking = f": it has no {error}" if isinstance(error, KeyError) else ""
        raise UsageError(f"this is not an event of S3, EventBridge or a backfill{lacking}") from None


def _from_s3(record: Mapping[str, Any]) -> Upload:
    stored = record["s3"]["object"]
    time = _moment(record.get("eventTime"))
    return Upload(record["s3"]["bucket"]["name"], unquote_plus(stored["key"]), stored.get("eTag"), time)


def _from_eventbridge(event: Mapping[str, Any]) -> Upload:
    stored = event["detail"]["object"]  # here the key is not form-encoded
    return Upload(event["detail"]["bucket"]["name"], stored["key"], stored.get("etag"), _moment(event.get("time")))


def _moment(text: str | None) -> str | None:
    return clock.sortable(text) if text else None
