"""TRX, NUnit, xUnit, CTRF, and the JSON of Mocha and Playwright."""

import io
import json
from dataclasses import astuple
from pathlib import Path

import pytest

from cisift import analyze_paths
from cisift.find.archive import analyze
from cisift.find.tests.reports import xml_text
from cisift.judge.report import build_report, merge
from cisift.model.config import Config
from cisift.read.archive import Source
from tests.read.archive.packing import tar

FOLDER = Path(__file__).parents[2] / "fixtures" / "reports"
# Passed, failed, skipped and flaky; then the first test's name, its reason, and a part of the line that shows it.
EXPECTED = {
    "results.trx": ((2, 1, 1, 0), "CartTests.Rounds (9.5)", "no rate for €", "<Message>"),
    "nunit2.xml": ((1, 1, 1, 0), "CartTests.Rounds(9.5)", "no rate for €", "<message>"),
    "nunit3.xml": ((1, 1, 1, 0), 'CartTests.Rounds ["EUR"]', "no rate for €", "<message>"),
    "xunit.xml": ((1, 1, 1, 0), "CartTests.Rounds(price: 9.5)", "no rate for €", "<message>"),
    "ctrf.json": ((2, 1, 0, 1), "rounds", "9", "{"),
    "mocha.json": ((1, 2, 1, 1), "cart rounds", "9 !== 10", "{"),
    "playwright.json": ((2, 1, 0, 1), "cart › rounds [firefox]", "9", "{"),
}
each_file = pytest.mark.parametrize("file", EXPECTED)


def report(data):
    data = data.encode() if isinstance(data, str) else data
    result = analyze([Source.from_stream("upload", io.BytesIO(data))], Config())
    return build_report(merge([result], Config()), None, Config())


def text_of(file):
    return (FOLDER / file).read_text(encoding="utf-8")


def gist(found):
    return found.tests, [(finding.title, finding.evidence[0].first_line) for finding in found.findings]


@each_file
def test_counts_and_first_failure(file):
    counts, name, reason, shown = EXPECTED[file]
    found = report(text_of(file))
    assert (astuple(found.tests), found.run.outcome, found.coverage.complete) == (counts, "failed", True)
    assert len(found.findings) == counts[1] + counts[3]
    first, evidence = found.findings[0], found.findings[0].evidence[0]
    assert name in first.title
    assert reason in first.title
    assert file.endswith(".json") or str(first.location).endswith("tests/CartTests.cs:15")
    assert shown in text_of(file).split("\n")[evidence.first_line - 1]
    assert text_of(file).encode()[: evidence.offset].count(b"\n") + 1 == evidence.first_line


@each_file
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_however_it_is_saved(file, encoding):
    text = text_of(file)
    assert gist(report(text.replace("\n", "\r\n").encode(encoding))) == gist(report(text))


@each_file
@pytest.mark.parametrize("piece_bytes", [151, 200, 333])
def test_wherever_the_stream_is_cut(file, piece_bytes, monkeypatch):
    whole = report(text_of(file))
    monkeypatch.setattr(xml_text, "_PIECE_BYTES", piece_bytes)
    assert report(text_of(file)).findings == whole.findings


