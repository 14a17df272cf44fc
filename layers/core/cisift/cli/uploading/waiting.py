"""Waits until a stack has a report that holds one particular upload."""

from time import monotonic, sleep

from cisift.adapters.objects import S3Objects
from cisift.adapters.stack import Stack
from cisift.adapters.table import DynamoTable
from cisift.model.errors import UsageError
from cisift.model.report import Report
from cisift.pipeline import storage
from cisift.pipeline.archive_index import ArchiveIndex
from cisift.pipeline.documents import Documents
from cisift.pipeline.history import HistoryStore
from cisift.pipeline.stored_reports import read_report

_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 5


def wait_for_report(stack: Stack, bucket: str, key: str, etag: str, seconds: int) -> Report:
    watched = {(stack.bucket, storage.UPLOAD_PREFIX), (stack.upload_bucket, stack.upload_prefix)}
    if not any(bucket == name and key.startswith(prefix) for name, prefix in watched):
        raise UsageError(f"no report will come: the stack reads s3://{stack.upload_bucket}/{stack.upload_prefix}")
    deadline, pause = monotonic() + seconds, _FIRST_PAUSE_SECONDS
    while (report := _report_with(stack, storage.upload_id(bucket, key), etag)) is None:
        left = deadline - monotonic()
        if left <= 0:
            raise UsageError(
                f"uploaded, but no report came within {seconds} s; raise --timeout, or run 'cisift doctor'"
            )
        sleep(min(pause, left))
        pause = min(pause * 1.5, _LONGEST_PAUSE_SECONDS)
    return report


def _report_with(stack: Stack, upload: str, etag: str) -> Report | None:
    """Follows the aggregator's writes in their order. The run may have a report already, of other archives or bytes."""
    table = DynamoTable(stack.client("dynamodb"), stack.table)
    index = ArchiveIndex(Documents(table))
    placement = index.find(upload)
    of_these_bytes = storage.results_prefix(upload, storage.content_id(etag, {}))
    if placement is None or not (placement.archive.result or "").startswith(of_these_bytes):
        return None
    archives = index.of_run(placement.run)
    entered = archives.by_upload.get(upload)
    if not (entered.result == placement.archive.result if entered else archives.overflowed):
        return None
    committed = HistoryStore(table).read(placement.run).value
    if committed is None or committed.revision < archives.revision:
        return None
    stored = read_report(S3Objects(stack.client("s3"), stack.bucket), placement.run)
    return stored[0] if stored else None
