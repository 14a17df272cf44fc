"""The fixtures and the sample, through the real command."""

import json
import runpy
from pathlib import Path

import pytest

from cisift.cli import main
from tests.find.tests.reading import TOOLS

SAMPLES = Path(__file__).parents[3] / "samples"
CASES = [json.loads(line) for line in (TOOLS / "cases.jsonl").read_text().splitlines()]


def analyze(capfd, *arguments):
    assert main(["analyze", "--format", "json", *map(str, arguments)]) == 0
    return json.loads(capfd.readouterr().out)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["log"])
def test_the_first_finding_names_the_cause(case, capfd):
    first = analyze(capfd, "--outcome", "failed", TOOLS / case["log"])["findings"][0]
    shown = [number for span in first["evidence"] for number in range(span["first_line"], span["last_line"] + 1)]
    assert any(start <= number <= end for number in shown[:10] for start, end in case["causes"][0])
    assert any(words in first["title"] for words in case["says"]), first["title"]


def test_the_sample_is_what_its_generator_writes():
    folder = SAMPLES / "shop-e2e"
    stored = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert stored == runpy.run_path(str(SAMPLES / "generate.py"))["files"]()


def test_the_sample_tells_its_story(capfd):
    report = analyze(capfd, SAMPLES / "shop-e2e")

    def finding(words):
        return next(each for each in report["findings"] if words in each["title"])

    assert (report["run"]["outcome"], report["tests"]["failed"], report["coverage"]["complete"]) == ("failed", 2, True)
    assert finding("test_rate_limit_recovers")["related"] == [finding("to be enforced")["fingerprint"]]
    assert finding("test_checkout_on_new_storefront")["related"] == [finding("has no port named")["fingerprint"]]
    assert "got 403" in finding("test_rate_limit_recovers")["evidence"][0]["text"]
    assert report["findings"].index(finding("has no port named")) < report["findings"].index(finding("refused"))
    assert any(each["folded"] for each in report["findings"])
