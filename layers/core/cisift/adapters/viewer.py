"""Answers a function URL with the report that a signed link names. A link is a credential, so none is logged."""

import base64
import gzip
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from botocore.exceptions import ClientError

from cisift.adapters.clients import code_of
from cisift.pipeline.ports import Objects, Telemetry
from cisift.pipeline.report_links import check_link

_HEADERS = {
    "Cache-Control": "private, no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
_REFUSALS = {
    "invalid": (403, "This link is not valid. It was changed or cut short, or all links have been revoked."),
    "expired": (403, "This link has expired. 'cisift report JOB RUN --format html' fetches a report that is kept."),
    "gone": (404, "This report is no longer kept."),
    "not_a_read": (405, "A report can only be read."),
}


@dataclass(frozen=True)
class Viewer:
    objects: Objects
    signing_key: Callable[[], str]
    telemetry: Telemetry

    def handle(self, event: Mapping[str, Any]) -> dict[str, Any]:
        if event["requestContext"]["http"]["method"] not in ("GET", "HEAD"):
            return self._refuse("not_a_read")
        key = unquote(event["rawPath"]).removeprefix("/")
        state = check_link(key, event.get("queryStringParameters") or {}, self.signing_key())
        if state != "valid":
            return self._refuse(state)
        page = self._page(key)
        if page is None:
            return self._refuse("gone")
        headers = {"Content-Type": "text/html; charset=utf-8"}
        if "gzip" in event["headers"].get("accept-encoding", ""):  # Lambda passes on at most 6 MB
            page, headers["Content-Encoding"] = gzip.compress(page, 6), "gzip"
        self.telemetry.info("shown")
        return _response(200, headers, page)

    def _page(self, key: str) -> bytes | None:
        try:
            return self.objects.read(key)
        except ClientError as error:
            if code_of(error) == "AccessDenied":  # how S3 says "missing" to a role that may not list the bucket
                return None
            raise

    def _refuse(self, reason: str) -> dict[str, Any]:
        self.telemetry.info("not shown", reason=reason)
        status, text = _REFUSALS[reason]
        return _response(status, {"Content-Type": "text/plain; charset=utf-8"}, f"{text}\n".encode())


def _response(status: int, headers: dict[str, str], body: bytes) -> dict[str, Any]:
    encoded = base64.b64encode(body).decode()
    return {"statusCode": status, "headers": _HEADERS | headers, "body": encoded, "isBase64Encoded": True}
