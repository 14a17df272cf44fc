"""The `Table` port on DynamoDB."""

import random
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from botocore.exceptions import ClientError

from cisift.adapters.clients import code_of
from cisift.model.errors import UsageError
from cisift.pipeline.ports import Conflict, Item, Key, NotYet
from cisift.pipeline.storage import FORMAT

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient

MAX_DATA_BYTES = 200_000  # half of what DynamoDB allows. Each kind of item is bounded below this by its writer

_PLAIN_BYTES = 700  # up to here an item costs one write unit anyway, and stays readable in the console
_BATCH_KEYS = 100
_BATCH_ATTEMPTS = 8
_FIRST_PAUSE_SECONDS = 0.02


class DynamoTable:
    def __init__(self, client: "DynamoDBClient", name: str) -> None:
        self._client = client
        self._name = name

    def get(self, key: Key) -> Item | None:
        found = self._client.get_item(TableName=self._name, Key=_key(key), ConsistentRead=True).get("Item")
        return _item(found) if found else None

    def get_many(self, keys: Sequence[Key]) -> list[Item]:
        batches = (keys[start : start + _BATCH_KEYS] for start in range(0, len(keys), _BATCH_KEYS))
        return [item for batch in batches for item in self._get_batch(batch)]

    def _get_batch(self, keys: Sequence[Key]) -> Iterator[Item]:
        wanted: Any = {self._name: {"Keys": [_key(key) for key in keys], "ConsistentRead": True}}
        for attempt in range(_BATCH_ATTEMPTS):
            answer = self._client.batch_get_item(RequestItems=wanted)
            yield from map(_item, answer["Responses"].get(self._name, ()))
            if not (wanted := answer.get("UnprocessedKeys")):
                return
            time.sleep(random.uniform(0, _FIRST_PAUSE_SECONDS * 2**attempt))
        raise NotYet("DynamoDB left keys unprocessed again and again")  # a partial history would give wrong statuses

    def query(self, partition: str, low: str, high: str, *, index: str | None, page: int) -> Iterator[Item]:
        request: dict[str, Any] = {
            "TableName": self._name,
            "KeyConditionExpression": f"pk = :pk AND {index or 'sk'} BETWEEN :low AND :high",
            "ExpressionAttributeValues": {":pk": {"S": partition}, ":low": {"S": low}, ":high": {"S": high}},
            "ScanIndexForward": False,
            "ConsistentRead": True,
            "Limit": page,
        }
        if index:
            request["IndexName"] = index
        while True:
            answer = self._client.query(**request)
            yield from (_item(found, index) for found in answer["Items"])
            if "LastEvaluatedKey" not in answer:
                return
            request["ExclusiveStartKey"] = answer["LastEvaluatedKey"]

    def put(self, item: Item) -> None:
        self._client.put_item(TableName=self._name, Item=_attributes(item))

    def swap(self, item: Item, version: str | None) -> None:
        condition: dict[str, Any] = {"ConditionExpression": "attribute_not_exists(pk)"}
        if version is not None:
            condition = {
                "ConditionExpression": "version = :read",
                "ExpressionAttributeValues": {":read": {"S": version}},
            }
        try:
            self._client.put_item(TableName=self._name, Item=_attributes(item), **condition)
        except ClientError as error:
            if code_of(error) == "ConditionalCheckFailedException":
                raise Conflict from None
            raise

    def delete(self, key: Key) -> None:
        self._client.delete_item(TableName=self._name, Key=_key(key))


def _key(key: Key) -> dict[str, Any]:
    return {"pk": {"S": key.partition}, "sk": {"S": key.sort}}


def _attributes(item: Item) -> dict[str, Any]:
    data: dict[str, Any] = (
        {"S": item.data.decode()} if len(item.data) <= _PLAIN_BYTES else {"B": zlib.compress(item.data)}
    )
    if len(data.get("B", b"")) > MAX_DATA_BYTES:
        raise UsageError(f"the item {item.key.sort} would be larger than {MAX_DATA_BYTES:,} bytes")
    texts = {"version": item.version, "tag": item.tag, **item.positions}
    return {
        **_key(item.key),
        **{name: {"S": text} for name, text in texts.items() if text},
        "format": {"N": str(FORMAT)},
        "expires_at": {"N": str(item.expires_at)},
        "data": data,
    }


def _item(found: Mapping[str, Any], index: str | None = None) -> Item:
    if (written := int(found.get("format", {}).get("N", FORMAT))) > FORMAT:
        raise UsageError(f"the table holds items of format {written}, and this cisift reads up to {FORMAT}; upgrade it")
    data = found.get("data", {"S": ""})
    return Item(
        key=Key(found["pk"]["S"], found["sk"]["S"]),
        expires_at=int(found["expires_at"]["N"]),
        data=zlib.decompress(data["B"]) if "B" in data else data["S"].encode(),
        version=found.get("version", {}).get("S", ""),
        tag=found.get("tag", {}).get("S", ""),
        positions={index: found[index]["S"]} if index else {},
    )
