"""The real SAM CLI, kept to loopback. `make check-stack` installs and builds what these tests need."""

import os
import sys

import pytest

from scripts.build_output import ROOT
from tests.sam.servers import refusing_proxy


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("Lambda's emulator and the built layer run only on Linux")
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def fence():
    """Proxy variables under which a request for any other machine is refused, and fails the tests."""
    with refusing_proxy() as proxy:
        yield {
            "http_proxy": proxy.url,
            "https_proxy": proxy.url,
            "no_proxy": "127.0.0.1,localhost",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
    assert proxy.requests == []


@pytest.fixture(scope="module")
def environment(home, fence):
    """That of a user's shell, with nothing of this machine's AWS or Docker in it."""
    tools = [ROOT / ".tools" / "sam" / "bin", ROOT / ".venv" / "bin"]
    return fence | {
        "PATH": os.pathsep.join([*map(str, tools), os.environ["PATH"]]),
        "HOME": str(home),
        "TMPDIR": str(home),
        "LANG": "C.UTF-8",
        "DOCKER_HOST": f"unix://{home}/docker.sock",
        "SAM_CLI_TELEMETRY": "0",
        "__SAM_CLI_APP_DIR": str(ROOT / ".tools" / "sam"),  # where it is told not to look for a newer version
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
    }
