import json
import random

import pytest

from cisift.read.text import read_blocks
from tests.find.tests.reading import TOOLS, case, failing, fixture, read, scan, suite

GO = ["TestTotal/ten_off: total() = 80, want 90", "TestReserve: panic: assignment to entry in nil map"]
CARGO = "tests::ten_off: assertion `left == right` failed left: 80 right: 90"
REFUSED = "test_saved: ConnectionRefusedError: could not connect to postgres on port 5432"
REAL = {
    "pytest": ((2, 5, 2, 0), 5, [REFUSED, "test_rate[fr - metro-20]: KeyError: 'fr - metro'"]),
    "pytest-q": ((2, 5, 2, 0), 5, [REFUSED, "test_discount: assert 80 == 90 (total([40, 60], discount=10))"]),
    "pytest-xdist": ((2, 5, 2, 0), 5, [REFUSED, "test_warm_cache: AssertionError: cache was cold"]),
    "pytest-reruns": ((2, 4, 2, 1), 5, ["test_warm_cache: passed on retry"]),
    "pytest-collect": ((0, 1, 0, 0), 1, ["tests.test_pay: ModuleNotFoundError: No module named 'stripe_client'"]),
    "go-test": ((0, 3, 0, 0), 2, GO),
    "go-test-v": ((5, 3, 1, 0), 2, GO),
    "go-test-json": ((5, 3, 1, 0), 2, GO),
    "gotestsum": ((5, 4, 1, 0), 3, GO),
    "gotestsum-reruns": ((4, 2, 1, 1), 2, [GO[0], "TestWarmCache: cache was cold"]),
    "go-timeout": ((0, 1, 0, 0), 1, ["TestFetchRates: panic: test timed out after 1s"]),
    "cargo-test": ((1, 2, 1, 0), 2, [CARGO]),
    "cargo-test-nocapture": ((1, 2, 1, 0), 2, [CARGO]),
    "jest": (
        (1, 3, 2, 0),
        3,
        ["cart › takes the discount once: expect(received).toBe(expected) Expected: 90 Received: 80"],
    ),
    "vitest": (
        (1, 3, 2, 0),
        3,
        ["cart > lists its items: TypeError: Cannot read properties of undefined (reading 'length')"],
    ),
    "gradle-test": ((1, 1, 0, 0), 1, ["CartTest.discount: AssertionError at CartTest.java:5"]),
    "mocha": ((1, 5, 1, 0), 5, ['orders › "before all" hook for "are saved": the database is read-only']),
    "unittest": (
        (1, 5, 1, 0),
        5,
        ["test_rate (region='fr'): KeyError: 'fr' (cart.py:5)", "test_discount: AssertionError: 80 != 90"],
    ),
    "playwright": ((3, 2, 2, 1), 3, ["login [chromium]: session cookie Expected: 1 Received: 0"]),
    "go-died": ((2, 2, 0, 0), 2, ["TestCharge: the test binary died: signal: killed"]),
    "go-died-json": (
        (2, 2, 0, 0),
        4,
        [
            "example.com/shop/db failed outside any test: could not connect to postgres: connection refused",
            "TestLoad: the test binary died: prices.csv is missing",
            "example.com/shop/ledger did not build: ledger/ledger_test.go:3:30: undefined: NewLedger",
        ],
    ),
    "cargo-died": (None, 1, ["nests: was running when the process ended: stack overflow"]),
    "maven-test": ((2, 2, 1, 1), 3, ["CartTest.discount: AssertionFailedError: expected: <90> but was: <80>"]),
}

