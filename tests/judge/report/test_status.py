import json
import random
import re
import zlib
from dataclasses import replace

import pytest

from cisift.cli import main
from cisift.judge.report import baseline_history, build_report, merge
from cisift.model.codec import to_json
from cisift.model.config import Config, Limits
from cisift.model.history import History
from cisift.model.report import Elsewhere
from tests.judge.report.builders import (
    CONFIG,
    aborted,
    alone,
    error,
    failed,
    failed_test,
    flaky_test,
    judge,
    moment,
    named,
    passed,
    remembered,
    result,
    stall,
    summaries,
    titles,
)

E = error("cache miss")
T = failed_test("test_a")

STATUSES = {
    "no history": ([failed(E)], "unknown"),
    "only failed runs are no baseline": ([failed(), failed(E)], "unknown"),
    "a partly read pass is no baseline": ([passed(complete=False), failed(E)], "unknown"),
    "absent from the baseline": ([passed(), failed(E)], "new"),
    "in half the baseline": ([passed(E), passed(), failed(E)], "usual"),
    "in less than half": ([passed(E), passed(), passed(), failed(E)], "recurring"),
    "the baseline is the last ten passes": ([*[passed(E)] * 20, *[passed()] * 6, failed(E)], "recurring"),
    "failures do not dilute the baseline": ([passed(E), *[failed()] * 20, failed(E)], "usual"),
    "in an earlier run of any outcome": ([aborted(E), failed(E)], "recurring"),
    "back after a pass": ([failed(E), passed(), failed(E)], "regressed"),
    "back after a pass and other failures": ([failed(E), passed(), failed(), failed(E)], "regressed"),
    "back with no pass between": ([failed(E), failed(), failed(E)], "recurring"),
    "last seen in a run that did not fail": ([failed(E), result(E), passed(), failed(E)], "recurring"),
    "the second run of a regression": ([failed(E), passed(), failed(E), failed(E)], "recurring"),
    "usual comes before regressed": ([passed(E), failed(E), passed(), failed(E)], "usual"),
    "regressed only on this branch": ([failed(E), passed(), failed(E, branch="dev")], "recurring"),
    "the default branch is earlier for all": ([failed(E), failed(E, pull_request="1")], "recurring"),
    "another branch is not earlier": ([passed(), failed(E, branch="dev"), failed(E)], "new"),
    "any branch where the default has no pass": ([passed(E, branch="dev"), failed(E)], "usual"),
    "the default branch where it has one": ([passed(), passed(E, branch="dev"), failed(E)], "new"),
    "another pull request is not earlier": (
        [passed(), failed(E, pull_request="1"), failed(E, pull_request="2")],
        "new",
    ),
    "nor ever a baseline": ([passed(E, pull_request="1", branch="main"), failed(E)], "unknown"),
    "the 50th run back": ([failed(E), *[failed()] * 49, failed(E)], "recurring"),
    "the 51st run back": ([failed(E), *[failed()] * 50, failed(E)], "unknown"),
    "an earlier attempt": ([failed(E, run_id="7"), failed(E, run_id="7", attempt=2)], "recurring"),
}


@pytest.mark.parametrize(("runs", "status"), STATUSES.values(), ids=STATUSES)
def test_status(runs, status):
    assert judge(*runs).findings[0].status == status


@pytest.mark.parametrize(
    ("highest", "now", "status"), [(10, 50, "surge"), (10, 49, "usual"), (1, 21, "surge"), (1, 20, "usual")]
)
def test_a_surge_is_five_times_the_highest_and_twenty_more(highest, now, status):
    for make in (error, stall):
        finding = judge(passed(make("x", highest)), passed(make("x", 1)), passed(make("x", now))).findings[0]
        assert (finding.status, finding.folded) == (status, status == "usual")


