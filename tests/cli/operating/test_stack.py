import hashlib
import json
import socket

import pytest
from botocore import exceptions as aws

from cisift.adapters.stack import Description, Stack
from cisift.cli import main
from cisift.model.errors import UsageError


def test_an_unknown_stack_is_named(served):
    ran = served.run("doctor", "--stack", "other")
    assert ran.code == 2
    assert "there is no stack 'other'" in ran.err


def test_a_local_stack_that_is_down_says_how_to_start_one(capsys, monkeypatch):
    with socket.socket() as bound_but_deaf:
        bound_but_deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{bound_but_deaf.getsockname()[1]}")
        assert main(["redrive"]) == 2
    assert "start one with 'cisift serve'" in capsys.readouterr().err


def test_a_local_stack_never_gets_the_users_credentials(monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "mine")
    monkeypatch.setenv("AWS_PROFILE", "not-in-any-file")
    s3 = Stack("cisift", endpoint_url="http://localhost:4566").client("s3")
    signed = s3.generate_presigned_url("get_object", {"Bucket": "b", "Key": "k"})
    assert signed.startswith("http://localhost:4566/b/k?")
    assert "=local" in signed
    assert "mine" not in signed


def test_the_credentials_of_aws_login_are_used(tmp_path, monkeypatch):
    session = "arn:aws:iam::123456789012:user/ana"
    keys = {"accessKeyId": "from-login", "secretAccessKey": "s", "sessionToken": "t", "accountId": "123456789012"}
    token = {"accessToken": keys | {"expiresAt": "2999-01-01T00:00:00Z"}, "refreshToken": "r", "dpopKey": "k"}
    (tmp_path / f"{hashlib.sha256(session.encode()).hexdigest()}.json").write_text(
        json.dumps(token | {"clientId": "c"})
    )
    (tmp_path / "config").write_text(f"[profile ana]\nlogin_session = {session}\n")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_LOGIN_CACHE_DIRECTORY", str(tmp_path))
    s3 = Stack("cisift", profile="ana").client("s3")
    assert "from-login" in s3.generate_presigned_url("get_object", {"Bucket": "b", "Key": "k"})


@pytest.mark.parametrize("endpoint", ["127.0.0.1:4566", "http://", "ftp://127.0.0.1", "http://127.0.0.1:port"])
def test_an_endpoint_must_be_a_url(endpoint):
    with pytest.raises(UsageError, match="is not a URL"):
        Stack("cisift", endpoint_url=endpoint)


def refusal(code):
    return aws.ClientError({"Error": {"Code": code, "Message": "because"}}, "PutObject")


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (aws.NoRegionError(), "pass --region"),
        (aws.NoCredentialsError(), "no AWS credentials found"),
        (aws.ProfileNotFound(profile="ci"), "profile .ci. could not be found"),
        (refusal("ExpiredToken"), "log in again"),
        (refusal("AccessDenied"), "may not call PutObject: because"),
        (refusal("SlowDown"), "PutObject failed with SlowDown"),
    ],
)
def test_aws_errors_become_one_line(error, advice):
    with pytest.raises(UsageError, match=advice), Stack("cisift"):
        raise error


def test_a_stack_of_another_kind_is_refused():
    stack = Stack("website")
    stack.description = Description("CREATE_COMPLETE", {}, {})
    with pytest.raises(UsageError, match="is it a cisift stack"):
        _ = stack.bucket
