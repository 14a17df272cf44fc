import json
from dataclasses import replace

import pytest
from botocore.stub import Stubber

from cisift.adapters.stack import Description, Stack
from cisift.cli.operating.doctor import examine
from cisift.local import EmbeddedStack
from tests.cli.operating.served import FAILED_LOG, HOOK_TOKEN, webhook

CONFIRMED = "arn:aws:sns:us-east-1:123456789012:alarms:1"
EXISTING = {"ExistingBucket": "ci-files", "ExistingBucketPrefix": "artifacts/"}


def test_a_sound_local_stack_takes_a_test_message_only_when_asked(served):
    ran = served.run("doctor")
    assert (ran.code, served.messages) == (0, [])
    assert "problem" not in ran.out

    assert "accepted a test message" in served.run("doctor", "--send-test").out
    assert [b"Test message from the stack cisift" in body for body in served.messages] == [True]


@pytest.mark.parametrize(
    ("secret", "said"),
    [
        ("{}", "holds no webhook"),
        (f'{{"default": "https://chat.example.com/{HOOK_TOKEN}', "not valid JSON"),
        (f'{{"https://chat.example.com/{HOOK_TOKEN}": "slack"}}', "must be a URL, or a map"),
        (f"http://chat.example.com/{HOOK_TOKEN}", "must use https"),
        (f"chat.example.com/{HOOK_TOKEN}", "not a valid https"),
        (f"https://discord.com/api/webhooks/1/{HOOK_TOKEN}", "WebhookKind, to discord"),
        (f"https://team.webhook.office.com/{HOOK_TOKEN}", "create a Workflows webhook"),
        (json.dumps({"a": {"url": "https://x.example", "kind": f"https://x.example/{HOOK_TOKEN}"}}), "kind must be"),
        (json.dumps({"a": {"url": "https://x.example", "kind": "json", "signing_secret": HOOK_TOKEN}}), "base64"),
    ],
)
def test_a_bad_secret_is_explained_but_never_quoted(serve, secret, said):
    ran = serve(secret=secret).run("doctor")
    assert ran.code == 1
    assert said in ran.out
    assert "fix: " in ran.out.partition(said)[2]
    assert HOOK_TOKEN not in ran.out + ran.err


@pytest.mark.parametrize("status", [404, 503])
def test_a_failing_webhook_is_named_by_its_status(serve, status):
    with webhook(status) as hook:
        ran = serve(secret=hook.url).run("doctor", "--send-test")
    assert ran.code == 1
    assert f"HTTP {status}" in ran.out
    assert HOOK_TOKEN not in ran.out + ran.err


def test_a_failure_queue_is_shown_with_a_cause_and_left_as_it_was(serve):
    with webhook(410) as hook:
        served = serve(secret=hook.url)
        served.stack.upload("uploads/job/1/build.log", FAILED_LOG)
        served.stack.pump()
        said = served.run("doctor").out
        hook.status = 200
        assert "1 replayed" in served.run("redrive").out
    assert "1 in the failure queue of post_summary, such as" in said
    assert "HTTP 410" in said
    assert HOOK_TOKEN not in said


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"config": b"notify = 'never'"}, "it is ignored: s3://"),
        (
            {"config": b"[[routes]]\nname = 'platform'"},
            "route 'platform' is in the configuration but not in the secret",
        ),
        ({"parameters": {"KeyPattern": "(?P<team>.*)"}}, "KeyPattern is ignored"),
    ],
)
def test_a_bad_configuration_is_found(serve, options, said):
    served = serve(**options)
    served.upload_unnoticed("uploads/job/1/build.log")
    ran = served.run("doctor")
    assert ran.code == 1
    assert said in ran.out


def test_a_key_pattern_is_shown_at_work(serve):
    served = serve(EXISTING | {"KeyPattern": "(?P<run_id>[^/]+)/(?P<job>.+)[.]tar[.]gz"})
    served.upload_unnoticed("artifacts/77/e2e.tar.gz")
    assert "artifacts/77/e2e.tar.gz is read as job 'e2e', run '77'" in served.run("doctor").out


def test_a_deleted_table_does_not_stop_the_other_checks(served):
    served.stack.client("dynamodb").delete_table(TableName=served.outputs["TableName"])
    said = served.run("doctor").out
    assert "restore what was deleted" in said
    assert "failure queues are empty" in said


