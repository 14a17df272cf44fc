"""What becomes a finding, under which fingerprint, and how outcomes, baselines, tests and users' rules change that."""

import pytest

from cisift.find.builds import keep_best
from cisift.judge.builds.causes import choose_causes, possible_causes
from cisift.model.config import Rule
from cisift.model.result import Candidate, Evidence
from tests.find.builds.logs import filler, findings, job, scan, step
from tests.find.logs import findings_of, report_of

COMPILER = "src/cart.c:12:5: error: 'total' undeclared"
TRACEBACK = "Traceback (most recent call last):\n  File \"pay.py\", line 9, in charge\nKeyError: 'card'"
PANIC = "panic: assignment to entry in nil map\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:9 +0x2c"
RECORDS = "\n".join(f"2026-05-04T08:00:{n:02}Z INFO served a request" for n in range(30))


def fingerprint(output, exit_code=1):
    return findings(job(step("make", output, exit_code)))[0].fingerprint


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/home/a/src/cart.c:12:5: error: no 'total'", "lib/cart.c:98:1: error: no 'total'"),
        ("error: pod cart-7d9f8b6c5d-x2k4q is gone after 31s", "error: pod cart-5c4b9d7f66-q8z7w is gone after 2m4s"),
        ("error: cannot open /tmp/tmpa8k2j_1x/out", "#9 41.20 error: cannot open /tmp/tmp0q9zz1bc/out"),
        ("tar: a.img: No space left on device", "cp: error writing 'lib.so': No space left on device"),
        (
            "CartTest > leaks FAILED\n    AssertionError: 13,928 kept",
            "CartTest > leaks FAILED\n    AssertionError: 9 kept",
        ),
    ],
)
def test_one_cause_keeps_its_fingerprint(one, other):
    assert fingerprint(one) == fingerprint(other)


@pytest.mark.parametrize(
    "template", ["curl: (22) The requested URL returned error: {}", "PayTest > pays FAILED\n    IOException: status {}"]
)
def test_http_statuses_are_different_causes(template):
    assert fingerprint(template.format(403)) != fingerprint(template.format(503))


def test_a_link_checkers_heading_is_not_the_cause():
    report = "Issues :-(\n> Links \n  1. [L12] 301 https://example.com/{0} → https://example.org/{0}"
    assert fingerprint(report.format("cart")) != fingerprint(report.format("tax"))


def test_other_differences_in_meaning_are_kept():
    assert fingerprint("dial tcp 10.0.0.1:443: connection refused") != fingerprint("dial tcp 10.0.0.1:443: i/o timeout")
    assert len({fingerprint("linking the shop", code) for code in (1, 2, 137, 139)}) == 4


def test_one_cause_in_several_members_is_one_finding():
    log = job(step("make", COMPILER, 2))
    blocks = [block for name in ("arm.log", "x86.log") for block in scan(log, name=name)[0]]

    (finding,) = choose_causes(keep_best(blocks, [])[0], [], outcome="failed", familiar=set())

    assert finding.incidents == 2
    assert {evidence.member for evidence in finding.evidence} == {"arm.log", "x86.log"}


def test_a_finding_says_why_it_ranks():
    (finding,) = findings(job(step("make", COMPILER, 2)))
    assert finding.rule == "located-error"
    assert finding.why[:2] == ["it is a compiler's error", "it is in the step that failed"]


def test_a_passed_run_has_no_build_finding():
    assert findings(job(step("make", COMPILER, 2)), outcome="passed") == []


@pytest.mark.parametrize(
    "log",
    [
        "test_error_page ... ok\n9 files, 0 errors\nwarning: could not read\nerror: no tags, using 0.0\ndone",
        f"{TRACEBACK}\n{filler(9)}\n===== 41 passed in 3.10s =====",
        f"{TRACEBACK}\n{filler(30)}",
        "curl: (6) Could not resolve host: mirror\nRetrying in 5 seconds\ndownloaded",
        filler(50),
    ],
)
def test_error_words_alone_are_no_finding_without_an_outcome(log):
    assert findings(log, outcome="unknown") == []


