"""A run's report in the bucket, as JSON and as a page."""

import orjson

from cisift.model.codec import from_json, to_json
from cisift.model.report import Report
from cisift.pipeline import storage
from cisift.pipeline.pointers import RunRef
from cisift.pipeline.ports import Objects


def publish_report(objects: Objects, report: Report, page: str, revision: int) -> None:
    run = report.run
    as_json = to_json(report).removesuffix(b"}") + b',"revision":%d}\n' % revision
    as_html = f"{page}<!-- revision {revision} -->\n".encode("utf-8", "replace")
    objects.publish(storage.report_key(run.job, run.id, run.attempt, "json"), as_json, "application/json", revision)
    objects.publish(
        storage.report_key(run.job, run.id, run.attempt, "html"), as_html, "text/html; charset=utf-8", revision
    )


def read_report(objects: Objects, run: RunRef) -> tuple[Report, int] | None:
    """The report and its revision."""
    data = objects.read(storage.report_key(run.job, run.id, run.attempt, "json"))
    return (from_json(Report, data), orjson.loads(data)["revision"]) if data else None