GINKGO_2 = """\
=== RUN   TestShop
Running Suite: Shop Suite - /src/e2e
------------------------------
• [FAILED] [2.104 seconds]
Cart when a voucher is used [It] takes it once [pricing]
/src/e2e/cart_test.go:31

  Timeline >>
  STEP: creating cart shop/cart-blue @ 11/02/26 09:00:01.2
  [FAILED] in [It] - /src/e2e/cart_test.go:38 @ 11/02/26 09:00:03.3
  << Timeline

  [FAILED] Expected
      <int>: 80
  to equal
      <int>: 90
  In [It] at: /src/e2e/cart_test.go:38 @ 11/02/26 09:00:03.3
------------------------------
↺ [FLAKEY TEST - TOOK 2 ATTEMPTS TO PASS] [0.310 seconds]
Cache warms up
/src/e2e/cache_test.go:12
------------------------------
• [FAILED] [0.020 seconds]
Orders [BeforeEach] are saved
  [BeforeEach] /src/e2e/orders_test.go:15
  [It] /src/e2e/orders_test.go:22

  [FAILED] Unexpected error:
      <*errors.errorString | 0xc000412a10>:
      the database is read-only
      {s: "the database is read-only"}
  occurred
  In [BeforeEach] at: /src/e2e/orders_test.go:17 @ 11/02/26 09:00:04.0
------------------------------

Summarizing 2 Failures:
  [FAIL] Cart when a voucher is used [It] takes it once [pricing]
  /src/e2e/cart_test.go:38
  [FAIL] Orders [BeforeEach] are saved
  /src/e2e/orders_test.go:17

Ran 9 of 12 Specs in 4.100 seconds
FAIL! -- 7 Passed | 2 Failed | 1 Flaked | 1 Pending | 2 Skipped
--- FAIL: TestShop (4.10s)
FAIL
FAIL\texample.com/shop/e2e\t4.2s
"""


@pytest.mark.parametrize("name", REAL)
def test_real_output(name):
    counts, findings, titles = REAL[name]
    result = read(fixture(f"{name}.log"))
    assert (result.counts, len(result.found)) == (counts, findings)
    assert set(titles) <= set(result.titles)
    assert all(
        candidate.in_console and 1 <= len(candidate.evidence[0].gist.split("\n")) <= 3 for candidate in result.found
    )


@pytest.mark.parametrize("name", REAL)
def test_block_ends_and_line_ends_do_not_matter(name):
    data = fixture(f"{name}.log")
    whole = read(data)
    assert scan(data, 1) == scan(data, 333) == scan(data, 1 << 20)
    assert read(data.replace(b"\n", b"\r\n")).titles == whole.titles


@pytest.mark.parametrize("name", ["pytest-q", "go-test-v", "cargo-test-nocapture", "pytest-xdist"])
def test_evidence_is_the_lines_that_it_names(name):
    data = fixture(f"{name}.log")
    lines = [line.rstrip() for line in data.decode().split("\n")]
    for span in (span for candidate in read(data).found for span in candidate.evidence):
        assert span.text.split("\n") == lines[span.first_line - 1 : span.last_line]
        assert data[: span.offset].count(b"\n") == span.first_line - 1


def test_other_tools_have_no_tests():
    others = [path for path in TOOLS.glob("*.log") if path.stem not in (*REAL, "pytest-reruns-quiet")]
    assert others
    assert {path.name for path in others if read(path.read_bytes()).counts} == set()


@pytest.mark.parametrize(
    "text",
    [
        "FAIL example.com is down",
        "3 errors in 2 files",
        "Tests: 3 are slow",
        "Results:",
        "Failure [3 of 4]",
        "ok  \tshop\t0.1s",
    ],
)
def test_look_alikes_are_not_tests(text):
    assert read(f"{text}\nmore\n")[:2] == (None, [])


@pytest.mark.parametrize(
    ("console", "files"),
    [
        ("pytest", ["pytest"]),
        ("pytest-xdist", ["pytest"]),
        ("pytest-collect", ["pytest-collect"]),
        ("vitest", ["vitest"]),
        ("jest", ["jest"]),
        ("maven-test", ["maven-failed", "maven-flaky"]),
    ],
)
def test_a_test_in_both_counts_once_under_one_fingerprint(console, files):
    log, documents = fixture(f"{console}.log"), [fixture(f"junit/{name}.xml") for name in files]
    from_log, from_junit, both = read(log), read(*documents), read(log, *documents)
    in_log, in_junit, in_both = ([each.fingerprint for each in r.found] for r in (from_log, from_junit, both))
    assert set(in_junit) <= set(in_log)
    assert sorted(in_both) == sorted(in_log)
    assert both.counts[::2] == from_junit.counts[::2]
    assert both.counts[1] == from_log.counts[1]


def test_reporters_may_give_more_or_less_of_the_scope():
    document = suite('<testcase classname="cart" name="TestTotal/ten_off"><failure/></testcase>')
    assert read(fixture("go-test.log"), document).titles == GO


def test_gotestsum_agrees_with_its_junit_file():
    log, document = fixture("gotestsum-reruns.log"), fixture("junit/gotestsum-reruns.xml")
    assert read(log).counts == read(document).counts
    assert read(log, document).titles == read(log).titles
    assert read(document).found[0].periods == []  # its cases are not in the order in which they ran


