"""Runners that are known by their closing words alone, and cargo nextest."""

import pytest

from tests.find.logs import findings_of, report_of
from tests.find.tests.reading import case, failing, fixture, read, suite

GREEN = suite(case("adds"))
NEXTEST = """\
    Starting 4 tests across 1 binary
        PASS [   0.004s] shop cart::adds
  TRY 1 FAIL [   0.004s] shop cart::syncs

--- TRY 1 STDOUT:        shop cart::syncs ---

running 1 test
test cart::syncs ... FAILED

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.00s

--- TRY 1 STDERR:        shop cart::syncs ---
thread 'cart::syncs' panicked at src/cart.rs:9:5:
the lock is held

  TRY 2 PASS [   0.004s] shop cart::syncs
        FAIL [   0.004s] (3/4) shop cart::rounds
  stderr ───
    thread 'cart::rounds' panicked at src/cart.rs:20:5:
    the total is odd

     SIGSEGV [   0.104s] (4/4) shop cart::frees
────────────
     Summary [   0.110s] 4 tests run: 2 passed (1 flaky), 2 failed, 1 skipped
   FLAKY 2/3 [   0.004s] shop cart::syncs
        FAIL [   0.004s] shop cart::rounds
     SIGSEGV [   0.104s] shop cart::frees
error: test run failed
"""


def test_nextest_tells_failed_crashed_and_flaky_tests_apart():
    result = read(NEXTEST)
    assert (result.counts, result.flaky) == ((1, 2, 1, 1), ["cart::syncs"])
    assert set(result.titles) == {
        "cart::rounds: the total is odd",
        "cart::frees: the test was ended by SIGSEGV",
        "cart::syncs: the lock is held",
    }
    assert len(report_of(NEXTEST.encode(), "ci.log").findings) == 3


def test_nextest_without_its_totals_has_not_passed():
    assert read(NEXTEST.partition("        FAIL")[0], GREEN).outcome == "unknown"


@pytest.mark.parametrize(
    ("red", "green"),
    [
        ("Failed!  - Failed:     1, Passed:    11", "Passed!  - Failed:     0, Passed:    11"),
        ("4 examples, 10 failures, 1 pending", "4 examples, 0 failures, 1 pending"),
        ("4 runs, 9 assertions, 0 failures, 1 errors, 0 skips", "4 runs, 9 assertions, 0 failures, 0 errors, 2 skips"),
        ("Tests: 4, Assertions: 4, Errors: 1.", "Tests: 4, Assertions: 4, Skipped: 1."),
        ("50% tests passed, 1 tests failed out of 2", "100% tests passed, 0 tests failed out of 2"),
        ("# fail 1", "# fail 0"),
        ("Chrome: Executed 9 of 9 (1 FAILED) (1 sec / 1 sec)", "Chrome: Executed 9 of 9 SUCCESS (1 sec / 1 sec)"),
        ("   > Rule violated for bundle shop", "[ant:jacocoReport] Rule violated for bundle shop"),
    ],
)
def test_closing_words_decide_beside_a_green_report(red, green):
    assert (read(f"{red}\n", GREEN).outcome, read(f"{green}\n", GREEN).outcome) == ("failed", "passed")


def test_a_counted_failure_may_be_one_that_passed_on_retry():
    reports = {"junit.xml": suite(failing("pays")), "junit-rerun.xml": suite(case("pays"))}
    assert read("1 example, 1 failure\n1 example, 0 failures\n", **reports).outcome == "unknown"


@pytest.mark.parametrize(
    "log",
    [
        "1 failed, 3 passed in 0.1s\n",
        "Ran 4 tests in 0.001s\n\nFAILED (unexpected successes=1)\n",
        " Test Files  1 failed | 3 passed (4)\n      Tests  9 passed (9)\n",
    ],
)
def test_a_failure_that_a_console_only_counts_is_not_hidden_by_a_green_report(log):
    assert read(log, GREEN).outcome == "failed"


def test_ctest_reports_a_test_that_it_could_not_start_as_skipped():
    result = read(suite(case("pays", '<skipped message="Unable to find executable"/>'), case("adds", "<skipped/>")))
    assert (result.counts, result.titles) == ((0, 1, 1, 0), ["pays: Unable to find executable"])


