"""What template.yaml must keep true, and that no run on moto would show."""

import re
import tomllib

import pytest

from cisift.local.function import Function
from cisift.local.template import FUNCTION, Template
from cisift.model.errors import UsageError
from cisift.pipeline import storage
from cisift.pipeline.outbox import LEASE_SECONDS
from cisift.present.chat import KINDS

EVERYTHING_ON = {
    "ExistingBucket": "ci-logs",
    "ExistingBucketPrefix": "test-artifacts/",
    "ExistingBucketKmsKeyArn": "arn:aws:kms:us-east-1:123456789012:key/1",
    "ExistingSecretArn": "arn:aws:secretsmanager:us-east-1:123456789012:secret:hook-AbCdEf",
    "AlarmEmail": "ci@example.com",
    "RetentionDays": "7",
    "Architecture": "x86_64",
    "BucketName": "shop-cisift",
}


@pytest.fixture(scope="module", params=[{}, EVERYTHING_ON], ids=["defaults", "everything on"])
def template(request):
    return Template(request.param)


def functions(template):
    return [Function(template, name, print) for name in template.resources(FUNCTION)]


def statements_of(template, policy):
    return template.resources("AWS::IAM::ManagedPolicy")[policy]["PolicyDocument"]["Statement"]


def queues_by_arn(template):
    return {template.arn(name): queue for name, queue in template.resources("AWS::SQS::Queue").items()}


def failure_queues(template):
    parse = template.resources(FUNCTION)["ParseFunction"]["EventInvokeConfig"]["DestinationConfig"]["OnFailure"]
    sources = [
        queues_by_arn(template)[each["Queue"]] for function in functions(template) for each in function.triggers("SQS")
    ]
    return [parse["Destination"], *(queue["RedrivePolicy"]["deadLetterTargetArn"] for queue in sources)]


def test_three_functions_share_one_layer_and_one_log_group(template):
    [layer] = template.resources("AWS::Serverless::LayerVersion")
    [group] = template.resources("AWS::Logs::LogGroup").values()
    assert group["RetentionInDays"] == "30"
    assert len(functions(template)) == 3
    for function in template.resources(FUNCTION).values():
        assert function["Runtime"] == "python3.13"
        assert function["Layers"] == [template.arn(layer)]
        assert function["Architectures"] == [template.parameters["Architecture"]]
        assert function["LoggingConfig"]["LogGroup"] == group["LogGroupName"]
        assert "AWS_ENDPOINT_URL" not in function["Environment"]["Variables"]  # a blank one would hide an emulator's


def test_no_role_has_a_wildcard_action_or_resource_or_a_managed_policy(template):
    assert not any("ManagedPolicyArns" in role for role in template.resources("AWS::IAM::Role").values())
    for function in functions(template):
        assert function.role.grants
        for grant in function.role.grants:
            assert "*" not in grant.action
            assert grant.resource.startswith("arn:aws:")
            assert "*" not in grant.resource.removesuffix("/*").removesuffix(":*")
            assert grant.resource != f"{template.arn('Bucket')}/*"


def test_only_parse_archive_reads_uploads_and_only_post_summary_the_secret(template):
    def holders(word):
        return {
            each.logical_id for each in functions(template) if any(word in grant.resource for grant in each.role.grants)
        }

    assert holders("/uploads/") == {"ParseFunction"}
    assert holders(template.outputs["WebhookSecretArn"]) == {"PostFunction"}


def test_the_upload_policy_can_only_upload(template):
    statement, *on_the_key = statements_of(template, "UploadPolicy")
    assert statement["Action"] == ["s3:PutObject", "s3:AbortMultipartUpload"]
    assert statement["Resource"] == "arn:aws:s3:::{UploadBucketName}/{UploadPrefix}*".format(**template.outputs)
    key = template.parameters["ExistingBucketKmsKeyArn"]
    expected = [(["kms:GenerateDataKey", "kms:Decrypt"], key)] if key else []
    assert [(each["Action"], each["Resource"]) for each in on_the_key] == expected


def test_the_read_policy_writes_nothing_and_reads_neither_uploads_nor_the_secret(template):
    granted = repr(statements_of(template, "ReadPolicy"))
    verbs = set(re.findall(r"'[a-z0-9]+:([A-Z][a-z]+)[A-Za-z]*'", granted))
    assert verbs == {"Describe", "Get", "Batch", "List", "Query"}
    assert not re.search("BatchWrite|uploads/|results/|messages/|secretsmanager", granted)


def test_the_bucket_keeps_its_generated_name_unless_it_is_given_one(template):
    assert template.outputs["BucketName"] == (template.parameters["BucketName"] or "cisift-123456789012-000000000000")


def test_the_table_needs_no_kms_key_which_a_fresh_account_may_not_have_yet(template):
    assert "SSESpecification" not in template.resources("AWS::DynamoDB::Table")["Table"]


def test_without_a_prefix_the_rule_has_no_condition_on_the_key():
    [rule] = Template({"ExistingBucket": "ci-logs"}).resources("AWS::Events::Rule").values()
    assert rule["EventPattern"]["detail"] == {"bucket": {"name": ["ci-logs"]}}


