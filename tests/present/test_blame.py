"""The words for whose problem a run is, and for where to look."""

import json
from dataclasses import replace

import pytest

from cisift.find.overflow import OVERFLOW_FINGERPRINT
from cisift.model.codec import from_json
from cisift.model.report import Elsewhere, Fixed, Flakiness, Report, RunMark, Tie
from cisift.model.result import Location, Period
from cisift.present.render import html, markdown, terminal
from cisift.present.summary import summarize_report
from tests.pipeline.stored_formats import FOLDER
from tests.present.reports import START, evidence, finding, report

NEW = {"blame": "change", "status": "new"}
OLD = {"blame": "change", "status": "recurring"}
USUAL = {"blame": "change", "status": "usual"}
ON_MAIN = {"blame": "default_branch", "status": "recurring", "broken_since": RunMark("8830", "9ab04c1")}
OUTAGE = {"blame": "infrastructure", "infrastructure": True}
FLAKE = {"blame": "flaky"}
RETRIED = FLAKE | {"flaky": Flakiness("retry", 1, 1)}
UNKNOWN = {"blame": "unknown"}
PULL_REQUEST, BRANCH, MAIN = {"pull_request": "17"}, {"branch": "spike"}, {"branch": "trunk"}
SINCE = "since run 8830 (9ab04c1)"


def blamed(*causes, **run):
    findings = [finding(number, **{"kind": "test"} | fields) for number, fields in enumerate(causes)]
    return replace(report(*findings, **run), blame=findings[0].blame, default_branch="trunk")


@pytest.mark.parametrize(
    ("causes", "run", "said"),
    [
        ([NEW], PULL_REQUEST, "Probably this change: the cause is new."),
        ([NEW] * 3, MAIN, "Probably this change: all 3 causes are new."),
        ([OLD], PULL_REQUEST, "Probably this change: the cause is not on trunk now."),
        ([OLD, OLD], MAIN, "Probably this change: both causes were not in the run before."),
        ([USUAL], MAIN, "Probably this change: the cause is in passing runs too, but did not stop them."),
        ([NEW, ON_MAIN], BRANCH, f"Probably this change: one cause is new; the other is broken on trunk too, {SINCE}."),
        (
            [NEW, FLAKE, NEW, OUTAGE, FLAKE],
            MAIN,
            "Probably this change: 2 causes are new; one looks like the infrastructure; 2 are known flakes.",
        ),
        ([ON_MAIN], BRANCH, f"Probably not this change: the cause is broken on trunk too, {SINCE}."),
        ([ON_MAIN, NEW | {"kind": "error"}], {}, f"Still broken: the cause has been on trunk {SINCE}."),
        ([ON_MAIN | {"broken_since": None}], BRANCH, "Probably not this change: the cause is on trunk too."),
        ([ON_MAIN | {"broken_since": None}], MAIN, "Probably not this change: the cause was in the run before too."),
        ([OUTAGE], MAIN, "Probably the infrastructure, not the code: another try may pass."),
        ([FLAKE], MAIN, "Probably a flake: this failure has gone away before with no change to the code."),
        ([UNKNOWN | {"inconclusive": True}], MAIN, "Cannot tell whose problem it is."),
        ([UNKNOWN | {"inconclusive": True}, RETRIED], MAIN, "Cannot tell whose problem it is."),
        ([NEW | {"kind": "error"}, RETRIED], MAIN, "Probably this change: the cause is new."),
        (
            [UNKNOWN, OUTAGE],
            MAIN,
            "Cannot tell whose problem it is: there is no passing run to compare with; "
            "one cause looks like the infrastructure.",
        ),
    ],
)
def test_the_blame_comes_first_in_every_form(causes, run, said):
    made = blamed(*causes, **run)
    assert summarize_report(made).blame == said
    assert terminal.render(made, width=200).split("\n")[1].strip() == said
    assert said[:18] in markdown.render(made).partition("**TEST")[0]


def test_causes_that_broke_at_different_times_each_say_when():
    later = ON_MAIN | {"broken_since": RunMark("8839")}
    summary = summarize_report(blamed(ON_MAIN, later, **PULL_REQUEST))
    assert summary.blame == "Probably not this change: both causes are broken on trunk too."
    assert [(item.label, item.notes) for item in summary.items] == [
        ("ON TRUNK", [f"On trunk {SINCE}"]),
        ("ON TRUNK", ["On trunk since run 8839"]),
    ]


def test_a_new_cause_in_a_test_that_once_flaked_on_main_is_neither_flaky_nor_cleared():
    past = {"flaky": Flakiness("retry", 1, 9, in_this_run=False), "elsewhere": Elsewhere(True, [], 1, 9)}
    (item,) = summarize_report(blamed(OLD | past, **PULL_REQUEST)).items
    assert item.label == "TEST"
    assert "trunk" not in " ".join(item.notes)


