import base64
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer
from types import SimpleNamespace

import pytest
from standardwebhooks import Webhook

from cisift.cli import main
from cisift.config import parse_config
from cisift.local import inputs, stack
from cisift.model.config import Config, Limits, Route, Rule
from tests.pipeline.world import junit


@pytest.fixture
def webhook():
    """Answers with `answers` in turn, and then with 200."""
    state = SimpleNamespace(answers=[], requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            state.requests.append((dict(self.headers), self.rfile.read(int(self.headers["Content-Length"]))))
            status, retry_after = state.answers.pop(0) if state.answers else (200, None)
            self.send_response(status)
            if retry_after:
                self.send_header("Retry-After", retry_after)
            self.end_headers()

        def log_message(self, *_):
            pass

    with TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_address[1]}/secret-path"
        yield state
        server.shutdown()


@pytest.fixture
def failed(tmp_path):
    (tmp_path / "a b+100% é.xml").write_bytes(junit("test_pay"))
    return str(tmp_path / "a b+100% é.xml")


def test_with_json_standard_output_holds_one_report_for_each_archive_and_nothing_else(tmp_path, failed):
    folder = tmp_path / "run"
    folder.mkdir()
    (folder / "cisift.json").write_text('{"job": "shop", "run_id": "9"}')
    (folder / "junit.xml").write_bytes(junit())
    (tmp_path / "empty.tar.gz").touch()
    command = [
        sys.executable,
        "-m",
        "cisift.cli",
        "run",
        "--format",
        "json",
        failed,
        folder,
        folder,
        failed,
        "empty.tar.gz",
    ]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=True)
    runs = [json.loads(line)["run"] for line in done.stdout.splitlines()]
    assert [(run["job"], run["id"], run["outcome"], run["archives"]) for run in runs] == [
        ("local", "1", "failed", 1),
        ("shop", "9", "passed", 1),
        ("shop", "9", "passed", 1),
        ("local", "4", "failed", 1),
        ("local", "5", "unknown", 1),
    ]
    assert done.stderr.count("posted as slack") == 2
    assert "Not posted: the route has had its first message" in done.stderr
    assert "Not posted: nothing has changed" in done.stderr


def test_it_prints_the_message_and_notify_outranks_the_configuration(tmp_path, failed, capfd):
    (tmp_path / "cisift.toml").write_text('notify = "changes"\n[[routes]]\nname = "shop-team"\n')
    assert main(["run", failed, failed, "--config", str(tmp_path / "cisift.toml"), "--notify", "always"]) == 0
    output, errors = capfd.readouterr()
    assert (output.count("local #1 failed"), output.count("local #2 failed"), errors) == (1, 1, "")
    assert "test_pay" in output


def test_it_signs_retries_and_honours_a_short_retry_after(webhook, failed, monkeypatch):
    secret = "whsec_" + base64.b64encode(b"k" * 24).decode()
    monkeypatch.setenv("CISIFT_WEBHOOK_SECRET", secret)
    waits = []
    monkeypatch.setattr(stack, "time", SimpleNamespace(sleep=waits.append))
    webhook.answers = [(429, "2"), (503, "3600"), (500, None), (502, None), (408, None)]
    assert main(["run", failed, "--webhook", webhook.url, "--webhook-kind", "json"]) == 0
    assert [wait for wait in waits if wait] == [2]
    assert len(webhook.requests) == 6
    assert len({(headers["webhook-id"], body) for headers, body in webhook.requests}) == 1
    headers, body = webhook.requests[-1]
    assert Webhook(secret).verify(body, headers)["data"]["run"]["outcome"] == "failed"


@pytest.mark.parametrize(("status", "tries"), [(404, 1), (302, 1), (500, 10)])
def test_an_undelivered_message_exits_1_and_names_the_status_but_not_the_url(webhook, failed, capfd, status, tries):
    webhook.answers = [(status, None)] * 99
    assert main(["run", failed, "--webhook", webhook.url, "--format", "json"]) == 1
    output, errors = capfd.readouterr()
    assert json.loads(output)["run"]["id"] == "1"
    assert f"HTTP {status}" in errors
    assert "secret-path" not in errors
    assert len(webhook.requests) == tries


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.log"], "no such file"),
        (["--webhook", "http://hooks.invalid/secret-path"], "must use https"),
        (["--webhook", ""], "not a valid"),
        (["--webhook-kind", "irc"], "invalid choice"),
        (["--config", "missing.toml"], "cannot read the configuration"),
    ],
)
def test_wrong_usage_is_one_line(failed, capfd, arguments, cause):
    assert main(["run", failed, *arguments]) == 2
    output, errors = capfd.readouterr()
    assert (output, errors.count("\n")) == ("", 1)
    assert cause in errors
    assert "secret-path" not in errors


def test_without_the_extra_it_says_what_to_install(failed, capfd, monkeypatch):
    monkeypatch.setitem(sys.modules, "moto", None)
    assert main(["run", failed]) == 2
    assert "cisift[local]" in capfd.readouterr().err


def test_a_configuration_survives_being_stored():
    rule = Rule("odd", r"a\s\"b", 'é "😀" \\ \x7f\x01\n', ('a "b',), fold=True)
    config = Config(notify="always", limits=Limits(depth=2), rules=(rule,), routes=(Route("a", jobs=("b/*",)),))
    assert parse_config(inputs.as_toml(config), "stored") == config
