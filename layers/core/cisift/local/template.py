"""Reads template.yaml as CloudFormation would, for given parameters. What it does not know is an error."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from uuid import UUID

import yaml

from cisift.model.errors import UsageError

STACK_NAME = "cisift"
ACCOUNT = "123456789012"
REGION = "us-east-1"
STACK_ID = f"arn:aws:cloudformation:{REGION}:{ACCOUNT}:stack/{STACK_NAME}/{UUID(int=0)}"
FUNCTION = "AWS::Serverless::Function"
FUNCTION_URL = "https://function-url.invalid/"  # until a server gives it an address

_NO_VALUE = object()
_PSEUDO_PARAMETERS = {
    "AWS::AccountId": ACCOUNT,
    "AWS::NoValue": _NO_VALUE,
    "AWS::Partition": "aws",
    "AWS::Region": REGION,
    "AWS::StackId": STACK_ID,
    "AWS::StackName": STACK_NAME,
}
_ARNS = {
    "AWS::DynamoDB::Table": "dynamodb:{place}:table/{name}",
    "AWS::Events::Rule": "events:{place}:rule/{name}",
    "AWS::IAM::ManagedPolicy": f"iam::{ACCOUNT}:policy/{{name}}",
    "AWS::IAM::Role": f"iam::{ACCOUNT}:role/{{name}}",
    "AWS::Logs::LogGroup": "logs:{place}:log-group:{name}:*",
    "AWS::S3::Bucket": "s3:::{name}",
    "AWS::SNS::Topic": "sns:{place}:{name}",
    "AWS::SQS::Queue": "sqs:{place}:{name}",
    "AWS::SecretsManager::Secret": "secretsmanager:{place}:secret:{name}",
    "AWS::Serverless::LayerVersion": "lambda:{place}:layer:{name}:1",
    FUNCTION: "lambda:{place}:function:{name}",
}
_REFERRED_TO_BY_ARN = ("ManagedPolicy", "Topic", "Secret", "LayerVersion")


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    pass


def _short_form(loader: yaml.SafeLoader, tag: str, node: yaml.Node) -> dict[str, Any]:
    name = tag if tag == "Ref" else f"Fn::{tag}"
    if isinstance(node, yaml.SequenceNode):
        return {name: loader.construct_sequence(node, deep=True)}
    return {name: node.value}


_Loader.add_multi_constructor("!", _short_form)


def default_path() -> Path:
    """That of the checkout that this package is run from, or else the copy that the wheel carries."""
    package = Path(__file__).resolve().parents[1]
    in_checkout = package.parts[-3:-1] == ("layers", "core")
    return (package.parents[2] if in_checkout else package / "local" / "bundled") / "template.yaml"


class Template:
    def __init__(self, parameters: Mapping[str, str] | None = None, path: Path | None = None) -> None:
        path = path or default_path()
        self.folder = path.parent
        self.document: dict[str, Any] = yaml.load(path.read_bytes(), _Loader)
        self.parameters = _checked(self.document["Parameters"], parameters or {})
        self._declared = {name: entry for name, entry in self.document["Resources"].items() if self._exists(entry)}
        self._properties = {name: self._resolved_properties(entry) for name, entry in self._declared.items()}
        self.outputs: dict[str, str] = {
            name: self._resolve(entry["Value"]) for name, entry in self.document["Outputs"].items()
        }

    def resources(self, kind: str) -> dict[str, dict[str, Any]]:
        """The properties of each resource of a type, by logical id."""
        return {name: self._properties[name] for name, entry in self._declared.items() if entry["Type"] == kind}

    def name(self, logical_id: str) -> str:
        properties = self._entry(logical_id).get("Properties", {})
        if stated := properties.get("BucketName") or properties.get("LogGroupName"):
            return str(self._resolve(stated))
        return f"{STACK_NAME}-{logical_id}" + (".fifo" if properties.get("FifoQueue") else "")

    def arn(self, logical_id: str) -> str:
        pattern = _ARNS[self._entry(logical_id)["Type"]]
        return "arn:aws:" + pattern.format(place=f"{REGION}:{ACCOUNT}", name=self.name(logical_id))

    def _entry(self, logical_id: str) -> Any:
        if logical_id not in self._declared:
            raise UsageError(f"template.yaml refers to {logical_id}, which it does not create")
        return self._declared[logical_id]

    def _exists(self, entry: Mapping[str, Any]) -> bool:
        return "Condition" not in entry or self._holds(entry["Condition"])

    def _holds(self, condition: str) -> bool:
        return bool(self._resolve(self.document["Conditions"][condition]))

    def _resolved_properties(self, entry: Mapping[str, Any]) -> Any:
        shared = self.document["Globals"]["Function"] if entry["Type"] == FUNCTION else {}
        return _overlaid(self._resolve(shared), self._resolve(entry.get("Properties", {})))

    def _resolve(self, value: Any) -> Any:
        if isinstance(value, list):
            return [each for each in map(self._resolve, value) if each is not _NO_VALUE]
        if not isinstance(value, dict):
            return value
        if len(value) == 1 and re.match("Ref$|Fn::", name := next(iter(value))):
            return self._call(name.removeprefix("Fn::"), value[name])
        return {key: each for key, inner in value.items() if (each := self._resolve(inner)) is not _NO_VALUE}

    def _call(self, function: str, argument: Any) -> Any:
        if function == "If":
            return self._resolve(argument[1] if self._holds(argument[0]) else argument[2])
        match function, self._resolve(argument):
            case (("Ref" | "GetAtt"), str(name)):
                return self._look_up(name)
            case "Sub", str(text):
                return self._substitute(text, {})
            case "Sub", [text, variables]:
                return self._substitute(text, variables)
            case "Select", [position, choices]:
                return choices[position]
            case "Split", [separator, text]:
                return text.split(separator)
            case "Equals", [one, other]:
                return one == other
            case "Not", [condition]:
                return not condition
            case "Or", conditions:
                return any(conditions)
        raise UsageError(f"the embedded stack does not understand this use of !{function} in template.yaml")

    def _substitute(self, text: str, variables: Mapping[str, str]) -> str:
        return re.sub(r"\$\{([^}]+)\}", lambda found: variables.get(found[1]) or self._look_up(found[1]), text)

    def _look_up(self, name: str) -> Any:
        if name in (known := self.parameters | _PSEUDO_PARAMETERS):
            return known[name]
        logical_id, _, attribute = name.partition(".")
        kind = self._entry(logical_id)["Type"].rpartition("::")[2]
        if attribute == "Arn" or (not attribute and kind in _REFERRED_TO_BY_ARN):
            return self.arn(logical_id)
        if attribute == "FunctionUrl":
            return FUNCTION_URL
        if attribute not in ("", f"{kind}Name"):
            raise UsageError(f"the embedded stack does not know {name} in template.yaml")
        return queue_url(self.arn(logical_id)) if kind == "Queue" and not attribute else self.name(logical_id)


def queue_url(arn: str) -> str:
    return f"https://sqs.{REGION}.amazonaws.com/{ACCOUNT}/{arn.rpartition(':')[2]}"


def _checked(declared: Mapping[str, Any], given: Mapping[str, str]) -> dict[str, str]:
    if unknown := sorted(given.keys() - declared.keys()):
        raise UsageError(f"template.yaml has no parameter {unknown[0]}")
    values = {name: str(given.get(name, entry["Default"])) for name, entry in declared.items()}
    for name, value in values.items():
        allowed = [str(each) for each in declared[name].get("AllowedValues", [value])]
        if value not in allowed or not re.fullmatch(declared[name].get("AllowedPattern", ".*"), value):
            rule = declared[name].get("ConstraintDescription") or f"must be one of {', '.join(allowed)}"
            raise UsageError(f"the parameter {name} {rule}")
    return values


def _overlaid(under: Any, over: Any) -> Any:
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {key: _overlaid(under.get(key), value) for key, value in over.items()}
    return over
