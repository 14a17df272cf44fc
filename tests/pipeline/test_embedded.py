"""The real handlers on moto, wired and permitted by the template."""

import json
import os
import tarfile
from unittest.mock import patch

import pytest

from cisift.adapters import webhook
from cisift.adapters.objects import S3Objects
from cisift.adapters.table import DynamoTable
from cisift.local import EmbeddedStack
from cisift.local.template import default_path
from cisift.pipeline.events import backfill_event
from cisift.pipeline.history import HistoryStore
from cisift.present import chat
from tests.pipeline import scenarios, schedules
from tests.pipeline.world import junit


def test_the_three_sample_logs_in_one_archive_give_one_useful_slack_message(shared, tmp_path):
    with tarfile.open(tmp_path / "logs.tar.gz", "w:gz", compresslevel=1) as archive:
        for log in sorted((shared / "samples").glob("*.log")):
            archive.add(log, log.name)
    with EmbeddedStack() as stack:
        stack.upload("uploads/maas/e2e/41/logs.tar.gz", tmp_path / "logs.tar.gz", {"outcome": "failed"})
        stack.pump()
        report = stack.report("uploads/maas/e2e/41/logs.tar.gz")
        assert stack.failures() == []
    assert (report.coverage.complete, report.coverage.records, report.coverage.errors) == (True, 16_854, 609)
    [post] = stack.posts
    text = chat.plain_text("slack", post.body)
    for expected in ("maas/e2e #41 failed", "ExternalModel", "AuthPolicy", "Folded", "3 of 3 files", "Full report"):
        assert expected in text
    assert "Reconciler error" not in [finding.title for finding in report.findings]


def test_every_call_is_granted_and_every_grant_is_used():
    """The stack denies any call that the function's role lacks, so a clean run shows the first half."""
    with EmbeddedStack({"ExistingBucket": "ci-logs", "ExistingBucketPrefix": "artifacts/"}) as stack:
        s3, bucket = stack.client("s3"), stack.outputs["BucketName"]
        routes = json.dumps({"one": stack.receiver_url, "two": stack.receiver_url})
        stack.client("secretsmanager").put_secret_value(SecretId=stack.outputs["WebhookSecretArn"], SecretString=routes)
        s3.put_object(Bucket=bucket, Key="uploads/shop/1/a.xml", Body=junit("test_pay"))
        stack.upload("artifacts/shop/1/b c+d%é.xml", junit("test_cart"))
        stack.upload("artifacts/shop/2/a.xml", junit("test_cart"))
        stack.upload("elsewhere/shop/3/a.xml", junit())
        with patch.object(webhook, "post", side_effect=[chat.RetryLater(), chat.Refused(410), None]):
            stack.pump()
        assert stack.report("artifacts/shop/1/b c+d%é.xml").tests.failed == 2
        assert stack.report("elsewhere/shop/3/a.xml") is None
        assert stack.invoke("ParseFunction", backfill_event("ci-logs", "artifacts/gone.log"))["skipped"] == 1
        stack.invoke("AggregateFunction", {"time": "2020-01-06T09:00:00Z"})
        stack.invoke_async("ParseFunction", {"not": "an event"})
        garbage = {"MessageBody": "{}", "MessageGroupId": "g", "MessageDeduplicationId": "d"}
        stack.client("sqs").send_message(QueueUrl=stack.outputs["AggregateQueueUrl"], **garbage)
        stack.pump()

        unknown_event, bad_pointer, refusal = stack.failures()
        assert "not an event" in unknown_event
        assert "ValidationError" in bad_pointer
        assert "HTTP 410" in refusal
        assert not [record for record in stack.logs if "AccessDenied" in str(record)]
        assert [each.role.grants - each.role.used for each in stack.functions] == [set()] * 3


@pytest.mark.parametrize(
    ("right", "wrong", "symptom"),
    [
        ("Resource: !Sub ${Bucket.Arn}/reports/*", "Resource: !Sub ${Bucket.Arn}/report/*", "does not grant"),
        ("KEY_PATTERN: !Ref KeyPattern", "AGGREGATE_QUEUE_URL: ''", "AGGREGATE_QUEUE_URL is not set"),
        ("CodeUri: functions/post_summary", "CodeUri: functions/post", "does not exist"),
        ("Value: uploads/}", "Value: upload/}", None),
    ],
)
def test_a_mistake_in_the_template_fails_locally(tmp_path, right, wrong, symptom):
    text = default_path().read_text()
    assert text.count(right) == 1
    (tmp_path / "template.yaml").write_text(text.replace(right, wrong))
    (tmp_path / "functions").symlink_to(default_path().parent / "functions")
    with EmbeddedStack(template=tmp_path / "template.yaml") as stack:
        stack.upload("uploads/shop/1/a.xml", junit("test_pay"))
        stack.pump()
        assert stack.posts == []
        assert symptom is None or symptom in stack.failures()[0]


def test_the_users_aws_settings_are_ignored_and_restored(monkeypatch, capfd):
    settings = {
        "AWS_PROFILE": "production",
        "AWS_ENDPOINT_URL": "not a url",
        "AWS_REGION": "eu-west-1",
        "AWS_SAM_LOCAL": "true",
        "POWERTOOLS_DEV": "1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    before = dict(os.environ)
    with EmbeddedStack() as stack:
        stack.upload("uploads/shop/1/a.xml", junit())
        stack.pump()
        assert len(stack.posts) == 1
    assert dict(os.environ) == before
    assert capfd.readouterr() == ("", "")
    with pytest.raises(RuntimeError, match="not open"):
        stack.invoke("ParseFunction", {})


def test_an_event_that_is_taken_is_not_delivered():
    with EmbeddedStack() as stack:
        stack.upload("uploads/shop/1/a.xml", junit())
        for name in ("ParseFunction", "AggregateFunction", "PostFunction"):
            event = stack.take(name)
            stack.pump()
            assert (stack.take(name), stack.posts) == (None, [])
            stack.invoke(name, event)
        assert len(stack.posts) == 1


def test_the_fakes_leave_the_same_facts_as_moto():
    steps = next(
        steps for steps in map(scenarios.scenario, range(99)) if scenarios.replaces_an_archive(steps) and len(steps) < 7
    )
    with EmbeddedStack() as stack:
        for step in steps:
            stack.upload(f"uploads/{step.key}", step.content, {name: str(value) for name, value in step.facts.items()})
            stack.pump(only=["ParseFunction", "AggregateFunction"])
        history = HistoryStore(DynamoTable(stack.client("dynamodb"), stack.outputs["TableName"]))
        on_moto = scenarios.facts_of(history, S3Objects(stack.client("s3"), stack.outputs["BucketName"]).read)

    def timeless(facts):
        return {run: fact | {"at": None, "order": None} for run, fact in facts.items()}

    assert len(on_moto) > 1
    assert timeless(on_moto) == timeless(schedules.run_in_order(steps))
