import pytest

from tests.find.ci.reading import Read, stamped

SHA = "5d1c9e07" * 5
OUTPUT = "compiling module\n" * 400
GITLAB = "Running with gitlab-runner 18.2.0 (0a1b2c3d)\n"
JENKINS = "Started by user ann\n[Pipeline] Start of Pipeline\n"
TRAVIS = "Worker information\nBuild id: 77\nJob id: 78\n"
BUILDKITE = "\x1b_bk;t=1777883400000\a~~~ Preparing working directory\n~~~ Running commands\n"
KITE_FAILED = "🚨 Error: The command exited with status 2\n^^^ +++\nuser command error: exit status 2\n"
AGENT = "[Container] 2026/05/04 08:30:00.123456 "
CODEBUILD = AGENT + "Waiting for agent ping\n"
PROW = "Docker in Docker enabled, initializing...\n"
ACTIONS = "Current runner version: '2.330.0'\n##[group]Run make\nmake\n##[endgroup]\n"
ACTION = "##[group]Run shop/deploy@v1\nwith:\n##[endgroup]\n"
EXIT = "##[error]Process completed with exit code 2.\n"
WIND_UP = "Post job cleanup.\n" + OUTPUT + "Cleaning up orphan processes\n"


def phase(name, state):
    return f"{AGENT}Phase complete: {name} State: {state}\n"


def entrypoint(message):
    return f'{{"component":"entrypoint","level":"error","msg":"{message}"}}\n'


ENDINGS = [
    ("gitlab", GITLAB, "\x1b[32;1mJob succeeded\n\x1b[0;m\n", "passed"),
    ("gitlab", GITLAB, "ERROR: Job failed: exit code 3\n", "failed"),
    ("gitlab", GITLAB, "ERROR: Job failed (system failure): no pod\nevents: none\n", "failed"),
    ("gitlab", GITLAB, "ERROR: Job failed: execution took longer than 5m0s seconds\n", "failed"),
    ("gitlab", GITLAB, "ERROR: Job failed: canceled\n", "aborted"),
    ("jenkins", JENKINS, "Finished: SUCCESS", "passed"),
    ("jenkins", JENKINS, "Finished: FAILURE\n\n", "failed"),
    ("jenkins", JENKINS, "Finished: UNSTABLE\n", "failed"),
    ("jenkins", JENKINS, "Aborted by ann\nFinished: ABORTED\n", "aborted"),
    ("jenkins", JENKINS, "Timeout has been exceeded\nFinished: ABORTED\n", "failed"),
    ("travis", TRAVIS, "Done. Your build exited with 0.\n", "passed"),
    ("travis", TRAVIS, "Done. Your build exited with 1.\n/Users/travis/hook: not found\n", "failed"),
    ("travis", TRAVIS, "Your build has been stopped.\n", "failed"),
    ("travis", TRAVIS, "Done: Job Cancelled\n", "aborted"),
    ("buildkite", BUILDKITE, KITE_FAILED, "failed"),
    ("buildkite", BUILDKITE, "# Received cancellation signal, interrupting\n" + KITE_FAILED, "aborted"),
    ("prow", PROW, entrypoint("Process did not finish before 1h0m0s timeout") + "Terminated\n", "failed"),
    ("prow", PROW, entrypoint("Entrypoint received interrupt: terminated"), "aborted"),
    ("prow", PROW, entrypoint("Error executing test process"), "failed"),
    ("prow", PROW, "INFO[2026-05-04T08:30:00Z] Reporting job state 'succeeded'\n", "passed"),
]
OTHER_ENDINGS = [
    ("buildkite", BUILDKITE, KITE_FAILED + "~~~ Uploading artifacts\n" + OUTPUT, "failed"),
    ("buildkite", BUILDKITE, "", None),
    ("travis", TRAVIS, 'The command "make" exited with 2.\n', "failed"),
    ("codebuild", CODEBUILD, phase("BUILD", "FAILED") + OUTPUT + phase("POST_BUILD", "SUCCEEDED"), "failed"),
    ("codebuild", CODEBUILD, phase("BUILD", "SUCCEEDED") + phase("POST_BUILD", "SUCCEEDED"), "passed"),
    ("codebuild", CODEBUILD, phase("BUILD", "STOPPED"), "aborted"),
    ("codebuild", CODEBUILD, phase("INSTALL", "SUCCEEDED"), None),
    ("codebuild", CODEBUILD, AGENT + "Phase complete: BUILD Success: false\n", "failed"),
    ("codebuild", CODEBUILD, AGENT + "Running command echo Phase complete: BUILD State: FAILED\n", None),
    ("tekton", "[e2e : test] starting\n" * 70, "container step-test has failed  : exit 1\n", "failed"),
    ("tekton", "[e2e : test] starting\n" * 70, "", None),
]


