"""The cold start of the built parse_archive, beside that of any function that reads S3.

Each runs in a fresh Python 3.13. The reference is the locked boto3 as it is published, with its bytecode compiled.
"""

import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from cisift.adapters.stack import LOCAL_IDENTITY
from cisift.local.template import FUNCTION, Template
from scripts.build_output import BUILD, FUNCTIONS, LAMBDA_PYTHON, LAYER, ROOT

ROUNDS = 21

# Rules are compiled on first use, so loading them takes one line of a build log and one record of a service.
OURS = """
import app
from io import BytesIO
from cisift.find.archive import analyze
from cisift.read.archive import Source
from cisift.model.config import Config
logs = {"build.log": b"error: one", "service.log": b'{"level": "error", "msg": "two"}'}
analyze([Source.from_stream(name, BytesIO(line)) for name, line in logs.items()], Config())
"""
REFERENCE = """
import boto3
boto3.client("s3")
"""
_CODE = BUILD / FUNCTIONS["parse_archive"]
_TIMED = "import time\nstart = time.process_time()\n{}\nprint(time.process_time() - start)"


def measure() -> tuple[float, ...]:
    """Median CPU seconds of ours, the reference, and the reference on the layer's trimmed botocore."""
    built = (BUILD / "template.yaml").relative_to(ROOT)
    subprocess.run(["make", "--silent", str(built)], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    with tempfile.TemporaryDirectory() as published:
        install = [
            str(LAMBDA_PYTHON),
            "-m",
            "pip",
            "install",
            "--quiet",
            "--root-user-action=ignore",
            f"--target={published}",
        ]
        subprocess.run([*install, f"--requirement={ROOT / 'layers/core/requirements.txt'}"], check=True)
        layer, plain = _environment(LAYER / "python"), _environment(Path(published))
        runs = ((OURS, layer), (REFERENCE, plain), (REFERENCE, layer))
        rounds = [[_seconds(*run) for run in runs] for _ in range(ROUNDS)]
    return tuple(map(statistics.median, zip(*rounds, strict=True)))


def _environment(packages: Path) -> dict[str, str]:
    variables = Template(None).resources(FUNCTION)[FUNCTIONS["parse_archive"]]["Environment"]["Variables"]
    return {
        **{name: str(value) for name, value in variables.items()},
        **LOCAL_IDENTITY,
        "AWS_ENDPOINT_URL": "http://127.0.0.1:4566",  # never called
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
        "LAMBDA_TASK_ROOT": str(_CODE),
        "PYTHONPATH": str(packages),
    }


def _seconds(code: str, environment: dict[str, str]) -> float:
    command = [str(LAMBDA_PYTHON), "-B", "-c", _TIMED.format(code)]
    return float(subprocess.run(command, cwd=_CODE, env=environment, check=True, stdout=subprocess.PIPE).stdout)
