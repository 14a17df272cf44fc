"""`history`, `mute` and `unmute`, on the table of an embedded stack."""

import json
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from cisift.adapters.stack import Description, Stack
from cisift.adapters.table import DynamoTable
from cisift.cli import main
from cisift.judge.report import lane
from cisift.local import EmbeddedStack
from cisift.match.masks import short_fingerprint
from cisift.pipeline.history import HistoryStore
from tests.judge.report.builders import (
    CONFIG,
    aborted,
    error,
    failed,
    failed_test,
    flaky_test,
    passed,
    stall,
    summaries,
)

TAX, CART, USUAL = failed_test("test_tax: expected 20"), failed_test("test_cart"), error("cache miss")
RUNS = summaries(
    passed(USUAL, commit="aaaaaaa1", branch="main"),
    failed(CART, USUAL, commit="bbbbbbb2", branch="main"),
    passed(USUAL, commit="bbbbbbb2", branch="main", run_id="2", attempt=2),
    failed(TAX, USUAL, branch="main"),
    failed(TAX, flaky_test("test_cart"), pull_request="12"),
    aborted(TAX, branch="dev", complete=False),
    failed(USUAL, stall("waiting for the gateway", 171), branch="main"),
)


@pytest.fixture(scope="module")
def stack():
    with EmbeddedStack() as embedded:
        yield embedded


@pytest.fixture
def record(stack, monkeypatch):
    monkeypatch.setattr(Stack, "description", Description("CREATE_COMPLETE", stack.outputs, {}))
    monkeypatch.setenv("COLUMNS", "100")
    store = HistoryStore(DynamoTable(stack.client("dynamodb"), stack.outputs["TableName"]))

    def store_runs(job, runs=RUNS):
        for summary in runs:
            store.record(replace(summary, run=replace(summary.run, job=job)), lane(summary.run, CONFIG))
        return store

    return store_runs


@pytest.fixture
def cisift(capsys):
    def call(*words, code=0):
        assert main(words) == code
        output, errors = capsys.readouterr()
        return json.loads(output) if "json" in words else output + errors

    return call


def test_a_jobs_tables(record, cisift):
    record("shop/e2e")
    tax, cart, wait = (short_fingerprint(each.fingerprint) for each in (TAX, CART, RUNS[-1].occurrences[1]))
    assert cisift("history", "shop/e2e").splitlines() == [
        "shop/e2e: last 7 runs, 1 aborted, 4 failed, 2 passed",
        "",
        "RUN    OUTCOME               WHEN (UTC)        BRANCH  COMMIT   CAUSE",
        "7      failed                2026-11-02 00:07  main    -        waiting for the gateway",
        "6      aborted, partly read  2026-11-02 00:06  dev     -",
        "5      failed                2026-11-02 00:05  PR 12   -        test_tax: expected 20",
        "4      failed                2026-11-02 00:04  main    -        test_tax: expected 20",
        "2 (2)  passed                2026-11-02 00:03  main    bbbbbbb",
        "2      failed                2026-11-02 00:02  main    bbbbbbb  test_cart",
        "1      passed                2026-11-02 00:01  main    aaaaaaa",
        "",
        "TOP CAUSES   RUNS    LAST  TITLE",
        f"{tax}  2 of 7  5     test_tax: expected 20",
        f"{wait}  1 of 7  7     waiting for the gateway",
        f"{cart}  1 of 7  2     test_cart",
        "",
        "FLAKY TESTS  RUNS    LAST  TITLE",
        f"{cart}  2 of 7  5     test_cart",
    ]
    assert "shop/e2e" in cisift("history").splitlines()
    assert "shop/e2e" in cisift("history", "--format", "json")["jobs"]


def test_the_order_of_arrival_leaves_no_trace(record, cisift):
    record("ordered")
    record("shuffled", random.Random(3).sample(RUNS * 2, 2 * len(RUNS)))
    ordered, shuffled = (cisift("history", job, "--format", "json") for job in ("ordered", "shuffled"))
    assert ordered | {"job": "shuffled"} == shuffled
    (flaky,) = ordered["flakiest_tests"]
    assert (flaky["passed_on_retry"], flaky["failed_on_passing_commit"]) == (1, 1)


