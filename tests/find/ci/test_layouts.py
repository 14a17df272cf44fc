import json
from dataclasses import replace
from itertools import permutations

import pytest

from cisift.model.run import RunFacts
from tests.find.ci.reading import Read, stamped
from tests.read.archive.packing import PNG, gz, log, tar, zipped

SET_UP = "Current runner version: '2.330.0'\nComplete job name: ci / test\n"
FAILING = "##[group]Run make\n##[endgroup]\n##[error]Process completed with exit code 2.\n"
PASSING = "##[group]Run true\n##[endgroup]\n"
POST = "Post job cleanup.\n"
END = "Cleaning up orphan processes\n"
MANIFEST = b'{"job": "shop"}'


def in_any_order(files):
    return [Read(tar(order)) for order in permutations(files.items())]


@pytest.mark.parametrize("folder", ["", "logs_7/"])
def test_actions_job_and_step_files_count_once(folder):
    files = {
        "0_ci _ test.txt": SET_UP + FAILING + END,
        "ci  test/1_Set up job.txt": SET_UP,
        "ci  test/2_Run make.txt": FAILING,
        "ci  test/system.txt": "Waiting for a runner\n",
    }
    for read in in_any_order({folder + name: stamped(text) for name, text in files.items()}):
        assert read.counted == [folder + "0_ci _ test.txt", folder + "ci  test/system.txt"]
        assert read.notes[folder + "ci  test/2_Run make.txt"] == f"repeats part of {folder}0_ci _ test.txt"
        assert (read.facts.job, read.facts.outcome, read.complete) == ("ci / test", "failed", True)


@pytest.mark.parametrize(
    ("second", "tenth", "outcome"),
    [(PASSING, FAILING, "failed"), (FAILING, PASSING, "failed"), (PASSING, PASSING, None)],
)
def test_of_step_files_alone_any_that_failed_decides(second, tenth, outcome):
    files = {"t/2_a.txt": second, "t/10_b.txt": tenth, "t/19_Post a.txt": POST, "t/20_Complete job.txt": END}
    for read in in_any_order({name: stamped(text) for name, text in files.items()}):
        assert (read.counted, read.facts.outcome) == (sorted(files), outcome)


def test_any_failed_job_fails_the_run_and_differing_names_name_nothing():
    jobs = {"logs/0_a.txt": SET_UP + FAILING + END, "logs/1_b.txt": SET_UP.replace("test", "lint") + PASSING + END}
    facts = Read(zipped({name: stamped(text) for name, text in jobs.items()})).facts
    assert (facts.outcome, facts.job) == ("failed", None)


def test_a_job_listed_again_under_a_negative_number_counts_once():
    job = stamped(SET_UP + FAILING + END)
    assert [read.counted for read in in_any_order({"-2147483648_a.txt": job, "3_a.txt": job})] == [["3_a.txt"]] * 2


def test_steps_stand_in_for_a_damaged_job_file():
    step = stamped(log(900).decode() + FAILING)
    for read in in_any_order({"0_a.txt": gz(stamped(SET_UP) + step)[:2000], "a/2_b.txt": step}):
        assert (read.counted, read.facts.outcome) == (["a/2_b.txt"], "failed")


def test_numbered_files_of_another_origin_are_all_read():
    assert Read(tar({"1_a.txt": log(1), "a/1_b.txt": log(2)})).counted == ["1_a.txt", "a/1_b.txt"]


def as_json(**document):
    return json.dumps(document).encode()


def test_prow_files_at_the_top_decide():
    refs = {"base_ref": "main", "base_sha": "aaa111", "pulls": [{"number": 5, "sha": "bbb222", "author": "ana"}]}
    status = {
        "build_id": "99",
        "state": "pending",
        "startTime": "2026-05-04T08:00:00Z",
        "url": "https://prow.example.com/99",
    }
    files = {
        "finished.json": as_json(timestamp=1777883400, passed=True, result="SUCCESS"),
        "prowjob.json": as_json(kind="ProwJob", spec={"job": "pull-shop-e2e", "refs": refs}, status=status),
        "artifacts/gather/finished.json": as_json(passed=False, result="FAILURE"),
        "artifacts/ci-operator.log": b'{"level":"error","msg":"again"}\n',
        "build-log.txt": b"Finished: FAILURE\n",
    }
    expected = RunFacts(
        "pull-shop-e2e", "99", None, "passed", "ci", "main", "bbb222", "5", status["url"], "2026-05-04T08:30:00Z"
    )
    expected = replace(expected, started_at="2026-05-04T08:00:00Z", author="ana")
    for read in in_any_order(files):
        assert (read.facts, read.counted, read.complete) == (expected, ["build-log.txt"], True)


