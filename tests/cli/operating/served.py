"""A local stack behind its port, with the commands that a user would run on it."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer
from typing import NamedTuple

from cisift.adapters.stack import Stack
from cisift.cli import main
from cisift.local import EmbeddedStack
from cisift.local.server import LocalServer

FAILED_LOG = b"$ make\nparser.c:7:3: error: unknown type name 'tokn'\nmake: *** [all] Error 1\nFinished: FAILURE\n"
HOOK_TOKEN = "hook-" + "q7" * 12


class Ran(NamedTuple):
    code: int
    out: str
    err: str


class Served:
    def __init__(self, opened, capsys, *arguments, **options):
        self._capsys = capsys
        self.messages = []
        self.stack = opened.enter_context(EmbeddedStack(*arguments, **options))
        self.server = opened.enter_context(LocalServer(self.stack, on_message=self.messages.append))
        self.outputs = self.stack.outputs
        self.remote = Stack("cisift", endpoint_url=self.server.url)
        # A function takes over standard output, which here is also the command's, so they take turns:
        # the functions run when the next request arrives, or in `run` once the command has ended.
        self.settle, self.server.settle = self.server.settle, lambda: None

    def run(self, *words):
        code = main([*map(str, words), "--endpoint-url", self.server.url])
        self.settle()
        return Ran(code, *self._capsys.readouterr())

    def store_secret(self, text):
        self.stack.client("secretsmanager").put_secret_value(
            SecretId=self.outputs["WebhookSecretArn"], SecretString=text
        )

    def send(self, queue, body, **options):
        self.stack.client("sqs").send_message(QueueUrl=self.outputs[f"{queue}Url"], MessageBody=body, **options)

    def upload_unnoticed(self, key, content=FAILED_LOG):
        """As if it had been uploaded before the stack existed. Returns the event that was not delivered."""
        self.stack.upload(key, content)
        return self.stack.take("ParseFunction")


@contextmanager
def webhook(status):
    """A webhook on loopback whose `status` can be changed, and whose `url` holds a credential."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.received.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with TCPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.received = status, []
        server.url = f"http://127.0.0.1:{server.server_address[1]}/{HOOK_TOKEN}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
