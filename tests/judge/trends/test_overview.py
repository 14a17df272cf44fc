"""What an overview counts. Runs are a minute apart, and the first is at minute 1."""

from dataclasses import replace
from datetime import datetime

import pytest

from cisift.judge.trends.job_tally import tally_job
from cisift.judge.trends.overview import build_overview
from cisift.model.history import Scope
from tests.judge.report.builders import CONFIG, aborted, error, failed, failed_test, moment, passed, summaries

START = int(datetime.fromisoformat(moment(0)).timestamp())
NO_COLUMN = {"cause": "v1-00000000000000c1", "message": "no column currency"}
SLOW = failed_test("test_queue: TimeoutError: queue still full", cause="v1-00000000000000c2")
RENAMED = replace(SLOW, title="test_queue: AttributeError: no attribute drain", cause="v1-00000000000000c3")
OUTAGE = replace(error("registry answered 503"), crash=True, infrastructure=True)
TAX = failed_test("test_tax: expected 20")


def overview_of(*, since=0, until=100, search=None, **jobs):
    scope = Scope(since=START + 60 * since, until=START + 60 * until, search=search)
    stored = {
        job: summaries(*(replace(each, facts=replace(each.facts, job=job)) for each in runs))
        for job, runs in jobs.items()
    }
    return build_overview([tally_job(job, runs, scope, CONFIG) for job, runs in stored.items()], scope, CONFIG)


def test_one_cause_is_one_row_across_tests_and_jobs():
    broken = [failed_test(f"test_{name}: no column currency", **NO_COLUMN) for name in "abc"]
    timed = {"started_at": "2026-11-02T00:00:00Z", "finished_at": "2026-11-02T00:01:30Z"}
    overview = overview_of(
        unit=[passed(), failed(*broken, TAX, **timed), failed(*broken, **timed)],
        e2e=[passed(), aborted(TAX), failed(broken[0], pull_request="7")],
    )
    assert (overview.runs, overview.failed, overview.lost_seconds, overview.failed_untimed) == (6, 3, 180, 1)
    assert [(row.title, row.blame, row.runs, row.jobs, row.lost_seconds) for row in overview.causes] == [
        ("3 tests: no column currency", "default_branch", 3, ["e2e", "unit"], 180),
        (TAX.title, "change", 1, ["unit"], 90),
    ]
    assert overview.causes[0].first_seen == "2026-11-02T00:02:00Z"


def test_a_rerun_that_passes_makes_a_flake_but_not_of_an_outage_or_of_another_cause():
    overview = overview_of(
        e2e=[
            passed(),
            failed(SLOW, commit="aaaaaaa"),
            failed(SLOW, commit="bbbbbbb", pull_request="7"),
            passed(commit="aaaaaaa"),
            failed(OUTAGE, commit="ccccccc"),
            failed(OUTAGE, commit="ccccccc"),
            passed(commit="ccccccc"),
            failed(RENAMED, pull_request="8"),
            passed(replace(SLOW, flaky=True)),
            failed(),
        ]
    )
    assert overview.failed_by == {"code": 1, "flake": 2, "infrastructure": 2, "unknown": 1}
    [test] = overview.flaky_tests
    assert (test.title, test.runs, test.failed_runs, test.of) == (SLOW.title, 3, 2, 10)


def test_a_pull_request_that_passes_once_main_is_mended_proves_no_flake():
    again = {"pull_request": "7", "commit": "bbbbbbb"}
    overview = overview_of(unit=[passed(), failed(TAX), failed(TAX, **again), passed(), passed(**again)])
    assert (overview.flaky_tests, overview.causes[0].blame) == ([], "default_branch")


def test_red_time_runs_from_a_failure_of_main_to_its_next_pass_and_is_cut_to_the_period():
    overview = overview_of(
        since=2,
        until=10,
        unit=[failed(TAX), failed(TAX), aborted(), passed(pull_request="7"), passed(), failed(TAX, branch="spike")],
        e2e=[passed(), passed(), passed(), failed(TAX)],
    )
    assert [(row.job, row.red_seconds, row.red_now) for row in overview.jobs] == [
        ("e2e", 360, True),
        ("unit", 180, False),
    ]
    assert (overview.red_seconds, overview.previous.red_seconds) == (480, 60)


def test_a_job_that_was_given_up_is_not_red_for_ever():
    assert overview_of(since=90, unit=[failed(TAX)]).jobs == []


def test_the_period_before_is_compared_and_not_counted():
    overview = overview_of(since=4, until=8, unit=[passed(), failed(TAX), failed(SLOW), failed(TAX), passed()])
    assert (overview.runs, overview.failed, overview.previous.runs, overview.previous.failed) == (2, 1, 3, 2)
    [row] = overview.causes
    assert (row.runs, row.previous_runs, row.first_seen) == (1, 1, "2026-11-02T00:02:00Z")
    assert overview_of(unit=[passed()]).previous is None


@pytest.mark.parametrize(("minutes", "intervals"), [(100, 2), (7 * 1440, 7), (90 * 1440, 13), (3650 * 1440, 58)])
def test_the_intervals_are_few_and_add_up(minutes, intervals):
    overview = overview_of(until=minutes, unit=[passed(), failed(TAX)] * 40)
    assert len(overview.intervals) in (intervals, intervals + 1)
    assert [sum(getattr(each, field) for each in overview.intervals) for field in ("runs", "failed")] == [80, 40]


@pytest.mark.parametrize("search", ["TEST_B", "Column", NO_COLUMN["cause"][:12], failed_test("test_b").fingerprint])
def test_a_search_keeps_the_causes_with_that_title_test_or_fingerprint(search):
    broken = failed(failed_test("test_a", **NO_COLUMN), failed_test("test_b", **NO_COLUMN), TAX)
    assert [row.cause for row in overview_of(search=search, unit=[broken]).causes] == [NO_COLUMN["cause"]]


def test_a_text_first_appeared_even_in_a_run_that_passed_long_before():
    jobs = {
        "unit": [passed(), passed(), failed(error("disk is full"))],
        "e2e": [passed(), passed(error("disk is full"))],
    }
    first = overview_of(since=90, search="disk", **jobs).first_match
    assert (first.job, first.run_id, first.at) == ("e2e", "2", "2026-11-02T00:02:00Z")


def test_a_test_that_format_1_stored_without_a_cause_joins_the_same_failure_of_later_runs():
    scope = Scope(since=START, until=START + 6000)
    runs = summaries(failed(SLOW), failed(RENAMED), failed(SLOW))
    runs[0].occurrences[0].cause = runs[1].occurrences[0].cause = None
    overview = build_overview([tally_job("unit", runs, scope, CONFIG)], scope, CONFIG)
    assert [(row.cause, row.runs) for row in overview.causes] == [(SLOW.cause, 2), (SLOW.fingerprint, 1)]
