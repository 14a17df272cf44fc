"""A run's report in the bucket, as JSON and as a page, and the link to it."""

from urllib.parse import quote

import orjson

from cisift.model.codec import from_json, to_json
from cisift.model.config import Config
from cisift.model.report import Report
from cisift.pipeline import storage
from cisift.pipeline.pointers import RunRef
from cisift.pipeline.ports import Objects

_CONSOLES = {"cn-": "console.amazonaws.cn", "us-gov-": "console.amazonaws-us-gov.com"}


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


def report_url(run: RunRef, config: Config, bucket: str, region: str) -> str:
    """It does not expire, and needs the team's own access. A base URL stands for the top of the bucket."""
    key = quote(storage.report_key(run.job, run.id, run.attempt, "html"))
    if config.report_base_url:
        return f"{config.report_base_url.rstrip('/')}/{key}"
    console = next((host for start, host in _CONSOLES.items() if region.startswith(start)), "console.aws.amazon.com")
    return f"https://{console}/s3/object/{bucket}?region={region}&prefix={key}"
