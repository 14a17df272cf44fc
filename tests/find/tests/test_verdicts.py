"""What makes a run failed or doubtful though no test is recorded as failed, and what is a retry."""

from itertools import zip_longest

import pytest

from cisift.match.masks import fingerprint
from tests.find.builds.logs import job, step
from tests.find.logs import report_of
from tests.find.tests.reading import case, failing, fixture, read, suite

GREEN = suite(case("adds"))
PYTEST = "=== test session starts ===\n"
RUNNING = f"{PYTEST}tests/test_a.py::test_adds PASSED [ 50%]\ntests/test_a.py::test_pays \n"
UNHANDLED = """\
⎯⎯⎯⎯ Unhandled Rejection ⎯⎯⎯⎯⎯
TypeError: Cannot read properties of null (reading 'close')
 ❯ stop src/poll.test.ts:2:37
This error originated in "src/poll.test.ts" test file.
⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
 Test Files  1 passed (1)
      Tests  2 passed (2)
     Errors  1 error
"""


@pytest.mark.parametrize(
    ("log", "says"),
    [
        ("# shop\nledger.go:9:7: undefined: fee\nFAIL\tshop [build failed]\n", "undefined: fee"),
        ("panic: DATABASE_URL is not set\n\ngoroutine 1 [running]:\nFAIL\tshop/db\t0.1s\n", "DATABASE_URL"),
        ("=== Errors\nledger.go:9:7: undefined: fee\n\nDONE 1 tests, 1 error in 0.1s\n", "undefined: fee"),
        (UNHANDLED, "Unhandled rejection in src/poll.test.ts: TypeError: Cannot read properties of null"),
        (
            f"{PYTEST}FAIL Required test coverage of 85% not reached. Total coverage: 71%\n= 1 passed in 1s =\n",
            "overage",
        ),
        ('Jest: "global" coverage threshold for lines (90%) not met: 71%\nTests: 1 passed, 1 total\n', "overage"),
        ("ERROR: Coverage for lines (71%) does not meet global threshold (90%)\n", "overage"),
        (f"{RUNNING}!!!!! KeyboardInterrupt !!!!!\n= 1 passed in 7s =\n", "test_pays: was running"),
        (f"{PYTEST}! _pytest.outcomes.Exit: no database !\n= 1 passed in 7s =\n", "no database"),
        (f"{PYTEST}INTERNALERROR> KeyError: 'gw1'\n= 1 passed in 7s =\n", "KeyError"),
        (f"{RUNNING}Fatal Python error: Segmentation fault\n", "test_pays: was running when the process ended: Fatal"),
        ("[ERROR] Crashed tests:\n[ERROR] shop.CartTest\n[ERROR] -> [Help 1]\n", "shop.CartTest: was running"),
        (
            "Running 8 tests using 1 worker\nTimed out waiting 2s for the test suite to run\n  8 did not run\n",
            "Timed out",
        ),
        (fixture("cargo-died.log").decode(), "nests: was running"),
        (suite(case("saves"), '<error message="afterAll">Error: the pool is open</error>'), "shop: the pool is open"),
    ],
    ids=lambda value: value[:30],
)
def test_a_runners_own_word_fails_the_run_beside_a_green_report(log, says):
    assert read(log, GREEN).outcome == "failed"
    assert read(log, GREEN).counts[1] == 0
    assert says in report_of(log.encode(), "ci.log").findings[0].title


