"""Secrets through the whole analysis."""

import io
import json

import pytest

from cisift.find.archive import analyze
from cisift.match.redaction import MASK, deadline, redact
from cisift.match.redaction.kind import FILLERS
from cisift.model.codec import to_json
from cisift.model.config import Config
from cisift.read.archive import Source
from cisift.read.archive.budget import Budget
from tests.find.logs import report_of, zap

SECRET = FILLERS["short"]


@pytest.mark.parametrize("distance", [0, 8, 500])
@pytest.mark.parametrize(
    "error", [f"Error: the registry refused {SECRET}", zap(1, "error", f"the registry refused {SECRET}")]
)
def test_a_value_that_was_named_once_is_masked_where_it_comes_again(error, distance):
    report = report_of([f"+ REGISTRY_CREDS=ci:{SECRET}", *["working"] * distance, error], outcome="failed")
    assert "the registry refused" in report.findings[0].title
    assert SECRET.encode() not in to_json(report)


@pytest.mark.parametrize("distance", [0, 30])
@pytest.mark.parametrize(
    "given",
    [
        "+ DB_PASSWORD=marzipan\n+ ./login.sh ci/marzipan",
        "+ docker login -p marzipan",
        "+ echo marzipan | docker login --password-stdin",
        "+ echo marzipan\n+ docker login --password-stdin",
        "+ mysql -uroot -pmarzipan shop",
        "+ curl -u ci:marzipan localhost",
        "running ['twine', 'upload', '-p', 'marzipan']",
    ],
)
def test_a_password_that_is_a_word_is_masked_again_as_a_whole_word(given, distance):
    report = report_of([given, *["working"] * distance, "Error: marzipan is not in marzipans"], outcome="failed")
    assert report.findings[0].title.endswith(f"{MASK} is not in marzipans")


@pytest.mark.parametrize(
    "given",
    [
        "DB_USER=bakery DB_PASSWORD=bakery",
        "cd /work/bakery; DB_PASSWORD=bakery make",
        "BAKERY_PASSWORD=bakery",
        "could not check the password: bakery",
        "    access_token = bakery",
    ],
)
def test_a_word_that_the_log_has_other_uses_for_stays_in_the_cause(given):
    report = report_of([given, 'Error: role "bakery" does not exist'], outcome="failed")
    assert 'role "bakery" does not exist' in report.findings[0].title


@pytest.mark.parametrize("given", ["+ curl -u 'ci:open {}' localhost", "running ['curl', '--user', 'ci:open {}']"])
def test_a_password_with_a_space_is_masked_again_far_below(given):
    report = report_of([given.format(SECRET), *["working"] * 500, f"Error: refused open {SECRET}"], outcome="failed")
    assert report.findings[0].title.endswith(f"refused {MASK}")


@pytest.mark.parametrize("distance", range(6))
@pytest.mark.parametrize("command", ["docker login -u ci -p {} reg", "mysql -h db -p{}", "deploy --password {} eu"])
def test_a_list_of_arguments_that_the_context_cuts_keeps_its_secret(command, distance):
    listed = json.dumps({"cmd": command.format(SECRET).split()}, indent=4).split("\n")
    report = report_of([*["working"] * 30, *listed, *["working"] * distance, "Error: refused"], outcome="failed")
    assert SECRET.encode() not in to_json(report)


def test_a_tests_message_does_not_repeat_a_password_from_its_trace():
    failure = f'<failure message="{SECRET} was refused">DB_PASSWORD={SECRET}</failure>'
    report = report_of([f'<testsuite><testcase name="logs in">{failure}</testcase></testsuite>'], name="junit.xml")
    assert "was refused" in report.findings[0].title
    assert SECRET.encode() not in to_json(report)


def test_a_stock_password_is_masked_only_by_its_name():
    text = 'DB_PASSWORD=postgres\nFATAL: role "postgres" does not exist'
    assert redact(text) == text.replace("=postgres", f"={MASK}")


def test_the_cause_survives_beside_a_masked_argument():
    error = f"CalledProcessError: Command '['docker', 'login', '-p', '{SECRET}']' returned non-zero exit status 1."
    report = report_of(["Traceback (most recent call last):", '  File "a.py", line 4', error], outcome="failed")
    assert "docker" in report.findings[0].title
    assert SECRET.encode() not in to_json(report)


def test_a_services_error_does_not_repeat_a_password_from_its_settings():
    log = [
        zap(0, "info", "starting", dsn=f"postgres://shop:{SECRET}@db/shop"),
        zap(1, "error", f"no role {SECRET} here"),
    ]
    report = report_of(log, outcome="failed")
    assert report.findings[0].title == f"no role {MASK} here"
    assert SECRET.encode() not in to_json(report)


@pytest.mark.parametrize(("grace", "is_missed"), [(0, True), (3600, False)])
def test_past_the_deadline_long_texts_are_masked_whole_and_coverage_says_so(monkeypatch, grace, is_missed):
    monkeypatch.setattr(deadline, "GRACE_SECONDS", grace)
    long_line = zap(1, "error", "the registry is full", detail=f"password={SECRET} " + "and more " * 100)
    stream = io.BytesIO(f"{long_line}\n".encode())
    with deadline.masking_until(lambda: True):
        assert (redact(f"{long_line}\n{long_line}") == f"{MASK}\n{MASK}") is is_missed

    monkeypatch.setattr(Budget, "_in_time", lambda _: True)  # so that the deadline comes when all has been read
    result = analyze([Source.from_stream("pod.log", stream)], Config(), out_of_time=lambda: True)
    [found] = result.candidates
    assert found.title == "the registry is full"
    assert (found.evidence[0].text == MASK) is is_missed
    assert any("masked whole" in (member.note or "") for member in result.coverage.members) is is_missed
    assert SECRET.encode() not in to_json(result)
    assert "and more" in redact(long_line)
