"""The same files give the same tests however they are packed."""

import io
import random

import pytest

from cisift.find.archive import analyze
from cisift.judge.report import merge
from cisift.model.codec import from_json, to_json
from cisift.model.config import Config
from cisift.model.result import Result
from cisift.read.archive import Source
from tests.find.tests.reading import case, failing, fixture, suite

FILES = {
    **{name: fixture(name) for name in ("go-test.log", "pytest.log", "playwright.log", "jest.log")},
    **{name: fixture(f"junit/{name}") for name in ("pytest.xml", "playwright.xml", "jest.xml")},
    "go.xml": suite('<testcase classname="cart" name="TestReserve"><failure/></testcase>').encode(),
    "green.xml": suite(case("adds")).encode(),
    "first.xml": suite(failing("pays")).encode(),
    "first-rerun.xml": suite(case("pays")).encode(),
    "cut.xml": fixture("junit/vitest.xml")[:900],
}


def run_of(*archives):
    results = [analyze([Source.from_stream(n, io.BytesIO(FILES[n])) for n in names], Config()) for names in archives]
    merged = merge([from_json(Result, to_json(result)) for result in results], Config())
    tests = sorted((t.fingerprint, t.title, t.flaky, t.incidents) for t in merged.result.candidates if t.test)
    return merged.run.outcome, merged.result.tests, tests


@pytest.mark.parametrize("seed", range(12))
def test_splitting_and_reordering_changes_nothing(seed):
    rng = random.Random(seed)
    names = rng.sample(sorted(FILES), rng.randint(3, 8))
    cut = rng.randrange(1, len(names))
    assert run_of(sorted(names)) == run_of(names[cut:], names[:cut]) == run_of(*([name] for name in names))


def test_a_green_report_does_not_hide_a_failing_console():
    assert run_of(["green.xml", "go-test.log"])[1].failed == 2


def test_a_retry_may_be_in_another_archive():
    assert run_of(["first-rerun.xml"], ["first.xml"])[0] == "passed"
