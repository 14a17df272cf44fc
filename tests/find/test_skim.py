"""Skimming only saves time: the result is the same without it."""

import io
import tarfile

import pytest

from cisift.find.archive import analyze
from cisift.find.skim import Skimmer
from cisift.model.config import Config, Rule
from cisift.read.archive import Source

CONFIG = Config(rules=(Rule(id="quota", match="over its quota", title="Quota", examples=("over its quota",)),))
INFO = '{"level":"info","ts":1772446504,"msg":"served"}\n'
WAITS = "".join(f'{{"level":"info","ts":{1772446504 + 25 * n},"msg":"waiting for the database"}}\n' for n in range(5))
FILLER = {f"a/{number:02}.log": f"copied part {number}\n" for number in (7, 3, 9, 1, 11, 0, 5, 2, 10, 4, 8, 6)}
MEMBERS = {
    "z/error.log": INFO + '{"level":"error","ts":1772446505,"msg":"no price list"}\n',
    "z/waits.log": WAITS,
    "z/api.previous.log": INFO,
    "z/pods.txt": "NAME READY STATUS RESTARTS AGE\napi-0 0/1 Running 3 9m\n",
    "z/console.log": "packing\nFinished: SUCCESS\n",
    "z/build-log.txt": "packing\n",
    "z/tests.log": "=== RUN   TestCart\n--- PASS: TestCart (0.00s)\nPASS\nok  \tshop/cart\t0.01s\n",
    "z/compile.log": "cart.c:3:1: error: unknown type name 'price'\n",
    "z/trouble.log": "the upload failed once\n",
    "z/rule.log": "the bucket is over its quota\n",
    "z/unknown.log": "2026-03-02 10:15:04 Fehler: kein Preis\n" * 3,
    "z/pod-logs/shop/api.log": INFO,
}


def result_of(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return analyze([Source.from_stream("logs.tar", io.BytesIO(packed.getvalue()))], CONFIG)


@pytest.fixture
def skimmed(monkeypatch):
    names, passes_over = [], Skimmer.passes_over

    def noting(self, member, block):
        if is_passed := passes_over(self, member, block):
            names.append(member.name)
        return is_passed

    monkeypatch.setattr(Skimmer, "passes_over", noting)
    return names


@pytest.mark.parametrize("name", MEMBERS)
def test_a_member_that_holds_something_is_scanned(name, skimmed, monkeypatch):
    files = FILLER | {"b/info.log": INFO, "b/plain.log": "copied the rest\n", name: MEMBERS[name]}
    result = result_of(files)
    assert {"b/info.log", "b/plain.log"} <= set(skimmed)
    assert name not in skimmed
    monkeypatch.setattr(Skimmer, "passes_over", lambda *_: False)
    assert result == result_of(files)


def test_a_secret_that_a_skimmed_member_names_is_masked_elsewhere(skimmed):
    error = '{"level":"error","ts":1772446505,"msg":"the vault refused Tr0ub4dor-x91Qz"}\n'
    result = result_of(FILLER | {"y/env.txt": "DB_PASSWORD=Tr0ub4dor-x91Qz\n", "z/api.log": error})
    assert "y/env.txt" in skimmed
    assert result.candidates[0].title == "the vault refused [REDACTED]"
