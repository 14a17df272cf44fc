import io
import json
import os
import random
import sys
import tarfile

import boto3
import pytest
from botocore.client import BaseClient
from moto import mock_aws

from cisift.cli import main


@pytest.fixture
def s3():
    with mock_aws():
        client = boto3.client("s3")
        client.create_bucket(Bucket="ci-logs")
        yield client


@pytest.fixture
def upload(s3, capsys):
    """Uploads, and gives the key and the archive's files."""

    def send(*words, bucket="ci-logs"):
        assert main(["upload", *map(str, words), "--bucket", bucket]) == 0
        output, send.errors = capsys.readouterr()
        key = output.strip().removeprefix("s3://ci-logs/")
        with tarfile.open(fileobj=io.BytesIO(s3.get_object(Bucket="ci-logs", Key=key)["Body"].read())) as archive:
            return key, {member.name: archive.extractfile(member).read() for member in archive}

    return send


def test_a_folder_is_packed_behind_its_manifest(upload, logs):
    key, files = upload(logs, "--job", "shop/e2e", "--run-id", "7", "--outcome", "FAILURE", "--pull-request", "")
    assert key.startswith("uploads/shop/e2e/7/1-")
    assert list(files) == ["cisift.json", "console.log", "pods/api é.log"]
    assert json.loads(files["cisift.json"]) == {"job": "shop/e2e", "run_id": "7", "outcome": "failed"}
    assert files["console.log"] == (logs / "console.log").read_bytes()


def test_flags_beat_a_manifest_which_beats_the_variables(upload, logs, monkeypatch):
    for name, value in {"GITLAB_CI": "1", "CI_JOB_NAME": "ci", "CI_JOB_ID": "ci", "CI_COMMIT_REF_NAME": "ci"}.items():
        monkeypatch.setenv(name, value)
    (logs / "cisift.json").write_text('{"job": "file", "run_id": "file"}', encoding="utf-16")
    _, files = upload(logs, "--job", "flag")
    assert json.loads(files["cisift.json"]) == {"job": "flag", "run_id": "file", "branch": "ci"}


def test_the_same_files_give_the_same_key_and_other_shards_and_attempts_another(upload, logs):
    run = logs, "--job", "shop", "--run-id", "7"
    first = upload(*run)[0]
    os.utime(logs / "console.log", (1, 1))
    assert upload(*run)[0] == first
    second_attempt = upload(*run, "--attempt", 2)[0]
    (logs / "console.log").write_text("another shard\n")
    assert len({first, second_attempt, upload(*run)[0]}) == 3


def test_a_name_fixes_the_key_and_sets_equal_shards_apart(upload, logs, s3):
    keys = [upload(logs, "--run-id", "7", "--name", name)[0] for name in ("a", "b")]
    assert keys == ["uploads/default/7/1-a.tar.gz", "uploads/default/7/1-b.tar.gz"]
    assert len({s3.head_object(Bucket="ci-logs", Key=key)["ETag"] for key in keys}) == 2


def test_names_cannot_reshape_the_key(upload, logs):
    key, _ = upload(logs, "--job", "/../a b", "--run-id", "x/y", "--name", "../z")
    assert key == "uploads/%2E./a b/x%2Fy/1-..%2Fz.tar.gz"


@pytest.mark.parametrize(
    ("bucket", "start"),
    [("s3://ci-logs/", "uploads/default/"), ("ci-logs/own/place", "own/place/default/"), ("ci-logs//", "default/")],
)
def test_the_bucket_may_come_with_a_prefix(upload, logs, bucket, start):
    assert upload(logs, bucket=bucket)[0].startswith(start)


def test_several_paths_keep_the_names_that_tell_them_apart(upload, logs, monkeypatch):
    (logs / "pods" / "console.log").write_text("other\n")
    monkeypatch.chdir(logs)
    reader, writer = os.pipe()
    os.write(writer, b"piped\n")
    os.close(writer)
    with open(reader) as pipe:  # noqa: PTH123 - a descriptor
        monkeypatch.setattr(sys, "stdin", pipe)
        _, files = upload("console.log", "pods/console.log", logs / "console.log", "-")
    assert list(files) == ["cisift.json", "console.log", "pods/console.log", "stdin.log"]
    assert files["stdin.log"] == b"piped\n"


