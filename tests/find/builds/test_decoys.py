"""Loud lines within the failed step that are not why it failed, and quiet ones that are."""

import pytest

from tests.find.builds.logs import filler, findings, first_lines, job, step
from tests.find.logs import findings_of

COMPILER = "src/cart.c:12:5: error: 'total' undeclared"
TRACEBACK = "Traceback (most recent call last):\n  File \"pay.py\", line 9, in charge\nKeyError: 'card'"
PASSING = "\n".join(f"test_{number} ... ok" for number in range(70))
INSTALLING = filler(70, "Installing part")


def failing(*parts):
    return findings(job(step("./ci.sh", "\n".join(parts), 1)))


@pytest.mark.parametrize(
    "decoy",
    [
        pytest.param(f"ImportError: no accelerator\n{INSTALLING}", id="work went on"),
        pytest.param(f"{COMPILER}\nRan 3 tests in 1.0s\nOK\n{PASSING}", id="provoked by a passing test"),
        pytest.param(
            f"--- FAIL: TestPay (0.1s)\n    pay_test.go:9: got 1, want 2\n{filler(30)}\nRetrying\nAll tests passed",
            id="passed on retry",
        ),
        pytest.param(f"WARNING: out of memory, dropping the cache\n{PASSING}", id="only a warning"),
        pytest.param('   12 |     fail("out of memory")', id="quoted source"),
        pytest.param(
            "There was 1 skipped test:\n\n1) Shop\\CartTest::testLater\nNot written yet\n\nOK, but\n9 tests\n1 skipped",
            id="skipped test",
        ),
    ],
)
def test_a_decoy_loses_to_a_plain_error_at_the_end(decoy):
    assert failing(decoy, "", "error: the price list is stale")[0].title == "error: the price list is stale"


def test_a_retry_that_fails_again_excuses_nothing():
    assert "undeclared" in failing(COMPILER, "Retrying", COMPILER.replace("total", "tax"), "All checks passed")[0].title


def test_failures_after_a_list_of_pending_tests_still_count():
    report = "  1) Cart {}\n     Failure/Error: expect(total).to eq 4\n"
    (found,) = failing("Pending:", report.format("later"), filler(50), "Failures:", report.format("sums"))
    assert found.title.startswith("Cart sums")


def test_an_unknown_runners_mark_is_found_among_passing_tests():
    found = failing(PASSING, "cart/total | FAIL | off by one", PASSING, "141 checks run")
    assert "off by one" in found[0].title


def test_a_warning_is_the_cause_where_warnings_are_fatal():
    found = failing("src/Cart.swift:12:5: warning: Line is too long", filler(60), "Found 1 violation in 9 files.")
    assert "Line is too long" in found[0].title


def test_a_progress_meter_is_not_the_last_word():
    assert failing(filler(20), "the price list is 3 days old", filler(20))[0].title.startswith("the price list")


def test_the_last_words_are_shown_beside_errors_that_may_have_been_survived():
    errors = [f"{error}\n{filler(8)}\n\n\n" for error in (TRACEBACK, "fatal: no tags", "curl: (7) no route")]
    assert "lacks a sign-off" in first_lines(failing(*errors, "Checking 3 commits", "one commit lacks a sign-off"))


def test_a_small_step_that_was_allowed_to_fail_loses_to_the_main_work():
    log = job(
        step("./login.sh", "Error: no credentials given", 1), step("make", f"{filler(99)}\nthe list is missing", 1)
    )
    assert findings(log)[0].title.startswith("the list is")


def test_a_second_failed_command_is_among_the_first_lines():
    errors = "\n".join(COMPILER.replace("total", f"total_{letter}") for letter in "abcdefghijklmnop")
    log = f'$ make\n{errors}\nThe command "make" exited with 2.\n'
    log += f'$ ./pay\n{TRACEBACK}\nThe command "./pay" exited with 1.\n'

    first, second = findings(log)

    assert "total_a" in first_lines([first], 3)
    assert "KeyError" in first_lines([first])
    assert "KeyError" in second.evidence[0].gist


def test_silent_steps_show_their_scripts_and_are_different_causes():
    (one,), (other,) = (findings(job(step(command, exit_code=1))) for command in ("cd web\ntest -f VERSION", "false"))
    assert "test -f VERSION" in first_lines([one])
    assert one.fingerprint != other.fingerprint
    assert one.evidence[0].after is None  # the exit code does not follow the script in the log


def test_a_flaky_tests_first_attempt_gives_way_to_what_stopped_the_step():
    log = (
        "=== test session starts ===\n=== FAILURES ===\n___ test_warm_cache ___\nE   assert False\n"
        "=== short test summary info ===\nFAILED test_a.py::test_warm_cache - assert False\n"
        f"=== 1 failed, 9 passed in 1.0s ===\n{filler(200)}\n"
        "=== test session starts ===\ntest_a.py::test_warm_cache PASSED\n=== 1 passed, 9 deselected in 1.0s ===\n"
        f"{filler(20)}\nerror: the price list is stale\n"
    )
    cause, flake = findings_of(log.encode(), outcome="failed")

    assert flake.flaky
    assert cause.title == "error: the price list is stale"


def test_the_stray_prefix_of_travis_on_macos_changes_nothing():
    assert failing("nlKeyError: 'card'")[0].title == "KeyError: 'card'"
    assert failing("nltk: error: no corpus")[0].title.startswith("nltk")


def test_a_json_record_is_named_by_its_message_alone():
    record = '{{"level":"error","pod":"{}","msg":"sync failed","error":"no such price list"}}'
    (one,), (other,) = (failing(record.format(pod)) for pod in ("web", "worker"))
    assert (one.title, one.fingerprint) == ("sync failed: no such price list", other.fingerprint)


def test_an_innocent_last_line_is_not_called_the_cause():
    assert findings("hello\nworld\n")[0].title == "No cause found; the log ends with: world"


def test_a_place_above_a_warning_is_no_compiler_error():
    assert findings("src/Cart.hs:12:5:\n    Warning: total is not used\nLinking cart ...\n", outcome="unknown") == []
