"""`make invoke` with stand-ins for `sam` and `docker`: what it would hand to them, and that it would work."""

import hashlib
import json
import os
import socket
import sys

import pytest

from cisift.adapters.clients import client
from cisift.model.errors import UsageError
from scripts import invoke
from scripts.build_output import FUNCTIONS
from scripts.invocation import EVENTS, prepare

EVENT_FILES = sorted(EVENTS.glob("*.json"))

# Notes what it was given, and asks for the stack's buckets at the address that the container would use.
SAM = """
import http.client, json, os, sys, urllib.parse
flags = dict(zip(sys.argv[4::2], sys.argv[5::2]))
variables = json.load(open(flags["--env-vars"]))[sys.argv[3]]
endpoint = urllib.parse.urlsplit(variables["AWS_ENDPOINT_URL"])
connection = http.client.HTTPConnection("127.0.0.1", endpoint.port)
connection.request("GET", "/", headers={"Host": endpoint.netloc})
seen = {"words": sys.argv[1:4], "flags": flags, "variables": variables, "event": json.load(open(flags["--event"])),
        "environment": dict(os.environ), "buckets": connection.getresponse().read().decode()}
json.dump(seen, open(os.environ["SEEN"], "w"))
print(os.environ.get("ANSWER", "{}"))
"""
DOCKER = "import os, sys; print(os.environ['SYSTEM'] if sys.argv[1] == 'info' else '127.0.0.1')"


@pytest.fixture
def make_invoke(served, tmp_path, monkeypatch):
    for name, code in {"sam": SAM, "docker": DOCKER}.items():
        (tmp_path / name).write_text(f"#!{sys.executable}\n{code}")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setattr(invoke, "GENERATED", tmp_path / "generated")

    def run(function, **variables):
        given = {"PATH": str(tmp_path), "SEEN": str(tmp_path / "seen.json"), "SYSTEM": "Docker Desktop", **variables}
        with monkeypatch.context() as patched:
            for name, value in given.items():
                patched.setenv(name, value)
            code = invoke.main([function, "--port", str(served.server.port)])
        seen = tmp_path / "seen.json"
        return code, json.loads(seen.read_text()) if seen.exists() else None

    return run


@pytest.mark.parametrize("function", FUNCTIONS)
def test_docker_desktop_reaches_the_stack_by_name(served, make_invoke, function):
    code, seen = make_invoke(function)
    assert (code, seen["words"]) == (0, ["local", "invoke", FUNCTIONS[function]])
    assert "--add-host" not in seen["flags"]
    declared = served.stack.environment(FUNCTIONS[function])
    assert seen["variables"] == declared | {"AWS_ENDPOINT_URL": f"http://host.docker.internal:{served.server.port}"}
    assert seen["event"]["Records"][0]["eventSource"] in ("aws:s3", "aws:sqs")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has Docker's bridge")
def test_linux_reaches_the_stack_through_a_relay_on_the_bridge(served, make_invoke):
    code, seen = make_invoke("parse_archive", SYSTEM="Debian GNU/Linux")
    assert (code, seen["flags"]["--add-host"]) == (0, "host.docker.internal:127.0.0.1")
    assert not seen["variables"]["AWS_ENDPOINT_URL"].endswith(f":{served.server.port}")
    assert served.outputs["BucketName"] in seen["buckets"]


def test_sam_gets_nothing_of_the_users_aws_identity(make_invoke):
    names = ["PROFILE", "ACCESS_KEY_ID", "SESSION_TOKEN", "CONFIG_FILE", "ENDPOINT_URL_S3", "WEB_IDENTITY_TOKEN_FILE"]
    assert "the-users-own" not in invoke.sam_environment({f"AWS_{name}": "the-users-own" for name in names}, 1).values()

    _, seen = make_invoke("parse_archive", AWS_ACCESS_KEY_ID="the-users-own", AWS_SESSION_TOKEN="the-users-own")
    assert "the-users-own" not in json.dumps(seen)
    environment = seen["environment"]
    assert (environment["AWS_ACCESS_KEY_ID"], environment["AWS_SHARED_CREDENTIALS_FILE"]) == ("local", os.devnull)
    assert (environment["AWS_EC2_METADATA_DISABLED"], environment["SAM_CLI_TELEMETRY"]) == ("true", "0")


def test_under_sam_local_a_function_makes_no_client_without_an_endpoint(monkeypatch):
    monkeypatch.setenv("AWS_SAM_LOCAL", "true")
    monkeypatch.setenv("AWS_ENDPOINT_URL", "")
    with pytest.raises(UsageError, match="would reach real AWS"):
        client("s3")


def test_the_bucket_stays_out_of_the_containers_host_name(monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://host.docker.internal:4566")
    url = client("s3").generate_presigned_url("get_object", {"Bucket": "bucket", "Key": "key"})
    assert url.startswith("http://host.docker.internal:4566/bucket/key?")


@pytest.mark.parametrize("answer", ['{"errorMessage": "no"}', '{"batchItemFailures": [{"itemIdentifier": "1"}]}', ""])
def test_a_failed_function_fails_the_command_though_sam_exits_0(make_invoke, answer):
    assert make_invoke("parse_archive", ANSWER=answer)[0] == 1


@pytest.mark.parametrize(
    ("function", "variables", "cause"),
    [("", {}, "FUNCTION must be one of parse_archive"), ("parse_archive", {"SYSTEM": ""}, "needs a running Docker")],
)
def test_sam_is_not_started_in_vain(make_invoke, capsys, function, variables, cause):
    assert make_invoke(function, **variables) == (2, None)
    assert cause in capsys.readouterr().err


def test_without_a_local_stack_it_says_to_start_one():
    with socket.socket() as bound_but_deaf:
        bound_but_deaf.bind(("127.0.0.1", 0))
        with pytest.raises(UsageError, match="start 'make local'"):
            prepare("parse_archive", bound_but_deaf.getsockname()[1])


@pytest.mark.parametrize("other", ["parse_archive", "aggregate_findings"])
def test_another_functions_event_is_refused(served, other):
    with pytest.raises(UsageError, match="not an event that triggers post_summary"):
        prepare("post_summary", served.server.port, EVENTS / f"{other}.json")


@pytest.mark.parametrize("event_file", EVENT_FILES, ids=lambda path: path.name)
def test_each_invocation_gets_an_input_that_is_still_to_be_processed(served, event_file):
    function = event_file.name.partition(".")[0]
    for earlier in range(2):
        invocation = prepare(function, served.server.port, event_file)
        served.stack.pump()
        assert len(served.stack.posts) == earlier

        served.stack.invoke(FUNCTIONS[function], invocation.event)
        served.stack.pump()
        assert [invocation.job.encode() in post.body for post in served.stack.posts[earlier:]] == [True]


@pytest.mark.parametrize("function", ["aggregate_findings", "post_summary"])
def test_the_committed_messages_are_like_real_ones(served, function):
    committed = json.loads((EVENTS / f"{function}.json").read_text())["Records"][0]
    real = prepare(function, served.server.port).event["Records"][0]
    assert json.loads(committed["body"]).keys() == json.loads(real["body"]).keys()
    assert committed["md5OfBody"] == hashlib.md5(committed["body"].encode()).hexdigest()
