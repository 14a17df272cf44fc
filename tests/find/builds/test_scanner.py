"""The scanner's promises: the rules hold, blocks can end anywhere, what is kept is bounded and has no secret."""

import re
import tracemalloc
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cisift.find.builds import catalog, keep_best, line_rules, scanner, store
from cisift.find.builds.catalog import classify, notable_lines
from cisift.find.builds.kinds import SOUGHT
from cisift.find.ci.system import systems
from cisift.judge.builds.causes import choose_causes, possible_causes
from cisift.match.rules import RuleSet, failed_examples
from cisift.model.config import Rule
from cisift.read.text import read_blocks
from tests.find.builds.logs import filler, findings, scan

EXAMPLES = [example for rule in line_rules() for example in rule.examples]


@st.composite
def logs(draw):
    """Any lines of tools, among any markers of one CI system."""
    system = systems()[draw(st.sampled_from(sorted(systems())))]
    markers = [example for marker in system.markers for example in marker.examples]
    line = st.one_of(*(st.sampled_from(each) for each in (EXAMPLES, EXAMPLES, markers, ["", "  indented", filler(70)])))
    return "\n".join([filler(20), *draw(st.lists(line, max_size=60)), ""])


def each(rules):
    return pytest.mark.parametrize("rule", rules, ids=lambda rule: rule.id)


@each(line_rules())
def test_a_rule_agrees_with_its_examples_and_near_misses(rule):
    assert rule.examples
    assert rule.counterexamples
    assert failed_examples(rule) == []


@each(line_rules())
def test_every_pattern_has_an_example(rule):
    assert [pattern for pattern in rule.patterns if not any(re.search(pattern, text) for text in rule.examples)] == []


@each(line_rules())
def test_no_rule_of_another_kind_takes_a_rules_examples(rule):
    assert {example: classify(example.encode()).kind for example in rule.examples} == dict.fromkeys(
        rule.examples, rule.kind
    )


@each([rule for rule in line_rules() if rule.kind in SOUGHT])
@pytest.mark.parametrize("wrapper", ["", "10:15:04 ", "##[error]"])
def test_the_pass_over_a_block_finds_a_rules_examples(rule, wrapper):
    assert [example for example in rule.examples if notable_lines(f"x\n{wrapper}{example}\nx\n".encode()) != [2]] == []


@settings(max_examples=150, deadline=None, derandomize=True)
@given(logs(), st.integers(50, 3000))
def test_any_log_gives_the_same_blocks_wherever_the_readers_blocks_end(log, block_bytes):
    rules = [Rule("ours", "cart.rb|indented", "Ours", ())]
    whole = scan(log, rules=rules)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(store, "_HELD_BYTES", 0)
        assert scan(log, rules=rules, block_bytes=block_bytes) == whole

    lines = log.split("\n")
    found = choose_causes(keep_best(*whole)[0], [], outcome="failed", familiar=set(whole[1][::2]))
    for finding in found + possible_causes(whole[0]):
        assert finding.title
        for span in finding.evidence:
            assert span.text == "\n".join(lines[span.first_line - 1 : span.last_line])
    assert all(finding.evidence for finding in found)
    endings = [choose_causes([block], [], outcome="failed", familiar=set()) for block in whole[0] if block.ending]
    known = [*possible_causes(whole[0]), *(cause for causes in endings for cause in causes)]
    spares = [replace(block, spare=False) for block in whole[0] if block.spare]
    known += possible_causes(spares)
    assert {finding.fingerprint for finding in found} <= {cause.fingerprint for cause in known}


def test_memory_does_not_grow_with_the_log(monkeypatch):
    monkeypatch.setattr(store, "_HELD_BYTES", 1 << 16)
    monkeypatch.setattr(catalog, "_MOST_CACHED", 100)

    def held_after(rounds):
        words = (str(n).translate(str.maketrans("0123456789", "ghijklmnop")) for n in range(rounds))
        chunks = (f'$ make\n{w}.c:1:1: error: {w * 300}\nThe command "x" exited with 2.\n'.encode() for w in words)
        tracemalloc.start()
        scanned = scanner.scan("ci.log", read_blocks(chunks, block_bytes=1 << 15), RuleSet(()))
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        return held, len(scanned.finish(service_log=False)[1])

    held_after(10)
    (small, _), (large, hashes) = held_after(2500), held_after(6000)
    assert large < 1.5 * small
    assert hashes <= 4000


def test_what_is_stored_of_many_members_is_bounded():
    blocks = [block for n in range(200) for block in scan(f"error: no cart {n}\n", name=f"{n}.log")[0]]
    kept, hashes = keep_best(blocks, range(10_000))
    assert len(kept) <= 40
    assert len(hashes) == 4000
    assert keep_best(blocks[::-1], [])[0] == kept


def test_a_long_line_is_cut_around_what_matters():
    (finding,) = findings(f"cp {'x ' * 200_000}failed: No space left on device {'y ' * 200_000}\n")
    assert "No space left on device" in finding.evidence[0].text
    assert "No space left on device" in finding.title
    assert len(finding.evidence[0].text) < 1100


@pytest.mark.parametrize("padding", [0, 985])
def test_no_part_of_a_secret_is_kept(padding):
    token = "gh" + "p_" + "Zq7Xw2" * 6
    blocks, _ = scan(f"fatal: {'x' * padding} {token} was refused\n")
    assert blocks
    assert "Zq7" not in repr(blocks)
