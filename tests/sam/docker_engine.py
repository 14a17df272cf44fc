"""A stand-in for Docker's engine, with the calls that `sam local invoke` makes.

An image is SAM's build context, unpacked. A container is the Lambda emulator from that context, run as a plain process
with the container's environment, code and layer.
"""

import io
import json
import platform
import re
import shutil
import socketserver
import tarfile
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from scripts.build_output import LAMBDA_PYTHON
from tests.sam.servers import free_port, in_background, serving

# A second address on loopback plays the bridge, which a server on 127.0.0.1 does not answer. `make local` asks Docker's
# client for that address, so without the client this plays Docker Desktop, which leads containers to 127.0.0.1.
GATEWAY = "127.0.0.2" if shutil.which("docker") else "127.0.0.1"

_API_VERSION = "1.44"
_PLATFORM = {"x86_64": "linux/amd64", "aarch64": "linux/arm64"}.get(platform.machine())
_STDERR = b"\x02\0\0\0"


class Container:
    def __init__(self, request, image, log):
        self.request, self.image, self.log = request, image, log
        self.running = None

    def start(self, fence, ports):
        host = self.request["HostConfig"]
        code = host["Binds"][0].partition(":")[0]
        added = dict(entry.replace("host-gateway", GATEWAY).split(":") for entry in host.get("ExtraHosts") or ())
        layer = re.search(r"^ADD (\S+) /opt$", (self.image / "Dockerfile").read_text(), re.MULTILINE)[1]
        variables = dict(entry.split("=", 1) for entry in self.request["Env"]) | fence
        variables |= {
            "LAMBDA_TASK_ROOT": code,
            "HOME": str(self.image),
            "PYTHONPATH": f"{self.image / layer / 'python'}:{Path(__file__).parent / 'container'}",
            "STAND_IN_HOSTS": json.dumps(added),
            "STAND_IN_PORTS": json.dumps(ports),
        }
        emulator = "aws-lambda-rie-" + ("arm64" if _PLATFORM == "linux/arm64" else "x86_64")
        command = [
            self.image / emulator / emulator,
            *self.request["Entrypoint"][1:],
            # Left alone, it listens on every interface.
            f"--runtime-interface-emulator-address=127.0.0.1:{host['PortBindings']['8080/tcp'][0]['HostPort']}",
            f"--runtime-api-address=127.0.0.1:{free_port()}",
            *(LAMBDA_PYTHON, "-B", "-m", "awslambdaric", variables["AWS_LAMBDA_FUNCTION_HANDLER"]),
        ]
        self.running = ExitStack()
        self.running.enter_context(in_background(command, variables, self.log, code))

    def stop(self):
        running, self.running = self.running, None
        if running:
            running.close()

    def output(self):
        """Follows the log until the container stops."""
        with self.log.open("rb") as log:
            while self.running:
                time.sleep(0.05)  # also before the first piece, which Docker's library drops if it comes with the head
                if piece := log.read():
                    yield piece


class _Api(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        with suppress(ConnectionError):  # SAM hangs up without reading all
            super().handle()

    def _dispatch(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        match self.command, *unquote(address.path).removeprefix("/v" + _API_VERSION).strip("/").split("/"):
            case _, "_ping" | "version" | "info":
                self._reply(200, {"ApiVersion": _API_VERSION, "OSType": "linux"})
            case "GET", "networks", "bridge":
                self._reply(200, {"Name": "bridge", "IPAM": {"Config": [{"Gateway": GATEWAY}]}})
            case "POST", "build":
                self._reply(200, self._build(dict(parse_qsl(address.query)), body))
            case "GET", "images", *name, "json" if "/".join(name) in self.server.images:
                self._reply(200, {"Id": "sha256:" + "0" * 64, "Config": {}})
            case "GET", "images" | "containers", "json":
                self._reply(200, [])
            case "POST", "containers", "create":
                request, name = json.loads(body), uuid.uuid4().hex
                image = self.server.images[request["Image"]]
                self.server.containers[name] = Container(request, image, self.server.folder / f"{name}.log")
                self._reply(201, {"Id": name})
            case _, "containers", name, *action if name in self.server.containers:
                self._control(name, action)
            case _:
                self._reply(404, {"message": f"the stand-in has no {address.path}"})

    do_GET = do_HEAD = do_POST = do_DELETE = _dispatch

    def _build(self, options, context):
        if options["platform"] != _PLATFORM:
            return {"error": "exec format error"}  # as on a machine without QEMU
        image = self.server.folder / "image"
        shutil.rmtree(image, ignore_errors=True)
        with tarfile.open(fileobj=io.BytesIO(context)) as archive:
            archive.extractall(image, filter="data")
        self.server.images = {options["t"]: image}
        return {"stream": "Successfully built"}

    def _control(self, name, action):
        container = self.server.containers[name]
        if action == ["json"]:
            state = {"Status": "running" if container.running else "created", "OOMKilled": False}
            self._reply(200, {"Id": name, "State": state, "Config": {"Tty": False}})
        elif action == ["attach"]:
            self.close_connection = True
            self.send_response(101)
            self.end_headers()
            for piece in container.output():
                self.wfile.write(_STDERR + len(piece).to_bytes(4) + piece)
        else:
            container.start(self.server.fence, self.server.ports) if action == ["start"] else container.stop()
            self.send_response(204)
            self.end_headers()

    def _reply(self, status, document):
        """In chunks, which Docker's library needs of a build and accepts of the rest."""
        self.send_response(status)
        self.send_header("Api-Version", _API_VERSION)
        self.send_header("Content-Type", "application/json")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        if self.command != "HEAD":
            text = json.dumps(document)
            self.wfile.write(f"{len(text):x}\r\n{text}\r\n0\r\n\r\n".encode())

    def log_message(self, *_):
        pass


@contextmanager
def docker_engine(folder, fence):
    """Listens on docker.sock in `folder`. Its `ports` redirects containers' calls, so that no port is fixed."""
    engine = socketserver.ThreadingUnixStreamServer(str(folder / "docker.sock"), _Api)
    engine.folder, engine.fence, engine.images, engine.containers, engine.ports = folder, fence, {}, {}, {}
    with serving(engine):
        try:
            yield engine
        finally:
            for container in engine.containers.values():
                container.stop()
