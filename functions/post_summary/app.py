"""Triggered by the post queue: a pointer to a report in, a message out if it is news."""

from collections.abc import Mapping
from typing import Any

from cisift.adapters.batches import process_batch
from cisift.adapters.clients import client
from cisift.adapters.objects import S3Objects
from cisift.adapters.queues import SqsQueue
from cisift.adapters.secret import Secret
from cisift.adapters.secret_webhooks import SecretWebhooks
from cisift.adapters.table import DynamoTable
from cisift.adapters.telemetry import LambdaTelemetry
from cisift.pipeline.documents import Documents
from cisift.pipeline.history import HistoryStore
from cisift.pipeline.post import Poster
from cisift.pipeline.report_links import ReportLinks
from cisift.pipeline.settings import PostSettings

settings = PostSettings.from_environment()
telemetry = LambdaTelemetry()
sqs = client("sqs")
secrets = client("secretsmanager")
table = DynamoTable(client("dynamodb"), settings.table_name)
source = SqsQueue(sqs, settings.post_queue_url)
poster = Poster(
    settings=settings,
    objects=S3Objects(client("s3"), settings.bucket_name),
    documents=Documents(table, settings.retention_days),
    history=HistoryStore(table, settings.retention_days),
    webhooks=SecretWebhooks(secrets, settings.webhook_secret_arn, settings.webhook_kind),
    links=ReportLinks(settings, Secret(secrets, settings.viewer_key_arn, "the viewer's key").text),
    reports=source,
    failures=SqsQueue(sqs, settings.post_failure_queue_url),
    telemetry=telemetry,
)


def handler(event: dict[str, Any], _context: object) -> Mapping[str, Any]:
    return process_batch(event, poster.handle, source, telemetry)
