"""Which step failed, what was retried, and what is only an echo, a script or clean-up."""

import pytest

from tests.find.builds.logs import filler, findings, first_lines, job, step

COMPILER = "src/cart.c:12:5: error: 'total' undeclared"
TRACEBACK = "Traceback (most recent call last):\n  File \"pay.py\", line 9, in charge\nKeyError: 'card'"
VAGUE = "the price list is 3 days old"


def titles(log, **options):
    return [finding.title for finding in findings(log, **options)]


@pytest.mark.parametrize(
    "log",
    [
        job(step("make probe", TRACEBACK), step("make prices", VAGUE, exit_code=1), step("cat build.log", COMPILER)),
        f'$ make probe\n{TRACEBACK}\nThe command "make probe" exited with 0.\n'
        f'$ make prices\n{VAGUE}\nThe command "make prices" exited with 1.\n$ cat build.log\n{COMPILER}\n',
        f"$ make probe\n{TRACEBACK}\n$ make prices\n{VAGUE}\nRunning after_script\n$ cat build.log\n{COMPILER}\n"
        "Saving cache for failed job\nERROR: Job failed: exit code 1\n",
        f"[Pipeline] {{ (Probe)\n{TRACEBACK}\n[Pipeline] {{ (Prices)\n+ make prices\n{VAGUE}\n[Pipeline] }}\n"
        '[Pipeline] { (Publish)\nStage "Publish" skipped due to earlier failure(s)\n'
        f"[Pipeline] {{ (Declarative: Post Actions)\n{COMPILER}\n"
        "ERROR: script returned exit code 1\nFinished: FAILURE\n",
        f"[Container] 2026/05/04 08:00:00 Running command make probe\n{TRACEBACK}\n"
        f"[Container] 2026/05/04 08:00:01 Running command make prices || exit_on_error\n{VAGUE}\n"
        "[Container] 2026/05/04 08:00:02 Command did not exit successfully make prices exit status 1\n"
        f"[Container] 2026/05/04 08:00:03 Running command cat build.log\n{COMPILER}\n",
    ],
    ids=["actions", "travis", "gitlab", "jenkins", "codebuild"],
)
def test_a_vague_line_in_the_failed_step_beats_errors_in_other_steps(log):
    assert [title.partition(" (in the last lines of")[0] for title in titles(log)] == ["the price list is 3 days old"]


def test_an_attempt_that_was_retried_is_not_the_cause():
    log = (
        "$ npm ci\nnpm ERR! code ECONNRESET\n"
        'The command "npm ci" failed. Retrying, 2 of 3.\nadded 40 packages\n'
        f'$ make\n{VAGUE}\nThe command "make" exited with 2.\n'
    )
    assert "ECONNRESET" not in first_lines(findings(log))


def test_a_step_that_may_fail_does_not_hide_the_one_that_may_not():
    log = job(step("make lint", "cart.py:1:1: F401 `os` imported but unused", 1), step("make", COMPILER, 2))
    assert titles(log) == ["src/cart.c:12: error: 'total' undeclared"]


def test_a_failed_upload_after_the_failure_is_no_second_cause():
    upload = "##[group]Run actions/upload-artifact@v4\nwith:\n##[endgroup]\n##[error]No files were found\n"
    assert titles(job(step("make", COMPILER, 2), upload)) == ["src/cart.c:12: error: 'total' undeclared"]


def test_a_small_step_that_fails_after_the_main_work_does_not_lead():
    log = job(step("./ci.sh", f"{filler(400)}\n{VAGUE}", 1), step("python tools/export.py", TRACEBACK, 1))
    assert [title.partition(" (in the last lines of")[0] for title in titles(log)] == ["the price list is 3 days old"]


def test_a_cancelled_step_is_not_blamed_on_what_it_logged_earlier():
    log = job(step("make", f"{TRACEBACK}\n{filler(900)}"), "##[error]The operation was canceled.\n")
    assert titles(log) == ["No cause found; the job was cancelled in `make`"]
    assert titles(log, outcome="aborted") == []


def test_an_action_fails_by_its_annotation():
    action = "##[group]Run shop/deploy@v1\nwith:\n  fail-on-error: true\n##[endgroup]\n##[error]The region is closed\n"
    assert titles(job(action)) == ["The region is closed"]


def test_a_group_that_a_script_opens_is_output_and_not_an_echo():
    output = f"##[group]Run the compiler\n{filler(5)}\n{COMPILER}\n##[endgroup]\n{filler(20)}"
    assert "undeclared" in titles(job(step("./ci.sh", output, 1)))[0]


def test_two_failed_commands_are_two_findings():
    log = f'$ make\n{COMPILER}\nThe command "make" exited with 2.\n'
    log += f'$ ./pay\n{TRACEBACK}\nThe command "./pay" exited with 1.\n'
    assert titles(log) == ["src/cart.c:12: error: 'total' undeclared", "KeyError: 'card' (pay.py:9)"]


def test_the_last_of_many_logged_exceptions_is_the_one_that_stopped_the_step():
    noise = [
        f"shop.Probe{name}Exception: retry me\n\tat shop.Probe.run(Probe.java:9)\n{filler(200)}" for name in "GHIJKLMN"
    ]
    output = "\n".join([*noise, "shop.MigrationException: no column 'tax'\n\tat shop.Db.run(Db.java:4)"])
    assert titles(job(step("./migrate", output, 1))) == ["MigrationException: no column 'tax' (Db.java:4)"]


def test_errors_that_passing_tests_outlived_lose_to_a_plain_complaint_at_the_end():
    passing = "\n".join(f"test_cart.py::test_{n} PASSED" for n in range(900))
    output = f"MemoryError\n{COMPILER}\n{passing}\n900 passed in 9s\nError: 2 prices regressed\n{filler(30)}"
    assert "prices regressed" in titles(job(step("make test", output, 1)))[0]


def test_the_first_of_many_compiler_errors_far_above_the_end_leads():
    errors = "\n".join(f"src/cart.c:{n}:5: error: '{name}' undeclared" for n, name in enumerate("ghijklmnopqrst"))
    output = f"{errors}\nmake[1]: *** [cart.o] Error 1\n{filler(3000)}\nmake: *** [all] Error 2"
    assert titles(job(step("make -k", output, 2))) == ["src/cart.c: error: 'g' undeclared"]


@pytest.mark.parametrize(
    ("last_line", "infrastructure"),
    [
        ("ERROR: Job failed (system failure): pod was deleted", True),
        ("ERROR: Job failed: execution took longer than 1h0m0s seconds", False),
        ("ERROR: Job failed: exit code 137", True),
    ],
)
def test_a_closing_line_that_says_why_is_the_cause(last_line, infrastructure):
    (finding,) = findings(f"$ make\n{filler(9)}\nCleaning up project directory\n{last_line}\n")
    assert finding.title.startswith(last_line.removeprefix("ERROR: ")[:25])
    assert finding.infrastructure is infrastructure


def test_the_exit_code_is_the_answer_of_last_resort():
    assert titles(job(step("./quiet.sh", exit_code=3))) == [
        "No cause found in `./quiet.sh`: Process completed with exit code 3."
    ]


def test_a_log_without_any_sign_shows_its_end():
    (finding,) = findings(filler(500))
    assert finding.evidence[0].last_line == 500
