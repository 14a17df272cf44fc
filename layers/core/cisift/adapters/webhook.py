"""Posts a message to a webhook. The URL is a credential, so it reaches no log, error or exception chain."""

import base64
import hashlib
import hmac
import ipaddress
import logging
import math
import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from urllib.parse import unquote, urlsplit, urlunsplit

import orjson
import urllib3
from urllib3.exceptions import HTTPError, NameResolutionError, NewConnectionError, SSLError
from urllib3.exceptions import TimeoutError as TimedOut

from cisift import __version__
from cisift.model.errors import UsageError
from cisift.present.chat import Refused, RetryLater

CONNECT_SECONDS = 5.0
READ_SECONDS = 15.0
LONGEST_WAIT = 12 * 3600  # SQS can hide a message no longer than this

_ANSWER_BYTES = 4096
_PASSING_STATUSES = (408, 425, 429)
_ERROR_CODE = re.compile(rb"[a-z]{2,20}(?:_[a-z]{2,20}){1,5}")  # as Slack's channel_is_archived
_URLLIB3_LOGGERS = ("connection", "connectionpool", "poolmanager", "response", "util.retry")
_FAULTS: tuple[tuple[type[Exception], str], ...] = (
    (NameResolutionError, "the webhook's host name could not be resolved"),
    (NewConnectionError, "the webhook's host could not be reached"),
    (TimedOut, "the webhook timed out"),
    (SSLError, "the TLS connection to the webhook failed"),
)


@dataclass(frozen=True, slots=True)
class _Answer:
    status: int
    retry_after: str | None
    body: bytes


def post(url: str, kind: str, body: bytes, *, message_id: str, signing_secret: str | None = None) -> None:
    """Make one attempt. Raises RetryLater or Refused, or UsageError if the URL or the secret is unusable."""
    check_url(url)
    headers = {"Content-Type": "application/json; charset=utf-8", "User-Agent": f"cisift/{__version__}"}
    if kind == "discord":
        url = _discord_url(url.strip())
        headers["User-Agent"] = f"DiscordBot (cisift, {__version__})"
    elif kind == "json":
        headers |= _standard_webhooks_headers(message_id, body, signing_secret)
    answer = _send(url.strip(), headers, body)
    if isinstance(answer, str):
        raise RetryLater(None, answer)
    if answer.status >= 500 or answer.status in _PASSING_STATUSES:
        raise RetryLater(_seconds_to_wait(answer), f"the webhook answered HTTP {answer.status}")
    if not 200 <= answer.status < 300:
        raise Refused(answer.status, _reason(answer, url))


def check_url(url: str) -> None:
    parts = None
    # A parser's error would quote the URL.
    with suppress(ValueError):
        parts = urllib3.util.parse_url(url.strip())
    if not parts or parts.scheme not in ("http", "https") or not parts.host or re.search(r"[\x00-\x20]", url.strip()):
        raise UsageError("the webhook URL is not a valid https:// address")
    if parts.scheme == "http" and not _is_local(parts.host):
        raise UsageError("the webhook URL must use https: plain http is accepted only for loopback")


def signing_key(secret: str) -> bytes:
    with suppress(ValueError):
        encoded = secret.strip().removeprefix("whsec_")
        if key := base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True):
            return key
    raise UsageError("the webhook's signing secret must be base64, optionally after 'whsec_'")


def _is_local(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    return host == "localhost" or (host == "host.docker.internal" and bool(os.environ.get("AWS_SAM_LOCAL")))


def _discord_url(url: str) -> str:
    """Without a version Discord uses a deprecated one, and without `wait` it confirms messages that it loses."""
    parts = urlsplit(url)
    path = re.sub(r"^/api/webhooks/", "/api/v10/webhooks/", parts.path)
    query = [pair for pair in parts.query.split("&") if pair and not pair.startswith("wait=")]
    return urlunsplit(parts._replace(path=path, query="&".join([*query, "wait=true"])))


def _standard_webhooks_headers(message_id: str, body: bytes, secret: str | None) -> dict[str, str]:
    # The id holds across retries. It may not contain the dot that separates the signed parts.
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,128}", message_id):
        message_id = "msg_" + hashlib.sha256(message_id.encode("utf-8", "replace")).hexdigest()[:32]
    now = str(int(time.time()))
    headers = {"webhook-id": message_id, "webhook-timestamp": now}
    if secret:
        signature = hmac.digest(signing_key(secret), f"{message_id}.{now}.".encode() + body, "sha256")
        headers["webhook-signature"] = "v1," + base64.b64encode(signature).decode()
    return headers


def _send(url: str, headers: dict[str, str], body: bytes) -> _Answer | str:
    """Return the answer, or words for the fault: urllib3's own errors name the URL, and must not be chained."""
    if credentials := urllib3.util.parse_url(url).auth:
        headers = headers | urllib3.make_headers(basic_auth=unquote(credentials), basic_auth_encoding="utf-8")
    timeout = urllib3.Timeout(connect=CONNECT_SECONDS, read=READ_SECONDS)
    try:
        with _urllib3_silenced(), urllib3.PoolManager(timeout=timeout, retries=False) as pool:
            response = pool.request("POST", url, body=body, headers=headers, redirect=False, preload_content=False)
            try:
                return _Answer(response.status, response.headers.get("Retry-After"), _start_of_body(response))
            finally:
                response.close()
    except (HTTPError, OSError, ValueError) as error:
        return next((words for kind, words in _FAULTS if isinstance(error, kind)), "the webhook's connection broke")


def _start_of_body(response: urllib3.BaseHTTPResponse) -> bytes:
    """One read of an error's body: the status has decided already, so a slow or endless body changes nothing."""
    if response.status >= 400:
        with suppress(HTTPError, OSError):
            return response.read1(_ANSWER_BYTES, decode_content=False)
    return b""


@contextmanager
def _urllib3_silenced() -> Iterator[None]:
    """urllib3 logs each request's path. Other threads' requests, such as boto3's, are still logged."""
    thread = threading.get_ident()

    def from_another_thread(_: logging.LogRecord) -> bool:
        return threading.get_ident() != thread

    loggers = [logging.getLogger(f"urllib3.{name}") for name in _URLLIB3_LOGGERS]
    for logger in loggers:
        logger.addFilter(from_another_thread)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(from_another_thread)


def _seconds_to_wait(answer: _Answer) -> int | None:
    """The longer of what the header and Discord's body ask for, rounded up."""
    asked: list[float] = []
    if answer.retry_after:
        with suppress(ValueError):
            asked.append(float(answer.retry_after))
        with suppress(ValueError, OverflowError):
            date = parsedate_to_datetime(answer.retry_after)
            asked.append(date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time())
    with suppress(ValueError, TypeError, KeyError):
        asked.append(float(orjson.loads(answer.body)["retry_after"]))
    finite = [seconds for seconds in asked if math.isfinite(seconds)]
    return min(max(math.ceil(max(finite)), 0), LONGEST_WAIT) if finite else None


def _reason(answer: _Answer, url: str) -> str:
    """Only an error code is passed on: a longer body may repeat the URL."""
    if 300 <= answer.status < 400:
        return "redirects are not followed"
    code = answer.body.strip()
    return code.decode() if _ERROR_CODE.fullmatch(code) and code.decode() not in url else ""
