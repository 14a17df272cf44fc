"""What a stack of the first release needs of today's template, judged by CloudFormation's rules for replacement."""

import tarfile
from pathlib import Path

import pytest

from cisift.local.template import FUNCTION, Template

RELEASE = Path(__file__).resolve().parents[1] / "sam" / "e816700.tar.xz"
# A change to one of these replaces the resource, or the secret's content.
FIXED = {
    "AWS::S3::Bucket": ["BucketName"],
    "AWS::DynamoDB::Table": ["TableName", "KeySchema", "LocalSecondaryIndexes"],
    "AWS::SecretsManager::Secret": ["Name", "SecretString", "GenerateSecretString"],
    "AWS::SQS::Queue": ["QueueName", "FifoQueue"],
    "AWS::IAM::ManagedPolicy": ["ManagedPolicyName", "Description", "Path"],
    FUNCTION: ["FunctionName", "PackageType"],
}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    path = tmp_path_factory.mktemp("released") / "template.yaml"
    with tarfile.open(RELEASE) as archive:
        path.write_bytes(archive.extractfile("template.yaml").read())
    return path


@pytest.mark.parametrize("parameters", [{}, {"WebhookUrl": "https://h/x", "ExistingBucket": "ci-logs"}])
def test_an_update_replaces_nothing_and_keeps_every_parameter_and_output(released, parameters):
    before, after = Template(parameters, released), Template(parameters)
    for kind, names in FIXED.items():
        assert before.resources(kind)
        for logical_id, old in before.resources(kind).items():
            new = after.resources(kind)[logical_id]
            assert [new.get(name) for name in names] == [old.get(name) for name in names]
    assert before.parameters.items() <= after.parameters.items()
    assert before.outputs.items() <= after.outputs.items()
