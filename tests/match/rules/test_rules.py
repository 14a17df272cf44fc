import pytest

from cisift.config import parse_config
from cisift.match.rules import RuleSet, failed_examples, service_rules
from cisift.model.errors import UsageError
from tests.find.logs import findings_of, zap

RULE = """
[[rules]]
id = "registry-rate-limit"
match = 'toomanyrequests'
title = "Image registry rate limit"
owner = "platform"
link = "https://tickets.example.com/PLAT-12"
examples = ["toomanyrequests: slow down"]
"""


def config(text, encoding="utf-8"):
    return parse_config(text.encode(encoding), "cisift.toml")


@pytest.mark.parametrize("rule", service_rules(), ids=lambda rule: rule.id)
def test_built_in_rules_fit_their_examples(rule):
    assert rule.examples
    assert rule.counterexamples
    assert failed_examples(rule) == []


@pytest.mark.parametrize(
    ("log", "kind"),
    [
        (
            [zap(n, "error", "pull failed", error=f"image {word}: toomanyrequests") for n, word in enumerate("ab")],
            "error",
        ),
        (["$ docker pull shop", "toomanyrequests: slow down"], "build"),
        ([zap(n * 10, "info", "Waiting after toomanyrequests") for n in range(9)], "stall"),
    ],
)
def test_a_rule_gives_a_title_an_owner_and_a_link(log, kind):
    (finding,) = findings_of(log, config=config(RULE), outcome="failed")
    assert (finding.kind, finding.title, finding.owner) == (kind, "Image registry rate limit", "platform")
    assert (finding.rule, finding.link) == ("registry-rate-limit", "https://tickets.example.com/PLAT-12")


def test_a_rule_folds_and_overrides_a_built_in_one():
    log = [zap(0, "error", "toomanyrequests; the object has been modified; please apply your changes")]
    assert not findings_of(log, config=config(RULE))[0].folded
    (folded,) = findings_of(log, config=config(RULE + "fold = true"))
    assert folded.folded
    assert "registry-rate-limit" in folded.reason


def test_a_pattern_that_would_backtrack_for_ever_is_accepted():
    rules = RuleSet(config(RULE.replace("'toomanyrequests'", "'(a+)+$'").replace("slow down", "aaa")).rules)
    assert rules.first_match("a" * 100_000 + "!") is None
    assert [start for start, _ in rules.matching_lines(b"a" * 100_000 + b"!\nbaa\nb\n")] == [100_002]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("'toomanyrequests'", "'(too'", "rule 'registry-rate-limit': match is not valid"),
        ("'toomanyrequests'", "'too(?=many)'", "no look-around"),
        ("'toomanyrequests'", "'other'", "rule 'registry-rate-limit': does not match its example"),
        ('examples = ["toomanyrequests: slow down"]', "", "rule 'registry-rate-limit': examples is missing"),
        ('["toomanyrequests: slow down"]', "[]", "rule 'registry-rate-limit': examples is empty"),
        ("owner", "onwer", "rule 'registry-rate-limit': onwer is not a known setting"),
        ("https://tickets", "javascript://tickets", "link must be an http or https URL"),
        ('id = "registry-rate-limit"', "", "rule number 1: id is missing"),
        ("[[rules]]", RULE + "[[rules]]", "rule 'registry-rate-limit' is defined 2 times"),
        ("[[rules]]", "[[rules]", "not valid TOML"),
        ("[[rules]]", "limits.depth = 0\n[[rules]]", "limits.depth must be at least 1"),
        ("[[rules]]", "notify = 'never'\n[[rules]]", "notify should be 'changes' or 'always'"),
    ],
)
def test_a_bad_configuration_is_refused_by_name(old, new, message):
    with pytest.raises(UsageError, match="cisift.toml: .*" + message):
        config(RULE.replace(old, new))


def test_a_rule_that_compiles_alone_but_not_in_the_search_of_a_block_is_refused_at_once():
    # An open \Q quotes the bracket that joins it to the other rules.
    with pytest.raises(UsageError, match=r"cisift\.toml: .*all rules together"):
        config(RULE.replace("'toomanyrequests'", r"'\Qtoomanyrequests'"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_configuration_as_people_save_it(encoding):
    assert config(RULE.replace("\n", "\r\n").replace("title", "Title"), encoding) == config(RULE)
    assert config(RULE.replace("\n", "\r").replace(" ", "\u00a0"), encoding) == config(RULE)