@pytest.mark.parametrize(("system", "opening", "ending", "outcome"), ENDINGS + OTHER_ENDINGS, ids=lambda v: str(v)[:24])
def test_outcome_however_the_log_is_saved_or_cut(system, opening, ending, outcome):
    text = opening + OUTPUT + ending
    for read in (Read(text), Read(text, block_bytes=50), Read(text.replace("\n", "\r\n").encode("utf-16"))):
        assert (read.systems["upload"], read.facts.outcome, read.complete) == (system, outcome, True)
        assert read.facts.outcome_source == ("ci" if outcome else None)


@pytest.mark.parametrize(("system", "opening", "ending", "outcome"), ENDINGS, ids=lambda v: str(v)[:24])
def test_an_ending_that_is_only_quoted_decides_nothing(system, opening, ending, outcome):
    assert Read(opening + OUTPUT + f"+ echo '{ending.splitlines()[0]}'\n").facts.outcome is None
    assert Read(stamped(ACTIONS + ending)).facts.outcome is None


@pytest.mark.parametrize(
    ("opening", "ending", "outcome"),
    [
        (GITLAB, "ERROR: Job failed: exit code 3\n", "failed"),
        (GITLAB, "Job succeeded\n", "passed"),
        (JENKINS, "Finished: FAILURE\n", "failed"),
        (JENKINS, "Finished: ABORTED\n", "aborted"),
        (TRAVIS, "Done. Your build exited with 1.\n", "failed"),
        (TRAVIS, "Done. Your build exited with 0.\n", "passed"),
    ],
)
def test_a_closing_line_counts_at_the_end_only_and_also_after_an_unfinished_line(opening, ending, outcome):
    assert Read(opening + ending + OUTPUT).facts.outcome is None
    assert Read(opening + OUTPUT + "downloading..." + ending).facts.outcome == outcome
    assert Read(OUTPUT + "waiting ... " + ending).facts.outcome == outcome
    assert Read(OUTPUT + "x" * 50_000 + ending).facts.outcome == outcome


def test_of_several_jobs_in_one_log_the_worst_decides():
    log = GITLAB + "ERROR: Job failed: exit code 3\n" + GITLAB + OUTPUT + "Job succeeded\n"
    assert Read(log).facts.outcome == "failed"


