"""The commands of the README, with the real `sam local invoke` and `make local`, on a stand-in for Docker."""

import json
import socket
from types import SimpleNamespace

import pytest

from scripts.build_output import FUNCTIONS, ROOT
from tests.sam.docker_engine import GATEWAY, docker_engine
from tests.sam.servers import eventually, free_port, in_background, run

EVENTS = sorted(path.name for path in (ROOT / "events").glob("*.json"))
MESSAGE = "shop/e2e #8841 failed"


@pytest.fixture(scope="module")
def engine(home, fence):
    with docker_engine(home, fence) as engine:
        yield engine


@pytest.fixture(scope="module")
def local(engine, environment, home):
    port, log = free_port(), home / "make-local.log"
    with in_background(["make", "local", f"PORT={port}"], environment, log) as process:
        eventually(lambda: "The local stack is up" in log.read_text() or process.poll() is not None, "make local")
        assert process.poll() is None, log.read_text()
        yield SimpleNamespace(port=port, messages=lambda: log.read_text().count(MESSAGE))


@pytest.fixture
def sam_local_invoke(engine, environment, local):
    def invoke(event, port):
        engine.ports = {4566: port}
        function = FUNCTIONS[event.partition(".")[0]]
        # SAM asks STS for the account before it starts, and carries on when the local stack refuses.
        shell = environment | {"AWS_ENDPOINT_URL_STS": f"http://127.0.0.1:{local.port}"}
        return run(["sam", "local", "invoke", function, "-e", f"events/{event}"], shell)

    return invoke


@pytest.mark.parametrize("event", EVENTS)
def test_each_event_ends_in_the_message(sam_local_invoke, local, event):
    earlier = local.messages()
    ran = sam_local_invoke(event, local.port)
    done = {"analyzed": 1, "known": 0, "skipped": 0} if event.startswith("parse") else {"batchItemFailures": []}
    assert (ran.returncode, ran.stdout.strip()) == (0, json.dumps(done)), ran.stderr
    assert eventually(lambda: local.messages() - earlier, "the message") == 1


def test_without_make_local_one_line_says_to_start_it(sam_local_invoke):
    with socket.socket() as bound_but_deaf:
        bound_but_deaf.bind((GATEWAY, 0))
        ran = sam_local_invoke("parse_archive.json", bound_but_deaf.getsockname()[1])
    said = ran.stdout + ran.stderr
    assert "no local stack answers at http://host.docker.internal:4566; start 'make local'" in said
    assert "Traceback" not in said
    assert "stackTrace" not in said


def test_make_invoke_takes_another_port(engine, environment, local):
    engine.ports, earlier = {}, local.messages()
    ran = run(["make", "invoke", "FUNCTION=parse_archive", f"PORT={local.port}"], environment)
    assert (ran.returncode, '"analyzed": 1' in ran.stdout) == (0, True), ran.stderr
    assert eventually(lambda: local.messages() - earlier, "the message") == 1


def test_make_invoke_fails_if_the_function_does(engine, environment, local):
    words = ["FUNCTION=parse_archive", "EVENT=events/post_summary.json", f"PORT={local.port}"]
    ran = run(["make", "invoke", *words], environment)
    assert ran.returncode != 0
    assert "this is not an event of S3" in ran.stdout
