"""What Lambda's event source mapping does between a queue and a function. moto's own needs Docker."""

from collections.abc import Mapping
from typing import Any

from moto.sqs.models import Message, sqs_backends

from cisift.local.function import Function
from cisift.local.template import ACCOUNT, REGION, queue_url

_POLLER_ACTIONS = ("sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes")
_LARGEST_RECEIVE = 10


def messages_in(queue_arn: str) -> list[Message]:
    """moto's own list: it has the hidden ones too, and reading it is no receive."""
    return sqs_backends[ACCOUNT][REGION].get_queue(queue_arn.rpartition(":")[2])._messages


def _is_countdown(body: str) -> bool:
    return '"countdown":{' in body  # in a string its quotes would be escaped


class Poller:
    def __init__(self, function: Function, trigger: Mapping[str, Any], sqs: Any) -> None:
        for action in _POLLER_ACTIONS:
            function.role.require(action, trigger["Queue"])
        self.function = function
        self._trigger = trigger
        self._sqs = sqs
        self._url = queue_url(trigger["Queue"])

    def receive(self) -> dict[str, Any] | None:
        if not messages_in(self._trigger["Queue"]):
            return None
        size = min(self._trigger.get("BatchSize", _LARGEST_RECEIVE), _LARGEST_RECEIVE)
        answer = self._sqs.receive_message(QueueUrl=self._url, MaxNumberOfMessages=size, AttributeNames=["All"])
        records = [self._record(message) for message in answer.get("Messages", ())]
        return {"Records": records} if records else None

    def settle(self, event: Mapping[str, Any], response: Any) -> None:
        """Without ReportBatchItemFailures, any normal return deletes the whole batch."""
        heeded = "ReportBatchItemFailures" in self._trigger.get("FunctionResponseTypes", ())
        failed = {each["itemIdentifier"] for each in response["batchItemFailures"]} if heeded and response else set()
        for record in event["Records"]:
            if record["messageId"] not in failed:
                self._sqs.delete_message(QueueUrl=self._url, ReceiptHandle=record["receiptHandle"])

    def countdowns(self) -> list[Message]:
        """The messages that wait for a run's missing parts."""
        return [message for message in messages_in(self._trigger["Queue"]) if _is_countdown(message.body)]

    def skip_delays(self, *, countdowns: bool = False) -> bool:
        """False if there is nothing to deliver."""
        left_alone = [] if countdowns else self.countdowns()
        messages = [message for message in messages_in(self._trigger["Queue"]) if message not in left_alone]
        for message in messages:
            message.visible_at = message.delayed_until = 0.0
        return bool(messages)

    def _record(self, message: Mapping[str, Any]) -> dict[str, Any]:
        return {
            "messageId": message["MessageId"],
            "receiptHandle": message["ReceiptHandle"],
            "body": message["Body"],
            "attributes": message["Attributes"],
            "messageAttributes": {},
            "md5OfBody": message["MD5OfBody"],
            "eventSource": "aws:sqs",
            "eventSourceARN": self._trigger["Queue"],
            "awsRegion": REGION,
        }
