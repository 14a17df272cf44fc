"""The embedded stack: moto's resources and the three real handlers, with the events carried between them."""

import math
import time
from collections import deque
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import boto3
import orjson
from botocore.config import Config
from moto.sqs.models import Message

from cisift.adapters.objects import S3Objects
from cisift.adapters.table import DynamoTable
from cisift.local.function import Function
from cisift.local.notifications import Notifications
from cisift.local.permissions import Role
from cisift.local.poller import Poller, messages_in
from cisift.local.posts import Post, receiver, watching_posts
from cisift.local.resources import create_resources
from cisift.local.sandbox import sandbox
from cisift.local.template import FUNCTION, Template, queue_url
from cisift.model.errors import UsageError
from cisift.model.report import Report
from cisift.pipeline import storage
from cisift.pipeline.archive_index import ArchiveIndex
from cisift.pipeline.documents import Documents
from cisift.pipeline.stored_reports import read_report

PATIENCE_SECONDS = 30  # how long one `pump` waits in all for webhooks that ask for it; longer waits are skipped

_KEPT_LOGS = 10_000


class EmbeddedStack:
    """Use in a `with`. `secret` is the webhook secret's text; without it, posts go to a receiver on loopback."""

    def __init__(
        self,
        parameters: Mapping[str, str] | None = None,
        secret: str | None = None,
        config: bytes | None = None,
        *,
        template: Path | None = None,
    ) -> None:
        self.template = Template(parameters, template)
        self.parameters, self.outputs = self.template.parameters, self.template.outputs
        self.functions = [Function(self.template, each, self._log) for each in self.template.resources(FUNCTION)]
        self.receiver_url = ""
        self.posts: list[Post] = []
        self.on_post: Callable[[Post], None] = lambda _: None
        self.logs: list[dict[str, Any]] = []
        self._secret = secret
        self._config = config
        self._clients: dict[str, Any] = {}
        self._accepted: deque[Post] = deque()
        self._asked_to_wait = 0
        self._open: ExitStack | None = None

    def __enter__(self) -> Self:
        with ExitStack() as opening:
            opening.enter_context(sandbox(self._current_role))
            opening.enter_context(watching_posts(self._accepted.append))
            self.receiver_url = opening.enter_context(receiver())
            self._open = opening
            create_resources(self.template, self.client, self.receiver_url if self._secret is None else self._secret)
            if self._config is not None:
                self.client("s3").put_object(
                    Bucket=self.outputs["BucketName"], Key=storage.CONFIG_KEY, Body=self._config
                )
            self._notifications = Notifications(self.template, self.functions)
            sqs = self.client("sqs")
            self._pollers = [Poller(each, trigger, sqs) for each in self.functions for trigger in each.triggers("SQS")]
            self._open = opening.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        opened, self._open = self._open, None
        if opened:
            opened.close()

    def client(self, service: str) -> Any:
        self._check_open()
        if service not in self._clients:
            config = Config(request_checksum_calculation="when_required")
            self._clients[service] = boto3.client(service, config=config)  # type: ignore[call-overload]
        return self._clients[service]

    def function(self, name: str) -> Function:
        for function in self.functions:
            if name in (function.logical_id, function.name, function.arn):
                return function
        raise UsageError(f"template.yaml has no function {name}")

    def environment(self, function: str) -> dict[str, str]:
        return dict(self.function(function).environment)

    def upload(self, key: str, content: Path | str | bytes, metadata: Mapping[str, str] | None = None) -> None:
        """Put bytes, or the file at a path, where CI uploads. Nothing happens until `pump`."""
        body = content if isinstance(content, bytes) else Path(content).read_bytes()
        self.client("s3").put_object(
            Bucket=self.outputs["UploadBucketName"], Key=key, Body=body, Metadata=metadata or {}
        )

    def invoke(self, function: str, event: Mapping[str, Any]) -> Any:
        self._check_open()
        try:
            return self.function(function).invoke(event)
        finally:
            while self._accepted:  # told only now, when standard output is no longer the function's log
                self.posts.append(self._accepted.popleft())
                self.on_post(self.posts[-1])

    def invoke_async(self, function: str, event: Mapping[str, Any]) -> None:
        invoked = self.function(function)
        retries = invoked.properties["EventInvokeConfig"]
        for _ in range(1 + retries["MaximumRetryAttempts"]):
            try:
                self.invoke(function, event)
            except Exception as error:
                failure = {"errorType": type(error).__name__, "errorMessage": str(error)}
            else:
                return
        destination = retries["DestinationConfig"]["OnFailure"]["Destination"]
        invoked.role.require("sqs:SendMessage", destination)
        context = {"functionArn": invoked.arn, "condition": "RetriesExhausted"}
        record = {"version": "1.0", "requestContext": context, "requestPayload": event, "responsePayload": failure}
        self.client("sqs").send_message(QueueUrl=queue_url(destination), MessageBody=orjson.dumps(record).decode())

    def pump(self, only: Collection[str] | None = None, *, deadlines: bool = False) -> None:
        """Run the functions, or just some, until they have nothing left to do.

        Every delay is skipped but the wait for a run's missing parts, which passes only with `deadlines`.
        """
        functions = self.functions if only is None else [self.function(name) for name in only]
        pollers = [poller for poller in self._pollers if poller.function in functions]
        patience = PATIENCE_SECONDS
        while True:
            for function in functions:
                while event := self._notifications.next_for(function):
                    self.invoke_async(function.name, event)
            for poller in pollers:
                while event := poller.receive():
                    self._deliver(poller, event)
            wait, self._asked_to_wait = self._asked_to_wait, 0
            if not [poller for poller in pollers if poller.skip_delays(countdowns=deadlines)]:
                return
            if wait <= patience:
                time.sleep(wait)
                patience -= wait

    def hold_deadlines(self) -> None:
        """Keeps real time from ending a wait for missing parts."""
        for message in self._countdowns():
            message.delayed_until = math.inf

    def has_due_countdown(self) -> bool:
        return any(message.visible and not message.delayed for message in self._countdowns())

    def _countdowns(self) -> list[Message]:
        return [message for poller in self._pollers for message in poller.countdowns()]

    def take(self, function: str) -> dict[str, Any] | None:
        """The next event for a function, which `pump` will then not deliver."""
        taker = self.function(function)
        for poller in (each for each in self._pollers if each.function is taker):
            if poller.skip_delays() and (event := poller.receive()):
                poller.settle(event, None)
                return event
        return self._notifications.next_for(taker)

    def report(self, key: str) -> Report | None:
        """That of the run to which the upload under this key belongs."""
        index = ArchiveIndex(Documents(DynamoTable(self.client("dynamodb"), self.outputs["TableName"])))
        placement = index.find(storage.upload_id(self.outputs["UploadBucketName"], key))
        stored = placement and read_report(S3Objects(self.client("s3"), self.outputs["BucketName"]), placement.run)
        return stored[0] if stored else None

    def failures(self, *, remove: bool = False) -> list[str]:
        """What went wrong with each message in the failure queues."""
        problems = []
        for name in self.template.resources("AWS::SQS::Queue"):
            if name.endswith("FailureQueue"):
                messages = messages_in(self.template.arn(name))
                problems += [self._problem(message.body) for message in messages]
                if remove:
                    messages.clear()
        return problems

    def _problem(self, message: str) -> str:
        body = orjson.loads(message)
        if stated := body.get("problem") or body.get("responsePayload", {}).get("errorMessage"):
            return str(stated)
        run = body.get("run", {})
        about = {
            "upload": body.get("upload"),
            "job": run.get("job"),
            "run_id": run.get("id"),
            "route": body.get("route"),
        }
        for record in reversed(self.logs):
            if "problem" in record and all(record.get(name, value) == value for name, value in about.items() if value):
                return f"{record['problem']}, on the last of several tries"
        return "it failed on every try"

    def _deliver(self, poller: Poller, event: Mapping[str, Any]) -> None:
        try:
            response = self.invoke(poller.function.name, event)
        except Exception as error:  # the whole batch comes back
            self._log({"level": "ERROR", "message": "failed", "problem": f"{type(error).__name__}: {error}"})
        else:
            poller.settle(event, response)

    def _log(self, record: dict[str, Any]) -> None:
        self._asked_to_wait = max(self._asked_to_wait, record.get("retry_after") or 0)
        self.logs.append(record)
        del self.logs[:-_KEPT_LOGS]

    def _current_role(self) -> Role | None:
        return next((function.role for function in self.functions if function.is_running), None)

    def _check_open(self) -> None:
        if self._open is None:
            raise RuntimeError("the embedded stack is not open, so this would reach real AWS")
