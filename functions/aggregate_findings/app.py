"""Triggered by the FIFO queue: a pointer to a result in, a pointer to its run's report out.

The weekly schedule triggers it too, and the digest then takes the same way through the queues.
"""

from collections.abc import Mapping
from typing import Any

from cisift.adapters.cold_start import without_collection

with without_collection():
    from cisift.adapters.batches import process_batch
    from cisift.adapters.clients import client
    from cisift.adapters.objects import S3Objects
    from cisift.adapters.queues import SqsQueue
    from cisift.adapters.table import DynamoTable
    from cisift.adapters.telemetry import LambdaTelemetry
    from cisift.pipeline.aggregate import Aggregator
    from cisift.pipeline.archive_index import ArchiveIndex
    from cisift.pipeline.digest import DigestMaker, is_digest, request_weekly_digest
    from cisift.pipeline.documents import Documents
    from cisift.pipeline.history import HistoryStore
    from cisift.pipeline.settings import AggregateSettings

    settings = AggregateSettings.from_environment()
    telemetry = LambdaTelemetry()
    sqs = client("sqs")
    table = DynamoTable(client("dynamodb"), settings.table_name)
    source = SqsQueue(sqs, settings.aggregate_queue_url)
    aggregator = Aggregator(
        settings=settings,
        objects=S3Objects(client("s3"), settings.bucket_name),
        index=ArchiveIndex(Documents(table, settings.retention_days)),
        history=HistoryStore(table, settings.retention_days),
        reports=SqsQueue(sqs, settings.post_queue_url),
        telemetry=telemetry,
    )
    digests = DigestMaker(
        settings.default_branch, aggregator.objects, aggregator.history, aggregator.reports, telemetry
    )


def step(message: str) -> None:
    (digests if is_digest(message) else aggregator).handle(message)


def handler(event: dict[str, Any], _context: object) -> Mapping[str, Any]:
    if "Records" not in event:
        request_weekly_digest(source, event["time"])
        return {}
    return process_batch(event, step, source, telemetry)
