"""Starts and stops servers on loopback, and waits for what they do."""

import os
import signal
import socket
import socketserver
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

from scripts.build_output import ROOT

PATIENCE_SECONDS = 240


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(look, what):
    """The first true value that `look` gives."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.2)
    return found


def run(command, environment, folder=ROOT, typed=""):
    # In a session of its own it has no terminal, and so reads even a hidden answer from `typed`.
    options = {"capture_output": True, "text": True, "timeout": 600, "start_new_session": True}
    return subprocess.run(command, env=environment, cwd=folder, input=typed, **options)


@contextmanager
def in_background(command, environment, log, folder=ROOT):
    """Stops the command and its children at the end."""
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, env=environment, cwd=folder, stdout=output, stderr=output, start_new_session=True
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def serving(server):
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()


class _Refusing(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.requests.append(self.rfile.readline(300))
        self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")


def refusing_proxy():
    """Its `requests` has the first line of each."""
    proxy = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Refusing)
    proxy.url, proxy.requests = f"http://127.0.0.1:{proxy.server_address[1]}", []
    return serving(proxy)
