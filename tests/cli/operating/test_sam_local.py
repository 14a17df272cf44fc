"""What `sam local invoke` relies on, without SAM. tests/sam runs the command itself."""

import hashlib
import json
import socket

import pytest

from cisift.adapters.clients import client
from cisift.local.template import FUNCTION, Template
from scripts import serve_for_sam
from scripts.build_output import FUNCTIONS, ROOT
from tests.cli.operating.served import FAILED_LOG

EVENTS = sorted((ROOT / "events").glob("*.json"))


@pytest.fixture
def under_sam(monkeypatch):
    monkeypatch.setenv("AWS_SAM_LOCAL", "true")
    monkeypatch.setenv("AWS_LAMBDA_FUNCTION_NAME", "ParseFunction")
    return lambda endpoint: monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)


def test_without_an_endpoint_a_function_makes_no_client(under_sam):
    under_sam(" ")
    with pytest.raises(SystemExit, match="would reach real AWS"):
        client("s3")


def test_without_a_local_stack_it_says_to_start_one(under_sam):
    with socket.socket() as bound_but_deaf:
        bound_but_deaf.bind(("127.0.0.1", 0))
        under_sam(f"http://127.0.0.1:{bound_but_deaf.getsockname()[1]}")
        with pytest.raises(SystemExit, match="start 'make local'"):
            client("s3")


def test_a_function_announces_itself_once_and_leaves_the_users_credentials_unused(served, under_sam, monkeypatch):
    started = []
    served.server.on_function_start = started.append
    under_sam(f"http://localhost:{served.server.port}")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "mine")
    monkeypatch.setenv("AWS_ENDPOINT_URL_S3", "https://elsewhere.invalid")
    client("sqs")
    signed = client("s3").generate_presigned_url("get_object", {"Bucket": "bucket", "Key": "key"})
    assert started == ["ParseFunction"]
    assert signed.startswith(f"http://localhost:{served.server.port}/bucket/key?")
    assert "mine" not in signed


def test_the_environment_file_has_each_name_that_sam_cannot_know():
    given = json.loads((ROOT / "local-env.json").read_text())["Parameters"]
    template, expected = Template({"ViewerLinkDays": "30"}), {}
    for function in template.resources(FUNCTION).values():
        variables = function["Environment"]["Variables"]
        expected |= {name: value for name, value in variables.items() if "cisift-" in str(value)}
    assert "TABLE_NAME" in expected
    assert {name: given.get(name) for name in expected} == expected


@pytest.mark.parametrize("event_file", EVENTS, ids=lambda path: path.name)
def test_each_event_finds_its_input_again_and_again_and_other_runs_stay(served, event_file):
    stack, function = served.stack, FUNCTIONS[event_file.name.partition(".")[0]]
    stack.upload("uploads/mine/1/build.log", FAILED_LOG)
    stack.pump()
    for _ in range(2):
        stack.posts.clear()
        serve_for_sam.stage(stack, function)
        stack.pump()
        assert stack.posts == []

        answer = stack.invoke(function, json.loads(event_file.read_text()))
        stack.pump()
        assert answer.get("analyzed") == 1 or answer == {"batchItemFailures": []}
        assert [b"test_rate_limit_recovers" in post.body for post in stack.posts] == [True]
    assert "mine" in served.run("history").out


@pytest.mark.parametrize("function", ["aggregate_findings", "post_summary"])
def test_the_committed_messages_have_their_checksums(function):
    record = json.loads((ROOT / "events" / f"{function}.json").read_text())["Records"][0]
    assert record["md5OfBody"] == hashlib.md5(record["body"].encode()).hexdigest()


@pytest.mark.parametrize(("script", "complains"), [("exit 1", True), ("echo 127.0.0.1", False)])
def test_the_stack_runs_on_without_docker_or_a_bridge_of_its_own(
    served, tmp_path, monkeypatch, capsys, script, complains
):
    (tmp_path / "docker").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "docker").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    serve_for_sam.open_to_containers(served.server)
    assert ("Docker does not answer" in capsys.readouterr().err) == complains


def test_an_event_of_another_bucket_is_skipped_for_that_reason(served):
    event = json.loads((ROOT / "events" / "parse_archive.json").read_text())
    event["Records"][0]["s3"]["bucket"]["name"] = "another"
    assert served.stack.invoke("ParseFunction", event)["skipped"] == 1
    assert served.stack.logs[-1]["message"] == "skipped: unknown bucket"