@pytest.mark.parametrize("log", [COMPILER, TRACEBACK, PANIC, "fatal: no lock\nmake: *** [all] Error 1"])
def test_strong_evidence_is_a_finding_without_an_outcome(log):
    assert len(findings(f"{filler(9)}\n{log}\n", outcome="unknown")) == 1


def test_a_weakly_worded_cause_is_a_finding_if_the_log_ends_on_a_wrappers_failure():
    log = f"{filler(9)}\ncart.erl:127: import lists:merge/1 is unused\nmake: *** [all] Error 1\n"
    assert [finding.title for finding in findings(log, outcome="unknown")] == [
        "cart.erl:127: import lists:merge/1 is unused"
    ]
    assert findings(f"{log}{filler(9)}\n", outcome="unknown") == []


def test_configure_is_titled_by_its_reason_alone():
    log = "configure: error: in `/src/shop':\nconfigure: error: OpenSSL library not found\n"
    assert findings(log)[0].title == "configure: error: OpenSSL library not found"


def test_a_title_leaves_out_the_long_label_that_a_wrapper_puts_before_every_line():
    printed = ["cc -c cart.c", "cc -c tax.c", "cc -c stock.c", "cc: internal compiler error: Segmentation fault"]
    log = "".join(f"(+{at * 7}.5s): setup.py:159:build_native: {text}\n" for at, text in enumerate(printed))
    (finding,) = findings(log)
    assert (finding.title, finding.location) == (printed[-1], None)


def test_in_a_service_log_only_a_line_outside_any_record_counts():
    logged = f"{RECORDS}\n2026-05-04T08:01:00Z ERROR payment failed: no space left on device\n{TRACEBACK}\n{RECORDS}\n"
    assert findings(logged, service_log=True) == []
    assert [finding.crash for finding in findings(f"{RECORDS}\n{PANIC}\n", service_log=True)] == [True]


@pytest.mark.parametrize("gap", [0, 40])
def test_a_line_that_the_passing_run_has_too_gives_way(gap):
    usual = "src/a.c:10:3: error: unknown type name 'old_t'"
    log = "\n".join(["$ make", usual, *[filler(gap)] * bool(gap), "fatal: the staging lock is held", usual, ""])

    (finding,) = findings(log, baseline=f"$ make\n{usual.replace(':10:', ':44:')}\n")

    assert finding.title == "fatal: the staging lock is held"
    assert finding.fingerprint in [cause.fingerprint for cause in possible_causes(scan(log)[0])]
    assert "old_t" in findings(log)[0].title


def routine_errors(count):
    names = (str(n).translate(str.maketrans("0123456789", "ghijklmnop")) for n in range(count))
    return [f"TypeError: {name} is not a function" for name in names]


@pytest.mark.parametrize("gap", [0, 70])
def test_the_one_new_error_is_found_in_the_middle_of_routine_ones(gap):
    routine, between = routine_errors(200), f"\n{filler(gap)}\n"
    log = between.join([*routine[:100], "TypeError: cart.total is not a function", *routine[100:], ""])

    assert "cart.total" in findings(log, baseline=between.join([*routine[::-1], ""]))[0].title


def test_the_one_new_error_is_found_among_as_many_as_a_baseline_remembers():
    routine = routine_errors(3600)
    log = "\n".join([*routine[:3500], "TypeError: cart.total is not a function", *routine[3500:], ""])

    assert "cart.total" in findings(log, baseline="\n".join([*routine[::-1], ""]))[0].title


def test_a_plain_new_error_beats_the_routine_tracebacks_that_end_the_step():
    routine = [
        f'Traceback (most recent call last):\n  File "a.py", line 3, in f\n{error}\nok' for error in routine_errors(60)
    ]
    lines = ["Started by user Ann", *routine[:30], "ERROR: the tax table could not be loaded", "ok", *routine[30:]]

    found = findings("\n".join([*lines, "Finished: FAILURE\n"]), baseline="\n".join([*routine, ""]))

    assert "tax table" in found[0].title


