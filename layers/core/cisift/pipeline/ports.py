"""What the steps need from the outside. `cisift.adapters` supplies it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, Protocol

from msgspec import Struct


class NotYet(Exception):
    """A fault that time can cure. The message is safe to log; `seconds` is the least time to wait."""

    def __init__(self, reason: str, seconds: int = 0) -> None:
        super().__init__(reason)
        self.seconds = seconds


class Conflict(NotYet):
    def __init__(self) -> None:
        super().__init__("another worker wrote the same item first")


class Busy(NotYet):
    def __init__(self) -> None:
        super().__init__("another worker is posting to this route")


class Stream(Protocol):
    def read(self, size: int = -1, /) -> bytes: ...

    def close(self) -> None: ...


class OpenUpload(Struct, frozen=True):
    stream: Stream
    size: int
    etag: str
    metadata: Mapping[str, str]
    modified: datetime


class Objects(Protocol):
    """The stack's bucket, and the bucket that an upload is in."""

    def open_upload(self, bucket: str, key: str, etag: str | None) -> OpenUpload | None:
        """None if it is gone, or if other bytes have replaced those that `etag` names."""

    def read(self, key: str, limit: int = -1) -> bytes | None: ...

    def newest(self, prefix: str) -> str | None: ...

    def create(self, key: str, data: bytes, content_type: str) -> bool:
        """False if the key exists, which is then left as it is."""

    def publish(self, key: str, data: bytes, content_type: str, revision: int) -> None:
        """Write, unless this revision or a later one is there. No two revisions may have the same `data`."""


class Key(NamedTuple):
    partition: str
    sort: str


class Item(Struct, frozen=True):
    key: Key
    expires_at: int
    data: bytes = b""  # an index does not hold it
    version: str = ""  # changes with every write
    tag: str = ""  # a word on the item that the indexes do hold
    positions: Mapping[str, str] = {}  # its sort key in each index that lists it


class Table(Protocol):
    """Every read is consistent. Expired items are returned until they are deleted."""

    def get(self, key: Key) -> Item | None: ...

    def get_many(self, keys: Sequence[Key]) -> list[Item]: ...

    def query(self, partition: str, low: str, high: str, *, index: str | None, page: int) -> Iterator[Item]:
        """From `high` down to `low`, asking for `page` items at a time and only as far as the caller reads."""

    def put(self, item: Item) -> None: ...

    def swap(self, item: Item, version: str | None) -> None:
        """Write only over that version, or with None only where there is no item. Raises Conflict."""

    def delete(self, key: Key) -> None: ...


class Queue(Protocol):
    def send(self, body: bytes, *, group: str | None = None, delay: int | None = None) -> None:
        """`delay` is in seconds, at most 900, and takes the place of the queue's own."""


@dataclass(frozen=True, slots=True)
class Destination:
    url: str = field(repr=False)
    kind: str
    signing_secret: str | None = field(default=None, repr=False)


class Webhooks(Protocol):
    def destinations(self, *, fresh: bool = False) -> Mapping[str, Destination]:
        """By route. Raises UsageError if the secret is unusable."""

    def post(self, destination: Destination, body: bytes, message_id: str) -> None:
        """Raises RetryLater, Refused or UsageError."""


class Telemetry(Protocol):
    """Nothing passed to it may hold log content or a webhook's URL."""

    def concerns(self, **fields: str | int) -> None:
        """Add fields to every later record of this event."""

    def info(self, message: str, **fields: object) -> None: ...

    def warning(self, message: str, **fields: object) -> None: ...

    def count(self, metric: str) -> None: ...