class Deployed:
    """moto as a deployed stack. What the embedded stack leaves out is configured here, or stubbed."""

    def __init__(self, embedded, state="Enabled", subscriptions=(CONFIRMED,), executions=1000):
        self.stack = Stack("cisift")
        self.stack.description = Description("UPDATE_COMPLETE", embedded.outputs, embedded.parameters)
        self.s3 = embedded.client("s3")
        self.bucket = embedded.outputs["UploadBucketName"]
        embedded.upload(embedded.outputs["UploadPrefix"] + "job/1/build.log", FAILED_LOG)
        functions, topics = Stubber(self.stack.client("lambda")), Stubber(self.stack.client("sns"))
        for _ in range(2):
            mappings = [{"State": state, "UUID": "0" * 36}] if state else []
            functions.add_response("list_event_source_mappings", {"EventSourceMappings": mappings})
        functions.add_response("get_account_settings", {"AccountLimit": {"UnreservedConcurrentExecutions": executions}})
        listed = [{"SubscriptionArn": arn} for arn in subscriptions]
        topics.add_response("list_subscriptions_by_topic", {"Subscriptions": listed})
        functions.activate()
        topics.activate()
        trigger = {"LambdaFunctionArn": embedded.function("ParseFunction").arn, "Events": ["s3:ObjectCreated:*"]}
        self.notifications = {"LambdaFunctionConfigurations": [trigger], "EventBridgeConfiguration": {}}
        self.answer("GetBucketNotificationConfiguration", self.notifications)  # moto forgets EventBridge
        self.encrypt({"SSEAlgorithm": "AES256"})

    def answer(self, call, fields):
        self.stack.client("s3").meta.events.register(f"after-call.s3.{call}", lambda parsed, **_: parsed.update(fields))

    def encrypt(self, default):
        rules = {"Rules": [{"ApplyServerSideEncryptionByDefault": default}]}
        self.s3.put_bucket_encryption(Bucket=self.bucket, ServerSideEncryptionConfiguration=rules)

    def complaints(self):
        found = [diagnosis for _, diagnosis in examine(self.stack) if diagnosis.level != "ok"]
        assert all(diagnosis.fix for diagnosis in found)
        return [f"{diagnosis.level}: {diagnosis.text}" for diagnosis in found]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({}, None),
        ({"state": "Disabled"}, "problem: aggregate_findings is switched off from its queue"),
        ({"state": None}, "problem: aggregate_findings is not connected to its queue"),
        ({"subscriptions": ["PendingConfirmation"]}, "warning: their subscription is not confirmed"),
        ({"subscriptions": []}, "warning: nobody is told of them"),
        ({"executions": 10}, "warning: the account runs at most 10 functions at once, so bursts can delay messages"),
    ],
)
def test_a_deployed_stacks_consumers_and_alarms(options, complaint):
    with EmbeddedStack() as embedded:
        assert next(iter(Deployed(embedded, **options).complaints()), None) == complaint


@pytest.mark.parametrize(
    ("parameters", "complaint"),
    [({}, "the bucket no longer notifies parse_archive"), (EXISTING, "ci-files does not send events to EventBridge")],
)
def test_a_bucket_that_sends_no_events(parameters, complaint):
    with EmbeddedStack(parameters) as embedded:
        deployed = Deployed(embedded)
        deployed.notifications.clear()
        assert deployed.complaints() == [f"problem: {complaint}"]


def test_a_failure_queue_is_peeked_at_with_a_long_poll():
    with EmbeddedStack() as embedded:
        deployed, waits = Deployed(embedded), []
        embedded.client("sqs").send_message(QueueUrl=embedded.outputs["PostFailureQueueUrl"], MessageBody="{}")
        deployed.stack.client("sqs").meta.events.register(
            "before-parameter-build.sqs.ReceiveMessage", lambda params, **_: waits.append(params["WaitTimeSeconds"])
        )
        assert (deployed.complaints(), waits) == (["problem: 1 in the failure queue of post_summary"], [2])


def test_advice_changes_one_parameter_and_never_asks_for_the_webhook_again():
    with EmbeddedStack() as embedded:
        fixes = [diagnosis.fix for _, diagnosis in examine(Deployed(embedded, subscriptions=[]).stack) if diagnosis.fix]
    words = "--stack-name cisift --region us-east-1 --parameter-overrides AlarmEmail=ADDRESS --save-params"
    assert fixes == [f"run: make deploy ARGS='{words}'"]


@pytest.mark.parametrize(("given", "is_granted"), [("key/1", True), ("alias/logs", False), (None, False)])
def test_an_existing_buckets_key_must_be_granted(given, is_granted):
    key = "arn:aws:kms:us-east-1:123456789012:key/1"
    with EmbeddedStack(
        EXISTING | {"ExistingBucketKmsKeyArn": key.replace("key/1", given) if given else ""}
    ) as embedded:
        deployed = Deployed(embedded)
        deployed.encrypt({"SSEAlgorithm": "aws:kms", "KMSMasterKeyID": key})
        complaint = "problem: ci-files is encrypted with a key that parse_archive may not use"
        assert deployed.complaints() == ([] if is_granted else [complaint])


def test_an_existing_bucket_in_another_region():
    with EmbeddedStack(EXISTING) as embedded:
        deployed = Deployed(embedded)
        deployed.answer("HeadBucket", {"BucketRegion": "eu-west-1"})
        assert deployed.complaints() == ["problem: ci-files is in eu-west-1, and its events stay there"]


@pytest.mark.parametrize(
    ("status", "level"),
    [("ROLLBACK_COMPLETE", "problem"), ("UPDATE_FAILED", "problem"), ("UPDATE_ROLLBACK_COMPLETE", "warning")],
)
def test_a_deployment_that_went_wrong(served, status, level):
    served.remote.description = replace(served.remote.description, status=status)
    _, diagnosis = next(examine(served.remote))
    assert diagnosis.level == level
    assert "describe-stack-events" in diagnosis.fix
