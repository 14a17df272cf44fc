"""The `Queue` port on SQS."""

import secrets
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mypy_boto3_sqs import SQSClient


class SqsQueue:
    def __init__(self, client: "SQSClient", url: str) -> None:
        self._client = client
        self._url = url

    def send(self, body: bytes, *, group: str | None = None, delay: int | None = None) -> None:
        options: dict[str, Any] = {} if delay is None else {"DelaySeconds": delay}
        if group:
            # A repeat must get through: the first copy may have been read, and its work lost.
            options |= {"MessageGroupId": group, "MessageDeduplicationId": secrets.token_hex(16)}
        # SQS refuses these two characters, and JSON can spell them out.
        text = body.decode().replace("\ufffe", r"\ufffe").replace("\uffff", r"\uffff")
        self._client.send_message(QueueUrl=self._url, MessageBody=text, **options)

    def hide(self, receipt: str, seconds: int) -> None:
        self._client.change_message_visibility(QueueUrl=self._url, ReceiptHandle=receipt, VisibilityTimeout=seconds)
