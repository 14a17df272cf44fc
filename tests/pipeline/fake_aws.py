"""Just the calls of S3, DynamoDB, SQS and Secrets Manager that the adapters make, far faster than moto.

They stand in for boto3's clients, so the real adapters run. Unlike moto they count capacity units, and refuse
what AWS refuses. test_embedded.py checks that a run on them leaves the same facts as one on moto.
"""

import hashlib
import io
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from math import ceil
from types import SimpleNamespace

from botocore.exceptions import ClientError

from cisift.pipeline import clock

LARGEST_ITEM = 400 * 1024


def aws_error(code):
    return ClientError({"Error": {"Code": code, "Message": "from the fake"}}, "Operation")


class S3:
    def __init__(self):
        self.objects = {}

    def put_object(self, Bucket, Key, Body, Metadata=None, ContentType=None, IfNoneMatch=None, IfMatch=None):
        assert len(Key.encode()) <= 1024
        there = self.objects.get((Bucket, Key))
        if (IfNoneMatch and there) or (IfMatch and IfMatch != there["ETag"]):
            raise aws_error("PreconditionFailed")
        self.objects[Bucket, Key] = {
            "data": Body,
            "ETag": f'"{hashlib.md5(Body).hexdigest()}"',
            "ContentLength": len(Body),
            "ContentType": ContentType,
            "Metadata": Metadata or {},
            "LastModified": datetime.fromtimestamp(int(clock.now()), UTC),
        }
        return self.objects[Bucket, Key]

    def head_object(self, Bucket, Key):
        if (Bucket, Key) not in self.objects:
            raise aws_error("NoSuchKey")
        return self.objects[Bucket, Key]

    def get_object(self, Bucket, Key, IfMatch=None, Range="bytes=0-"):
        found = self.head_object(Bucket, Key)
        if IfMatch and IfMatch != found["ETag"]:
            raise aws_error("PreconditionFailed")
        return found | {"Body": found["open"]() if "open" in found else io.BytesIO(found["data"][int(Range[6:-1]) :])}

    def get_paginator(self, _operation):
        def paginate(Bucket, Prefix):
            for (bucket, key), found in self.objects.items():
                if bucket == Bucket and key.startswith(Prefix):
                    yield {"Contents": [found | {"Key": key}]}

        return SimpleNamespace(paginate=paginate)


def item_size(item):
    values = (next(iter(value.values())) for value in item.values())
    return sum(map(len, item)) + sum(len(value.encode() if isinstance(value, str) else value) for value in values)