def test_the_default_branch_is_configurable():
    runs = passed(E, branch="main"), passed(branch="trunk"), failed(E)
    assert judge(*runs, config=Config(default_branch="trunk")).findings[0].status == "new"


def test_this_run_later_runs_and_other_fingerprint_versions_are_not_compared():
    older, itself, later = summaries(passed(E), failed(E), passed(E))
    history = History([later, itself, replace(older, fingerprint_version="v0")])
    (finding,) = build_report(merge([failed(E, run_id="2")], CONFIG), history, CONFIG, at=moment(2)).findings
    assert (finding.status, finding.seen.of) == ("unknown", 1)


def test_runs_of_one_instant_are_in_the_order_of_their_numbers():
    nine = remembered(failed(E, run_id="9"), at="2026-11-02T10:00:00.000000Z")
    report = build_report(
        merge([failed(E, run_id="10", finished_at="2026-11-02T10:00:00Z")], CONFIG), History([nine, nine]), CONFIG
    )
    assert (report.findings[0].seen.runs, report.findings[0].seen.first_run) == (2, "9")


def test_seen_is_null_without_history():
    assert alone(failed(E)).findings[0].seen is None


def test_since_when():
    runs = [failed(T), passed(), passed(), failed(T, branch="dev"), failed(T), aborted(), failed(T), failed(T)]
    report = judge(*(replace(run, facts=replace(run.facts, commit=f"c{n}")) for n, run in enumerate(runs, 1)))
    seen = report.findings[0].seen
    assert (seen.runs, seen.of, seen.first_run, seen.first_commit) == (4, 7, "1", "c1")
    assert (seen.streak, seen.since_run, seen.since_commit, report.failed_in_a_row) == (3, "5", "c5", 3)
    assert (seen.last_passing_run, seen.last_passing_commit) == ("3", "c3")
    assert [each.incidents for each in seen.recent] == [1, 0, 0, 1, 0, 1, 1]


def test_seen_looks_at_fifty_runs():
    seen = judge(*[failed(E)] * 70).findings[0].seen
    assert (seen.runs, seen.of, seen.first_run) == (50, 50, "21")


def test_is_it_my_change():
    mine, theirs = failed_test("mine"), failed_test("theirs")
    report = judge(passed(), failed(T), failed(theirs, pull_request="3"), failed(T, mine, theirs, pull_request="4"))
    assert named(report, "test_a").elsewhere == Elsewhere(True, [], 1, 2)
    assert named(report, "theirs").elsewhere == Elsewhere(False, ["3"], 0, 2)
    assert named(report, "mine").elsewhere == Elsewhere(False, [], 0, 2)
    assert judge(failed(T), failed(T)).findings[0].elsewhere is None


RETRIED = flaky_test("test_a")
FLAKES = {
    "passed on retry": ([passed(), passed(RETRIED)], ("retry", 1, 2, True)),
    "the same commit passed": ([passed(commit="3f2a91c"), failed(T, commit="3f2a91c77")], ("same_commit", 1, 2, True)),
    "another commit passed": ([passed(commit="3f2a91c"), failed(T, commit="3f2a91d")], None),
    "no commit is not the same commit": ([passed(), failed(T)], None),
    "the passing run failed it too": ([passed(T, commit="a"), failed(T, commit="a")], None),
    "it flaked earlier": ([passed(RETRIED), passed(), passed(RETRIED), failed(T)], ("retry", 2, 4, False)),
    "a rerun passed earlier": ([failed(T, commit="a"), passed(commit="a"), failed(T)], ("same_commit", 1, 3, False)),
    "three failures in a row are no flake": ([passed(RETRIED), failed(T), failed(T), failed(T)], None),
}


@pytest.mark.parametrize(("runs", "expected"), FLAKES.values(), ids=FLAKES)
def test_is_it_flaky(runs, expected):
    flaky = judge(*runs).findings[0].flaky
    assert (flaky and (flaky.reason, flaky.runs, flaky.of, flaky.in_this_run)) == expected


