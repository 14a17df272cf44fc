"""`cisift upload --wait` and `cisift report`, against a local stack."""

import json
import random

import pytest

from cisift.adapters.stack import Stack
from cisift.local.permissions import Role, grants_in
from cisift.local.template import STACK_ID
from tests.cli.operating.served import FAILED_LOG
from tests.present.reports import report

PASSED_LOG = b"$ make\nFinished: SUCCESS\n"
OTHER_FAILURE = FAILED_LOG.replace(b"parser.c", b"lexer.c").replace(b"unknown type name 'tokn'", b"too few arguments")


@pytest.fixture
def upload(served, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def send(content, job, run_id, *words):
        (tmp_path / "build.log").write_bytes(content)
        return served.run("upload", "build.log", "--job", job, "--run-id", run_id, *words)

    return send


def test_the_gate_stops_only_what_the_change_may_have_broken(upload):
    def gate(content, run_id, *words):
        ran = upload(content, "shop", run_id, *words, "--wait", "--format", "json", "--fail-on", "change")
        return ran.code, json.loads(ran.out)["blame"]

    assert gate(FAILED_LOG, 1, "--pull-request", 4) == (1, "unknown")
    assert gate(PASSED_LOG, 2) == (0, None)
    assert gate(FAILED_LOG, 3) == (1, "change")
    assert gate(FAILED_LOG, 4, "--pull-request", 5) == (0, "default_branch")
    assert gate(OTHER_FAILURE, 5, "--pull-request", 6) == (1, "change")


def test_a_failure_without_a_blame_closes_the_gate(upload, monkeypatch):
    monkeypatch.setattr("cisift.cli.uploading.waiting.wait_for_report", lambda *_: report(outcome="failed"))
    assert upload(FAILED_LOG, "shop", 1, "--fail-on", "change").code == 1


def test_waiting_alone_prints_the_report_and_exits_0(upload):
    ran = upload(FAILED_LOG, "shop", 1, "--wait")
    assert (ran.code, "shop #1 failed" in ran.out, ran.err) == (0, True, "")


@pytest.mark.parametrize("name", ["first", "second"], ids=["new bytes under its name", "another archive"])
@pytest.mark.parametrize("running", [[], ["ParseFunction"]], ids=["not parsed", "not aggregated"])
def test_an_older_report_of_the_run_is_not_taken_for_the_answer(upload, served, monkeypatch, name, running):
    upload(PASSED_LOG, "shop", 1, "--name", "first")
    pump = served.stack.pump
    monkeypatch.setattr(served.stack, "pump", lambda: pump(only=running))
    ran = upload(FAILED_LOG, "shop", 1, "--name", name, "--fail-on", "change", "--timeout", 0)
    assert (ran.code, ran.out) == (2, "")
    assert ran.err == "cisift: uploaded, but no report came within 0 s; raise --timeout, or run 'cisift doctor'\n"


def test_it_waits_through_an_aggregator_that_dies_before_its_report(upload, served, monkeypatch):
    upload(PASSED_LOG, "shop", 1, "--name", "first")
    stack, role = served.stack, served.stack.function("AggregateFunction").role
    writing = {grant for grant in role.grants if grant.action == "s3:PutObject"}
    role.grants -= writing

    def mend(_seconds):
        if not role.grants >= writing:
            role.grants |= writing
            stack.upload("uploads/shop/1/1-second.tar.gz", stack.client("s3").get_object(**second)["Body"].read())
            stack.pump()

    second = {"Bucket": served.outputs["BucketName"], "Key": "uploads/shop/1/1-second.tar.gz"}
    monkeypatch.setattr("cisift.cli.uploading.waiting.sleep", mend)
    run = json.loads(upload(FAILED_LOG, "shop", 1, "--name", "second", "--format", "json").out)["run"]
    assert (run["outcome"], run["archives"]) == ("failed", 2)


def test_a_multipart_upload_is_recognized(upload):
    content = random.Random(1).randbytes(9 << 20)
    assert json.loads(upload(content, "shop", 1, "--format", "json", "--timeout", 60).out)["run"]["id"] == "1"


def test_a_place_that_the_stack_does_not_read_is_refused_at_once(upload, served):
    ran = upload(FAILED_LOG, "shop", 1, "--wait", "--bucket", served.outputs["BucketName"] + "/elsewhere")
    assert (ran.code, "no report will come" in ran.err) == (2, True)


def test_github_gets_annotations_and_a_job_summary(upload, tmp_path, monkeypatch):
    summary = tmp_path / "summary.md"
    summary.write_text("An earlier command's.")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    lines = upload(FAILED_LOG, "shop", 1, "--wait", "--format", "github").out.splitlines()
    assert [line.split()[0] for line in lines] == ["::error", "::notice"]
    assert summary.read_text().startswith("An earlier command's.\n## ❌ shop")

    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "gone" / "summary.md"))
    ran = upload(FAILED_LOG, "shop", 1, "--format", "github", "--fail-on", "change")
    assert (ran.code, "cannot write the job summary" in ran.err) == (1, True)