@pytest.mark.parametrize(
    ("ending", "outcome"),
    [
        ("Finished: FAILURE\n", "failed"),
        ("Job succeeded\n", "passed"),
        ("INFO Job succeeded\n", None),
        ('The command "make" failed and exited with 1 during install.\n', "failed"),
        (EXIT, "failed"),
        (EXIT + OUTPUT, "failed"),
        ("Exited with code 1\n" + OUTPUT, None),
        ("Process did not finish before 2h0m0s timeout\n", "failed"),
    ],
)
def test_an_ending_is_known_without_the_start(ending, outcome):
    assert Read(OUTPUT + ending).facts.outcome == outcome


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (EXIT + WIND_UP, "failed"),
        (EXIT, "failed"),
        (EXIT + "A job completed hook has been configured by the administrator\n##[group]Run '/hook.sh'\n", "failed"),
        ("##[error]Upload refused\n|  for a reason\n##[warning]old runtime\n" + WIND_UP, "failed"),
        ("##[error]The action 'Test' has timed out after 5 minutes.\n" + WIND_UP, "failed"),
        ("##[error]The runner has received a shutdown signal.\n##[error]The operation was canceled.\n", "failed"),
        ("##[error]The operation was canceled.\n" + WIND_UP, "aborted"),
        (EXIT + WIND_UP + ACTIONS + WIND_UP, "failed"),
        (WIND_UP, None),
        (EXIT + "##[group]Run make deploy\n##[endgroup]\ndeployed\n" + WIND_UP, "failed"),
        ("##[error]src/a.ts(3,1): unused name\nlint is advisory\n" + WIND_UP, None),
        ("##[error]src/a.ts(3,1): unused name\n" + WIND_UP, None),
        ("##[error]The region is slow\ntrying another\n" + WIND_UP, None),
        (
            ACTION + "##[error]The region is closed\n" + "|  at deploy.js:3\n" * 30 + "done\n" + ACTION + WIND_UP,
            "failed",
        ),
        (ACTION + "##[error]The region is closed\n" + "    at deploy.js:3\n" * 30 + WIND_UP, "failed"),
        (ACTION + "##[error]The region is slow\n" + OUTPUT + WIND_UP, None),
        (ACTION + "##[error]tar: File exists\n##[warning]Failed to restore: tar\n" + WIND_UP, None),
        ("downloading..." + EXIT + WIND_UP, "failed"),
        ('echo "' + EXIT + WIND_UP, None),
        ("Post job cleanup.\n##[error]Cache upload failed\nCleaning up orphan processes\n", "failed"),
    ],
    ids=range(20),
)
@pytest.mark.parametrize("block_bytes", [1, 150, 1 << 20])
def test_an_actions_job_has_failed_if_any_step_ends_in_an_error(text, outcome, block_bytes):
    read = Read(stamped(ACTIONS + OUTPUT + text), block_bytes)
    assert (read.systems["upload"], read.facts.outcome) == ("actions", outcome)


def test_a_service_with_the_same_stamps_is_not_an_actions_job():
    assert Read(stamped(OUTPUT)).systems == {"upload": None}


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (GITLAB + "Job's log exceeded limit of 1024 bytes.\nJob execution will continue but no more output.\n", None),
        (JENKINS + ">>> Max Log Size reached 1(MB). Aborting <<<\nFinished: ABORTED\n", "aborted"),
        (TRAVIS + "The job exceeded the maximum log length, and has been terminated.\n", "failed"),
        (TRAVIS + "No output has been received in the last 10m0s\n\nThe build has been terminated\n", "failed"),
    ],
)
def test_a_log_that_its_ci_cut_off_is_incomplete(text, outcome):
    read = Read(text)
    assert (read.facts.outcome, read.complete) == (outcome, False)
    assert read.notes["upload"].startswith("cut off by ")
    assert Read(text + OUTPUT).complete


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (GITLAB + "Checking out 5d1c9e07 as detached HEAD (ref is v1.x)...\n", {"commit": SHA[:8], "branch": "v1.x"}),
        (GITLAB + "Checking out 5d1c9e07 as refs/merge-requests/9/head...\n", {"pull_request": "9", "branch": None}),
        (JENKINS + f"Checking out Revision {SHA} (refs/remotes/origin/fix/a)\n", {"commit": SHA, "branch": "fix/a"}),
        (
            JENKINS
            + f"Loading library x\nChecking out Revision {'0' * 40} (main)\nChecking out Revision {SHA} (PR-4)\n",
            {"commit": SHA, "pull_request": "4"},
        ),
        (JENKINS + f"Checking out Revision {SHA} (a)\nChecking out Revision {'0' * 40} (b)\n", {"commit": None}),
        (JENKINS + f"Checking out Revision {SHA} (detached)\n", {"commit": SHA, "branch": None}),
        (
            TRAVIS + f"$ git clone --depth=50 --branch=dev https://example.com/a.git\n$ git checkout -qf {SHA}\n",
            {"run_id": "77", "branch": "dev", "commit": SHA},
        ),
        (TRAVIS + "$ git fetch origin +refs/pull/12/merge:\n", {"pull_request": "12"}),
        (BUILDKITE + f"$ git checkout -f {SHA}\n", {"commit": SHA}),
        (
            stamped(
                ACTIONS + "Complete job name: test (3.12)\n"
                "[command]/usr/bin/git checkout --progress --force -B dev refs/remotes/origin/dev\n"
                f"[command]/usr/bin/git log -1 --format=%H \n{SHA}\n"
            ),
            {"job": "test (3.12)", "branch": "dev", "commit": SHA, "run_id": None},
        ),
    ],
    ids=range(10),
)
def test_identity(log, expected):
    facts = Read(log).facts
    assert {name: getattr(facts, name) for name in expected} == expected


