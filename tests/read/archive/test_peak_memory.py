"""Peak memory of the whole `cisift analyze` process on input made to exhaust it.

With FULL_SIZE=1 the inputs reach the default limits, which takes minutes; `-s` prints the figures.
"""

import json
import lzma
import os
import subprocess
import sys
import tarfile
import zipfile

import pytest
import zstandard

from tests.read.archive.packing import COMPRESSIONS, gz, log, tar, zipped

FULL_SIZE = bool(os.environ.get("FULL_SIZE"))
MIB = 1 << 20
MEMBERS = 100_000 if FULL_SIZE else 3000
LIMITS = "" if FULL_SIZE else f"members = {MEMBERS}\nunpacked_bytes = {400 * MIB}\nstored_bytes = {400 * MIB}\n"
# A child's ru_maxrss starts from its parent's, but VmHWM does not.
MEASURED = """
import re, sys, time
from cisift.cli import main
status = main(sys.argv[1:])
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], time.process_time(), file=sys.stderr)
sys.exit(status)
"""
FIRST = {"first.log": log(3)}
ZSTD = COMPRESSIONS["zstd"]


def many_files():
    return ((f"pods/{'shop-' * 12}{number}/app.log", b"listening on %d\n" % number) for number in range(MEMBERS + 1))


def bomb(compression):
    return tar({**FIRST, "bomb": COMPRESSIONS[compression](bytes(16 * MIB)) * (1300 if FULL_SIZE else 30)})


def huge_pax_header():
    header = tarfile.TarInfo("header")
    header.type, header.size = tarfile.XHDTYPE, 320 * MIB
    return ZSTD(header.tobuf()) + ZSTD(b"9" * 16 * MIB) * 20 + ZSTD(tar(FIRST))


def wide_zstd(window_log):
    parameters = zstandard.ZstdCompressionParameters(window_log=window_log, hash_log=10, chain_log=10, strategy=1)
    packer = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    return b"".join(packer.compress(b"x" * MIB) for _ in range(200)) + packer.flush()


def wide_xz():
    filters = [{"id": lzma.FILTER_LZMA2, "preset": 0, "dict_size": 64 * MIB}]
    return lzma.compress(b"x" * 80 * MIB, filters=filters)


def nested(levels):
    data = log(1)
    for _ in range(levels):
        data = zipped({**FIRST, "in": data}, zipfile.ZIP_STORED)
    return data


CASES = {
    "members of a tar": (lambda: gz(tar(many_files(), format=tarfile.USTAR_FORMAT)), "limits.members"),
    "members of a zip": (lambda: zipped(many_files()), "limits.members"),
    "gzip bomb": (lambda: bomb("gzip"), "limits.unpacked_bytes"),
    "zstd bomb": (lambda: bomb("zstd"), "limits.unpacked_bytes"),
    "stored size": (lambda: log(900), "limits.stored_bytes"),
    "nesting": (lambda: nested(50), "limits.depth"),
    "endless line": (lambda: ZSTD(b"x" * 16 * MIB) * (128 if FULL_SIZE else 20) + ZSTD(b"\nend\n"), "longer than"),
    "pax header": (huge_pax_header, None),
    "largest zstd window": (lambda: wide_zstd(27), "longer than"),
    "refused zstd window": (lambda: tar({**FIRST, "wide": wide_zstd(30)}), "limit on memory"),
    "largest xz window": (wide_xz, "longer than"),
    "manifest": (lambda: tar({**FIRST, "cisift.json": ZSTD(b" " * 16 * MIB) * 20}), "1 MiB"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("case", CASES)
def test_peak_memory(case, tmp_path):
    build, cause = CASES[case]
    upload, config = tmp_path / "upload", tmp_path / "cisift.toml"
    config.write_text("[limits]\n" + LIMITS)
    upload.write_bytes(build())
    if case == "stored size":
        os.truncate(upload, (5200 if FULL_SIZE else 500) * MIB)  # a hole, so it needs no disk
    command = [sys.executable, "-c", MEASURED, "analyze", upload, "--config", config, "--format", "json"]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    assert finished.returncode == 0, finished.stderr
    kilobytes, seconds = map(float, finished.stderr.split()[-2:])
    print(f"\n{case}: {kilobytes * 1024 / 1e6:.0f} MB, {seconds:.1f} s of CPU")
    coverage = json.loads(finished.stdout)["coverage"]
    assert coverage["complete"] == (cause is None)
    assert cause is None or any(cause in (member["note"] or "") for member in coverage["members"])
    assert kilobytes * 1024 < 200e6