@pytest.fixture
def team(upload, served):
    upload(PASSED_LOG, "shop/unit", 1)
    upload(FAILED_LOG, "shop/unit", 2, "--pull-request", 17)
    upload(PASSED_LOG, "shop/unit", 2, "--pull-request", 17, "--attempt", 2)
    upload(OTHER_FAILURE, "shop/lint", 3, "--pull-request", 17)
    upload(FAILED_LOG, "shop/unit", 21, "--pull-request", 18)
    upload(FAILED_LOG, "blog", 5, "--pull-request", 17)
    return served


def test_report_finds_a_run_or_says_what_is_missing(team):
    def runs(*words):
        reports = map(json.loads, team.run("report", *words, "--format", "json").out.splitlines())
        return [(each["run"]["job"], each["run"]["id"], each["run"]["attempt"]) for each in reports]

    assert runs("shop/unit") == [("shop/unit", "21", 1)]
    assert runs("shop/unit", 2) == [("shop/unit", "2", 2)]
    assert runs("shop/unit", 2, "--attempt", 1) == [("shop/unit", "2", 1)]
    assert runs("shop/*", "--pull-request", "#17") == [("shop/lint", "3", 1), ("shop/unit", "2", 2)]
    assert team.run("report", "blog", "--format", "html").out.lower().startswith("<!doctype html>")
    comment = team.run("report", "shop/*", "--pull-request", 17, "--format", "markdown").out
    assert comment.startswith("<!-- cisift -->\n\n## ❌ 1 of 2 jobs failed\n")

    for words, said in [
        (["unit"], "did you mean 'shop/unit'?"),
        (["shop/unit", 9], "shop/unit has no run '9'"),
        (["shop/unit", 2, "--attempt", 3], "no report is stored for attempt 3"),
        (["shop/*", "--pull-request", 99], "has a run of pull request 99"),
        (["shop/*", "--pull-request", ""], "needs a number"),
        (["shop/*", 2, "--pull-request", 17], "neither RUN nor --attempt"),
        (["shop/*", "--pull-request", 17, "--format", "html"], "2 jobs match"),
    ]:
        ran = team.run("report", *words)
        assert (ran.code, ran.out, said in ran.err, ran.err.count("\n")) == (2, "", True, 1)


def test_the_two_policies_are_enough_and_reading_needs_only_its_own(upload, served, monkeypatch):
    template, make_client = served.stack.template, Stack.client
    role = Role(template, "")

    def grant(*policies):
        documents = [template.resources("AWS::IAM::ManagedPolicy")[name]["PolicyDocument"] for name in policies]
        role.grants = {each for document in documents for each in grants_in(document)}

    def check(params, model, **_):
        if (service := model.service_model.service_name) == "cloudformation":
            role.require(f"cloudformation:{model.name}", STACK_ID)
        else:
            role.require_call(service, model.name, params)

    def checked_client(stack, service):
        client = make_client(stack, service)
        client.meta.events.register("before-parameter-build", check, unique_id="check")
        return client

    monkeypatch.setattr(Stack, "client", checked_client)
    grant("UploadPolicy", "ReadPolicy")
    assert upload(FAILED_LOG, "shop", 1, "--pull-request", 4, "--wait").code == 0
    grant("ReadPolicy")
    for words in (["report", "shop", 1], ["report", "*", "--pull-request", 4], ["history", "shop"], ["overview"]):
        assert served.run(*words).code == 0
    assert "may not call PutObject" in upload(FAILED_LOG, "shop", 2).err