def test_a_report_that_counts_an_error_but_has_none_is_failed():
    result = read(suite(case("adds"), attributes='errors="1"'))
    assert (result.outcome, result.titles) == ("failed", ["the test report: counts an error outside any test"])
    assert read(suite(case("adds"), attributes='errors="0" failures="00"')).outcome == "passed"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("junit.xml", ""),
        ("junit.xml", '<?xml version="1.0"?>\n'),
        ("results.json", "\n"),
        ("junit.xml", GREEN[:-5]),
        ("junit.xml", suite(case("a"), '<testcase time="0.000"/>', attributes='name="pytest"')),
        ("out.xml", '<?xml version="1.0"?>\n<testng-results passed="3" failed="1">'),
        ("output.xml", '<robot generator="Robot 7">'),
        ("jest-results.json", '{"numFailedTestSuites":1,"numFailedTests":2}'),
        ("out.tap", "TAP version 13\nnot ok 1 adds\n"),
        ("ctrf-report.json", '> shop@1.0.0 test\n{"results":{"tool":{"name":"jest"},"summary":{"failed":1}}}'),
        ("api.xml", '<?xml version="1.0"?><Error><Code>AccessDenied</Code></Error>'),
        ("TEST-shop.xml", "could not write the report\n"),
        ("ci.log", "  3 passing (9ms)\nError: the pool is closed\n\nNode.js v20.11.0\n"),
        ("ci.log", PYTEST),
        ("ci.log", "=== RUN   TestAdd\n"),
        ("ci.log", "running 3 tests\ntest adds ... ok\n"),
        ("ci.log", "PASS src/cart.test.ts\n"),
        ("ci.log", " RUN  v3.2.4 /app\n"),
        ("ci.log", "Running 8 tests using 2 workers\n"),
        ("ci.log", "Running Suite: Shop\n"),
        ("ci.log", "[INFO]  T E S T S\n"),
        ("ci.log", "test_pays (tests.test_a.CartTest.test_pays) ... \n"),
    ],
)
def test_what_may_hide_a_failure_keeps_the_run_from_passing(name, content):
    result = read(GREEN, **{name: content})
    assert (result.outcome, result.counts[1]) == ("unknown", 0)
    assert name in result.result.doubts[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pom.xml", "<project>\n<testsuite/>\n</project>"),
        ("phpunit.xml", '<?xml version="1.0"?>\n<phpunit>\n<testsuites/>\n</phpunit>'),
        ("testng-results.xml", '<testng-results passed="3" failed="0">'),
        ("empty.log", ""),
        ("ci.log", f"{PYTEST}= 5 tests collected in 0.01s =\n"),
        ("ci.log", "unpacking\nsrc/setup.py\n"),
    ],
)
def test_other_files_cast_no_doubt(name, content):
    assert read(GREEN, **{name: content}).outcome == "passed"


def test_text_before_the_xml_is_passed_over():
    assert read(**{"junit.xml": "no line end" + suite(failing("pays"))}).counts == (0, 1, 0, 0)
    result = read(**{"junit.xml": "Picked up JAVA_TOOL_OPTIONS: -Xmx1g\n" + suite(failing("pays"))})
    assert (result.counts, result.found[0].evidence[0].first_line) == ((0, 1, 0, 0), 3)


def test_a_cut_report_does_not_hide_the_consoles_counts():
    log, document = fixture("pytest.log"), fixture("junit/pytest.xml")
    assert read(log, document[:900]).counts == read(log).counts != read(document[:900]).counts


@pytest.mark.parametrize(
    ("ending", "title"),
    [
        (
            "##[error]Process completed with exit code 137.",
            "test_pays: was running when the step ended with exit code 137",
        ),
        (
            "##[error]The action 'Test' has timed out after 30 minutes.",
            "test_pays: was running when the step timed out (timed out after 30 minutes)",
        ),
        ("!!!!! KeyboardInterrupt !!!!!\n##[error]The operation was canceled.", None),
    ],
)
def test_how_the_step_ended_decides_what_is_said_of_the_running_test(ending, title):
    assert read(job(step("pytest -v", RUNNING + ending))).titles == ([title] if title else [])


def test_under_xdist_the_test_without_a_verdict_was_running():
    started = "a.py::test_hangs \na.py::test_b \n[gw1] [ 33%] PASSED a.py::test_b \n"
    log = f"{PYTEST}{started}a.py::test_c \n[gw1] [ 66%] PASSED a.py::test_c \n"
    assert read(log).titles == ["test_hangs: was running when the output stopped"]


@pytest.mark.parametrize("earlier_lines", [0, 30_000])
def test_a_session_ends_with_its_step_however_far_into_the_log(earlier_lines):
    tests = "Collecting a package\n" * earlier_lines + f"{PYTEST}=== FAILURES ===\n___ test_a ___\nE   KeyError: 1"
    log = job(step("pytest", tests), step("make", "E   other"))
    assert read(log).titles == ["test_a: KeyError: 1"]


JEST = "Error: no cart\n    at Object.toBe (src/cart.test.js:4:50)"
SUREFIRE = 'name="shop" xsi:noNamespaceSchemaLocation="surefire-test-report-3.0.xsd"'
TESTNG = "java.lang.AssertionError\n at org.testng.Assert.fail(Assert.java:9)"
JAVA = "java.net.BindException: in use\n at shop.CartTest.start(CartTest.java:20)"


