"""Replays the failure queues. SQS's own move task cannot: it refuses queues that Lambda or a function fills."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from cisift.adapters.stack import AWS_ERRORS, Stack
from cisift.cli.operating.failure_queues import FAILURE_QUEUES, FailureQueue, Message, poll_seconds

_HIDDEN_SECONDS = 300


@dataclass
class Redriven:
    function: str
    replayed: int = 0
    failed_again: int = 0
    not_understood: int = 0


def redrive(stack: Stack) -> Iterator[Redriven]:
    # Last stage first, so that work replayed at one stage is not replayed again when it fails at the next.
    for queue in reversed(FAILURE_QUEUES):
        yield _redrive(stack, queue)


def _redrive(stack: Stack, queue: FailureQueue) -> Redriven:
    sqs, url = stack.client("sqs"), stack.output(queue.output)
    tally = Redriven(queue.function)
    started = time.time() * 1000
    replayed: set[str] = set()
    held: dict[str, str] = {}  # receipt handles of what was received and is still in the queue
    try:
        while messages := _receive_new(stack, url, held):
            for message in messages:
                work = queue.work(message)
                if work is None:
                    tally.not_understood += 1
                elif work in replayed and int(message["Attributes"]["SentTimestamp"]) >= started:
                    tally.failed_again += 1
                else:
                    # Deleted only once sent: an interruption may repeat work, which the functions count once.
                    queue.resend(stack, work, message)
                    sqs.delete_message(QueueUrl=url, ReceiptHandle=message["ReceiptHandle"])
                    del held[message["MessageId"]]
                    replayed.add(work)
                    tally.replayed += 1
    finally:
        for handle in held.values():
            with suppress(*AWS_ERRORS):  # it shows again by itself, only later
                sqs.change_message_visibility(QueueUrl=url, ReceiptHandle=handle, VisibilityTimeout=0)
    return tally


def _receive_new(stack: Stack, url: str, held: dict[str, str]) -> list[Message]:
    """The next messages that are not held yet. All that are received join `held`."""
    while True:
        answer = stack.client("sqs").receive_message(
            QueueUrl=url,
            MaxNumberOfMessages=10,
            MessageSystemAttributeNames=["All"],
            VisibilityTimeout=_HIDDEN_SECONDS,
            WaitTimeSeconds=poll_seconds(stack),
        )
        messages = answer.get("Messages", [])
        new = [message for message in messages if message["MessageId"] not in held]
        held.update({message["MessageId"]: message["ReceiptHandle"] for message in messages})
        if new or not messages:
            return new
