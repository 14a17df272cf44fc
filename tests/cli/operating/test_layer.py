import re
import shutil
import struct
import tomllib
from pathlib import Path

import pytest
from botocore.loaders import Loader
from botocore.model import ServiceModel
from botocore.regions import EndpointResolver

from layers.core import build_layer
from scripts.build_output import ROOT
from scripts.check_layer import ELF_MACHINES, NATIVE_PACKAGES, problems

ONLY_FOR_THE_COMMAND_LINE = {"tqdm"}


def test_the_requirements_are_those_of_the_lock():
    locked = {package["name"]: package for package in tomllib.loads((ROOT / "uv.lock").read_text())["package"]}
    needed, unvisited = set(), ["cisift"]
    while unvisited:
        names = {each["name"] for each in locked[unvisited.pop()].get("dependencies", ())}
        unvisited += names - needed - ONLY_FOR_THE_COMMAND_LINE
        needed |= names - ONLY_FOR_THE_COMMAND_LINE
    expected = {
        (name, locked[name]["version"]): {
            each["hash"] for each in (*locked[name]["wheels"], locked[name].get("sdist")) if each
        }
        for name in needed
    }
    lines = (ROOT / "layers/core/requirements.txt").read_text().replace("\\\n", "").splitlines()
    exported = {tuple(line.split()[0].split("==")): set(re.findall(r"--hash=(\S+)", line)) for line in lines}
    assert exported == expected, "run 'make requirements'"


def test_the_layer_keeps_every_service_that_a_function_calls():
    code = "".join(path.read_text() for path in ROOT.glob("functions/*/app.py"))
    assert set(re.findall(r'client\("([\w-]+)"\)', code)) == build_layer.SERVICES


def test_trimming_botocore_changes_no_endpoint_and_no_call(tmp_path):
    published = Path(Loader.BUILTIN_DATA_PATH)
    shutil.copy(published / "endpoints.json", tmp_path)
    for service in [*build_layer.SERVICES, "sns"]:
        shutil.copytree(published / service, tmp_path / service)

    build_layer.trim_botocore(tmp_path)

    loaders = Loader(), Loader([str(tmp_path)], include_default_search_paths=False)
    assert set(loaders[1].list_available_services("service-2")) == build_layer.SERVICES
    for service in build_layer.SERVICES:
        before, after = (what_a_client_uses(loader, service) for loader in loaders)
        assert after == before


def what_a_client_uses(loader, service):
    resolver = EndpointResolver(loader.load_data("endpoints"))
    regions = [(each, name) for each in ("aws", "aws-cn") for name in resolver.get_available_endpoints(service, each)]
    assert len(regions) > 20
    model = ServiceModel(loader.load_service_model(service, "service-2"))
    shapes = map(model.shape_for, model.shape_names)
    return (
        [resolver.construct_endpoint(service, name, partition) for partition, name in regions],
        [parameter.name for parameter in model.client_context_parameters],
        {name: model.operation_model(name).http for name in model.operation_names},
        [(each.name, each.metadata, each.serialization, list(getattr(each, "members", ()))) for each in shapes],
    )


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def test_architectures_merge_unless_one_file_would_have_to_be_both(tmp_path):
    for machine in ("arm", "x86"):
        for name in (f"fast/core.{machine}.so", "fast-1.dist-info/RECORD"):
            write(tmp_path / machine / name, machine.encode())
        write(tmp_path / machine / "fast/__init__.py", b"")
        build_layer.merge(tmp_path / machine, tmp_path / "layer")
    assert sorted(path.name for path in tmp_path.glob("layer/fast/*")) == ["__init__.py", "core.arm.so", "core.x86.so"]

    write(tmp_path / "third/fast/core.arm.so", b"different")
    with pytest.raises(SystemExit, match="differs between architectures"):
        build_layer.merge(tmp_path / "third", tmp_path / "layer")


def elf(machine, needs=b"GLIBC_2.28"):
    return bytes(18) + struct.pack("<H", ELF_MACHINES[machine]) + b"\0GLIBCXX_3.4.21\0" + needs + b"\0"


ARM_MODULE = "orjson/core.cpython-313-aarch64-linux-gnu.so"
BYTECODE = "orjson/__pycache__/__init__.cpython-313.pyc"


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        (ARM_MODULE, None, "orjson has no native module for Python 3.13 on aarch64"),
        (ARM_MODULE, elf("x86_64"), "is not built for aarch64"),
        (ARM_MODULE, elf("aarch64", b"GLIBC_2.35"), "needs GLIBC 2.35"),
        (BYTECODE, None, "has no bytecode"),
        (BYTECODE, bytes(16), "has no bytecode that stays valid"),
    ],
)
def test_the_check_of_the_built_layer_finds_each_fault(tmp_path, name, content, problem):
    for package in NATIVE_PACKAGES:
        for machine in ELF_MACHINES:
            write(tmp_path / package / f"core.cpython-313-{machine}-linux-gnu.so", elf(machine))
    write(tmp_path / "orjson/__init__.py", b"")
    write(tmp_path / BYTECODE, bytes([0, 0, 0, 0, 1]) + bytes(11))
    assert list(problems(tmp_path)) == []

    (tmp_path / name).unlink()
    if content:
        write(tmp_path / name, content)
    assert [problem in found for found in problems(tmp_path)] == [True]
