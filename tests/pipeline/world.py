"""The three real handlers, wired by the template, on the fakes and on a clock of their own."""

import io
import json
from collections import Counter, defaultdict
from contextlib import ExitStack, redirect_stdout
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from types import SimpleNamespace
from unittest.mock import patch

from cisift.adapters import table, webhook
from cisift.adapters.objects import S3Objects
from cisift.local.function import Function
from cisift.local.notifications import s3_event
from cisift.local.template import FUNCTION, Template, queue_url
from cisift.pipeline import clock, storage
from cisift.pipeline.history import HistoryStore
from cisift.pipeline.pointers import RunRef
from cisift.pipeline.stored_reports import read_report
from cisift.present.chat import plain_text
from tests.pipeline import fake_aws

PARSE, AGGREGATE, POST = "ParseFunction", "AggregateFunction", "PostFunction"
START = datetime(2026, 11, 2, tzinfo=UTC).timestamp()

OUTAGE = b"docker: Error response from daemon: received unexpected HTTP status: 503 Service Unavailable.\n"


def junit(*failing, passing=3, salt="", because=None):
    cases = [f'<testcase classname="shop" name="test_ok_{number}"/>' for number in range(passing)]
    cases += [
        f'<testcase classname="shop" name="{name}"><failure message="{why}">{why}</failure></testcase>'
        for name in failing
        for why in [because or f"ValueError: {name} went wrong"]
    ]
    return f'<testsuite name="suite" id="{salt}">{"".join(cases)}</testsuite>\n'.encode()


def hook(route):
    return f"https://hooks.invalid/{route}"


def secret_for(*routes):
    """A route called "chat" is Slack's, and any other a json webhook."""
    return json.dumps({route: {"url": hook(route), "kind": "slack" if route == "chat" else "json"} for route in routes})


@dataclass
class Received:
    route: str
    id: str
    body: bytes
    at: float = field(default=0, compare=False)

    @property
    def data(self):
        return json.loads(self.body)["data"]

    @property
    def text(self):
        return plain_text("slack", self.body)


@cache
def _template(parameters):
    return Template(dict(parameters))


class _Client:
    """Passes each call through the world's gate."""

    def __init__(self, world, service, fake):
        self._world, self._service, self._fake = world, service, fake
        self.meta = None

    def __getattr__(self, operation):
        call = getattr(self._fake, operation)

        def gated(*arguments, **options):
            self._world.calls[self._service, operation] += 1
            return self._world.gate(operation, lambda: call(*arguments, **options))

        return gated


