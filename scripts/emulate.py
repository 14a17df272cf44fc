"""Runs each built function and the layer under the emulator that `sam local invoke` puts in its container.

Events and environment are those of `make invoke`, and each run must end in a posted message. It needs no Docker.
"""

import json
import os
import platform
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

from cisift.adapters.stack import LOCAL_IDENTITY
from cisift.local import EmbeddedStack
from cisift.local.server import LocalServer
from cisift.present import chat
from scripts.build_output import BUILD, FUNCTIONS, LAMBDA_PYTHON, LAYER, ROOT
from scripts.invocation import EVENTS, failure, prepare

_PATIENCE_SECONDS = 60


def emulator_binary() -> Path:
    machine = "arm64" if platform.machine() == "aarch64" else "x86_64"
    return next(ROOT.glob(f".tools/sam/lib/*/site-packages/samcli/local/rapid/aws-lambda-rie-{machine}"))


def unpack_layer(folder: Path) -> Path:
    """Through a zip, as it reaches Lambda."""
    shutil.unpack_archive(shutil.make_archive(str(folder / "layer"), "zip", LAYER), folder / "opt")
    return folder / "opt" / "python"


@contextmanager
def emulator(function: str, packages: Path, variables: Mapping[str, str], log: Path) -> Iterator[int]:
    """Yields the loopback port on which the function can be invoked."""
    code = BUILD / FUNCTIONS[function]
    port, runtime_port = _free_ports()
    command = [
        str(emulator_binary()),
        f"--runtime-interface-emulator-address=127.0.0.1:{port}",  # its default is every interface
        f"--runtime-api-address=127.0.0.1:{runtime_port}",
        *(str(LAMBDA_PYTHON), "-B", "-m", "awslambdaric", "app.handler"),
    ]
    environment = {
        **variables,
        **LOCAL_IDENTITY,
        "AWS_SAM_LOCAL": "true",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_LAMBDA_FUNCTION_NAME": FUNCTIONS[function],
        "LAMBDA_TASK_ROOT": str(code),
        "PYTHONPATH": str(packages),
        "HOME": str(log.parent),
    }
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, cwd=code, env=environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        yield port
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def _free_ports() -> tuple[int, int]:
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


def _call(port: int, event: object) -> str:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        connection = HTTPConnection("127.0.0.1", port, timeout=_PATIENCE_SECONDS)
        try:
            connection.request("POST", "/2015-03-31/functions/function/invocations", json.dumps(event))
            return connection.getresponse().read().decode()
        except ConnectionRefusedError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)
        finally:
            connection.close()


def run_event(event_file: Path, server: LocalServer, packages: Path, messages: list[bytes]) -> bool:
    function = event_file.name.partition(".")[0]
    invocation = prepare(function, server.port, event_file)
    server.settle()
    problem = "a message was posted before the function ran" if messages else None
    log = packages.parents[1] / "emulator.log"
    with emulator(function, packages, invocation.environment(server.url), log) as port:
        response = _call(port, invocation.event)
    server.settle()
    texts = [chat.plain_text("slack", body) for body in messages]
    messages.clear()
    problem = problem or failure(response)
    if not problem and [invocation.job in text for text in texts] != [True]:
        problem = f"one message on {invocation.job} was due, but these were posted: {texts}"
    if problem:
        print(f"{log.read_text(errors='replace')}\nevents/{event_file.name}: {problem}")
    else:
        print(f"events/{event_file.name} -> {response.strip()} -> {texts[0].splitlines()[0]}")
    return not problem


def main() -> int:
    if sys.platform != "linux":
        print("Skipped: Lambda's emulator runs only on Linux. 'make invoke' runs it in Docker.")
        return 0
    messages: list[bytes] = []
    with (
        tempfile.TemporaryDirectory() as folder,
        EmbeddedStack() as stack,
        LocalServer(stack, on_message=messages.append) as server,
    ):
        stack.on_post = lambda post: messages.append(post.body)
        packages = unpack_layer(Path(folder))
        passed = [run_event(event_file, server, packages, messages) for event_file in sorted(EVENTS.glob("*.json"))]
    return 0 if passed and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