@pytest.mark.parametrize(
    ("document", "counts"),
    [
        (suite(failing("adds", JEST), case("adds")), (1, 1, 0, 0)),
        (suite(failing("adds", JEST), failing("adds", JEST)), (0, 2, 0, 0)),
        (suite(failing("adds a row"), case("adds a row")), (1, 1, 0, 0)),
        (suite(failing("adds", TESTNG), case("adds")), (1, 1, 0, 0)),
        (suite(failing("[1] fr", JAVA), case("[1] fr")), (1, 1, 0, 0)),
        (
            suite(failing("a"), attributes='hostname="firefox"') + suite(case("a"), attributes='hostname="webkit"'),
            (1, 1, 0, 0),
        ),
        (
            suite(failing("a"), attributes='package="Firefox"') + suite(case("a"), attributes='package="Chrome"'),
            (1, 1, 0, 0),
        ),
        (
            suite(failing("a"), case("b")) + suite(case("a"), case("b"), attributes='name="shop" tests="2"'),
            (3, 1, 0, 0),
        ),
        (suite(failing("a"), case("b")) + suite(case("a"), attributes='name="shop" tests="1"'), (1, 0, 0, 1)),
        (suite(failing("a", "FAILED: at cart.cpp:9"), case("a")), (1, 1, 0, 0)),
        (suite(case("adds"), failing("executionError", JAVA), case("adds")), (2, 0, 0, 1)),
        (suite(case("adds"), failing("executionError", JAVA), case("pays")), (2, 1, 0, 0)),
        (suite(failing("a"), case("a"), failing("a")), (0, 1, 0, 0)),
        (suite(failing("adds a row", JAVA), case("adds a row")), (1, 1, 0, 0)),
        (suite(failing("EUR", JAVA), case("EUR")), (1, 1, 0, 0)),
        (suite(failing("EUR", JAVA), failing("EUR", JAVA), case("EUR")), (1, 2, 0, 0)),
        (suite(case("EUR", '<failure type="java.lang.AssertionError"/>'), case("EUR")), (1, 1, 0, 0)),
        (suite(failing("rounds(int)", JAVA), case("rounds(int)")), (1, 1, 0, 0)),
        (suite(failing("start", JAVA), case("start"), attributes=SUREFIRE), (1, 1, 0, 0)),
        (suite(failing("start", JAVA), case("start")), (0, 0, 0, 1)),
        (suite(failing("adds", f"{JAVA}\n at org.junit.internal.runners.statements.A"), case("adds")), (0, 0, 0, 1)),
        (suite(failing("adds a row()", JAVA), case("adds a row()")), (0, 0, 0, 1)),
        (suite(failing("rounds(int)[2]", JAVA), case("rounds(int)[2]")), (0, 0, 0, 1)),
        (suite(failing("adds a row", "at shop.Spec.adds a row(Spec.groovy:5)"), case("adds a row")), (0, 0, 0, 1)),
        (suite(failing("initializationError", JAVA), case("adds")), (1, 0, 0, 1)),
        (suite(case("adds"), failing("classMethod", JAVA)), (1, 1, 0, 0)),
    ],
    ids=lambda _: "",
)
def test_a_repeated_name_is_a_retry_only_where_the_tool_records_retries_so(document, counts):
    result = read(document)
    assert result.counts == counts
    assert len({test.fingerprint for test in result.found}) == counts[1] + counts[3]


FAILS, PASSES = suite(failing("pays"), case("adds")), suite(case("pays"))


@pytest.mark.parametrize(
    ("files", "counts"),
    [
        ({"junit.xml": FAILS, "junit-rerun.xml": PASSES}, (1, 0, 0, 1)),
        ({"attempt-1.xml": FAILS, "attempt-2.xml": suite(failing("pays")), "attempt-3.xml": PASSES}, (1, 0, 0, 1)),
        ({"junit.xml": FAILS, "retry.xml": suite(failing("pays"))}, (1, 1, 0, 0)),
        ({"attempt-1.xml": PASSES, "attempt-2.xml": FAILS}, (2, 1, 0, 0)),
        ({"linux.xml": FAILS, "mac.xml": PASSES}, (2, 1, 0, 0)),
        ({"linux.xml": FAILS, "mac.xml": FAILS, "mac-retry.xml": PASSES}, (3, 2, 0, 0)),
        ({"a-RetryTest.xml": FAILS, "b-RetryTest.xml": PASSES}, (2, 1, 0, 0)),
    ],
)
def test_a_retry_in_another_file(files, counts):
    assert read(**files).counts == counts