def test_is_it_fixed():
    usual, stays, noise = error("usual"), error("stays"), error("noise", fold_reason="routine")
    runs = failed(failed_test("old")), passed(usual), failed(E, T, usual, noise), failed(failed_test("test_b"), stays)
    assert [each.title for each in judge(*runs, passed(stays)).fixed] == ["test_b", "test_a", "cache miss"]
    assert [each.title for each in judge(*runs, passed(complete=False)).fixed] == ["test_b", "test_a"]
    assert judge(*runs, passed(), passed()).fixed == judge(*runs, failed()).fixed == []


def test_a_baseline_is_a_passing_run_of_the_default_branch_whatever_it_says():
    facts = {"run_id": "8", "pull_request": "2", "finished_at": "2026-11-02T10:00:00Z"}
    history = baseline_history([failed(E, **facts)], CONFIG)
    report = build_report(merge([result(E, error("added"), **facts)], CONFIG), history, CONFIG)
    assert [(f.title, f.status, f.folded) for f in report.findings] == [
        ("added", "new", False),
        ("cache miss", "usual", True),
    ]


def compiling(name):
    progress = "".join(f"compiled {name}_{number}.c\n" for number in range(40))
    return f"{progress}src/{name}.c:10:3: error: unknown type name '{name}_t'\n{progress}"


HARMLESS = compiling("legacy")


@pytest.mark.parametrize(("real", "harmless"), [("cart", "stock"), ("stock", "cart")])
def test_a_build_cause_chosen_with_the_baseline_is_recognised_in_earlier_runs(real, harmless):
    """The log is the same in both cases, so in one of them the stored run chose the other block."""
    broken, good = failed(console=compiling("cart") + compiling("stock")), passed(console=compiling(harmless))
    first, second = judge(good, broken).findings[0], judge(good, broken, broken).findings[0]
    assert f"{real}_t" in first.title
    assert (first.status, second.status, second.seen.streak) == ("new", "recurring", 2)
    assert [each.fingerprint for each in judge(good, broken, good).fixed] == [first.fingerprint]


def test_a_passing_run_has_no_build_finding_and_a_failed_one_keeps_its_usual_one():
    assert judge(passed(console=HARMLESS)).findings == []
    report = judge(passed(console=HARMLESS), failed(console=HARMLESS))
    assert (report.findings[0].status, len(titles(report))) == ("usual", 1)


@pytest.mark.parametrize(("findings", "most_bytes"), [(500, 120_000), (100_000, 150_000)])
def test_a_summary_stays_small_even_if_nothing_in_it_compresses(findings, most_bytes):
    chance = random.Random(1)
    run = passed(*(error(chance.randbytes(150).hex()) for _ in range(7000)))
    run.line_hashes = [chance.getrandbits(63) for _ in range(10_000)]
    summary = remembered(run, config=Config(limits=Limits(findings=findings)), at=moment(1))
    assert len(summary.occurrences) >= 499
    assert len(zlib.compress(to_json(summary))) < most_bytes


def test_the_sample_log_with_fresh_ids_against_itself_leaves_only_an_added_error(shared, tmp_path, capsys):
    sample = shared / "samples" / "maas-controller.log"
    other_digits = str.maketrans("0123456789abcdef", "3456789012defabc")
    ids = r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|(?<=-)[0-9a-f]{6}\b"
    fresh = re.sub(ids, lambda found: found[0].translate(other_digits), sample.read_text())
    (tmp_path / "run.log").write_text(fresh + ' {"severity_text":"ERROR","body":"the signing key has expired"}')
    assert main(["analyze", str(tmp_path / "run.log"), "--baseline", str(sample), "--format", "json"]) == 0
    findings = json.loads(capsys.readouterr().out)["findings"]
    assert [(f["title"], f["status"]) for f in findings if not f["folded"]] == [("the signing key has expired", "new")]
