import json
import subprocess
import sys

import pytest

import cisift
from cisift.cli import main
from cisift.files import read_run
from cisift.model.codec import report_in_pieces, to_json
from cisift.model.config import Config
from cisift.model.report import Report
from cisift.model.result import Coverage, MemberCoverage
from cisift.model.run import Run
from tests.find.logs import zap
from tests.match.rules.test_rules import RULE

OLD, NEW = zap(0, "error", "the price list has expired"), zap(1, "error", "no warehouse serves this region")


@pytest.fixture(autouse=True)
def logs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, data in {"old.log": OLD, "new.log": f"{OLD}\n{NEW}\n", "empty.log": "", "rules.toml": RULE}.items():
        (tmp_path / name).write_text(data)
    (tmp_path / "core").write_bytes(b"\x7fELF" + bytes(range(256)) * 8)


def reports(capsys, *words):
    assert main(["analyze", "--format", "json", *words]) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_all_paths_make_one_run_unless_each(capsys):
    assert [report["coverage"]["errors"] for report in reports(capsys, "new.log", "old.log")] == [3]
    each = reports(capsys, "--each", "new.log", "empty.log", "old.log")
    assert [report["coverage"]["errors"] for report in each] == [2, 0, 1]


def test_an_innocent_files_last_lines_rank_below_a_real_error(capsys, tmp_path):
    (tmp_path / "nodes.txt").write_text("node1 Ready\nnode2 Ready\n")
    (report,) = reports(capsys, "nodes.txt", "old.log", "--outcome", "failed")
    assert [(f["kind"], f["inconclusive"]) for f in report["findings"]] == [("error", False), ("build", True)]


@pytest.mark.parametrize("count", [0, 1, 1000, 2001])
def test_a_report_written_in_pieces_is_the_same(count):
    members = [MemberCoverage(f"{number}.log") for number in range(count)]
    report = Report(run=Run('"members":[', "1"), coverage=Coverage(members=members))
    assert b"".join(report_in_pieces(report)) == to_json(report)


def test_a_baseline_leaves_only_the_added_error_unfolded(capsys):
    (report,) = reports(capsys, "new.log", "--baseline", "old.log")
    assert [(f["title"], f["status"], f["folded"]) for f in report["findings"]] == [
        ("no warehouse serves this region", "new", False),
        ("the price list has expired", "usual", True),
    ]


@pytest.mark.parametrize(("log", "code"), [("new.log", 1), ("old.log", 0)])
def test_the_gate_on_new_findings(log, code):
    assert main(["analyze", log, "--baseline", "old.log", "--fail-on", "new"]) == code


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.log"], "missing.log: no such file"),
        (["empty.log"], "empty"),
        (["core"], "binary"),
        (["old.log", "--config", "none.toml"], "none.toml"),
        (["old.log", "--format", "pdf"], "invalid choice"),
        (["old.log", "--fail-on", "new"], "needs a --baseline"),
    ],
)
def test_wrong_usage_is_one_line(capsys, words, cause):
    assert main(["analyze", *words]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert cause in printed.err


def test_standard_input_is_read_without_importing_boto3_or_pydantic():
    code = (
        "import sys; from cisift.cli import main; main(['analyze', '-']); print({'boto3', 'pydantic'} & {*sys.modules})"
    )
    done = subprocess.run([sys.executable, "-c", code], input=NEW, text=True, capture_output=True, check=True)
    assert "no warehouse serves this region" in done.stdout
    assert done.stdout.endswith("set()\n")


def test_rules_test_checks_built_in_rules_and_the_users(capsys):
    assert main(["rules", "test", "--config", "rules.toml"]) == 0
    assert "(1 yours)" in capsys.readouterr().out


def test_the_python_api_gives_the_commands_report(capsys):
    report = cisift.analyze_paths(["new.log"], baselines=["old.log"], outcome="failed")
    assert [report] == reports(capsys, "new.log", "--baseline", "old.log", "--outcome", "failed")
    with pytest.raises(cisift.UsageError, match="no such file"):
        cisift.analyze_paths(["missing.log"])


def test_a_test_report_without_cases_is_readable(tmp_path):
    path = tmp_path / "results.xml"
    path.write_text("<testsuites/>")
    assert read_run([str(path)], Config()).coverage.complete