def test_gotestsum_may_repeat_go_tests_own_output():
    summary = (
        "=== Failed\n=== FAIL: cart TestAdd (0.00s)\n    a_test.go:9: no cart\n\nDONE 1 tests, 1 failure in 0.1s\n"
    )
    result = read(go_run("FAIL") + summary)
    assert (result.counts, result.titles) == ((0, 1, 0, 0), ["TestAdd: no cart"])


def test_a_console_failure_beside_unrelated_junit_is_a_finding():
    result = read(suite(case("adds")), fixture("go-test.log"))
    assert (result.counts, result.titles) == ((1, 2, 0, 0), GO)


def test_a_fingerprint_is_the_test_and_not_its_message():
    def fingerprint(name, text="KeyError"):
        return read(suite(failing(name, text))).found[0].fingerprint

    assert fingerprint("pages[1]") == fingerprint("pages[1]", "OSError") != fingerprint("pages[2]")
    assert fingerprint("reads[/tmp/x1/a]") == fingerprint("reads[/tmp/y2/a]")


def test_what_a_runner_does_not_explain_stays_unclaimed():
    broken = ["# shop/ledger", "ledger/ledger.go:9:7: undefined: fee", "FAIL\tshop/ledger [build failed]"]
    _, claimed = scan("\n".join([*broken, go_run("FAIL"), "make: *** [test] Error 1"]).encode(), 1 << 20)
    assert claimed == go_run("FAIL").splitlines()


def test_public_logs_give_their_labelled_failures(corpus):
    folder = corpus("named")
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]
    labelled = {
        each["log"]: each["failed"] for each in cases if each["log"].startswith(("jna", "CACAO", "sahi", "poi"))
    }
    assert len(labelled) == 4
    assert {log: len(read((folder / log).read_bytes()).found) for log in labelled} == labelled


def test_ginkgo_1(corpus):
    result = read((corpus("runs") / "prow" / "build-log.txt").read_bytes())
    assert result.counts == (726, 3, 87, 2)
    assert [candidate.flaky for candidate in result.found[:4]] == [False, False, False, True]


def test_ginkgo_2_is_not_counted_again_as_a_go_test():
    result = read(GINKGO_2)
    assert result.counts == (7, 2, 3, 1)
    assert result.titles == [
        "Cart when a voucher is used › takes it once [pricing]: Expected 80 to equal 90",
        "Orders › are saved: the database is read-only",
        "Cache warms up: passed on retry",
    ]
    assert "shop/cart-blue" in result.found[0].mentions
    document = suite(failing("[It] Orders are saved", attributes='status="failed"'))
    assert read(document).found[0].fingerprint == result.found[1].fingerprint


def test_pytest_without_a_summary_takes_the_file_from_the_trace():
    lines = fixture("pytest-q.log").split(b"\n")
    bare = b"\n".join(line for line in lines if not line.startswith((b"FAILED", b"ERROR")))
    assert {each.fingerprint for each in read(bare).found} == {
        each.fingerprint for each in read(b"\n".join(lines)).found
    }


def test_pytest_reruns_without_tracebacks():
    assert read(fixture("pytest-reruns-quiet.log")).flaky == ["test_warm_cache"]


def test_a_killed_pytest_session_keeps_its_failures():
    result = read("=== test session starts ===\ntests/test_a.py::test_b FAILED [ 10%]\nKilled\n")
    assert (result.counts, result.titles) == ((0, 1, 0, 0), ["test_b: failed"])


def test_a_session_inside_a_tests_output_is_not_counted():
    inner = "=== test session starts ===\nFAILED a.py::test_inner\n=== 1 failed, 5 passed in 0.1s ==="
    outer = "=== FAILURES ===\n___ test_plugin ___\nE   KeyError\n--- Captured stdout call ---"
    result = read(f"{outer}\n{inner}\n1 failed in 1.0s\n")
    assert (result.counts, result.titles) == ((0, 1, 0, 0), ["test_plugin: KeyError"])