@pytest.mark.parametrize(
    ("url", "passed", "compared"),
    [
        ("https://github.com/a/b/actions/runs/7/job/2", "9ab04c1", "https://github.com/a/b/compare/9ab04c1...3f2a91c"),
        ("https://git.example/a/b/c/-/jobs/7", "9ab04c1", "https://git.example/a/b/c/-/compare/9ab04c1...3f2a91c"),
        ("https://circleci.com/gh/a/b/7", "9ab04c1", "https://github.com/a/b/compare/9ab04c1...3f2a91c"),
        ("https://jenkins.example/job/b/7", "9ab04c1", None),
        ("https://github.com/a/b/actions/runs/7", "3f2a91c0d0d", None),
        ("https://github.com/a/b/actions/runs/7", "../../other", None),
        ("https://github.com/a/b/actions/runs/7", None, None),
    ],
)
def test_the_author_is_named_and_the_commits_are_linked_where_the_address_allows(url, passed, compared):
    summary = summarize_report(replace(report(url=url, commit="3f2a91c", author="ana"), last_pass=RunMark("6", passed)))
    assert summary.facts == ["3f2a91c by ana"]
    assert {link.label: link.url for link in summary.links}.get("Commits since the last pass") == compared


def test_the_place_in_the_code_replaces_the_place_in_the_log():
    piece = replace(evidence("boom", "junit.xml", line=1), offset=476)
    placed = finding(1, "build", location=Location("cart.c", 31), step="Build", category="compile", evidence=[piece])
    first, second = summarize_report(report(placed, finding(2, "test", category="test", evidence=[piece]))).items
    assert (first.facts, second.facts) == (["cart.c:31", "step: Build", "category: compile"], ["junit.xml"])


@pytest.mark.parametrize(
    ("run", "occasion", "said"),
    [
        ({"outcome": "unknown", "outcome_reason": "junit.xml is empty"}, None, "junit.xml is empty."),
        ({"outcome_reason": "a step hit its time limit"}, None, "A step hit its time limit."),
        ({"outcome": "unknown", "parts": 4, "archives": 2}, "overdue", "2 of the run's 4 parts never came."),
    ],
)
def test_the_reason_for_the_outcome_is_given(run, occasion, said):
    assert summarize_report(report(finding(1, "build"), **run), occasion=occasion).notes == [said]


def test_a_pass_on_the_same_commit_is_not_called_a_fix():
    passed = report(outcome="passed", fixed=[Fixed("v1-1", "test", "test_pay", flaky=True)])
    assert summarize_report(passed).notes == ["Flaky: test_pay (the same commit passed this time)"]


def test_tests_of_one_cause_are_not_noise_and_are_muted_by_that_cause():
    cause = "v1-9f31c2d000000000"
    first = finding(1, "test", title="3 tests: no column currency", cause=cause, subjects=["a", "b", "c"])
    made = report(first, *(finding(n, "test", cause=cause, folded=True, folded_by="same_cause") for n in (2, 3)))
    summary = summarize_report(made)
    assert (summary.items[0].fingerprint, len(summary.footer)) == ("v1-9f31c2d0", 1)
    assert "Folded" not in markdown.render(made)
    everything = terminal.render(made, show_all=True)
    assert "cause number 3" in everything
    assert "folded" not in everything


def test_a_tied_stall_is_given_with_its_time_of_day():
    stall = finding(9, "stall", periods=[Period(START - 900, START - 800), Period(START, START + 171)])
    test = finding(1, "test", periods=[Period(START + 60, START + 90)], ties=[Tie(stall.fingerprint, "time")])
    summary = summarize_report(report(test, *(finding(n, "test") for n in range(2, 6)), stall))
    assert summary.items[0].notes == ["While it ran (14:16:40 UTC): cause number 9"]


def test_all_is_not_promised_to_list_what_is_past_the_limit():
    rest = replace(finding(2, folded=True, folded_by="limit"), fingerprint=OVERFLOW_FINGERPRINT)
    assert "past the limit on findings (--all lists those within the limit)" in terminal.render(report(rest))
    stall = finding(2, "stall", folded=True, folded_by="limit")
    assert "of further stalls (--all lists them)" in terminal.render(report(stall))


@pytest.mark.parametrize("release", sorted(FOLDER.glob("*.json")), ids=lambda path: path.stem)
def test_a_report_that_an_earlier_release_stored_renders_without_a_blame(release):
    stored = from_json(Report, json.loads(release.read_text())["objects"]["reports/shop/2/1.json"])
    assert summarize_report(stored).blame is None
    assert all("test_pay" in form.render(stored) for form in (terminal, markdown, html))
