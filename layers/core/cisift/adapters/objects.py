"""The `Objects` port on S3."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any

from botocore.exceptions import BotoCoreError, ClientError, FlexibleChecksumError
from urllib3.exceptions import HTTPError

from cisift.adapters.clients import code_of
from cisift.pipeline.ports import Conflict, NotYet, OpenUpload

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

_WRITE_ATTEMPTS = 5
_READ_ATTEMPTS = 3  # in a row, without a byte gained
_OUT_OF_REACH = ("NoSuchKey", "PreconditionFailed", "InvalidObjectState")
_LOST_RACE = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")


class S3Objects:
    def __init__(self, client: "S3Client", bucket: str) -> None:
        self._client = client
        self._bucket = bucket

    def open_upload(self, bucket: str, key: str, etag: str | None) -> OpenUpload | None:
        pinned: dict[str, Any] = {"IfMatch": '"' + etag.strip('"') + '"'} if etag else {}
        try:
            found = self._client.get_object(Bucket=bucket, Key=key, **pinned)
        except ClientError as error:
            if code_of(error) in _OUT_OF_REACH:
                return None
            raise
        body = self._download(bucket, key, found)
        return OpenUpload(body, found["ContentLength"], found["ETag"], found.get("Metadata", {}), found["LastModified"])

    def read(self, key: str, limit: int = -1) -> bytes | None:
        try:
            found = self._client.get_object(Bucket=self._bucket, Key=key)
        except ClientError as error:
            if code_of(error) == "NoSuchKey":
                return None
            raise
        with closing(self._download(self._bucket, key, found)) as download:
            return download.read(limit)

    def newest(self, prefix: str) -> str | None:
        pages = self._client.get_paginator("list_objects_v2").paginate(Bucket=self._bucket, Prefix=prefix)
        found = [(entry["LastModified"], entry["Key"]) for page in pages for entry in page.get("Contents", ())]
        return max(found)[1] if found else None

    def create(self, key: str, data: bytes, content_type: str) -> bool:
        try:
            self._client.put_object(Bucket=self._bucket, Key=key, Body=data, ContentType=content_type, IfNoneMatch="*")
        except ClientError as error:
            if code_of(error) == "PreconditionFailed":
                return False
            raise  # also for a write that raced with ours: that one may yet fail
        return True

    def publish(self, key: str, data: bytes, content_type: str, revision: int) -> None:
        condition: dict[str, Any] = {"IfNoneMatch": "*"}
        for _ in range(_WRITE_ATTEMPTS):
            try:
                self._client.put_object(
                    Bucket=self._bucket,
                    Key=key,
                    Body=data,
                    ContentType=content_type,
                    Metadata={"revision": str(revision)},
                    **condition,
                )
            except ClientError as error:
                if code_of(error) not in _LOST_RACE:
                    raise
            else:
                return
            try:
                there = self._client.head_object(Bucket=self._bucket, Key=key)
            except ClientError as error:
                if code_of(error) != "404":
                    raise
                condition = {"IfNoneMatch": "*"}  # the write that ours raced with has not come through
                continue
            if int(there["Metadata"].get("revision", 0)) >= revision:
                return
            condition = {"IfMatch": there["ETag"]}
        raise Conflict

    def _download(self, bucket: str, key: str, found: Any) -> "_Download":
        same_object = partial(self._client.get_object, Bucket=bucket, Key=key, IfMatch=found["ETag"])
        return _Download(found["Body"], lambda start: same_object(Range=f"bytes={start}-")["Body"])


class _Download:
    """Resumes where a connection broke, and raises `NotYet` if that fails too.

    Some of botocore's faults are an OSError, which a reader of archives would take for damage in the upload.
    """

    def __init__(self, body: Any, open_at: Callable[[int], Any]) -> None:
        self._body = body
        self._open_at = open_at
        self._position = 0

    def read(self, size: int = -1, /) -> bytes:
        for attempt in range(_READ_ATTEMPTS):
            try:
                if attempt:
                    self._body.close()
                    self._body = self._open_at(self._position)
                data: bytes = self._body.read(size if size >= 0 else None)
            except (ClientError, FlexibleChecksumError) as error:  # replaced meanwhile, or what was read is wrong
                fault = type(error).__name__
                break
            except (BotoCoreError, HTTPError, OSError) as error:
                fault = type(error).__name__
            else:
                self._position += len(data)
                return data
        raise NotYet(f"the download from S3 broke off ({fault})")

    def close(self) -> None:
        self._body.close()
