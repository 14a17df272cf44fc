"""Serves the embedded stack over HTTP on loopback, so that the AWS CLI and cisift's commands can use it."""

import os
import re
import socket
import threading
from collections.abc import Callable, Iterable
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlsplit
from xml.sax.saxutils import escape

import orjson
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server
from werkzeug.wrappers import Request, Response

from cisift.adapters.clients import STARTING_PATH
from cisift.adapters.stack import EMBEDDED_DESCRIPTION
from cisift.local import EmbeddedStack, function_url
from cisift.local.template import FUNCTION_URL, STACK_NAME
from cisift.model.errors import UsageError

if TYPE_CHECKING:
    from _typeshed.wsgi import StartResponse, WSGIEnvironment

_VIEWER_PATH = "/_cisift/view/"
_WEBHOOK_PATH = "/_cisift/webhook"
_HOSTS = ("127.0.0.1", "localhost", "host.docker.internal")
_MOTO_SERVICES = ("s3", "sqs", "dynamodb", "secretsmanager")
_SIGNED_SERVICE = re.compile(r"Credential=[^/]*/\d+/[^/]*/([^/]+)/")
_INVOKE_PATH = re.compile(r"/2015-03-31/functions/([^/]+)/invocations")


class _QuietHandler(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: Any) -> None:
        pass


