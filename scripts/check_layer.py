"""Checks what running the built layer on this machine cannot show: the other architecture, and its bytecode."""

import re
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

from scripts.build_output import LAYER

NATIVE_PACKAGES = ("msgspec", "orjson", "pydantic_core", "re2", "rtoml", "xxhash", "zlib_ng", "zstandard")
ELF_MACHINES = {"aarch64": 183, "x86_64": 62}
AMAZON_LINUX_2023 = {b"GLIBC": (2, 34), b"GLIBCXX": (3, 4, 29)}
_SYMBOL_VERSION = re.compile(rb"\0(GLIBC|GLIBCXX)_(\d+(?:\.\d+)+)(?=\0)")
_FLAGS_OFFSET, _UNCHECKED_HASH = 4, 0b01  # in the header of a .pyc


def problems(packages: Path) -> Iterator[str]:
    for package in NATIVE_PACKAGES:
        for machine in ELF_MACHINES:
            modules = list(packages.glob(f"{package}/*.cpython-313-{machine}-linux-gnu.so"))
            if not modules:
                yield f"{package} has no native module for Python 3.13 on {machine}"
            for module in modules:
                yield from _native_problems(module, machine)
    for source in packages.rglob("*.py"):
        bytecode = source.parent / "__pycache__" / f"{source.stem}.cpython-313.pyc"
        if not bytecode.is_file() or bytecode.read_bytes()[_FLAGS_OFFSET] != _UNCHECKED_HASH:
            yield f"{source.relative_to(packages)} has no bytecode that stays valid after zipping"


def _native_problems(module: Path, machine: str) -> Iterator[str]:
    binary = module.read_bytes()
    if struct.unpack_from("<H", binary, 18)[0] != ELF_MACHINES[machine]:
        yield f"{module.name} is not built for {machine}"
    for library, version in sorted(set(_SYMBOL_VERSION.findall(binary))):
        if tuple(map(int, version.split(b"."))) > AMAZON_LINUX_2023[library]:
            yield f"{module.name} needs {library.decode()} {version.decode()}, newer than Amazon Linux 2023 has"


def main() -> int:
    found = list(problems(LAYER / "python"))
    print("\n".join(found) or "The layer's native modules suit Lambda on both architectures, and its bytecode holds.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
