from dataclasses import replace
from itertools import permutations

import pytest

from cisift.find.overflow import keep_for_judging
from cisift.judge.report import identify, lane
from cisift.model.codec import to_json
from cisift.model.config import Config, Limits
from cisift.model.result import Coverage, MemberCoverage, Result, TestCounts
from cisift.model.run import RunFacts
from tests.judge.report.builders import (
    alone,
    error,
    failed,
    failed_test,
    flaky_test,
    moment,
    passed,
    remembered,
    result,
    stall,
    titles,
)


@pytest.mark.parametrize(
    ("outcomes", "merged"),
    [
        (("failed", "aborted", "passed", None), "failed"),
        (("aborted", "passed", None), "aborted"),
        (("passed", None), "passed"),
        ((None, None), "unknown"),
    ],
)
def test_the_worst_outcome_stands(outcomes, merged):
    assert alone(*(result(outcome=outcome) for outcome in outcomes)).run.outcome == merged


def test_failed_tests_in_one_archive_fail_a_run_that_another_calls_passed():
    run = alone(passed(), result(failed_test("test_a"), outcome="failed", outcome_source="tests")).run
    assert (run.outcome, run.outcome_source) == ("failed", "tests")


def test_a_stated_pass_is_not_worded_as_tests_passed():
    assert alone(passed(outcome_source="tests"), passed()).run.outcome_source == "manifest"


def test_the_flag_overrides_every_source_and_missing_parts():
    run = alone(failed(parts=3), outcome="passed").run
    assert (run.outcome, run.outcome_source) == ("passed", "flag")


def test_a_pass_counts_once_all_parts_have_arrived_and_a_failure_at_once():
    first, second = passed(parts=2), passed()
    assert alone(first).run.outcome == "unknown"
    assert alone(first, first).run.outcome == "unknown"
    assert alone(first, second).run.outcome == "passed"
    assert alone(failed(parts=2)).run.outcome == "failed"


def test_the_same_bytes_count_once():
    archive = failed(error("disk full", 4), tests=TestCounts(passed=3), tests_source="junit")
    assert alone(archive, replace(archive)) == alone(archive)


def test_one_cause_in_two_archives_is_one_finding():
    report = alone(
        result(error("disk full", 2, subjects=["a/x", "a/y"], unrecovered=["a/y"]), stall("waiting", 70)),
        result(error("disk full", 3, subjects=["a/y", "a/z"]), stall("waiting", 200), complete=False),
    )
    wait, disk = report.findings
    assert (disk.records, disk.incidents, disk.subject_count, disk.unrecovered) == (5, 5, 3, ["a/y"])
    assert (wait.seconds, wait.incidents) == (200, 2)
    assert (report.coverage.errors, report.coverage.complete, report.run.archives) == (5, False, 2)


def test_a_test_in_junit_and_in_another_archives_console_counts_once():
    counts = TestCounts(passed=5, failed=1)
    report = alone(
        result(failed_test("test_a", member="build.log"), tests=counts, tests_source="console"),
        result(failed_test("test_a"), tests=counts, tests_source="junit"),
    )
    (finding,) = report.findings
    assert (report.tests, finding.incidents, finding.evidence[0].member) == (counts, 1, "junit.xml")


def test_a_failed_test_that_only_a_console_names_is_still_counted():
    report = alone(
        result(failed_test("test_b"), tests=TestCounts(failed=1), tests_source="console"),
        result(tests=TestCounts(passed=5), tests_source="junit"),
    )
    assert report.tests == TestCounts(passed=5, failed=1)


def test_a_test_that_failed_in_one_shard_is_not_flaky_for_another():
    assert alone(result(flaky_test("test_a")), result(failed_test("test_a"))).findings[0].flaky is None


def test_the_order_of_arrival_changes_nothing_and_no_result_is_altered():
    archives = [
        failed(failed_test("test_a", "cart-7 is not ready"), url="https://ci.example.com/1", branch="dev"),
        passed(error("sync failed", subjects=["shop/cart-7"]), finished_at="2026-11-02T10:00:00Z"),
        result(error("sync failed", 2), console="a.c:1:2: error: no type\n", finished_at="2026-11-02T11:00:00Z"),
    ]
    before = to_json(archives)
    assert len({to_json(alone(*order)) for order in permutations(archives)}) == 1
    assert len({to_json(remembered(*order, at=moment(1))) for order in permutations(archives)}) == 1
    assert alone(*archives).run.finished_at == "2026-11-02T11:00:00Z"
    assert to_json(archives) == before


def test_defaults_of_a_runs_identity():
    assert identify(Result(digest="0123456789abcdef" * 4)) == ("default", "0123456789ab", 1)
    assert identify(result(job="shop", run_id="7", attempt=2)) == ("shop", "7", 2)


@pytest.mark.parametrize(
    ("facts", "expected"),
    [({}, "branch:trunk"), ({"branch": "dev"}, "branch:dev"), ({"branch": "trunk", "pull_request": "4"}, "pr:4")],
)
def test_a_run_belongs_to_its_pull_request_or_branch_or_the_default_branch(facts, expected):
    assert lane(alone(result(**facts)).run, Config(default_branch="trunk")) == expected


LOST = MemberCoverage("logs.tar", note="cut short", complete=False, read=False)


@pytest.mark.parametrize(
    ("coverage", "facts", "unreadable"),
    [
        (Coverage(), RunFacts(), 1),
        (Coverage(), RunFacts(outcome="passed", outcome_source="metadata"), 1),
        (Coverage(), RunFacts(outcome="passed", outcome_source="manifest"), 0),
        (Coverage(False, members=[LOST]), RunFacts(outcome="passed", outcome_source="manifest"), 1),
        (Coverage(False, records=9, members=[LOST]), RunFacts(), 1),
        (Coverage(False, records=9, members=[MemberCoverage("cut.log", 9, complete=False)]), RunFacts(), 1),
        (Coverage(records=9), RunFacts(), 0),
        (Coverage(False, records=9, members=[LOST]), RunFacts(outcome="passed"), 0),
    ],
)
def test_which_uploads_count_as_unreadable(coverage, facts, unreadable):
    assert alone(Result(digest="a", coverage=coverage, facts=facts)).unreadable_archives == unreadable


def test_past_the_limit_every_error_record_is_still_counted():
    shards = [keep_for_judging([error(f"{shard} {n}", n + 1) for n in range(700)], 60) for shard in "ab"]
    report = alone(*(result(*shard) for shard in shards))
    assert len(report.findings) == 500
    assert sum(finding.records for finding in report.findings) == report.coverage.errors == 700 * 701
    assert (report.findings[0].incidents, report.findings[-1].folded_by) == (700, "limit")


def test_failed_tests_and_crashes_do_not_crowd_each_other_out():
    tests, crashes = (
        [failed_test(f"test_{n}") for n in range(900)],
        [error(f"panic {n}", crash=True) for n in range(900)],
    )
    noisy = [error(f"error {n}", 9) for n in range(900)]
    assert "panic 0" in titles(alone(failed(*tests, *noisy, crashes[0])))
    assert "test_0" in titles(alone(failed(*crashes, *noisy, tests[0])))


@pytest.mark.parametrize(("limit", "kept"), [(1, []), (2, ["b"]), (3, ["b", "c", "a"])])
def test_the_configured_limit_is_exact(limit, kept):
    report = alone(result(error("a", 1), error("b", 3), error("c", 2)), config=Config(limits=Limits(findings=limit)))
    assert (titles(report), len(report.findings)) == (kept, limit)
