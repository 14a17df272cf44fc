"""Typed values in the table, changed by compare-and-swap, so that a late worker cannot undo a newer one."""

import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from cisift.model.codec import from_json, to_json
from cisift.pipeline import clock
from cisift.pipeline.ports import Conflict, Item, Key, Table

T = TypeVar("T")

DEFAULT_RETENTION_DAYS = 90
SWAP_ATTEMPTS = 5

_DAY = 86_400
_AFTER_ALL = "\U0010ffff"


@dataclass(frozen=True, slots=True)
class Document(Generic[T]):
    """A value as it was read. It is None if there is no item, or only an expired one."""

    key: Key
    value: T | None
    version: str | None


class Documents:
    def __init__(self, table: Table, retention_days: int = DEFAULT_RETENTION_DAYS) -> None:
        self._table = table
        self._lifetime = retention_days * _DAY

    def read(self, key: Key, kind: type[T]) -> Document[T]:
        item = self._table.get(key)
        value = from_json(kind, item.data) if item and _is_live(item) else None
        return Document(key, value, item.version if item else None)

    def read_many(self, keys: Sequence[Key], kind: type[T]) -> list[T]:
        """In the order of `keys`, each once."""
        distinct = list(dict.fromkeys(keys))
        items = {item.key: item for item in self._table.get_many(distinct) if _is_live(item)}
        return [from_json(kind, items[key].data) for key in distinct if key in items]

    def descending(
        self,
        partition: str,
        prefix: str,
        *,
        up_to: str | None = None,
        down_to: str = "",
        index: str | None = None,
        page: int = 100,
    ) -> Iterator[Item]:
        """The live items whose sort key starts with `prefix`, and goes on with something from `down_to` to `up_to`."""
        low, high = prefix + down_to or " ", prefix + (_AFTER_ALL if up_to is None else up_to)
        return filter(_is_live, self._table.query(partition, low, high, index=index, page=page))

    def swap(
        self, read: Document[T], value: T, *, tag: str = "", positions: Mapping[str, str] | None = None
    ) -> Document[T]:
        """Raises Conflict if the item has changed since it was read."""
        item = Item(read.key, self._expiry(), to_json(value), secrets.token_hex(8), tag, positions or {})
        self._table.swap(item, read.version)
        return Document(read.key, value, item.version)

    def update(self, key: Key, kind: type[T], change: Callable[[T | None], T]) -> T:
        """Apply `change`, which must be pure, to the current value. Nothing is written if it changes nothing."""
        for _ in range(SWAP_ATTEMPTS):
            read = self.read(key, kind)
            value = change(read.value)
            try:
                if value != read.value:
                    self.swap(read, value)
            except Conflict:
                continue
            return value
        raise Conflict

    def overwrite(self, key: Key, value: object, *, expires_at: int | None = None) -> None:
        expiry = self._expiry() if expires_at is None else expires_at
        self._table.put(Item(key, expiry, to_json(value), secrets.token_hex(8)))

    def delete(self, key: Key) -> None:
        self._table.delete(key)

    def _expiry(self) -> int:
        return int(clock.now()) + self._lifetime


def _is_live(item: Item) -> bool:
    # DynamoDB may take days to delete what has expired.
    return item.expires_at > clock.now()
