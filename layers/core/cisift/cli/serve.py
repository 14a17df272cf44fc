"""`cisift serve`: keeps the embedded stack up on loopback, and prints what its functions log and post."""

import argparse
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cisift.adapters.stack import LOCAL_IDENTITY
from cisift.cli.embedded_options import add_embedded_options, check_embedded_arguments, signing_secret
from cisift.config import load_config
from cisift.present import chat
from cisift.present.render.terminal import inert

if TYPE_CHECKING:
    from cisift.local import EmbeddedStack
    from cisift.local.server import LocalServer

_LOGGED_FIELDS = ("job", "run_id", "route", "reason", "problem")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("archives", nargs="*", metavar="ARCHIVE", help="an archive, a log or a folder to start with")
    add("--port", type=int, default=4566, help="on 127.0.0.1 (default: 4566; 0 takes a free one)")
    add_embedded_options(parser)


def run(
    arguments: argparse.Namespace, prepare: Callable[["EmbeddedStack", "LocalServer"], None] = lambda *_: None
) -> int:
    check_embedded_arguments(arguments)
    config = load_config(arguments.config)
    secret = signing_secret(arguments.webhook_kind)

    from cisift.local import EmbeddedStack, inputs  # slow, so only once the arguments are known to be good
    from cisift.local.server import LocalServer

    stored_config = Path(arguments.config).read_bytes() if arguments.config else None
    parameters = {"WebhookKind": arguments.webhook_kind, "ViewerLinkDays": "30"}
    with EmbeddedStack(parameters, config=stored_config) as stack:
        webhooks = inputs.webhook_secret(
            config, arguments.webhook or stack.receiver_url, arguments.webhook_kind, secret
        )
        stack.client("secretsmanager").put_secret_value(
            SecretId=stack.outputs["WebhookSecretArn"], SecretString=webhooks
        )
        terminal = _Terminal(stack, arguments.webhook_kind)
        server = LocalServer(stack, arguments.port, on_message=terminal.show_message, on_idle=terminal.catch_up)
        prepare(stack, server)
        for position, path in enumerate(arguments.archives, 1):
            name, content = inputs.read_archive(Path(path), config.limits.stored_bytes)
            stack.upload(f"{stack.outputs['UploadPrefix']}local/{position}/{name}", content)
            stack.pump()
            terminal.catch_up()
        with server:
            _wait_for_a_signal(after=lambda: terminal.show_how_to_connect(server.url))
    return 0


def _wait_for_a_signal(after: Callable[[], None]) -> None:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    after()
    while not stop.wait(0.5):  # a signal that lands on another thread would not end a wait without a time-out
        pass
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C does not wait for a running function


class _Terminal:
    def __init__(self, stack: "EmbeddedStack", kind: str) -> None:
        self._stack = stack
        self._kind = kind
        self._output = sys.stdout  # while a function runs, sys.stdout is its log

    def catch_up(self) -> None:
        lines = [_log_line(record) for record in self._stack.logs if "level" in record]
        for line in dict.fromkeys(lines):  # retries say the same thing
            print(inert(line), file=sys.stderr, flush=True)
        for post in self._stack.posts:
            self._write(f"\n{chat.plain_text(post.kind, post.body)}\n")
        self._stack.logs.clear()
        self._stack.posts.clear()

    def show_message(self, body: bytes) -> None:
        try:
            self._write(f"\n{chat.plain_text(self._kind, body)}\n")
        except (ValueError, LookupError, TypeError):  # a route of another kind
            self._write(f"\n{inert(body.decode(errors='replace'))}\n")

    def show_how_to_connect(self, url: str) -> None:
        place = f"s3://{self._stack.outputs['UploadBucketName']}/{self._stack.outputs['UploadPrefix']}"
        self._write(
            "The local stack is up. Ctrl-C stops it. In another terminal:\n\n"
            f"  export AWS_ENDPOINT_URL={url}\n"
            f"  export {' '.join(f'{name}={value}' for name, value in LOCAL_IDENTITY.items())}\n"
            "  cisift history\n"
            "  cisift upload PATH --job JOB\n"
            f"  aws s3 cp FILE {place}JOB/RUN/ --endpoint-url {url}\n"  # older AWS CLIs ignore the variable
        )

    def _write(self, text: str) -> None:
        self._output.buffer.write(text.encode("utf-8", "replace") + b"\n")
        self._output.buffer.flush()


def _log_line(record: dict[str, Any]) -> str:
    fields = "".join(f" {name}={record[name]}" for name in _LOGGED_FIELDS if record.get(name))
    return f"[{record.get('service', 'stack')}] {record.get('message')}{fields}"