@pytest.mark.parametrize(
    ("words", "ids"),
    [
        (["--branch", "dev"], ["6"]),
        (["--pull-request", "#12"], ["5"]),
        (["--branch", "main", "--runs", "2"], ["7", "4"]),
    ],
)
def test_fewer_runs(record, cisift, words, ids):
    record("filtered")
    assert [run["id"] for run in cisift("history", "filtered", *words, "--format", "json")["runs"]] == ids


def test_one_findings_runs(record, cisift):
    record("one")
    found = cisift("history", "one", TAX.fingerprint[3:9].upper(), "--format", "json")
    assert (found["fingerprint"], [each["run"]["id"] for each in found["runs"]]) == (TAX.fingerprint, ["6", "5", "4"])
    text = cisift("history", "one", short_fingerprint(CART.fingerprint))
    assert "In 2 of the last 7 runs of one" in text
    assert text.count("1, flaky") == 2


def test_the_runs_of_a_cause_that_several_tests_share(record, cisift):
    shared = {"cause": "v1-9f31c2d07ab4e655", "message": "no column currency"}
    record(
        "cause", summaries(failed(failed_test("test_a", **shared)), passed(), failed(failed_test("test_b", **shared)))
    )
    found = cisift("history", "cause", "v1-9f31c2d0", "--format", "json")
    assert (found["title"], [each["run"]["id"] for each in found["runs"]]) == ("no column currency", ["3", "1"])


def test_names_and_titles_cannot_act_on_the_terminal(record, cisift):
    job, test = "odd\x1b[2J", failed_test("test\x1b]0;title\x07\nforged line\u202e" + "字" * 200)
    record(job, summaries(failed(test, branch="a\rb", run_id="1\x9b")))
    outputs = [
        cisift("mute", job, test.fingerprint, "--reason", "why\x1b[31m"),
        cisift("history"),
        cisift("history", job),
        cisift("history", job, test.fingerprint),
        cisift("unmute", job, test.fingerprint),
    ]
    lines = [line for output in outputs for line in output.split("\n")]
    assert all(line.isprintable() and not line.startswith("forged") for line in lines)


def test_mute_and_unmute(record, cisift):
    store, short = record("muting"), short_fingerprint(TAX.fingerprint)
    day = str(datetime.now(UTC).date() + timedelta(days=3))
    token = "ghp_" + "a1B2" * 9
    said = cisift("mute", "muting", short, "--reason", f"SHOP-12 {token}", "--until", day)
    assert said == f"Muted {short} in muting until {day}: test_tax: expected 20\n"
    (mute,) = store.mutes("muting")
    assert (mute.fingerprint, mute.expires_at) == (TAX.fingerprint, f"{day}T23:59:59Z")
    assert token not in mute.reason
    assert f"{short}  {day}  SHOP-12" in cisift("history", "muting")

    cisift("mute", "muting", short, "--reason", "longer")
    assert (datetime.fromisoformat(store.mutes("muting")[0].expires_at) - datetime.now(UTC)).days == 29
    assert cisift("unmute", "muting", short) == f"Unmuted {short} in muting\n"
    assert store.mutes("muting") == []


TWINS = [replace(error(title), fingerprint=f"v1-abcd1234{title * 8}") for title in "01"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("history Billing", "no runs of the job 'Billing'; did you mean 'billing'?"),
        ("history zzzzzz", "'cisift history' lists the jobs"),
        ("history billing --branch gone", "no runs of billing on the branch 'gone'"),
        ("history billing --runs 0", "--runs must be from 1"),
        ("history --branch main", "need a JOB"),
        ("history billing ffff", "no fingerprint starts with v1-ffff"),
        ("mute billing v1-abcd1234 --reason x", "could be any of v1-abcd123400000000, v1-abcd123411111111"),
        ("mute billing v1- --reason x", "is not a fingerprint"),
        ("mute billing abcd12340", "required: --reason"),
        ("mute billing abcd12340 --reason=", "--reason must have"),
        ("mute billing abcd12340 --reason x --days 0", "--days must be from 1"),
        ("mute billing abcd12340 --reason x --until 2020-01-01", "--until must be from today"),
        ("mute billing abcd12340 --reason x --until soon", "--until should be a date"),
        ("unmute billing abcd12340", "no fingerprint starts with v1-abcd12340 in the mutes of billing"),
    ],
)
def test_bad_usage_is_one_line(record, cisift, words, message):
    store = record("billing", summaries(failed(*TWINS)))
    (line,) = cisift(*words.split(), code=2).splitlines()
    assert message in line
    assert store.mutes("billing") == []
