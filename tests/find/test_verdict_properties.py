"""However an upload is split, ordered or padded with passing reports, a failed run stays failed."""

import io
import random
import tarfile
from pathlib import Path

import pytest

from cisift.find.archive import analyze
from cisift.judge.report import build_report, merge
from cisift.model.config import Config
from cisift.read.archive import Source
from tests.find.logs import zap

CONFIG = Config()
TOOLS = Path(__file__).parents[1] / "fixtures/tools"
CONSOLES = ["pytest", "pytest-collect", "go-test", "go-test-json", "cargo-test", "jest", "vitest", "maven-test"]
RED = {f"{name}.log": (TOOLS / f"{name}.log").read_bytes() for name in CONSOLES} | {
    "red.xml": b'<testsuite><testcase classname="cart" name="total"><failure>boom</failure></testcase></testsuite>'
}
OTHERS = {
    "pod-a.log": zap(1, "error", "the price list has expired").encode(),
    "pod-b.log": f"{zap(2, 'error', 'the price list has expired')}\n{zap(3, 'error', 'no warehouse')}".encode(),
    "gcc.log": (TOOLS / "gcc.log").read_bytes(),
    "green-console.log": b"ok  \texample.com/shop/tax\t0.01s\n===== 4 passed in 0.12s =====\n",
}


def green(number, classname="tax", name="rate"):
    case = f'<testcase classname="{classname}" name="{name}"/><testcase classname="tax" name="zone{number}"/>'
    return {f"green-{number}.xml": f"<testsuite>{case}</testsuite>".encode()}


def archive(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, data in files:
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data))
    return analyze([Source.from_stream("logs.tar", io.BytesIO(packed.getvalue()))], CONFIG)


def report_of(files, chance, archives):
    shuffled = chance.sample(sorted(files.items()), len(files))
    parts = [part for start in range(archives) if (part := shuffled[start::archives])]
    return build_report(merge(map(archive, parts), CONFIG), None, CONFIG)


@pytest.mark.parametrize("seed", range(40))
def test_adding_passes_splitting_and_reordering_change_neither_the_verdict_nor_the_findings(seed):
    chance = random.Random(seed)
    files = dict(chance.sample(sorted(RED.items()), chance.randint(1, 2)))
    files |= chance.sample(sorted(OTHERS.items()), chance.randint(0, 3))
    assert report_of(files, chance, archives=1).run.outcome == "failed"

    for number in range(chance.randint(1, 3)):
        files |= green(number, *chance.choice([(), ("cart", "total")]))  # even a namesake's pass is no retry
    whole, split = report_of(files, chance, archives=1), report_of(files, chance, archives=chance.randint(2, 4))
    assert (whole.run.outcome, split.run.outcome) == ("failed", "failed")
    assert whole.tests.failed > 0
    assert (split.tests, split.findings) == (whole.tests, whole.findings)
