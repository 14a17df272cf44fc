import json
import re
import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection

import pytest
from boto3.s3.transfer import TransferConfig
from botocore.exceptions import ClientError

from cisift.cli import main
from cisift.local.server import LocalServer
from cisift.model.errors import UsageError
from scripts.serve_for_sam import SAMPLE
from tests.cli.operating.served import FAILED_LOG


def request(served, method, path, body=None, **headers):
    connection = HTTPConnection("127.0.0.1", served.server.port, timeout=30)
    connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
    with connection.getresponse() as response:
        return response.status, response.read()


def test_the_command_is_seeded_prints_each_message_and_stops_on_ctrl_c(tmp_path, capsys):
    (tmp_path / "build.log").write_bytes(FAILED_LOG)
    command = [sys.executable, "-m", "cisift.cli", "serve", "--port", "0", str(SAMPLE)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            seeded = read_until(process, "export ")
            endpoint = ["--endpoint-url", re.search(r"AWS_ENDPOINT_URL=(http://127.0.0.1:\d+)\n", seeded)[1]]
            assert main(["upload", str(tmp_path / "build.log"), "--job", "compiler", *endpoint]) == 0
            uploaded = read_until(process, "tokn")
            assert main(["history", *endpoint]) == 0
        finally:
            process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert "shop/e2e #8841 failed" in seeded
    assert "compiler #" in uploaded
    assert "compiler\nshop/e2e\n" in capsys.readouterr().out
    assert process.returncode == 0
    assert "[post_summary] posted job=compiler" in errors
    assert "Traceback" not in errors


def read_until(process, text):
    lines = []
    for line in process.stdout:
        lines.append(line)
        if text in line:
            return "".join(lines)
    raise AssertionError(f"serve ended early: {process.stderr.read()}")


def test_a_multipart_upload_is_analyzed_once_and_can_be_fetched_again(served, tmp_path):
    content = (b"x" * 99_999 + b"\n") * 60 + FAILED_LOG
    (tmp_path / "big.log").write_bytes(content)
    s3, bucket, key = served.remote.client("s3"), served.outputs["BucketName"], "uploads/job/1/a b+é.log"
    parts = TransferConfig(multipart_threshold=5 << 20, multipart_chunksize=5 << 20)

    s3.upload_file(str(tmp_path / "big.log"), bucket, key, Config=parts)
    s3.download_file(bucket, key, str(tmp_path / "copy.log"), Config=parts)

    assert (tmp_path / "copy.log").read_bytes() == content
    assert [b"tokn" in post.body for post in served.stack.posts] == [True]


def test_a_container_gets_a_webhook_that_it_can_reach(served):
    status, body = request(
        served,
        "POST",
        "/",
        json.dumps({"SecretId": served.outputs["WebhookSecretArn"]}),
        Host="host.docker.internal:5000",
        Authorization="AWS4-HMAC-SHA256 Credential=local/20261102/us-east-1/secretsmanager/aws4_request, Signature=0",
        X_Amz_Target="secretsmanager.GetSecretValue",
        Content_Type="application/x-amz-json-1.1",
    )
    assert (status, json.loads(body)["SecretString"]) == (200, "http://host.docker.internal:5000/_cisift/webhook")
    assert request(served, "POST", "/_cisift/webhook", b"{}", Host="host.docker.internal:5000")[0] == 200
    assert served.messages == [b"{}"]


def test_a_container_reaches_the_bucket_by_path(served):
    served.upload_unnoticed("uploads/job/1/build.log")
    path = f"/{served.outputs['BucketName']}/uploads/job/1/build.log"
    signed = "AWS4-HMAC-SHA256 Credential=local/20261102/us-east-1/s3/aws4_request, Signature=0"
    assert request(served, "GET", path, Host="host.docker.internal:5000", Authorization=signed) == (200, FAILED_LOG)


@pytest.mark.parametrize("headers", [{"Origin": "https://pages.example"}, {"Host": "pages.example"}])
def test_web_pages_are_turned_away(served, headers):
    assert request(served, "GET", "/", **headers)[0] == 403


def test_a_service_that_is_not_imitated_says_so(served):
    with pytest.raises(ClientError, match="does not imitate this call of sns"):
        served.remote.client("sns").list_topics()


def test_a_taken_or_impossible_port_is_refused(served):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UsageError, match="already in use"):
        LocalServer(served.stack, taken.getsockname()[1])
    with pytest.raises(UsageError, match="no such port"):
        LocalServer(served.stack, 70000)