def test_go_json_gives_what_a_package_printed_outside_its_tests():
    log = (
        '{"Action":"output","Package":"shop/db","Output":"panic: DATABASE_URL is not set\\n"}\n'
        '{"Action":"fail","Package":"shop/db"}\n'
    )
    assert read(log).titles == ["shop/db failed outside any test: panic: DATABASE_URL is not set"]


def test_xunits_inner_exception_is_the_reason():
    trace = "System.AggregateException : One or more errors occurred.\n---- System.IO.IOException : the disk is gone"
    assert read(suite(failing("pays", trace))).titles == ["pays: IOException: the disk is gone"]


@pytest.mark.parametrize(
    ("log", "title", "location"),
    [
        (
            "WARNING: DATA RACE\nWrite by goroutine 8:\n  runtime.mapassign()\n      /go/src/runtime/map.go:1\n"
            "  shop/cart.(*Cache).Put()\n      cart/cache.go:4 +0x35\n==================\n"
            "--- FAIL: TestPut (0.00s)\n    testing.go:1712: race detected during execution of test",
            "TestPut: DATA RACE detected in cart.(*Cache).Put",
            "cart/cache.go:4",
        ),
        (
            "panic: test timed out after 1s\n\trunning tests:\n\t\tTestWatch (1s)\n\t\tTestWatch/again (1s)",
            "TestWatch/again: panic: test timed out after 1s",
            "None",
        ),
        ("--- FAIL: ExampleTotal (0.00s)\ngot:\n80\nwant:\n90", "ExampleTotal: got: 80 want: 90", "None"),
        ("--- FAIL: TestSave (0.00s)\npanic: \n\tmock: no such call", "TestSave: panic: mock: no such call", "None"),
    ],
    ids=["race", "time-out", "example", "panic"],
)
def test_what_go_prints_outside_a_tests_own_lines(log, title, location):
    found = read(f"{log}\nFAIL\nFAIL\tshop/cart\t0.1s\n").found
    assert [(test.title, str(test.location)) for test in found] == [(title, location)]


VITEST_TOTALS = " RUN  v4.1.0 /shop\n Test Files  1 failed (1)\n      Tests  1 failed | 9 passed (10)\n"


def test_vitests_totals_are_quoted_if_it_names_no_test():
    assert findings_of(VITEST_TOTALS.encode())[0].title.startswith("Tests 1 failed | 9 passed (10)")


def test_vitests_errors_may_follow_its_totals():
    result = read(f"{VITEST_TOTALS}⎯⎯ Failed Tests 1 ⎯⎯\n FAIL   unit (node)  a.test.ts > pays\nError: no card\n")
    assert (result.counts, result.titles) == ((9, 1, 0, 0), ["pays: no card"])


def test_a_row_from_gradle_is_shown_with_its_method():
    log = "CartTest > rounds(String) > EUR FAILED\n    java.io.IOException: no rate\n"
    assert read(log).titles == ["CartTest.rounds › EUR: IOException: no rate"]


def test_gradles_standard_error_may_come_between_a_test_and_its_exception():
    between = "3 tests completed, 1 failed\n\nFAILURE: Build failed with an exception.\n"
    result = read(f"CartTest > pays() FAILED\n{between}    java.io.IOException: no rate\n\nBUILD FAILED in 3s\n")
    assert (result.titles, result.counts) == (["CartTest.pays: IOException: no rate"], (2, 1, 0, 0))


def test_a_test_that_says_why_it_failed_comes_first():
    log = "=== Failed\n=== FAIL: cart TestA/empty (0.00s)\n=== FAIL: cart TestA (0.00s)\npanic: no cart\nDONE 2 tests\n"
    assert findings_of(log.encode())[0].title == "TestA: panic: no cart"


@pytest.mark.parametrize(
    ("said", "titles"), [("serving on port 80", []), ("could not stop", ["TestUp: could not stop"])]
)
def test_a_go_test_follows_its_failed_subtest_and_only_if_it_complains(said, titles):
    log = (
        f"--- FAIL: TestUp (0.00s)\n    a_test.go:1: {said}\n"
        "    --- FAIL: TestUp/health (0.00s)\n        a_test.go:2: status 500\nFAIL\tshop\t0.1s\n"
    )
    assert [finding.title for finding in findings_of(log.encode())] == ["TestUp/health: status 500", *titles]


