"""Creates in moto the buckets, tables, queues and secrets that the template declares."""

from collections.abc import Callable
from typing import Any

import orjson

from cisift.local.template import Template

_TABLE_PROPERTIES = ("KeySchema", "AttributeDefinitions", "LocalSecondaryIndexes", "BillingMode")
_QUEUE_ATTRIBUTES = ("FifoQueue", "DelaySeconds", "VisibilityTimeout", "MessageRetentionPeriod", "RedrivePolicy")


def create_resources(template: Template, client: Callable[[str], Any], secret: str | None) -> None:
    """`secret` takes the place of the value that the template gives the webhook's."""
    for logical_id in template.resources("AWS::S3::Bucket"):
        client("s3").create_bucket(Bucket=template.name(logical_id))
    if existing := template.parameters["ExistingBucket"]:
        client("s3").create_bucket(Bucket=existing)

    for logical_id, properties in template.resources("AWS::DynamoDB::Table").items():
        shape = {name: properties[name] for name in _TABLE_PROPERTIES}
        client("dynamodb").create_table(TableName=template.name(logical_id), **shape)

    queues = template.resources("AWS::SQS::Queue")
    for logical_id in sorted(queues, key=lambda each: "RedrivePolicy" in queues[each]):  # failure queues first
        stated = {name: queues[logical_id][name] for name in _QUEUE_ATTRIBUTES if name in queues[logical_id]}
        attributes = {name: orjson.dumps(value).decode() for name, value in stated.items()}
        client("sqs").create_queue(QueueName=template.name(logical_id), Attributes=attributes)

    for logical_id, properties in template.resources("AWS::SecretsManager::Secret").items():
        if "GenerateSecretString" in properties:
            value = client("secretsmanager").get_random_password(**properties["GenerateSecretString"])["RandomPassword"]
        else:
            value = properties["SecretString"] if secret is None else secret
        client("secretsmanager").create_secret(Name=template.name(logical_id), SecretString=value)