class World:
    def __init__(self, secret=None, config=None, **parameters):
        self.template = _template(tuple(parameters.items()))
        self.outputs = self.template.outputs
        self.bucket = self.outputs["BucketName"]
        self.s3 = fake_aws.S3()
        self.dynamodb = fake_aws.DynamoDB(self.template.resources("AWS::DynamoDB::Table")["Table"])
        self.sqs = fake_aws.SQS()
        self.secrets = fake_aws.SecretsManager(secret_for("default") if secret is None else secret)
        self.history = HistoryStore(table.DynamoTable(self.dynamodb, "table"))
        self.gate = lambda _operation, call: call()
        self.now = START
        self.seconds_left = lambda: 900
        self.calls = Counter()
        self.events = []  # of S3, not yet delivered
        self.received = []
        self.answers = defaultdict(list)  # by route: what its webhook raises on the next posts
        self.output = io.StringIO()
        self._config = config

    def __enter__(self):
        fakes = {"s3": self.s3, "dynamodb": self.dynamodb, "sqs": self.sqs, "secretsmanager": self.secrets}
        with ExitStack() as patches:
            patches.enter_context(patch.object(clock, "now", self._tick))
            patches.enter_context(patch.object(clock, "pause", lambda _: None))
            patches.enter_context(patch.object(table, "time", SimpleNamespace(sleep=lambda _: None)))
            patches.enter_context(patch.object(webhook, "post", self._post))
            self.functions = {name: Function(self.template, name, print) for name in self.template.resources(FUNCTION)}
            with patch("boto3.client", lambda service, **_: _Client(self, service, fakes[service])):
                for function in self.functions.values():
                    with function.running():
                        assert function.handler
                    function.log_to(self.output)
            if self._config:
                self.configure(self._config)
            self._patches = patches.pop_all()
        return self

    def __exit__(self, *_):
        self._patches.close()

    def configure(self, text):
        self.s3.put_object(self.bucket, storage.CONFIG_KEY, text.encode())

    def upload(self, key, content, *, at=None, **metadata):
        """`key` is what follows the prefix. Returns the event, which waits in `events`."""
        key = self.outputs["UploadPrefix"] + key
        metadata = {name.replace("_", "-"): str(value) for name, value in metadata.items()}
        stored = self.s3.put_object(self.outputs["UploadBucketName"], key, content, metadata)
        time = datetime.fromtimestamp(at or self._tick(), UTC).isoformat()
        self.events.append(
            s3_event(self.outputs["UploadBucketName"], key, stored["ETag"].strip('"'), len(content), time)
        )
        return self.events[-1]

    def run(self, key, content, **metadata):
        self.upload(key, content, **metadata)
        self.settle()

    def settle(self, *only):
        """Deliver everything in order, with no fault but those of the webhooks and the gate."""
        while self.events and PARSE in (only or [PARSE]):
            self.invoke(PARSE, self.events.pop(0))
        for name in (AGGREGATE, POST):
            while name in (only or [name]) and (message := self._next_due(name)):
                if event := self.receive(name, message):
                    self.finish(name, message, self.invoke(name, event))

    def wait(self, seconds):
        """Lets time pass, and delivers each delayed message when it is due."""
        end = self.now + seconds
        while (due := min((each.delayed_until for each in self.queue(POST)), default=end)) < end:
            self.now = max(self.now, due)
            self.settle()
        self.now = max(self.now, end)

    def invoke(self, name, event):
        with redirect_stdout(self.output):
            return self.call_handler(name, event)

    def call_handler(self, name, event):
        context = SimpleNamespace(get_remaining_time_in_millis=lambda: self.seconds_left() * 1000)
        return self.functions[name].handler(event, context)

    def queue(self, name):
        return self.sqs.queues[queue_url(self._source(name))]

    def failures(self, name):
        return self.sqs.queues[queue_url(self._redrive_policy(name)["deadLetterTargetArn"])]

    def receive(self, name, message):
        """None if it goes to the failure queue instead."""
        if message.receives >= self._redrive_policy(name)["maxReceiveCount"]:
            self.queue(name).remove(message)
            self.failures(name).append(message)
            return None
        message.receives += 1
        message.in_flight = True
        attributes = {"ApproximateReceiveCount": str(message.receives), "MessageGroupId": message.group}
        record = {"messageId": "1", "receiptHandle": "r", "body": message.body, "attributes": attributes}
        return {"Records": [record | {"eventSourceARN": self._source(name)}]}

    def finish(self, name, message, response):
        message.in_flight = False
        if message in self.queue(name):
            self.queue(name).remove(message)
            if response is None or response["batchItemFailures"]:
                self.queue(name).append(message)

    def redrive(self):
        for name in (AGGREGATE, POST):
            self.queue(name).extend(fake_aws.Message(each.body, each.group) for each in self.failures(name))
            self.failures(name).clear()

    def report(self, job, run_id, attempt=1):
        stored = read_report(S3Objects(self.s3, self.bucket), RunRef(job, str(run_id), attempt))
        return stored and stored[0]

    def posted(self, route="default"):
        """The id and outcome of each run that a route was sent; a notice is its text."""
        data = [each.data for each in self.received if each.route == route]
        return [(each["run"]["id"], each["run"]["outcome"]) if "run" in each else each["text"] for each in data]

    def logs(self):
        return [json.loads(line) for line in self.output.getvalue().splitlines()]

    def _next_due(self, name):
        return next((message for message in self.queue(name) if message.delayed_until <= self.now), None)

    def _tick(self):
        self.now += 0.001
        return self.now

    def _post(self, url, kind, body, *, message_id, signing_secret):
        def accept():
            webhook.check_url(url)
            if self.answers[route]:
                raise self.answers[route].pop(0)
            self.received.append(Received(route, message_id, body, self.now))

        route = url.rpartition("/")[2]
        self.gate("post", accept)

    def _source(self, name):
        return self.functions[name].triggers("SQS")[0]["Queue"]

    def _redrive_policy(self, name):
        queues = self.template.resources("AWS::SQS::Queue")
        return next(queues[each]["RedrivePolicy"] for each in queues if self.template.arn(each) == self._source(name))
