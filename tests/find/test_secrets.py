"""Secrets through the whole analysis."""

import pytest

from cisift.match.redaction import MASK, redact
from cisift.match.redaction.kind import FILLERS
from cisift.model.codec import to_json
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
    "given", ["+ DB_PASSWORD=marzipan", "+ docker login -p marzipan", "+ echo marzipan | docker login --password-stdin"]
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