def timed(*lines):
    """An Actions job of (minute, second, text) lines."""
    return stamped(ACTIONS) + "".join(f"2026-05-04T08:{m}:{s:02}.1234567Z {text}\n" for m, s, text in lines).encode()


CANCELLED = "##[error]The operation was canceled."


@pytest.mark.parametrize(
    ("log", "hung"),
    [
        (timed((31, 0, "test_pay"), (41, 0, CANCELLED)), True),
        (timed((41, 0, CANCELLED)), True),
        (timed((31, 0, "test_pay"), (50, 0, "KeyboardInterrupt"), (50, 1, "1 passed"), (50, 2, CANCELLED)), True),
        (timed((31, 0, "test_pay"), (40, 59, CANCELLED)), False),
        (timed((31, 0, "test_pay"), (50, 0, "test_refund"), (50, 2, CANCELLED)), False),
        (timed((31, 0, "test_pay"), (31, 2, CANCELLED), (50, 0, "Post job cleanup.")), False),
        (
            BUILDKITE + "\x1b_bk;t=1777883400000\atest_pay\n\x1b_bk;t=1777884000000\a# Received cancellation signal\n",
            True,
        ),
        (
            JENKINS
            + "[2026-05-04T08:30:00.000Z] test_pay\n[2026-05-04T08:45:00.000Z] Aborted by ann\nFinished: ABORTED\n",
            True,
        ),
        (
            JENKINS
            + "[2026-05-04T08:30:00.000Z] test_pay\nAborted by ann\n"
            + "[2026-05-04T08:45:00.000Z] Sending interrupt signal to process\nFinished: ABORTED\n",
            True,
        ),
        (
            "2026-05-04T08:30:00.123456Z 00O "
            + GITLAB
            + "2026-05-04T08:45:00.123456Z 00O ERROR: Job failed: canceled\n",
            True,
        ),
        (
            "2026-05-04T08:30:00.123456Z 00O " + GITLAB + "2026-05-04T08:45:00.123456Z 00O Running after_script\n"
            "2026-05-04T08:45:01.123456Z 00O ERROR: Job failed: canceled\n",
            True,
        ),
        (JENKINS + "[2026-05-04T08:30:00.000Z] test_pay\n[2026-05-04T08:45:00.000Z] Finished: ABORTED\n", True),
    ],
    ids=range(12),
)
@pytest.mark.parametrize("block_bytes", [1, 1 << 20])
def test_a_cancellation_after_ten_silent_minutes_is_a_hang(log, hung, block_bytes):
    read = Read(log, block_bytes)
    assert (read.facts.outcome, read.timed_out) == ("failed" if hung else "aborted", hung)


@pytest.mark.parametrize("block_bytes", [50, 1 << 20])
def test_the_markers_of_another_system_do_not_count_once_a_closing_line_has_named_one(block_bytes):
    log = "packing\n" * 20 + (
        "ERROR: Job failed: prepare environment: waiting for pod running\n"
        "Current runner version: '2.321.0'\n"
        "##[error]The action 'Test' has timed out after 5 minutes.\n"
    )
    read = Read(log, block_bytes)
    assert (read.systems, read.timed_out) == ({"upload": "gitlab"}, False)
