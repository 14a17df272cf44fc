"""Sequences of runs through the real commands and the three handlers."""

import io
import json
import os
import subprocess
import sys
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from cisift.cli import main
from cisift.local import EmbeddedStack
from cisift.local.server import LocalServer


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()


@pytest.fixture
def webhook():
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.url, server.bodies = f"http://127.0.0.1:{server.server_port}/", []
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.shutdown()


def junit(*failing):
    failure = '<failure message="AssertionError: shop/cart-7 is not ready">trace</failure>'
    cases = [
        f'<testcase classname="shop" name="{name}">{failure * (name in failing)}</testcase>'
        for name in ("test_tax", "test_cart")
    ]
    return f"<testsuite>{''.join(cases)}</testsuite>"


def errors(message, times=1, name="other-1"):
    record = {"level": "error", "msg": "Reconciler error", "error": message, "namespace": "shop", "name": name}
    return "".join(json.dumps({**record, "reconcileID": f"{message}{n}"}) + "\n" for n in range(times))


EVERYDAY = errors("cache is cold") + errors("quota is low", name="cart-7")


def pack(path, log, failing, **facts):
    with tarfile.open(path, "w:gz") as archive:
        manifest = json.dumps({"job": "shop/e2e", **facts})
        for name, text in {"cisift.json": manifest, "junit.xml": junit(*failing), "api.log": log}.items():
            header = tarfile.TarInfo(name)
            header.size = len(text.encode())
            archive.addfile(header, io.BytesIO(text.encode()))
    return str(path)


def test_statuses_and_messages_over_a_jobs_life(tmp_path, capsys, webhook):
    def run(run_id, *failing, log=EVERYDAY, **facts):
        facts = {"run_id": run_id, "finished_at": f"2026-11-02T10:{run_id:02}:00Z", **facts}
        return pack(tmp_path / f"{run_id}-{len(list(tmp_path.iterdir()))}.tar.gz", log, failing, **facts)

    archives = [
        run(1),
        run(2, log=EVERYDAY + errors("cache is cold", 30)),
        run(3, "test_tax"),
        run(4, "test_tax"),
        run(5, "test_tax", pull_request=12),
        run(6, "test_tax"),
        run(7, outcome="aborted"),
        run(9, parts=2),
        run(9, parts=2, log=errors("cache is cold")),
        run(8, "test_cart"),
        run(10, "test_tax"),
    ]
    assert (
        main(["run", *archives, archives[-1], "--format", "json", "--webhook-kind", "json", "--webhook", webhook.url])
        == 0
    )
    reports = [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    def shown(report):
        findings = [each for each in report["findings"] if not each["folded"]]
        return " ".join([report["run"]["outcome"], *(f"{each['kind']}:{each['status']}" for each in findings)])

    assert [shown(report) for report in reports] == [
        "passed error:unknown error:unknown",
        "passed error:surge",
        "failed test:new error:usual",
        "failed test:recurring error:usual",
        "failed test:recurring error:usual",
        "failed test:recurring error:usual",
        "aborted",
        "unknown",
        "passed",
        "failed test:new error:usual",
        "failed test:regressed error:usual",
        "failed test:regressed error:usual",
    ]
    assert reports[4]["findings"][0]["elsewhere"]["on_default_branch"]
    assert [each["title"][:8] for each in reports[8]["fixed"]] == ["test_tax"]
    assert [body["data"]["run"]["id"] for body in webhook.bodies] == ["1", "3", "5", "6", "9", "10"]


def test_upload_mute_and_history_against_a_served_stack(tmp_path):
    def cisift(*words):
        # The stack's functions take over this process's environment, so the commands run in their own.
        command = [sys.executable, "-m", "cisift.cli", *map(str, words), "--endpoint-url", server.url]
        done = subprocess.run(command, capture_output=True, text=True, check=True, env=variables)
        server.settle()
        return done.stdout

    def upload(run_id, *failing):
        (tmp_path / "junit.xml").write_text(junit(*failing))
        key = cisift("upload", tmp_path, "--job", "shop/e2e", "--run-id", run_id).strip().split("/", 3)[3]
        return stack.report(key)

    variables = dict(os.environ)
    with EmbeddedStack() as stack, LocalServer(stack) as server:
        (cause,) = upload(1, "test_tax").findings
        upload(2)
        cisift("mute", "shop/e2e", cause.fingerprint[:11], "--reason", "SHOP-12")
        (muted,) = upload(3, "test_tax").findings
        assert (muted.folded, muted.status, len(stack.posts)) == (True, "regressed", 2)
        history = json.loads(cisift("history", "shop/e2e", "--format", "json"))
        assert [run["outcome"] for run in history["runs"]] == ["failed", "passed", "failed"]