def test_the_one_new_error_is_found_in_the_last_of_many_members():
    routine = [scan(f"{error}\n", name=f"{n:02}.log") for n, error in enumerate(routine_errors(60))]
    blocks = [block for each in (*routine, scan("TypeError: no cart\n", name="99.log")) for block in each[0]]
    familiar = {shape for _, shapes in routine for shape in shapes}

    found = choose_causes(keep_best(blocks, [])[0], [], outcome="failed", familiar=familiar)

    assert found[0].title == "TypeError: no cart"


def test_coverage_says_when_errors_were_dropped():
    (member,) = report_of(routine_errors(3750), name="ci.log").coverage.members
    assert "over 3,700 different errors" in member.note


GO_FAILURE = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:9: got 108, want 110\nFAIL\nFAIL\texample.com/cart\t0.01s"


def kinds_found(log):
    return [finding.kind for finding in findings_of(log.encode(), outcome="failed")]


def test_the_report_of_a_failed_test_is_not_a_build_finding_too():
    log = job(step("make test", f"{TRACEBACK}\n{GO_FAILURE}\nmake: *** [test] Error 1", 1))
    (finding,) = findings_of(log.encode(), outcome="failed")
    assert finding.kind == "test"
    assert "exit code 1" in finding.evidence[-1].text


def test_a_test_from_junit_explains_a_console_block_about_tests():
    log = job(step("rspec", "  1) Cart adds tax\n     Failure/Error: expect(total).to eq(110)", 1))
    test = Candidate("v1-1", "test", "adds tax", [Evidence("junit.xml", 3, 3, 0, "expected 110")])
    assert findings(log, tests=[test]) == [test]


def test_a_compile_error_is_not_lost_beside_failed_tests():
    output = f"# example.com/pay\npay/pay.go:4:9: undefined: fee\n{GO_FAILURE}\nFAIL\texample.com/pay [build failed]"
    assert kinds_found(job(step("go test ./...", output, 1))) == ["test", "build"]


def test_tests_that_did_not_stop_the_job_do_not_hide_what_did():
    log = job(step("go test ./... || true", GO_FAILURE), step("./publish", TRACEBACK, 1))
    assert kinds_found(log) == ["test", "build"]


def rule(match, **fields):
    return Rule("ours", match, "Our title", examples=(), **fields)


def test_a_rule_titles_and_owns_the_cause_that_it_matches():
    (finding,) = findings(job(step("make", COMPILER, 2)), rules=[rule("undeclared", owner="carts")])
    assert (finding.title, finding.owner, finding.rule) == ("Our title", "carts", "ours")


@pytest.mark.parametrize(("outcome", "expected"), [("failed", 1), ("unknown", 1), ("passed", 0)])
def test_any_line_that_a_rule_matches_is_a_finding_unless_the_run_passed(outcome, expected):
    log = job(step("make probe", "moon phase: full\nmoon phase: new"), step("make", COMPILER, 2))
    found = findings(log, outcome=outcome, rules=[rule("moon phase")])
    assert [finding.incidents for finding in found if finding.rule == "ours"] == [2] * expected
    assert not found or "undeclared" in found[0].title


def test_a_folded_line_does_not_take_the_place_of_the_cause():
    log = job(step("make", f"the price list is stale\n{COMPILER}", 2))
    found = findings(log, rules=[rule("undeclared", fold=True)])
    assert [(finding.title, finding.fold_reason) for finding in found] == [
        ("the price list is stale", None),
        ("Our title", "rule ours"),
    ]


def test_a_script_that_a_browser_loaded_is_no_place_in_the_repository():
    log = "TypeError: cart is undefined\n    at run (http://localhost:5678/__runner/runner.js:76205:18)\n"
    assert findings(log)[0].location is None
