"""Each file in `systems/` is held to its own examples and samples."""

import io
import re

import pytest

from cisift.find.archive import analyze
from cisift.find.builds.catalog import classify
from cisift.find.ci.steps import MEANINGS
from cisift.find.ci.system import marker_search, systems
from cisift.model.config import Config
from cisift.read.archive import Source
from tests.find.ci.reading import Read

OUTPUT = "compiling module\n" * 40
MARKERS = [marker for system in systems().values() for marker in system.markers]
SAMPLES = [(name, sample) for name, system in systems().items() for sample in system.samples]


@pytest.mark.parametrize("marker", MARKERS, ids=lambda marker: f"{marker.system}-{marker.examples[0][:30]}")
def test_every_pattern_has_an_example_that_is_read_as_its_marker(marker):
    assert marker.means in MEANINGS or (marker.means is None and (marker.outcome or marker.cut_off))
    for pattern in marker.patterns:
        assert any(re.search(pattern, example) for example in marker.examples), pattern
    search = marker_search(marker.system)
    for example in marker.examples:
        assert list(search.possible.starts(f"x\n{example}\nx\n".encode())) == [2]
        assert search.read(example.encode())[0] is marker
        assert search.read(f"+ echo '{example}'".encode()) is None


@pytest.mark.parametrize(("means", "rule"), [("timed_out", "job-time-limit"), ("cancelled", "cancelled")])
def test_the_build_rules_agree_on_what_stopped_a_step(means, rule):
    examples = [example for marker in MARKERS if marker.means == means for example in marker.examples]
    assert [example for example in examples if not classify(example.encode()).id.startswith(rule)] == []


@pytest.mark.parametrize("name", sorted(systems().keys() - {"shell"}))
def test_every_system_has_samples_and_they_reach_each_of_its_facts(name):
    logs = ["\n" + sample["log"] for sample in systems()[name].samples]
    assert logs
    for fact in systems()[name].facts:
        assert any(re.search(fact["pattern"], log) for log in logs), fact


@pytest.mark.parametrize(("name", "sample"), SAMPLES, ids=[name for name, _ in SAMPLES])
def test_a_sample_gives_what_it_expects_however_it_is_saved_or_cut(name, sample):
    log = re.sub(r"(?m)^\.\.\.\n", OUTPUT, sample["log"])
    expected = {"step": None, "timed_out": False} | sample["expect"]
    for data in (log.encode(), log.replace("\n", "\r\n").encode("utf-16")):
        result = analyze([Source.from_stream("upload", io.BytesIO(data))], Config())
        stopped = [block for block in result.build_blocks if block.step_state in ("failed", "cancelled")]
        step = min(stopped, key=lambda block: block.step).step_name if expected["outcome"] != "passed" else None
        found = {"step": step, "timed_out": result.timed_out}
        assert found | {fact: getattr(result.facts, fact) for fact in expected.keys() - found} == expected
        assert any(block.timed_out and block.ending for block in stopped) >= result.timed_out
    in_pieces = Read(log, block_bytes=50)
    assert (in_pieces.systems["upload"], in_pieces.facts) == (name, result.facts)