class LocalServer:
    """An open `EmbeddedStack` behind a port. The functions run as soon as a request has given them work.

    `on_message` gets the body of what is posted from outside this process to the stack's own webhook.
    """

    def __init__(
        self,
        stack: EmbeddedStack,
        port: int = 0,
        *,
        on_message: Callable[[bytes], None] = lambda _: None,
        on_idle: Callable[[], None] = lambda: None,
    ) -> None:
        self._stack = stack
        self._on_message = on_message
        self._on_idle = on_idle
        self._moto = DomainDispatcherApplication(create_backend_app)
        self._lock = threading.Lock()  # moto is not thread-safe, and a function takes over os.environ
        self._has_work = False
        self.on_function_start: Callable[[str], None] = lambda _: None  # gets the name of one under `sam local`
        self._listeners: list[BaseWSGIServer] = []
        self.port = self._listen("127.0.0.1", port)
        self.url = f"http://127.0.0.1:{self.port}"
        for function in stack.functions:
            if function.environment.get("VIEWER_URL") == FUNCTION_URL:
                function.environment["VIEWER_URL"] = self.url + _VIEWER_PATH

    def listen_also(self, address: str) -> None:
        """On the same port of another address of this machine. Call it before the `with`."""
        self._listen(address, self.port)

    def _listen(self, address: str, port: int) -> int:
        try:
            # Bound here because werkzeug ends the process if the port is taken.
            with socket.create_server((address, port)) as bound:
                port = int(bound.getsockname()[1])
                http = make_server(address, port, self._answer, True, request_handler=_QuietHandler, fd=bound.fileno())
        except (OSError, OverflowError) as error:
            reason = os.strerror(error.errno or 0) if isinstance(error, OSError) else "there is no such port"
            raise UsageError(f"cannot listen on port {port}: {reason}; choose another") from None
        http.service_actions = self._pass_time  # type: ignore[method-assign]
        self._listeners.append(http)
        return port

    def __enter__(self) -> Self:
        for http in self._listeners:
            threading.Thread(target=http.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        for http in self._listeners:
            http.shutdown()
            http.server_close()
        with self._lock:  # the stack must not close under a running function, which would then see real AWS
            self._has_work = False

    def settle(self) -> None:
        """Returns once the functions have dealt with every request so far."""
        with self._lock:
            self._pump()

    def _pass_time(self) -> None:
        """Between requests. The wait for a run's missing parts takes as long here as on AWS."""
        with self._lock:
            if self._stack.has_due_countdown():
                self._has_work = True
                self._pump()

    def _pump(self) -> None:
        if self._has_work:
            self._has_work = False
            self._stack.pump()
            self._on_idle()

    def _answer(self, environ: "WSGIEnvironment", start: "StartResponse") -> Iterable[bytes]:
        request = Request(environ)
        # Nothing here checks credentials, so a web page must not be able to use it.
        if "Origin" in request.headers or urlsplit(f"//{request.host}").hostname not in _HOSTS:
            response = Response("The local stack does not answer web pages or other host names.\n", 403)
        elif request.path == _WEBHOOK_PATH:
            self._on_message(request.get_data())
            response = Response("ok")
        else:
            with self._lock:
                self._pump()
                response = self._route(request)
            response.call_on_close(self.settle)
        return response(environ, start)

    def _route(self, request: Request) -> Response:
        if request.path.startswith(STARTING_PATH) and request.method == "POST":
            self.on_function_start(request.path.removeprefix(STARTING_PATH))
            return Response(status=204)
        if request.path.startswith(_VIEWER_PATH):
            event = function_url.event_of(request, request.path.removeprefix(_VIEWER_PATH))
            return function_url.response_of(self._stack.invoke("ViewerFunction", event))
        signed = _SIGNED_SERVICE.search(request.headers.get("Authorization", ""))
        service = signed[1] if signed else "s3"
        if service == "cloudformation" and request.form.get("Action") == "DescribeStacks":
            return self._describe(request.form.get("StackName", STACK_NAME))
        if service == "lambda" and (invocation := _INVOKE_PATH.fullmatch(request.path)):
            return self._invoke(invocation[1], request)
        if service not in _MOTO_SERVICES:
            return _refusal("InvalidAction", f"the local stack does not imitate this call of {service}")
        self._has_work = service in ("s3", "sqs") and request.method not in ("GET", "HEAD")
        response = Response.from_app(self._moto, request.environ | {"HTTP_HOST": f"127.0.0.1:{self.port}"}, True)
        if service == "secretsmanager" and self._stack.receiver_url:
            # A container cannot reach this machine's loopback, but it has reached this server.
            reachable = f"http://{request.host}{_WEBHOOK_PATH}"
            response.set_data(response.get_data().replace(self._stack.receiver_url.encode(), reachable.encode()))
        return response

    def _describe(self, name: str) -> Response:
        if name != STACK_NAME:
            return _refusal("ValidationError", f"Stack with id {name} does not exist")
        return Response(
            "<DescribeStacksResponse><DescribeStacksResult><Stacks><member>"
            f"<StackName>{STACK_NAME}</StackName><StackStatus>CREATE_COMPLETE</StackStatus>"
            f"<Description>{EMBEDDED_DESCRIPTION}</Description>"
            f"<Outputs>{_members('Output', self._stack.outputs.items())}</Outputs>"
            f"<Parameters>{_members('Parameter', self._stack.parameters.items())}</Parameters>"
            "</member></Stacks></DescribeStacksResult></DescribeStacksResponse>",
            mimetype="text/xml",
        )

    def _invoke(self, function: str, request: Request) -> Response:
        self._has_work = True
        try:
            event = orjson.loads(request.get_data() or b"{}")
            if request.headers.get("X-Amz-Invocation-Type") == "Event":
                self._stack.invoke_async(function, event)
                return Response(status=202)
            return _json(self._stack.invoke(function, event))
        except Exception as error:  # Lambda answers 200 whatever a function raises
            response = _json({"errorType": type(error).__name__, "errorMessage": str(error)})
            response.headers["X-Amz-Function-Error"] = "Unhandled"
            return response


def _members(kind: str, entries: Iterable[tuple[str, object]]) -> str:
    return "".join(
        f"<member><{kind}Key>{key}</{kind}Key><{kind}Value>{escape(str(value))}</{kind}Value></member>"
        for key, value in entries
    )


def _json(document: object) -> Response:
    return Response(orjson.dumps(document), mimetype="application/json")


def _refusal(code: str, message: str) -> Response:
    body = f"<ErrorResponse><Error><Code>{code}</Code><Message>{escape(message)}</Message></Error></ErrorResponse>"
    return Response(body, 400, mimetype="text/xml")