def test_what_is_left_out_of_a_folder_is_named(upload, logs, tmp_path):
    (tmp_path / "private").write_text("not a log")
    (logs / "link.log").symlink_to(tmp_path / "private")
    (logs / ".git").mkdir()
    os.mkfifo(logs / "pipe")
    assert len(upload(logs)[1]) == 3
    assert [line.split(": ")[1] for line in upload.errors.splitlines()] == [
        f"left out {logs / name}" for name in (".git", "link.log", "pipe")
    ]


@pytest.mark.parametrize(
    ("folders", "variable", "taken"),
    [
        ([".", ".github", "docs"], "GITHUB_ACTIONS", ".github"),
        ([".github", ".gitlab", "docs"], "GITLAB_CI", "docs"),
        ([".gitlab"], "CI", ".gitlab"),
        (["logs", ".github"], "CI", "logs"),
    ],
)
def test_the_repositorys_code_owners_go_beside_the_manifest(upload, logs, monkeypatch, folders, variable, taken):
    (logs.parent / ".git").mkdir()
    for folder in folders:
        (logs.parent / folder).mkdir(exist_ok=True)
        (logs.parent / folder / "CODEOWNERS").write_text(folder)
    monkeypatch.chdir(logs / "pods")
    monkeypatch.setenv(variable, "true")
    assert upload(logs)[1]["CODEOWNERS"] == taken.encode()


def test_code_owners_are_found_in_the_cis_workspace_from_outside_it(upload, logs, monkeypatch):
    (logs.parent / "CODEOWNERS").write_text("* @ana")
    monkeypatch.chdir(logs)
    monkeypatch.setenv("GITHUB_WORKSPACE", str(logs.parent))
    assert upload(logs)[1]["CODEOWNERS"] == b"* @ana"


def test_code_owners_are_not_read_through_a_link(upload, logs, monkeypatch):
    (logs.parent / ".git").mkdir()
    (logs.parent / "CODEOWNERS").symlink_to(logs / "console.log")
    monkeypatch.chdir(logs.parent)
    assert "CODEOWNERS" not in upload(logs)[1]


def test_a_run_that_left_no_logs_still_reports_its_outcome(upload, tmp_path):
    assert list(upload(tmp_path, "--outcome", "failed")[1]) == ["cisift.json"]


def test_the_upload_only_policy_is_enough(s3, logs, monkeypatch):
    calls, real = set(), BaseClient._make_api_call
    monkeypatch.setattr(
        BaseClient, "_make_api_call", lambda self, name, rest: calls.add(name) or real(self, name, rest)
    )
    monkeypatch.setenv("CISIFT_BUCKET", "ci-logs")
    assert main(["upload", str(logs)]) == 0
    (logs / "large.bin").write_bytes(random.Random(1).randbytes(9 << 20))
    assert main(["upload", str(logs)]) == 0
    assert calls == {"PutObject", "CreateMultipartUpload", "UploadPart", "CompleteMultipartUpload"}  # s3:PutObject


def test_a_terminal_gets_progress_bars(s3, logs, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    assert main(["upload", str(logs), "--bucket", "ci-logs"]) == 0
    assert "packing" in terminal.getvalue()
    assert "uploading" in terminal.getvalue()


def test_a_dry_run_needs_no_aws(logs, capsys):
    assert main(["upload", str(logs), "--job", "shop", "--dry-run"]) == 0
    assert capsys.readouterr().out == '{"job": "shop"}\nconsole.log\npods/api é.log\n'


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["logs", "gone.log"], "gone.log: no such file"),
        (["empty"], "no files in empty"),
        (["logs", "--attempt", "0"], "--attempt should be a whole number"),
        (["logs", "--outcome", "maybe"], "--outcome should be passed, failed or aborted, not 'maybe'"),
        (["logs", "--finished-at", "noon"], "--finished-at should be a time"),
        (["logs", "--name", "x" * 2000], "more than 1,024 bytes"),
        (["logs", "--bucket", "absent"], "NoSuchBucket"),
        (["logs", "--bucket", "s3://"], "needs a bucket's name"),
    ],
)
def test_bad_usage_is_one_line_and_uploads_nothing(s3, logs, words, message, capsys, monkeypatch):
    monkeypatch.chdir(logs.parent)
    (logs.parent / "empty").mkdir()
    assert main(["upload", "--bucket", "ci-logs", *words]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert s3.list_objects_v2(Bucket="ci-logs")["KeyCount"] == 0