def test_jest_repeats_its_failures_at_the_end():
    failure = "FAIL web src/cart.test.ts (5.1 s)\n  ● cart › adds\n\n    TypeError: no cart\n\n"
    result = read(
        f"{failure}PASS src/a.test.ts\nSummary of all failing tests\n{failure}Tests:  1 failed, 3 passed, 4 total\n"
    )
    assert (result.counts, [each.incidents for each in result.found]) == ((3, 1, 0, 0), [1])


def test_vitest_names_several_tests_above_one_error():
    result = read("⎯⎯ Failed Tests 2 ⎯⎯\n FAIL  |web| a.test.ts > adds\n FAIL  a.test.ts > pays\nError: no cart\n")
    assert result.titles == ["adds: no cart", "pays: no cart"]


def go_run(result, package="shop/cart"):
    closing = "FAIL" if result == "FAIL" else "ok  "
    return f"=== RUN   TestAdd\n    a_test.go:9: no cart\n--- {result}: TestAdd (0.00s)\n{closing}\t{package}\t0.1s\n"


def test_a_go_test_that_passes_when_run_again_is_flaky():
    assert read(go_run("FAIL") + go_run("FAIL") + go_run("PASS")).counts == (0, 0, 0, 1)
    assert read(go_run("FAIL") + go_run("PASS", "shop/stock")).counts == (1, 1, 0, 0)


def test_a_panic_that_a_go_test_only_printed_fails_nothing():
    assert read(go_run("PASS").replace("    a_test.go:9:", "panic:")).counts == (1, 0, 0, 0)


def test_failures_printed_in_a_go_package_that_passed_are_not_its_own():
    assert read("--- FAIL: TestInner (0.00s)\n" + go_run("PASS"))[:2] == ((1, 0, 0, 0), [])


def test_a_go_failure_after_a_passed_ginkgo_suite_is_kept():
    result = read("SUCCESS! -- 7 Passed | 0 Failed | 0 Pending | 0 Skipped\n" + go_run("FAIL"))
    assert (result.counts, result.titles) == ((7, 1, 0, 0), ["TestAdd: no cart"])


def test_testify():
    message = "\tError Trace:\ta_test.go:9\n\tError:\tNot equal:\n\t\texpected: 90\n\t\tactual  : 80\n\tTest:\tTestAdd"
    result = read(f"--- FAIL: TestAdd (0.00s)\n    a_test.go:9:\n{message}\nFAIL\tshop\t0.1s\n")
    assert result.titles == ["TestAdd: Not equal: expected: 90 actual : 80"]


def test_surefire_2_with_a_crashed_jvm():
    result = read(
        "Tests run: 3, Failures: 0, Errors: 1, Skipped: 0, Time elapsed: 0.1 sec <<< FAILURE!\n"
        "saves(shop.CartTest)  Time elapsed: 0.02 sec  <<< ERROR!\njava.io.IOException: disk is full\n\n"
        "Results :\n\nTests run: 0, Failures: 0, Errors: 0, Skipped: 0\n"
    )
    assert (result.counts, result.titles) == ((2, 1, 0, 0), ["CartTest.saves: IOException: disk is full"])


def test_shuffled_and_cut_output_never_raises():
    logs = [GINKGO_2.encode(), *(fixture(f"{name}.log") for name in REAL)]
    lines = [line for log in logs for block in read_blocks([log]) for line in block.text.split(b"\n")]
    rng = random.Random(4)
    with_tests = 0
    for _ in range(300):
        starts = [rng.randrange(len(lines)) for _ in range(12)]
        picked = [line for start in starts for line in lines[start : start + rng.randrange(1, 12)]]
        text = b"\n".join(line[: rng.randrange(60)] if rng.random() < 0.1 else line for line in picked)
        result, claimed = scan(text, 1 << 20)
        assert (result, claimed) == scan(text, 97)
        with_tests += bool(result.candidates)
    assert with_tests > 100


@pytest.mark.parametrize(
    ("ending", "title"),
    [
        (
            "FAILED tests/test_a.py::test_x - assert 1 == 2\n=== 1 failed, 3 passed in 0.1s ===\n",
            "test_x: assert 1 == 2",
        ),
        (
            "[ERROR] Failures: \n[ERROR]   CartTest.adds:12 expected:<1> but was:<2>\n"
            "[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 0\n",
            "CartTest.adds: expected:<1> but was:<2>",
        ),
    ],
)
def test_a_closing_summary_alone_names_its_tests(ending, title):
    result = read(ending)
    assert (result.counts, result.titles) == ((3, 1, 0, 0), [title])
