"""Posting, against a server on loopback."""

import base64
import logging
import socket
import threading
import time
import traceback
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from cisift.adapters import webhook
from cisift.model.errors import UsageError
from cisift.present.chat import Refused, RetryLater

TOKEN = "not" + "ForLogs7"
SECRET = "whsec_" + base64.b64encode(bytes(range(32))).decode()
BODY = '{"text": "é"}'.encode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(self)
        self.server.answer(self)

    def log_message(self, *_):
        pass


def answering(status, body=b"", **headers):
    def answer(request):
        request.send_response(status)
        for key, value in {"Content_Length": len(body), **headers}.items():
            request.send_header(key.replace("_", "-"), value)
        request.end_headers()
        request.wfile.write(body)

    return answer


@pytest.fixture
def server(caplog):
    caplog.set_level(logging.DEBUG)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answer, server.done = [], answering(200), threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/api/webhooks/1/{TOKEN}"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.done.set()
        server.shutdown()
    assert not any(TOKEN in record.getMessage() for record in caplog.get_records("call"))


def failure(kind, url):
    with pytest.raises(kind) as raised:
        webhook.post(url, "slack", BODY, message_id="m1")
    assert TOKEN not in "".join(traceback.format_exception(raised.value))
    assert raised.value.__context__ is None
    return raised.value


@pytest.mark.parametrize("status", [200, 202, 204])
def test_the_body_and_the_query_arrive_unchanged(server, status):
    server.answer = answering(status)
    query = "?sp=%2Ftriggers%2Fmanual%2Frun&sig=a-b_c%3D"
    webhook.post(f" {server.url}{query}\n", "teams", BODY, message_id="m1", signing_secret=SECRET)
    (request,) = server.requests
    assert (request.body, request.path) == (BODY, f"/api/webhooks/1/{TOKEN}{query}")
    assert request.headers["Content-Type"].startswith("application/json")
    assert "webhook-signature" not in request.headers


def test_discord_gets_a_version_a_wait_and_its_user_agent(server):
    webhook.post(server.url + "?wait=false&thread_id=7", "discord", BODY, message_id="m1")
    (request,) = server.requests
    assert request.path == f"/api/v10/webhooks/1/{TOKEN}?thread_id=7&wait=true"
    assert request.headers["User-Agent"].startswith("DiscordBot (")


def test_a_user_in_the_url_becomes_basic_authentication(server):
    webhook.post(server.url.replace("//", "//ci:a%40b@"), "json", BODY, message_id="m1")
    assert server.requests[0].headers["Authorization"] == "Basic " + base64.b64encode(b"ci:a@b").decode()


@pytest.mark.parametrize("message_id", ["msg_1", "shop/e2e#1.2\r\nX: é"])
def test_json_is_signed_and_keeps_its_id_across_attempts(server, message_id):
    for _ in range(2):
        webhook.post(server.url, "json", BODY, message_id=message_id, signing_secret=SECRET)
    first, second = server.requests
    assert Webhook(SECRET).verify(first.body, dict(first.headers)) == {"text": "é"}
    assert first.headers["webhook-id"] == second.headers["webhook-id"]
    assert "." not in first.headers["webhook-id"]
    with pytest.raises(WebhookVerificationError):
        Webhook(SECRET).verify(first.body + b" ", dict(first.headers))


@pytest.mark.parametrize("secret", ["whsec_", "whsec_not base64!", "pässword"])
def test_a_bad_signing_secret_is_refused_before_anything_is_sent(server, secret):
    with pytest.raises(UsageError, match="signing secret"):
        webhook.post(server.url, "json", BODY, message_id="m1", signing_secret=secret)
    assert server.requests == []