def test_bazel_keeps_failed_attempts_in_a_folder(tmp_path):
    (tmp_path / "test_attempts").mkdir()
    (tmp_path / "test_attempts" / "attempt_1.xml").write_text(FAILS)
    assert read(tmp_path).outcome == "failed"
    (tmp_path / "test.xml").write_text(suite(case("pays"), case("adds")))
    assert (read(tmp_path).outcome, read(tmp_path).counts) == ("passed", (1, 0, 0, 1))


def test_playwrights_console_tells_which_passes_of_its_report_were_retries():
    result = read(fixture("playwright.log"), fixture("junit/playwright.xml"))
    assert (result.counts, result.flaky) == ((3, 2, 2, 1), ["login"])


@pytest.mark.parametrize(
    ("ending", "counts"),
    [
        ("BUILD SUCCESSFUL in 4s", (2, 0, 0, 1)),
        ("There were failing tests. See the report at: index.html\nBUILD SUCCESSFUL in 4s", (2, 1, 0, 0)),
        ("BUILD FAILED in 4s", (2, 1, 0, 0)),
    ],
)
def test_gradle_passes_in_silence_only_after_a_retry(ending, counts):
    log = "CartTest > pays() FAILED\n    java.io.IOException at CartTest.java:5\n\n3 tests completed, 1 failed\n"
    assert read(log + ending).counts == counts


def test_one_title_in_two_files_is_two_tests_also_beside_their_report():
    blocks = "".join(f"FAIL {name}.test.js\n  ● renders\n\n    no {name}\n\n" for name in ("cart", "menu"))
    log = f"{blocks}Tests: 2 failed, 2 total\n"
    document = suite(
        *(f'<testcase name="renders"><failure>{JEST.replace("cart", n)}</failure></testcase>' for n in ("menu", "cart"))
    )
    for result in (read(log), read(log, document)):
        assert (result.counts, sorted(result.titles)) == ((0, 2, 0, 0), ["renders: no cart", "renders: no menu"])
        assert len({test.fingerprint for test in result.found}) == 2


@pytest.mark.parametrize("failed", [1, 2])
def test_jests_totals_tell_a_tables_rows_from_one_tests_errors(failed):
    blocks = "  ● doubles\n\n    got 4\n\n  ● doubles\n\n    got 6\n\n"
    result = read(f"FAIL a.test.js\n{blocks}Tests: {failed} failed, {failed} total\n")
    assert result.titles == ["doubles: got 4", "doubles: got 6"][:failed]


def test_the_lines_of_two_packages_may_alternate():
    web, api = (
        [f"{name}:test: {line}" for line in fixture(log).decode().splitlines()]
        for name, log in (("web", "mocha.log"), ("api", "unittest.log"))
    )
    mixed = "\n".join(line for pair in zip_longest(web, api) for line in pair if line)
    assert sorted(read(mixed).titles) == sorted(read(fixture("mocha.log"), fixture("unittest.log")).titles)


def test_a_test_that_fails_in_one_browser_has_that_browsers_fingerprint():
    def report(broken, browsers):
        fails = failing("pays", f"[{broken}] › a.spec.ts:2:1 › pays\nError: no card")
        return "".join(
            suite(fails if each == broken else case("pays"), attributes=f'name="a.spec.ts" hostname="{each}"')
            for each in browsers
        ).replace("shop.cart", "a.spec.ts")

    def console(broken, browsers):
        results = "".join(
            f"  {'✘' if each == broken else '✓'}  1 [{each}] › a.spec.ts:2:1 › pays (9ms)\n" for each in browsers
        )
        return f"{results}  1) [{broken}] › a.spec.ts:2:1 › pays\n\n    Error: no card\n\n  1 failed\n"

    both = ["firefox", "webkit"]
    runs = [("firefox", both), ("webkit", both), ("webkit", ["webkit"])]
    reported, printed = ([read(form(*run)).found[0].fingerprint for run in runs] for form in (report, console))
    assert reported == printed
    assert len(set(reported)) == 3
    assert reported[2] == fingerprint("test", "a.spec.ts.pays")
