"""What becomes a finding, under which fingerprint, and how outcomes, baselines, tests and users' rules change that."""

from copy import deepcopy

import pytest

from cisift.find.builds import keep_best
from cisift.judge.builds.causes import choose_causes, possible_causes
from cisift.model.config import Rule
from cisift.model.result import Candidate, Evidence
from tests.find.builds.logs import filler, findings, first_lines, job, scan, step

COMPILER = "src/cart.c:12:5: error: 'total' undeclared"
TRACEBACK = "Traceback (most recent call last):\n  File \"pay.py\", line 9, in charge\nKeyError: 'card'"
PANIC = "panic: assignment to entry in nil map\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:9 +0x2c"
RECORDS = "\n".join(f"2026-05-04T08:00:{n:02}Z INFO served a request" for n in range(30))


def fingerprint(output, exit_code=1):
    return findings(job(step("make", output, exit_code)))[0].fingerprint


def failed_test(name, first_line, lines, member="ci.log"):
    evidence = Evidence(member, first_line, first_line + len(lines) - 1, 0, "\n".join(lines))
    return Candidate(f"v1-{name}", "test", name, [evidence], subjects=[name], in_console=member == "ci.log")


def line_of(log, words):
    return next(number for number, line in enumerate(log.split("\n"), 1) if words in line)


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


def test_the_report_of_a_failed_test_is_not_a_build_finding_too():
    report = ["--- FAIL: TestTotal (0.00s)", "    cart_test.go:9: got 108, want 110"]
    log = job(step("go test ./...", "\n".join([*report, "FAIL\texample.com/cart\t0.01s"]), 1))
    tests = [failed_test("TestTotal", line_of(log, "--- FAIL"), report)]
    blocks = scan(log)[0]
    untouched = deepcopy((blocks, tests))

    (finding,) = choose_causes(blocks, tests, outcome="failed", familiar=set())

    assert finding.evidence[0] == tests[0].evidence[0]
    assert "exit code 1" in first_lines([finding])
    assert (blocks, tests) == untouched


def test_a_test_from_junit_explains_the_console_block_that_names_it():
    log = job(step("./gradlew test", "CartTest > addsTax() FAILED\n    AssertionError at CartTest.java:9", 1))
    found = findings(log, tests=[failed_test("shop.CartTest.addsTax", 3, ["expected 110"], member="junit.xml")])
    assert [[evidence.member for evidence in finding.evidence][:2] for finding in found] == [["junit.xml", "ci.log"]]


@pytest.mark.parametrize("count", [1, 3, 40])
def test_tests_that_did_not_stop_the_job_do_not_bury_what_did(count):
    reports = [[f"--- FAIL: TestCase{n:02} (0.00s)", *filler(12, "    logged").split("\n")] for n in range(count)]
    log = job(step("go test ./... || true", "\n".join(map("\n".join, reports))), step("make", COMPILER, 2))
    tests = [failed_test(f"TestCase{n:02}", line_of(log, lines[0]), lines) for n, lines in enumerate(reports)]

    found = findings(log, tests=tests)

    assert [finding.kind for finding in found] == ["test"] * count + ["build"]
    assert COMPILER in first_lines(found)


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
