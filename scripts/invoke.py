"""`make invoke`: runs one built function with `sam local invoke`, against the stack of `make local`."""

import argparse
import json
import os
import platform
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from cisift.adapters.stack import LOCAL_IDENTITY
from cisift.model.errors import UsageError
from scripts.build_output import BUILD, FUNCTIONS, ROOT
from scripts.invocation import failure, prepare
from scripts.relay import relay

DOCKER_HOST_NAME = "host.docker.internal"
GENERATED = ROOT / ".aws-sam" / "invoke"


def bridge_address() -> str | None:
    """Where a container on Linux finds this machine. None if Docker itself leads containers to our loopback."""
    system = _docker("info", "--format", "{{.OperatingSystem}}")
    if sys.platform != "linux" or "Docker Desktop" in system:
        return None
    return _docker("network", "inspect", "bridge", "--format", "{{(index .IPAM.Config 0).Gateway}}")


def _docker(*words: str) -> str:
    try:
        answer = subprocess.run(["docker", *words], capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        answer = ""
    if not answer:
        raise UsageError("'sam local invoke' needs a running Docker; 'make check-stack' runs the functions without it")
    return answer


def sam_environment(inherited: Mapping[str, str], port: int) -> dict[str, str]:
    """SAM hands its own credentials to the container, so it must not find the user's."""
    return {
        **{name: value for name, value in inherited.items() if not name.startswith("AWS_")},
        **LOCAL_IDENTITY,
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_EC2_METADATA_DISABLED": "true",
        "SAM_CLI_TELEMETRY": "0",
    }


def sam_command(function: str, bridge: str | None) -> list[str]:
    architecture = "arm64" if platform.machine() in ("arm64", "aarch64") else "x86_64"
    return [
        *("sam", "local", "invoke", FUNCTIONS[function]),
        *("--template", str(BUILD / "template.yaml")),
        *("--event", str(GENERATED / "event.json")),
        *("--env-vars", str(GENERATED / "environment.json")),
        *("--parameter-overrides", f"Architecture={architecture}"),
        *(("--add-host", f"{DOCKER_HOST_NAME}:{bridge}") if bridge else ()),
    ]


def invoke(function: str, port: int, event_file: Path | None) -> str | None:
    invocation = prepare(function, port, event_file)
    bridge = bridge_address()
    with ExitStack() as cleanup:
        # SAM ignores `--docker-network host`, so on Linux the container needs a way from the bridge to loopback.
        try:
            reachable_port = cleanup.enter_context(relay(bridge, port)) if bridge else port
        except OSError:
            raise UsageError(f"Docker's bridge {bridge} is not on this machine: is it rootless or remote?") from None
        variables = invocation.environment(f"http://{DOCKER_HOST_NAME}:{reachable_port}")
        GENERATED.mkdir(parents=True, exist_ok=True)
        (GENERATED / "event.json").write_text(json.dumps(invocation.event, indent=2))
        (GENERATED / "environment.json").write_text(json.dumps({FUNCTIONS[function]: variables}, indent=2))
        command = sam_command(function, bridge)
        print(shlex.join(command), file=sys.stderr)
        sam = subprocess.run(command, env=sam_environment(os.environ, port), stdout=subprocess.PIPE, text=True)
    print(sam.stdout.strip())
    problem = f"sam exited with {sam.returncode}" if sam.returncode else failure(sam.stdout.strip().rpartition("\n")[2])
    if not problem:
        print(f"The terminal of 'make local' shows the message for {invocation.job}.", file=sys.stderr)
    return problem


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("function")
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--event", type=Path)
    arguments = parser.parse_args(argv)
    try:
        problem = invoke(arguments.function, arguments.port, arguments.event)
    except UsageError as error:
        print(f"make invoke: {error}", file=sys.stderr)
        return 2
    if problem:
        print(f"make invoke: {problem}", file=sys.stderr)
    return 1 if problem else 0


if __name__ == "__main__":
    sys.exit(main())
