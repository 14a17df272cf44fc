import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
import yaml

from cisift.cli import main
from cisift.local import EmbeddedStack
from cisift.local.server import LocalServer

RECIPES = Path(__file__).resolve().parents[3] / "docs" / "recipes"
AWKWARD_BRANCH = 'fix/"a"\\$(date),b=c'


def installed(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


@pytest.mark.parametrize(("status", "outcome"), [("Completed", "passed"), ("Failed", "failed"), ("None", "failed")])
def test_the_tekton_script_gives_the_facts(status, outcome, tmp_path, capsys, monkeypatch):
    (step,) = yaml.safe_load((RECIPES / "tekton.yml").read_text())["spec"]["finally"][0]["taskSpec"]["steps"]
    lines = [line for line in step["script"].splitlines() if "pip install" not in line]
    script = "\n".join(lines).replace("/tmp/cisift/bin/cisift", r"printf '%s\n'")
    variables = {each["name"]: "" for each in step["env"]} | {"STATUS": status, "BRANCH": AWKWARD_BRANCH}
    monkeypatch.chdir(tmp_path)
    words = subprocess.check_output(["sh", "-c", script], env=os.environ | variables, text=True).splitlines()
    assert main([*words, "--dry-run"]) == 0
    assert json.loads(capsys.readouterr().out) == {"outcome": outcome, "branch": AWKWARD_BRANCH}


def failing(folder, *programs):
    """An environment in which these programs fail."""
    for name in programs:
        (folder / name).write_text("#!/bin/sh\nexit 1\n")
        (folder / name).chmod(0o755)
    return {"PATH": f"{folder}:{os.environ['PATH']}"}


@pytest.mark.parametrize("recipe", ["gitlab-ci.yml", "tekton.yml", "upload.sh"])
def test_an_upload_that_fails_says_so(recipe, logs, tmp_path):
    text = (RECIPES / recipe).read_text()
    if recipe == "gitlab-ci.yml":
        (text,) = yaml.safe_load(text)[".cisift"]["after_script"]
    elif recipe == "tekton.yml":
        text = yaml.safe_load(text)["spec"]["finally"][0]["taskSpec"]["steps"][0]["script"]
    variables = failing(tmp_path, "python3", "aws") | {
        "STATUS": "Failed",
        "CISIFT_BUCKET": "b",
        "TMPDIR": str(tmp_path),
    }
    command = ["sh", "-c", text, recipe, logs, "shop", "7", "failed"]
    ran = subprocess.run(command, env=variables, cwd=tmp_path, capture_output=True, text=True)
    assert "WARNING: the logs were not uploaded" in ran.stdout + ran.stderr


def test_gitlabs_script_times_out_before_its_job_so_that_the_upload_runs():
    job = yaml.safe_load((RECIPES / "gitlab-ci.yml").read_text())[".cisift"]
    script, after = (int(job["variables"][f"RUNNER_{each}_TIMEOUT"][:-1]) for each in ("SCRIPT", "AFTER_SCRIPT"))
    assert script + after < int(job["timeout"][:-1])


def test_tar_and_the_aws_cli_are_enough(logs):
    installed("aws")
    variables = dict(os.environ, BRANCH=AWKWARD_BRANCH, ATTEMPT="2")
    with EmbeddedStack() as stack, LocalServer(stack) as server:
        variables |= {"AWS_ENDPOINT_URL": server.url, "CISIFT_BUCKET": stack.outputs["BucketName"]}
        command = ["sh", RECIPES / "upload.sh", logs.name, "shop/e2e", "7", "failed"]
        subprocess.run(command, cwd=logs.parent, env=variables, check=True)
        server.settle()
        report = stack.report("uploads/shop/e2e/7/2-logs.tar.gz")
    run = report.run
    assert (run.job, run.id, run.attempt, run.outcome, run.branch) == ("shop/e2e", "7", 2, "failed", AWKWARD_BRANCH)
    assert (run.pull_request, report.coverage.complete) == (None, True)
    assert "price_t" in report.findings[0].title


def test_a_workflows_log_zip_is_read_once_inside_the_upload(tmp_path, capsys):
    lines = [
        "##[group]Run make",
        "##[endgroup]",
        "a.c:1:2: error: no type",
        "##[error]Process completed with exit code 2.",
    ]
    log = "".join(f"2026-11-02T10:00:00.0000000Z {line}\n" for line in lines)
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        archive.writestr("0_test.txt", log)
        archive.writestr("test/1_Run make.txt", log)
    with EmbeddedStack() as stack:
        assert main(["upload", str(tmp_path), "--bucket", stack.outputs["BucketName"]]) == 0
        stack.pump()
        report = stack.report(capsys.readouterr().out.strip().split("/", 3)[3])
    assert (report.run.outcome, report.coverage.records, report.findings[0].incidents) == ("failed", 4, 1)