@each_file
def test_a_report_that_is_cut_short_or_has_more_text_is_never_green(file):
    text = text_of(file).rstrip()
    for damaged in [*(text[: len(text) * tenths // 10] for tenths in range(3, 10)), text + "\nnpm ERR! killed\n"]:
        found = report(damaged)
        assert (found.run.outcome != "passed", found.coverage.complete) == (True, False)


@pytest.mark.parametrize("file", [file for file in EXPECTED if file.endswith(".json")])
def test_json_on_one_line_with_sorted_keys(file):
    assert astuple(report(json.dumps(json.loads(text_of(file)), sort_keys=True)).tests) == EXPECTED[file][0]


def test_an_unknown_status_may_be_a_failure():
    found = report(json.dumps({"results": {"tool": {}, "tests": [{"status": "passed"}, {"status": "broken"}]}}))
    assert (found.run.outcome, found.coverage.complete) == ("unknown", False)


def trx(outcomes, ending, rest=""):
    results = "".join(f'<UnitTestResult testId="a" testName="Loads" outcome="{outcome}"/>' for outcome in outcomes)
    return f'<TestRun><Results>{results}</Results><ResultSummary outcome="{ending}">{rest}</ResultSummary></TestRun>'


@pytest.mark.parametrize(
    ("outcomes", "ending", "counts"),
    [
        (["Failed", "Failed", "Passed"], "Completed", (0, 0, 0, 1)),
        (["Failed", "Passed"], "Failed", (1, 1, 0, 0)),
        (["Passed", "Timeout"], "Completed", (1, 1, 0, 0)),
    ],
)
def test_a_repeated_test_was_retried_only_if_the_run_passed(outcomes, ending, counts):
    assert astuple(report(trx(outcomes, ending)).tests) == counts


@pytest.mark.parametrize(
    "text",
    [
        trx(["Passed"], "Failed", '<RunInfo outcome="Error"><Text>the pool is closed</Text></RunInfo>'),
        '<test-run><test-suite name="Db" result="Failed" site="TearDown"><failure><message>the pool is closed</message>'
        '</failure><test-case name="a" result="Passed"/></test-suite></test-run>',
        '<assemblies><errors><error type="fixture-cleanup" name="Db"><failure><message>the pool is closed</message>'
        '</failure></error></errors><test name="a" result="Pass"/></assemblies>',
        '{"config": {"forbidOnly": true}, "suites": [{"specs": [{"tests": [{"status": "expected"}]}]}],'
        ' "errors": [{"message": "the pool is closed"}]}',
    ],
    ids=["trx", "nunit", "xunit", "playwright"],
)
def test_an_error_outside_any_test_fails_the_run(text):
    found = report(text)
    assert (found.run.outcome, found.tests.passed) == ("failed", 1)
    assert "the pool is closed" in found.findings[0].title


def test_no_entity_is_expanded():
    declared = '<!DOCTYPE x [<!ENTITY a "expanded">]>\n<assemblies><test name="t" result="Fail">'
    found = report(declared + "<message>lost &a; here</message></test></assemblies>")
    assert found.findings[0].title == "t: lost here"


def test_fields_of_another_type_do_no_harm():
    tests = [{"status": "failed", "name": 7, "suite": [1], "message": {}, "retryAttempts": 3}, {"status": []}, "x", 4]
    found = report(json.dumps({"results": {"tool": {}, "tests": tests}}))
    assert (found.tests.failed, found.findings[0].title) == (1, "7: failed")


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ('{"results": {"tool": {}, "tests": [{"name": "' + "x" * (5 << 20), "limit of 4 MiB"),
        ('{"results": {"tool": {}, "tests": ' + "[" * 1000, "nested too deeply"),
        ('<test-run><test-case name="' + "x" * (5 << 20), "over 4 MiB"),
        ("<test-run>" + "<a>" * 1000, "nested too deeply"),
    ],
    ids=range(4),
)
def test_input_past_a_limit_is_refused_with_a_note(text, limit):
    assert limit in report(text).coverage.members[0].note


@pytest.mark.parametrize(
    "text",
    [
        '<assembly xmlns="urn:schemas-microsoft-com:asm.v1"/>',
        '{"results": {"summary": {"rows": 3}}}',
        '{"stats": {"suites": 1, "tests": 1, "passes": 0, "pendingPercent": 0}, "results": []}',
    ],
)
def test_a_file_that_only_starts_alike_is_no_report(text):
    assert report(text).coverage.records == 1


def junit(*cases):
    return f"<testsuite>{''.join(cases)}</testsuite>".encode()


@pytest.mark.parametrize(("other", "repeats"), [("Ships", True), ("Pays", False)])
def test_one_run_in_two_formats_counts_once(other, repeats):
    rounds = '<testcase name="Rounds(9.5)"><failure message="no rate"/></testcase>'
    files = {
        "xunit.xml": text_of("xunit.xml").encode(),
        "z.xml": junit('<testcase name="Adds"/>', f'<testcase name="{other}"><skipped/></testcase>', rounds),
    }
    found = report(tar(files))
    assert found.tests.total == (3 if repeats else 6)
    assert [member.note for member in found.coverage.members if member.note] == ["repeats z.xml"] * repeats


def test_a_retry_in_another_file():
    passed = text_of("results.trx").replace('"Failed"', '"Passed"')
    found = report(tar({"a/results.trx": text_of("results.trx").encode(), "retry-1/results.trx": passed.encode()}))
    assert (found.run.outcome, found.tests.failed, found.tests.flaky) == ("passed", 0, 1)


def test_two_tests_of_one_name_fail_for_two_reasons():
    tests = [{"name": "renders", "status": "failed", "message": message} for message in ("no theme", "no items")]
    found = report(json.dumps({"results": {"tool": {}, "tests": tests}}))
    assert {finding.title for finding in found.findings} == {"renders: no theme", "renders: no items"}


def test_real_reports_give_their_labelled_counts(corpus):
    folder = corpus("reports")
    for case in map(json.loads, (folder / "cases.jsonl").read_text().splitlines()):
        counts = report((folder / case["log"]).read_bytes()).tests
        found = {"passed": counts.passed + counts.flaky, "failed": counts.failed, "skipped": counts.skipped}
        assert found == case["tests"], case["log"]


def test_a_ctrf_file_may_list_many_tests_before_its_summary(tmp_path):
    tests = [{"name": f"rounds {number}", "status": "passed" if number else "failed"} for number in range(3000)]
    (tmp_path / "out.json").write_text(json.dumps({"results": {"tests": tests, "summary": {}, "tool": {}}}, indent=2))
    assert analyze_paths([tmp_path])["tests"] == {"passed": 2999, "failed": 1, "skipped": 0, "flaky": 0}
