"""Builds the Lambda layer: cisift and its locked dependencies, precompiled.

One layer serves arm64 and x86_64. A native module has its architecture in its file name, so both sets fit side by
side, and the `Architecture` parameter, which is chosen after the build, cannot disagree with what was built.
"""

import compileall
import filecmp
import gzip
import json
import platform
import py_compile
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
MACHINES = ("aarch64", "x86_64")
GLIBC_MINOR = 34  # Amazon Linux 2023 has glibc 2.34
SERVICES = {"dynamodb", "s3", "secretsmanager", "sqs"}
MAX_MEGABYTES = 80


def install(machine: str, target: Path) -> Path:
    platforms = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, GLIBC_MINOR + 1))]
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--no-deps", "--require-hashes"]
    command += ["--only-binary=:all:", *(f"--platform={each}_{machine}" for each in platforms)]
    command += [f"--target={target}", f"--requirement={HERE / 'requirements.txt'}"]
    if subprocess.run(command, check=False).returncode:
        sys.exit(f"pip could not install the layer's wheels for {machine}; its message is above")
    return target


def merge(source: Path, layer: Path) -> None:
    """Adds one architecture's files, and refuses a file that would have to differ between the two."""
    for file in filter(Path.is_file, source.rglob("*")):
        name = file.relative_to(source)
        target = layer / name
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(file, target)
        elif not name.parts[0].endswith(".dist-info") and not filecmp.cmp(file, target, shallow=False):
            sys.exit(f"{name} differs between architectures, so one layer cannot serve both")


def trim_botocore(data: Path) -> None:
    """Making a client lists every service, parses all their endpoints, and inflates the service's whole manual."""
    for service in data.iterdir():
        if service.is_dir() and service.name not in SERVICES:
            shutil.rmtree(service)
    endpoints = json.loads((data / "endpoints.json").read_bytes())
    for partition in endpoints["partitions"]:
        partition["services"] = {name: each for name, each in partition["services"].items() if name in SERVICES}
    (data / "endpoints.json").write_text(json.dumps(endpoints))
    for packed in data.glob("*/*/service-2.json.gz"):
        model = json.loads(gzip.decompress(packed.read_bytes()), object_hook=_without_documentation)
        packed.with_suffix("").write_text(json.dumps(model))
        packed.unlink()


def _without_documentation(entry: dict[str, object]) -> dict[str, object]:
    # Blanked and not removed, because botocore expects the key in places.
    return entry | {"documentation": ""} if isinstance(entry.get("documentation"), str) else entry


def prune(layer: Path) -> None:
    trim_botocore(layer / "botocore" / "data")
    for backend in layer.glob("zstandard/_cffi.*.so"):  # for PyPy only, and 11 MB each
        backend.unlink()
    shutil.rmtree(layer / "bin", ignore_errors=True)


def precompile(layer: Path) -> None:
    """Lambda cannot cache bytecode in its read-only /opt, and zipping changes the times that a usual .pyc holds."""
    mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
    if not compileall.compile_dir(layer, ddir="/opt/python", quiet=1, workers=0, invalidation_mode=mode):
        sys.exit("the layer does not compile")


def note_architecture(folder: Path) -> None:
    """For `sam local invoke`: samconfig.toml can take a parameter from a file, but cannot ask the machine."""
    architecture = "arm64" if platform.machine().lower() in ("arm64", "aarch64") else "x86_64"
    (folder / "build-machine.yaml").write_text(f"Architecture: {architecture}\n")


def build(layer: Path) -> None:
    with tempfile.TemporaryDirectory() as staging, ThreadPoolExecutor() as pool:
        for installed in pool.map(lambda machine: install(machine, Path(staging, machine)), MACHINES):
            merge(installed, layer)
    prune(layer)
    shutil.copytree(HERE / "cisift", layer / "cisift", ignore=shutil.ignore_patterns("__pycache__"))
    precompile(layer)
    note_architecture(layer.parent)
    megabytes = sum(file.stat().st_size for file in layer.rglob("*") if file.is_file()) / 1e6
    if megabytes > MAX_MEGABYTES:
        sys.exit(f"the layer takes {megabytes:.0f} MB, and its limit is {MAX_MEGABYTES} MB")
    print(f"The layer takes {megabytes:.0f} MB.")


if __name__ == "__main__":
    build(Path(sys.argv[1]))