class DynamoDB:
    def __init__(self, table_properties):
        self.partitions = defaultdict(dict)
        self.units = Counter()
        self.largest_item = 0
        self.cut_short = lambda count: count  # how many items of a batch or a page to return
        self._indexes = {
            index["IndexName"]: (
                "pk",
                "sk",
                index["KeySchema"][1]["AttributeName"],
                *index["Projection"]["NonKeyAttributes"],
            )
            for index in table_properties["LocalSecondaryIndexes"]
        }

    def items(self):
        return [item for partition in self.partitions.values() for item in partition.values()]

    def put_item(self, TableName, Item, ConditionExpression=None, ExpressionAttributeValues=None):
        assert len(Item["pk"]["S"].encode()) <= 2048
        assert all(0 < len(Item[name]["S"].encode()) <= 1024 for name in ("sk", *self._indexes) if name in Item)
        assert item_size(Item) <= LARGEST_ITEM
        there = self._find(Item)
        self.units["write"] += ceil(max(item_size(Item), item_size(there or {})) / 1024)
        holds = {
            None: lambda: True,
            "attribute_not_exists(pk)": lambda: there is None,
            "version = :read": lambda: there and there["version"] == ExpressionAttributeValues[":read"],
        }[ConditionExpression]
        if not holds():
            raise aws_error("ConditionalCheckFailedException")
        for index in self._indexes:  # an entry that moves is deleted and written again
            self.units["write"] += len({each[index]["S"] for each in (Item, there or {}) if index in each})
        self.largest_item = max(self.largest_item, item_size(Item))
        self.partitions[Item["pk"]["S"]][Item["sk"]["S"]] = Item

    def delete_item(self, TableName, Key):
        self.partitions[Key["pk"]["S"]].pop(Key["sk"]["S"], None)

    def get_item(self, TableName, Key, ConsistentRead):
        assert ConsistentRead
        found = self._find(Key)
        self._charge_read([found or {}])
        return {"Item": found} if found else {}

    def batch_get_item(self, RequestItems):
        [(table, request)] = RequestItems.items()
        keys = request["Keys"]
        assert 0 < len(keys) == len({str(key) for key in keys}) <= 100
        served = self.cut_short(len(keys))
        found = [self.get_item(table, key, request["ConsistentRead"]).get("Item") for key in reversed(keys[:served])]
        left = {table: request | {"Keys": keys[served:]}} if keys[served:] else {}
        return {"Responses": {table: [item for item in found if item]}, "UnprocessedKeys": left}

    def query(self, KeyConditionExpression, ExpressionAttributeValues, Limit, ExclusiveStartKey=None, **options):
        assert (options["ConsistentRead"], options["ScanIndexForward"]) == (True, False)
        by = re.fullmatch(r"pk = :pk AND (\w+) BETWEEN :low AND :high", KeyConditionExpression)[1]
        assert by == options.get("IndexName", "sk")
        partition, low, high = (ExpressionAttributeValues[name]["S"] for name in (":pk", ":low", ":high"))
        assert "" < low <= high

        def place(item):
            return item[by]["S"], item["sk"]["S"]

        found = [item for item in self.partitions[partition].values() if by in item and low <= item[by]["S"] <= high]
        found = [item for item in found if not ExclusiveStartKey or place(item) < place(ExclusiveStartKey)]
        size = self.cut_short(Limit)
        page = sorted(found, key=place, reverse=True)[:size]
        if by != "sk":
            page = [{name: item[name] for name in self._indexes[by] if name in item} for item in page]
        self._charge_read(page)
        return {"Items": page} | ({"LastEvaluatedKey": page[-1]} if len(page) == size else {})

    def _find(self, key):
        return self.partitions[key["pk"]["S"]].get(key["sk"]["S"])

    def _charge_read(self, items):
        self.units["read"] += max(1, ceil(sum(map(item_size, items)) / 4096))


@dataclass(eq=False)
class Message:
    body: str
    group: str | None
    receives: int = 0
    in_flight: bool = False
    delayed_until: float = 0  # only by a delay of its own


class SQS:
    def __init__(self):
        self.queues = defaultdict(list)
        self.hidden_for = []
        self._deduplication_ids = set()

    def send_message(self, QueueUrl, MessageBody, MessageGroupId=None, MessageDeduplicationId=None, DelaySeconds=None):
        assert not re.search("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", MessageBody)
        assert 0 <= (DelaySeconds or 0) <= 900
        until = clock.now() + DelaySeconds if DelaySeconds else 0
        if QueueUrl.endswith(".fifo"):
            assert re.fullmatch(r"[!-~]{1,128}", MessageGroupId)
            if MessageDeduplicationId in self._deduplication_ids:
                return
            self._deduplication_ids.add(MessageDeduplicationId)
        self.queues[QueueUrl].append(Message(MessageBody, MessageGroupId, delayed_until=until))

    def change_message_visibility(self, QueueUrl, ReceiptHandle, VisibilityTimeout):
        assert 0 <= VisibilityTimeout <= 12 * 3600
        self.hidden_for.append(VisibilityTimeout)


class SecretsManager:
    def __init__(self, text):
        self.text = text

    def get_secret_value(self, SecretId):
        return {"SecretString": self.text}
