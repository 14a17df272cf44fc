"""What a user of `cisift analyze` sees of containers, damage, run facts and secrets."""

import io
import json

import pytest
from hypothesis import given, seed, settings

from cisift.cli import main
from cisift.find.archive import analyze
from cisift.match.redaction.kind import FILLERS
from cisift.model.config import Config
from cisift.model.run import RunFacts
from cisift.read.archive import Source
from tests.find.ci.reading import stamped
from tests.read.archive.packing import CONTAINERS, PNG, flipped, gz, log, tar, zipped
from tests.read.archive.test_properties import edited, edits

ERRORS = b"".join(
    b'{"level":"error","ts":%d,"msg":"sync failed","error":"connection refused"}\n' % second for second in range(3)
)
JUNIT = b'<testsuite><testcase classname="cart" name="test_total"/></testsuite>'
FILES = {"pods/api.log": ERRORS, "shot.png": PNG, "results.xml": JUNIT, "cisift.json": b'{"job":"shop","run_id":7}'}


@pytest.fixture
def command(tmp_path, capsys):
    def run(data, *options):
        (tmp_path / "upload").write_bytes(data)
        return main(["analyze", str(tmp_path / "upload"), *options]), *capsys.readouterr()

    return run


@pytest.fixture
def report(command):
    def run(data, *options):
        status, output, _ = command(data, "--format", "json", *options)
        assert status == 0
        return json.loads(output)

    return run


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same_report(container, report):
    packed, plain = report(CONTAINERS[container](FILES)), report(tar(FILES))
    assert (packed["run"]["job"], packed["run"]["id"], packed["run"]["outcome"]) == ("shop", "7", "passed")
    assert (packed["coverage"]["complete"], packed["coverage"]["errors"]) == (True, 3)
    assert [packed[part] for part in ("coverage", "tests", "findings")] == [
        plain[part] for part in ("coverage", "tests", "findings")
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (PNG, "binary"), (gz(log(9))[:12], "cut short"), (b"7z\xbc\xaf\x27\x1c\0\4", "7z")],
    ids=range(4),
)
def test_nothing_readable_is_one_line_that_names_the_cause(data, cause, command):
    status, output, error = command(data)
    assert (status, output, error.count("\n")) == (2, "", 1)
    assert cause in error


@pytest.mark.parametrize("damage", [lambda data: data[:-3000], lambda data: flipped(data, -6)])
def test_a_damaged_archive_is_still_analyzed(damage, report):
    found = report(damage(gz(tar({"api.log": ERRORS, "long.log": log(900)}))))
    assert (found["coverage"]["complete"], found["findings"][0]["records"]) == (False, 3)


def test_step_files_before_their_job_file_count_once(report):
    step = "##[group]Run make\n##[endgroup]\n" + ERRORS.decode() + "##[error]Process completed with exit code 2.\n"
    found = report(zipped({"a/2_Run make.txt": stamped(step), "0_a.txt": stamped(step)}))
    assert (found["run"]["outcome"], found["coverage"]["errors"]) == ("failed", 3)
    assert {evidence["member"] for finding in found["findings"] for evidence in finding["evidence"]} == {"0_a.txt"}


def test_each_fact_comes_from_the_first_source_that_has_it():
    sources = {
        "cisift.json": b'{"outcome": "aborted"}',
        "console.log": b"Started by timer\nChecking out Revision " + b"a" * 40 + b" (origin/dev)\nFinished: FAILURE\n",
        "results.xml": JUNIT,
    }

    def facts(uploaded):
        return analyze([Source.from_stream("upload", io.BytesIO(tar(sources)))], Config(), uploaded=uploaded).facts

    metadata = RunFacts(outcome="passed", outcome_source="metadata", branch="main")
    assert facts(metadata) == RunFacts(outcome="aborted", outcome_source="manifest", branch="main", commit="a" * 40)
    del sources["cisift.json"]
    assert facts(metadata).outcome_source == "metadata"
    assert (facts(RunFacts()).outcome, facts(RunFacts()).branch) == ("failed", "dev")
    del sources["console.log"]
    assert facts(RunFacts()) == RunFacts(outcome="passed", outcome_source="tests")


@pytest.mark.parametrize("output_format", ["text", "json", "markdown", "html"])
def test_no_format_shows_a_secret(output_format, command):
    secret = FILLERS["mixed"]
    files = {
        "api.log": json.dumps({"level": "error", "msg": f"dial postgres://shop:{secret}@db refused"}).encode(),
        "build.log": f"$ deploy --token {secret}\nerror: ghp_{secret} was refused\nFinished: FAILURE\n".encode(),
        "results.xml": f'<testsuite><testcase name="t"><error message="sk-{secret}"/></testcase></testsuite>'.encode(),
        f"password={secret}.png": PNG,
    }
    status, output, error = command(tar(files), "--format", output_format)
    assert (status, "REDACTED" in output) == (0, True)
    assert secret[:8].lower() not in (output + error).lower()


@seed(1)
@settings(max_examples=150, deadline=None, database=None)
@given(edits)
def test_any_change_to_an_upload_still_gives_a_result(changes):
    files = {**FILES, "finished.json": b'{"passed":false}', "0_a.txt": stamped("##[group]Run a\n##[error]b\n")}
    data = tar({name: edited(content, changes) for name, content in files.items()})
    for upload in (data, edited(data, changes)):
        coverage = analyze([Source.from_stream("upload", io.BytesIO(upload))], Config()).coverage
        assert coverage.members
        assert all(member.note for member in coverage.members if not member.complete)


def test_every_run_of_the_corpus_has_its_labelled_outcome(corpus):
    folder = corpus("runs")
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]
    outcomes = {
        case["log"]: analyze([Source.from_path(folder / case["log"])], Config()).facts.outcome for case in cases
    }
    assert len(cases) == 71
    assert outcomes == {case["log"]: case["outcome"] for case in cases}