def test_prow_without_prowjob_json():
    folder = "pr-logs/pull/org_shop/5/pull-shop-e2e/99/"
    started = as_json(timestamp=1777883400, repos={"org/tools": "main", "org/shop": "main:aaa111,5:bbb222"})
    facts = Read(tar({folder + "started.json": started, folder + "finished.json": as_json(result="aborted")})).facts
    assert facts == RunFacts(
        "pull-shop-e2e", "99", None, "aborted", "ci", "main", "bbb222", "5", started_at="2026-05-04T08:30:00Z"
    )


def test_a_prow_step_does_not_speak_for_an_unfinished_job():
    files = {
        "build-log.txt": log(2),
        "artifacts/a/finished.json": as_json(passed=True),
        "artifacts/a/build-log.txt": log(1),
    }
    assert Read(tar(files)).facts.outcome is None


def test_odd_prow_files():
    read = Read(
        tar({"finished.json": b'{"passed": tr', "a/finished.json": b"[1]", "artifacts/ci-operator.log": log(1)})
    )
    assert read.counted == ["a/finished.json", "artifacts/ci-operator.log"]
    assert "not valid JSON" in read.notes["finished.json"]
    assert not read.complete


@pytest.mark.parametrize(("reason", "outcome"), [("PipelineRunTimeout", "failed"), ("Cancelled", "aborted")])
def test_a_tekton_pipeline_run(reason, outcome):
    run = as_json(
        apiVersion="tekton.dev/v1",
        kind="PipelineRun",
        metadata={"name": "e2e-x7k2p"},
        spec={"pipelineRef": {"name": "e2e"}},
        status={"conditions": [{"status": "False", "reason": reason}]},
    )
    assert Read(tar({"run.json": run})).facts == RunFacts("e2e", "e2e-x7k2p", None, outcome, "ci")
    assert Read(tar({"dump/ns/run.json": run})).facts == RunFacts()


def gathered(tree, container="app", file="current.log", pod="api-0"):
    return f"{tree}/image/namespaces/shop/pods/{pod}/{container}/{container}/logs/{file}"


def with_stamps(text):
    return b"".join(b"2026-05-04T08:30:00.123456789Z " + line for line in text.splitlines(keepends=True))


def last_lines(text, count):
    return b"".join(text.splitlines(keepends=True)[-count:])


def test_a_container_that_was_gathered_several_times_counts_once():
    files = {
        gathered("one"): with_stamps(log(2900)),
        gathered("two"): with_stamps(log(3000)),
        gathered("two", "proxy"): with_stamps(log(20, 1)),
        "pod-logs/shop/api-0.log": last_lines(log(2800), 500) + log(20, 1),
    }
    for read in in_any_order(files):
        assert read.counted == [gathered("two"), gathered("two", "proxy")]


def test_a_whole_pod_log_stands_for_a_shorter_gathered_one():
    files = {gathered("one"): with_stamps(log(100)), "pod-logs/shop/api-0.log": log(120)}
    assert [read.counted for read in in_any_order(files)] == [["pod-logs/shop/api-0.log"]] * 2


def test_pod_logs_that_only_look_alike_are_all_counted():
    files = {
        gathered("one"): log(50),
        gathered("one", file="previous.log"): log(50),
        gathered("one", "twin"): log(50),
        gathered("one", pod="api-1"): log(50),
        gathered("two"): log(60, 1),
        "pod-logs/shop/api-0.log": last_lines(log(50), 9) + b"Finished: FAILURE\n",
    }
    read = Read(tar(files))
    assert (read.counted, read.facts.outcome) == (sorted(files), None)


@pytest.mark.parametrize(
    ("files", "is_used"),
    [
        ({"./cisift.json": MANIFEST, "a/b.log": log(1), "c.log": log(1)}, True),
        ({"top/cisift.json": MANIFEST, "top/a/b.log": log(1), "__MACOSX/top/._a": b"\0", ".DS_Store": b"\0"}, True),
        ({"CISIFT.JSON": MANIFEST}, True),
        ({"a/cisift.json": MANIFEST, "b/c.log": log(1)}, False),
        ({"a/cisift.json": b"{", "shot.png": PNG}, False),
        ({"a/b/cisift.json": MANIFEST}, False),
        ({"in.zip": zipped({"cisift.json": MANIFEST})}, False),
    ],
    ids=range(7),
)
def test_where_a_manifest_counts(files, is_used):
    for read in in_any_order(files):
        [note] = [note for name, note in read.notes.items() if name.lower().endswith("cisift.json")]
        assert (read.manifest.job, "counts only at the top" in note) == ("shop" if is_used else None, not is_used)
        assert read.complete


@pytest.mark.parametrize(
    ("manifest", "word", "complete"),
    [(b"{", "not valid JSON", False), (b"", "empty", False), (b'{"attempt": "x"}', "attempt should be", True)],
)
def test_a_faulty_manifest_is_in_coverage(manifest, word, complete):
    read = Read(tar({"cisift.json": manifest, "a.log": log(1)}))
    assert word in read.notes["cisift.json"]
    assert (read.counted, read.complete) == (["a.log"], complete)