def test_the_bucket_is_private_encrypted_tls_only_and_expires_all_but_the_configuration(template):
    bucket = template.resources("AWS::S3::Bucket")["Bucket"]
    assert list(bucket["PublicAccessBlockConfiguration"].values()) == [True] * 4
    assert bucket["BucketEncryption"]["ServerSideEncryptionConfiguration"]
    [denial] = template.resources("AWS::S3::BucketPolicy")["BucketPolicy"]["PolicyDocument"]["Statement"]
    assert (denial["Effect"], denial["Condition"]) == ("Deny", {"Bool": {"aws:SecureTransport": "false"}})
    assert denial["Resource"] == [template.arn("Bucket"), template.arn("Bucket") + "/*"]
    days = {
        rule["Prefix"]: rule["ExpirationInDays"]
        for rule in bucket["LifecycleConfiguration"]["Rules"]
        if "Prefix" in rule
    }
    keys = (
        storage.UPLOAD_PREFIX,
        storage.results_prefix("a", "b"),
        storage.report_key("a", "b", 1, "html"),
        storage.message_key(b""),
    )
    assert set(days) == {key.partition("/")[0] + "/" for key in keys}
    assert days["reports/"] == days["results/"] == template.parameters["RetentionDays"]


def test_data_outlives_the_stack_but_not_a_failed_first_deployment(template):
    for name in ("Bucket", "Table"):
        resource = template.document["Resources"][name]
        assert (resource["DeletionPolicy"], resource["UpdateReplacePolicy"]) == ("RetainExceptOnCreate", "Retain")
    table = template.resources("AWS::DynamoDB::Table")["Table"]
    assert table["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]
    assert table["TimeToLiveSpecification"] == {"AttributeName": "expires_at", "Enabled": True}


def test_every_hop_retries_patiently_and_then_keeps_the_message(template):
    queues = queues_by_arn(template)
    assert all(queue["SqsManagedSseEnabled"] for queue in queues.values())
    assert [queues[arn]["MessageRetentionPeriod"] for arn in failure_queues(template)] == [14 * 86_400] * 3
    for function in functions(template):
        for trigger in function.triggers("SQS"):
            queue = queues[trigger["Queue"]]
            assert trigger["FunctionResponseTypes"] == ["ReportBatchItemFailures"]
            assert queue["VisibilityTimeout"] >= 6 * function.properties["Timeout"]
            assert queue["RedrivePolicy"]["maxReceiveCount"] >= 5
            assert queue["MessageRetentionPeriod"] < 14 * 86_400
            assert queue.get("FifoQueue") == queues[queue["RedrivePolicy"]["deadLetterTargetArn"]].get("FifoQueue")


def test_every_failure_queue_and_every_queues_age_has_an_alarm(template):
    alarms = template.resources("AWS::CloudWatch::Alarm").values()
    assert all(alarm["AlarmActions"] == [template.outputs["AlarmTopicArn"]] for alarm in alarms)
    watched = {alarm["Dimensions"][0]["Value"]: alarm["MetricName"] for alarm in alarms}
    for arn in queues_by_arn(template):
        metric = "NumberOfMessagesVisible" if arn in failure_queues(template) else "AgeOfOldestMessage"
        assert watched[arn.rpartition(":")[2]] == f"Approximate{metric}"
    assert bool(template.resources("AWS::SNS::Subscription")) == bool(template.parameters["AlarmEmail"])


def test_the_template_agrees_with_the_code(template):
    stated = template.resources(FUNCTION)
    assert stated["PostFunction"]["Timeout"] < LEASE_SECONDS
    assert stated["ParseFunction"]["Environment"]["Variables"]["BUCKET_NAME"] == template.outputs["BucketName"]
    assert template.document["Parameters"]["WebhookKind"]["AllowedValues"] == list(KINDS)


@pytest.mark.parametrize(("url", "stored"), [("", "{}"), ("none", "{}"), ("https://h/x", "https://h/x")])
def test_the_webhook_url_goes_only_into_the_secret(url, stored):
    template = Template({"WebhookUrl": url})
    assert template.document["Parameters"]["WebhookUrl"]["NoEcho"]
    assert template.resources("AWS::SecretsManager::Secret")["WebhookSecret"]["SecretString"] == stored
    assert "https://h/x" not in repr((template.resources(FUNCTION), template.outputs))


@pytest.mark.parametrize(
    "parameters",
    [{"WebhookUrl": "http://h/x"}, {"ExistingBucketPrefix": "a*"}, {"WebhookKind": "irc"}, {"Colour": "red"}],
)
def test_a_bad_parameter_is_refused_by_name(parameters):
    with pytest.raises(UsageError, match=next(iter(parameters))):
        Template(parameters)


def test_the_wheel_carries_the_template_and_every_handler(template):
    project = tomllib.loads((template.folder / "pyproject.toml").read_text())
    included = project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    for path in (
        "template.yaml",
        *(each["CodeUri"].partition("/")[0] for each in template.resources(FUNCTION).values()),
    ):
        assert included[path] == f"cisift/local/bundled/{path}"
