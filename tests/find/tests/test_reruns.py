"""A script that starts pytest again for the tests that failed."""

import pytest

from tests.find.tests.reading import read

START = "=== test session starts ===\n"
FAILED = (
    "=== FAILURES ===\n___ test_total ___\nE   assert 5 == 4\n"
    + "    more\n" * 20
    + "=== short test summary info ===\n"
    "FAILED [0.2s] test_cart.py::test_total - assert 5 == 4\n"
)
FIRST = f"{START}{FAILED}=== 1 failed, 9 passed in 1.0s ===\n"
PASSED = "test_cart.py::test_total PASSED [0.1s] [100%]\n"


@pytest.mark.parametrize("rerun", [PASSED, "run-last-failure: rerun previous 1 failure\n"])
def test_a_test_that_passes_alone_is_flaky(rerun):
    result = read(f"{FIRST}{START}{rerun}=== 1 passed, 9 deselected in 0.1s ===\n")
    assert (result.counts, len(result.flaky)) == ((9, 0, 0, 1), 1)


def test_a_test_may_need_several_reruns():
    result = read(f"{FIRST}{START}{FAILED}=== 1 failed in 0.1s ===\n{START}{PASSED}=== 1 passed in 0.1s ===\n")
    assert (result.counts, len(result.flaky)) == ((9, 0, 0, 1), 1)


def test_a_rerun_that_fails_again_counts_once():
    assert read(f"{FIRST}{START}{FAILED}=== 1 failed, 9 deselected in 0.1s ===\n").counts == (9, 1, 0, 0)


@pytest.mark.parametrize(("verdict", "counts"), [("passed", (0, 0, 0, 1)), ("skipped", (0, 1, 1, 0))])
def test_a_reruns_verdict_may_follow_its_output(verdict, counts):
    rerun = f"test_cart.py::test_total loading\n{verdict.upper()} [100%]\n=== 1 {verdict}, 9 deselected in 0.1s ===\n"
    assert read(f"{START}{FAILED}=== 1 failed in 1.0s ===\n{START}{rerun}").counts == counts


def test_a_pass_under_another_interpreter_is_no_rerun():
    result = read(f"{FIRST}{START}{PASSED}=== 10 passed in 1.0s ===\n")
    assert (result.counts, result.flaky) == ((19, 1, 0, 0), [])


def test_the_line_with_the_tests_id_follows_its_cause():
    assert "test_cart.py::test_total" in read(FIRST).found[0].evidence[1].text


def test_a_summary_that_a_script_repeats_counts_once():
    assert read(f"{FIRST}FAILED test_cart.py::test_total - assert 5 == 4\n").counts == (9, 1, 0, 0)


def test_a_rust_log_line_is_no_test():
    assert read("ERROR shop::db - connection lost\n").counts is None
