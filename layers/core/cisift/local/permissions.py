"""Holds each function's AWS calls against its role, since moto would allow them all."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from botocore.exceptions import ClientError

from cisift.local.template import ACCOUNT, REGION, Template

_S3_ACTIONS = {"HeadObject": "GetObject", "ListObjectsV2": "ListBucket"}


@dataclass(frozen=True, slots=True)
class Grant:
    action: str
    resource: str  # may hold wildcards


class Role:
    def __init__(self, template: Template, arn: str) -> None:
        self.grants = set(_grants(template, arn))
        self.used: set[Grant] = set()

    def require(self, action: str, resource: str) -> None:
        matching = {each for each in self.grants if each.action == action and fnmatchcase(resource, each.resource)}
        if not matching:
            message = f"template.yaml does not grant this function {action} on {resource}"
            raise ClientError({"Error": {"Code": "AccessDenied", "Message": message}}, action.partition(":")[2])
        self.used |= matching

    def require_call(self, service: str, operation: str, parameters: Mapping[str, Any]) -> None:
        action = _S3_ACTIONS.get(operation, operation) if service == "s3" else operation
        for resource in _resources(service, parameters):
            self.require(f"{service}:{action}", resource)
            if action == "PutObject" and "IfMatch" in parameters:
                self.require("s3:GetObject", resource)


def _grants(template: Template, role_arn: str) -> Iterator[Grant]:
    for logical_id, role in template.resources("AWS::IAM::Role").items():
        if template.arn(logical_id) != role_arn:
            continue
        separate = template.resources("AWS::IAM::Policy").values()
        for policy in (*role["Policies"], *(each for each in separate if template.name(logical_id) in each["Roles"])):
            yield from grants_in(policy["PolicyDocument"])


def grants_in(document: Mapping[str, Any]) -> Iterator[Grant]:
    for statement in document["Statement"]:
        if statement["Effect"] == "Allow":
            actions, resources = _listed(statement["Action"]), _listed(statement["Resource"])
            yield from (Grant(action, resource) for action in actions for resource in resources)


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def _resources(service: str, parameters: Mapping[str, Any]) -> list[str]:
    if service == "s3":
        return ["arn:aws:s3:::" + "/".join(parameters[name] for name in ("Bucket", "Key") if name in parameters)]
    if service == "sqs":
        return [f"arn:aws:sqs:{REGION}:{ACCOUNT}:{parameters['QueueUrl'].rpartition('/')[2]}"]
    if service == "dynamodb":
        index = f"/index/{parameters['IndexName']}" if "IndexName" in parameters else ""
        tables = parameters.get("RequestItems") or [parameters["TableName"]]
        return [f"arn:aws:dynamodb:{REGION}:{ACCOUNT}:table/{table}{index}" for table in tables]
    return [parameters.get("SecretId", "*")]