@pytest.mark.parametrize(
    ("answer", "seconds"),
    [
        (answering(500), None),
        (answering(408), None),
        (answering(503, Retry_After="30"), 30),
        (answering(429, Retry_After="1.2"), 2),
        (answering(429, b'{"retry_after": 6.5}', Retry_After="1"), 7),
        (answering(429, b"[1]", Retry_After="soon"), None),
        (answering(429, Retry_After="nan"), None),
        (answering(429, Retry_After="-4"), 0),
        (answering(429, Retry_After="9999999"), 12 * 3600),
        (answering(429, Retry_After="Mon, 01 Jan 2001 00:00:00 GMT"), 0),
    ],
)
def test_a_passing_fault_asks_for_one_retry_later(server, answer, seconds):
    server.answer = answer
    assert failure(RetryLater, server.url).seconds == seconds
    assert len(server.requests) == 1


def test_retry_after_as_a_date(server, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_793_629_000.0)
    server.answer = answering(503, Retry_After=formatdate(1_793_629_090, usegmt=True))
    assert failure(RetryLater, server.url).seconds == 90


@pytest.mark.parametrize("status", [400, 401, 403, 404, 410, 413])
def test_a_refusal_names_the_status_but_not_an_echoed_url(server, status):
    server.answer = answering(status, f"no hook at {server.url}".encode())
    refusal = failure(Refused, server.url)
    assert refusal.status == status
    assert str(status) in str(refusal)


def test_a_refusal_passes_on_an_error_code(server):
    server.answer = answering(410, b"channel_is_archived")
    assert "channel_is_archived" in str(failure(Refused, server.url))


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_is_not_followed(server, status):
    server.answer = answering(status, Location=server.url + "/moved")
    assert "redirect" in str(failure(Refused, server.url))
    assert len(server.requests) == 1


def test_an_answer_that_never_ends_is_not_waited_for(server):
    def endless(request):
        answering(404, b"x" * 8192, Content_Length=1 << 40)(request)
        server.done.wait()

    server.answer = endless
    assert failure(Refused, server.url).status == 404


def test_silence_times_out(server, monkeypatch):
    monkeypatch.setattr(webhook, "READ_SECONDS", 0.05)
    server.answer = lambda _: server.done.wait()
    assert "timed out" in str(failure(RetryLater, server.url))


@pytest.mark.parametrize("sent", [b"", b"not HTTP\r\n\r\n"])
def test_a_broken_connection_is_retried(server, sent):
    server.answer = lambda request: request.wfile.write(sent)
    assert "connection broke" in str(failure(RetryLater, server.url))


def test_a_malformed_header_does_not_put_the_url_in_a_warning(server, caplog):
    server.answer = lambda request: request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\nno colon\r\n\r\n")
    webhook.post(server.url, "slack", BODY, message_id="m1")
    logging.getLogger("urllib3.connectionpool").debug("logging is back")
    assert caplog.messages == ["logging is back"]


def test_a_closed_port_and_a_failed_handshake_are_retried(server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "could not be reached" in str(failure(RetryLater, f"http://127.0.0.1:{closed.getsockname()[1]}/{TOKEN}"))
    assert failure(RetryLater, server.url.replace("http:", "https:")).seconds is None


@pytest.mark.parametrize(
    "start",
    [
        *("http://chat.example.com/", "http://127.0.0.1.example.com/", "http://localhost@chat.example.com/"),
        *("http://host.docker.internal/", "ftp://localhost/", "chat.example.com/", "https:///", ""),
        *("https://chat.example.com:port/", "https://[::1/", "https://chat.example.com/a b"),
    ],
)
def test_an_unusable_url_is_refused_without_being_quoted(start):
    with pytest.raises(UsageError, match="https") as raised:
        webhook.check_url(start + TOKEN)
    assert TOKEN not in str(raised.value)
    assert raised.value.__context__ is None


@pytest.mark.parametrize(
    "url",
    [
        *("https://chat.example.com/a", "HTTP://LocalHost:9/a", "http://127.0.0.2/a", "http://[::1]:9/a"),
        "http://host.docker.internal:9/a",
    ],
)
def test_usable_urls_under_sam_local(url, monkeypatch):
    monkeypatch.setenv("AWS_SAM_LOCAL", "true")
    assert webhook.check_url(url) is None
