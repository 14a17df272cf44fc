"""The three failure queues, and how a message of each is sent on its way again."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import orjson

from cisift.adapters.stack import Stack

Message = dict[str, Any]  # as ReceiveMessage gives it


@dataclass(frozen=True)
class FailureQueue:
    function: str
    output: str  # the stack's output that holds its URL
    work: Callable[[Message], str | None]  # what to send again; None if the message is not one of ours
    resend: Callable[[Stack, str, Message], None]


def waiting(stack: Stack, output: str) -> int:
    """About how many messages a queue holds, in flight and delayed ones too."""
    names = [f"ApproximateNumberOfMessages{kind}" for kind in ("", "NotVisible", "Delayed")]
    counts = stack.client("sqs").get_queue_attributes(QueueUrl=stack.output(output), AttributeNames=names)
    return sum(int(counts["Attributes"].get(name, 0)) for name in names)


def poll_seconds(stack: Stack) -> int:
    """Without a wait, SQS asks only some of its servers, and can miss a queue's only message."""
    return 0 if stack.description.is_embedded else 2


def json_body(message: Message) -> dict[str, Any]:
    try:
        body = orjson.loads(message["Body"])
    except orjson.JSONDecodeError:
        return {}
    return body if isinstance(body, dict) else {}


def _event(message: Message) -> str | None:
    # Lambda wraps the event in a record of the failure. EventBridge, when it cannot invoke, leaves it bare.
    body = json_body(message)
    event = body.get("requestPayload", body if "detail-type" in body else None)
    return orjson.dumps(event).decode() if isinstance(event, dict) else None


def _pointer(message: Message) -> str | None:
    return str(message["Body"]) if "format" in json_body(message) else None


def _invoke_parse(stack: Stack, event: str, _: Message) -> None:
    # Asynchronous, as from S3: if it fails again, Lambda puts it back on the failure queue.
    stack.client("lambda").invoke(FunctionName=stack.output("ParseFunctionName"), InvocationType="Event", Payload=event)


def _send_to_aggregate(stack: Stack, pointer: str, message: Message) -> None:
    stack.client("sqs").send_message(
        QueueUrl=stack.output("AggregateQueueUrl"),
        MessageBody=pointer,
        MessageGroupId=message["Attributes"]["MessageGroupId"],
        MessageDeduplicationId=uuid.uuid4().hex,  # SQS drops a repeated id without a word
    )


def _send_to_post(stack: Stack, pointer: str, _: Message) -> None:
    stack.client("sqs").send_message(QueueUrl=stack.output("PostQueueUrl"), MessageBody=pointer)


FAILURE_QUEUES = (
    FailureQueue("parse_archive", "ParseFailureQueueUrl", _event, _invoke_parse),
    FailureQueue("aggregate_findings", "AggregateFailureQueueUrl", _pointer, _send_to_aggregate),
    FailureQueue("post_summary", "PostFailureQueueUrl", _pointer, _send_to_post),
)