NEXTEST_FAIL = "        FAIL [   0.1s] (1/1) shop adds\n"
NEXTEST_TOTALS = "  Cancelling due to test failure:\n     Summary [   0.1s] 1 test run: 0 passed, 1 failed, 0 skipped\n"
PANIC = "    thread 'adds' panicked at src/lib.rs:2:5:\n    no cart\n\n"


@pytest.mark.parametrize(
    "parts",
    [
        (NEXTEST_FAIL, PANIC, NEXTEST_TOTALS, NEXTEST_FAIL),
        (NEXTEST_FAIL, NEXTEST_TOTALS, NEXTEST_FAIL, PANIC),
        (PANIC, NEXTEST_FAIL, NEXTEST_TOTALS, NEXTEST_FAIL, "warning: 1/2 tests were not run\n"),
    ],
    ids=["immediate", "final", "no capture"],
)
def test_nextest_has_three_places_for_a_tests_output(parts):
    result = read(f"    Starting 1 test across 1 binary\n{''.join(parts)}error: test run failed\n")
    assert (result.counts, result.titles) == ((0, 1, 0, 0), ["adds: no cart"])


@pytest.mark.parametrize("time", ["10:00:01.425 ", "Mar 02 10:00:01 ", "2026-03-02T10:00:01,425Z "])
def test_maven_may_print_the_time(time):
    plain = fixture("maven-test.log").decode()
    timed = read(plain.replace("\n[", f"\n{time}["))
    assert (timed.counts, timed.titles) == (read(plain).counts, read(plain).titles)


def test_jests_reporter_for_actions():
    log = "##[group]Errors thrown in a.test.js\n  ● pays\n\n    no card\n##[endgroup]\nTests: 1 failed, 1 total\n"
    assert read(log).titles == ["pays: no card"]


def test_the_signal_of_a_go_panic_is_no_second_cause():
    log = (
        "--- FAIL: TestAdd (0.00s)\npanic: nil pointer dereference\n"
        "[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x52e370]\nFAIL\tshop\t0.1s\n"
    )
    assert [finding.title for finding in findings_of(log.encode())] == ["TestAdd: panic: nil pointer dereference"]


GO_NOISE = "    log.go:3: 2026-03-02 10:00:00.1 [debu] a peer did not answer\n" * 400


@pytest.mark.parametrize(
    ("log", "title"),
    [
        (
            "=== FAILURES ===\n___ test_a ___\n" + "    x = 1\n" * 200 + "E   OSError: no disk\n" + "E   note\n" * 400,
            "test_a: OSError: no disk",
        ),
        (f"--- FAIL: TestA (0.00s)\n{GO_NOISE}    a_test.go:9: got 2, want 3\n{GO_NOISE}", "TestA: got 2, want 3"),
        (
            f"--- FAIL: TestA (0.00s)\n{GO_NOISE}    a.go:9:\n\tError Trace:\ta.go:9\n\tError: no\n{GO_NOISE}",
            "TestA: no",
        ),
        (
            "running 1 test\ntest a ... FAILED\n---- a stdout ----\n"
            + "step\n" * 200
            + "thread 'a' panicked at a.rs:1:1:\nno index\nstack backtrace:\n"
            + "  0: a::f\n" * 200,
            "a: no index",
        ),
    ],
    ids=["pytest", "go", "testify", "cargo"],
)
def test_the_reason_may_be_in_the_middle_of_much_output(log, title):
    assert read(log).titles == [title]


def test_a_compile_error_stands_beside_gotestsums_failed_tests():
    log = (
        "=== Failed\n=== FAIL: cart TestTotal (0.00s)\n    cart_test.go:3: got 80, want 90\n\n"
        "=== FAIL: pay  (0.00s)\nFAIL\tshop/pay [build failed]\n\n=== Errors\npay/pay.go:3:29: undefined: fee\n\n"
        "DONE 1 tests, 2 failures, 1 error in 1.4s\n"
    )
    titles = [finding.title for finding in findings_of(log.encode()) if not finding.folded]
    assert titles == ["TestTotal: got 80, want 90", "pay/pay.go:3: undefined: fee"]
