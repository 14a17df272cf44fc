"""What a result says of the steps: their names, and their part in the failure."""

import io
import json
from itertools import permutations

import pytest

from cisift.find.archive import analyze
from cisift.model.config import Config
from cisift.read.archive import Source
from tests.find.builds.logs import job, step
from tests.read.archive.packing import tar

ERROR = "src/cart.c:12:5: error: 'total' undeclared"
PYTEST = "FAILED tests/test_cart.py::test_total - assert 9 == 10\n1 failed in 0.1s"


def result(data):
    return analyze(
        [Source.from_stream("upload", io.BytesIO(data.encode() if isinstance(data, str) else data))], Config()
    )


def at(second, text, delay=0):
    return "".join(f"2026-05-04T08:30:{second:02}.12345{delay:02}Z {line}\n" for line in text.splitlines()).encode()


def failed_steps(found):
    return {block.step_name for block in found.build_blocks if block.step_state == "failed"}


@pytest.mark.parametrize(
    ("script", "name"),
    [
        ("make check", "make check"),
        ("# lint first\nset -e\ncd web\n./lint.sh --all", "./lint.sh --all …"),
        ("java -version\nmvn verify \\\n  -B", "mvn verify …"),
        ('echo "no label"\nexit 1', 'echo "no label" …'),
    ],
)
def test_a_script_goes_by_its_main_command(script, name):
    assert failed_steps(result(job(step(script, ERROR, 2)))) == {name}


def test_a_name_is_masked_before_it_is_cut():
    token = "gh" + "p_" + "Zq7Xw2" * 6
    (name,) = failed_steps(result(job(step(f"./ship {'x' * 180} {token}", ERROR, 2))))
    assert len(name) <= 200
    assert "Zq7" not in name


def test_a_failed_test_knows_its_step():
    found = result(job(step("make"), step("pytest -q", PYTEST, 1), step("make docs")))
    assert [test.step for test in found.candidates if test.kind == "test"] == ["pytest -q"]


@pytest.mark.parametrize(("file", "name"), [("Unit tests", "Unit tests"), ("Run .citest.sh", "./ci/test.sh")])
@pytest.mark.parametrize("with_whole_job", [True, False])
def test_in_a_download_a_step_is_named_by_its_file(file, name, with_whole_job):
    build, tests = step("make", ERROR), step("./ci/test.sh", PYTEST, 1)
    files = {"ci/2_Build.txt": at(1, build), f"ci/3_{file}.txt": at(2, tests)}
    if with_whole_job:
        files["0_ci.txt"] = at(0, "Current runner version: '2.330.0'") + at(1, build, 30) + at(2, tests, 30)
    for order in permutations(files.items()):
        found = result(tar(order))
        steps = {(block.step_name, block.step_state) for block in found.build_blocks if block.step_name}
        assert steps == {("Build", "passed"), (name, "failed")}
        assert [test.step for test in found.candidates if test.kind == "test"] == [name]


def test_the_jobs_of_a_matrix_are_told_apart():
    jobs = {
        "0_passed.txt": at(0, step("make", ERROR) + "Post job cleanup."),
        "1_cancelled.txt": at(0, step("make", ERROR) + "##[error]The operation was canceled.\nPost job cleanup."),
        "2_failed.txt": at(0, step("make", ERROR, 2) + "Post job cleanup."),
        "3_presumed.txt": at(0, step("make", ERROR)),
    }
    found = result(tar(jobs))
    assert {f"{block.member[0]}_{block.step_state}.txt" for block in found.build_blocks} == set(jobs)
    assert (found.facts.outcome, found.timed_out) == ("failed", False)


def test_the_failed_step_is_remembered_among_thousands():
    passing = '$ true\nThe command "true" exited with 0.\n' * 12_000
    found = result(f'Worker information\n{passing}$ pytest\n{PYTEST}\nThe command "pytest" exited with 1.\n{passing}')
    assert (found.facts.outcome, [test.step for test in found.candidates]) == ("failed", ["pytest"])


@pytest.mark.parametrize(
    ("manifest", "started_at"),
    [
        ({}, "2026-05-04T08:30:01Z"),
        ({"finished_at": "2026-05-04T09:00:00Z"}, "2026-05-04T08:30:01Z"),
        ({"finished_at": "2026-05-09T09:00:00Z"}, None),
        ({"started_at": "2026-05-01T08:00:00Z", "finished_at": "2026-05-09T09:00:00Z"}, "2026-05-01T08:00:00Z"),
    ],
)
def test_a_run_starts_with_its_first_job_and_no_log_says_when_it_finished(manifest, started_at):
    logs = {f"{second}.log": at(second, "Current runner version: '2.330.0'") for second in (7, 1)}
    facts = result(tar({**logs, "cisift.json": json.dumps(manifest | {"author": "ana"}).encode()})).facts
    assert (facts.started_at, facts.finished_at, facts.author) == (started_at, manifest.get("finished_at"), "ana")


def test_real_actions_logs_have_failed_in_a_named_step(corpus):
    for log in sorted(corpus("named").glob("*/*.log")):
        found = result(log.read_bytes())
        assert (found.facts.outcome, found.facts.outcome_source) == ("failed", "ci"), log
        assert any(failed_steps(found)), log
