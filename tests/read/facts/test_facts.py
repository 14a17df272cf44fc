import json
from dataclasses import replace

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from cisift.model.errors import UsageError
from cisift.model.run import RunFacts
from cisift.read.facts import check_key_pattern, from_key, from_metadata, read_manifest

FIELDS = {
    "job": "café/e2e",
    "run_id": "512",
    "attempt": 2,
    "outcome": "failed",
    "branch": "main",
    "commit": "9ab04c1",
    "pull_request": "17",
    "url": "https://ci.example.com/512",
    "started_at": "2026-05-04T08:20:00Z",
    "finished_at": "2026-05-04T08:30:00Z",
    "author": "ana",
    "parts": 3,
}
FACTS = RunFacts(**FIELDS, outcome_source="manifest")
TEXT = json.dumps(FIELDS, indent=2, ensure_ascii=False)


@pytest.mark.parametrize(
    "data",
    [
        *(TEXT.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n}", ", // the last\n /* one */ }").encode(),
        json.dumps({name.upper(): value for name, value in FIELDS.items()}).encode(),
        TEXT.replace("run_id", "runId").replace("pull_request", "pull-request").encode(),
    ],
    ids=range(10),
)
def test_a_manifest_however_it_was_saved(data):
    assert read_manifest(data) == (FACTS, None, False)


@pytest.mark.parametrize(
    ("field", "written", "read"),
    [
        ("run_id", 512, "512"),
        ("run_id", 512.0, "512"),
        ("run_id", 12345678901234567890123, "12345678901234567890123"),
        ("run_id", "", None),
        ("job", " a\nb\x1b ", "a b"),
        ("job", "a\ud800", "a"),
        ("attempt", "02", 2),
        *(("outcome", word, "failed") for word in ("FAILED", "Failure", "timeout", "TIMED_OUT", "error", "unstable")),
        *(("outcome", word, "passed") for word in ("success", " Passed ", "SUCCEEDED")),
        *(("outcome", word, "aborted") for word in ("cancelled", "Canceled", "ABORTED")),
        ("outcome", "unknown", None),
        ("branch", "refs/heads/fix/a", "fix/a"),
        ("commit", "9AB04C1", "9ab04c1"),
        *(("pull_request", number, "17") for number in (17, "#17", "PR-17", "https://example.com/o/r/pull/17")),
        *(("pull_request", nothing, None) for nothing in (None, False, "false", "", 0)),
        ("url", "HTTPS://ann:pw@ci.example.com/job/a b", "https://ci.example.com/job/a%20b"),
        *(
            ("finished_at", time, "2026-05-04T08:30:00Z")
            for time in (
                "2026-05-04T10:30:00+02:00",
                "2026-05-04 03:30:00.1234567 -0500",
                "2026-05-04t08:30:00z",
                "2026-05-04 08:30:00 UTC",
                "2026/05/04 08:30",
                "Mon, 04 May 2026 08:30:00 GMT",
                "Mon May  4 08:30:00 UTC 2026",
                1777883400,
                "1777883400000",
            )
        ),
    ],
)
def test_spellings(field, written, read):
    manifest = read_manifest(json.dumps({field: written}).encode())
    assert (getattr(manifest.facts, field), manifest.note) == (read, None)


@pytest.mark.parametrize(
    ("field", "written"),
    [
        ("job", ["a"]),
        ("job", "j" * 300),
        ("run_id", True),
        ("attempt", 0),
        ("attempt", "second"),
        ("parts", 1.5),
        ("outcome", "green-ish"),
        ("outcome", 1),
        ("url", "javascript:alert(1)"),
        ("url", "ci.example.com/512"),
        ("url", 'https://ci.example.com/"><b>'),
        ("finished_at", "04/05/2026"),
        ("finished_at", "0001-01-01T00:00:00+05:00"),
    ],
)
def test_a_bad_field_is_named_and_loses_no_other(field, written):
    manifest = read_manifest(json.dumps(FIELDS | {field: written}).encode())
    source = None if field == "outcome" else "manifest"
    assert manifest.facts == replace(FACTS, **{field: None}, outcome_source=source)
    assert field in manifest.note
    assert not manifest.broken


def test_a_misspelt_field_is_named():
    assert "'outcom' is not a known field" in read_manifest(b'{"outcom": "failed"}').note


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b'{"job": "a",\n "run_id": }', "line 2, column 12"),
        (b"[]", "JSON object"),
        (b"[" * 100_000, "nested too deeply"),
        (b" " * 2_000_000, "1 MiB"),
    ],
    ids=range(5),
)
def test_a_broken_manifest_says_why(data, cause):
    manifest = read_manifest(data)
    assert (manifest.facts, manifest.broken) == (RunFacts(), True)
    assert cause in manifest.note


@seed(1)
@settings(max_examples=300, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from(list(FIELDS)), st.text() | st.floats() | st.integers() | st.lists(st.none())))
def test_any_values_give_facts_that_read_back_the_same(fields):
    facts = read_manifest(json.dumps(fields).encode()).facts
    assert read_manifest(json.dumps({name: getattr(facts, name) for name in FIELDS}).encode()).facts == facts


def test_metadata():
    metadata = {"Job": "caf%C3%A9/e2e", "run-id": "512", "outcome": "SUCCESS", "attempt": "x", "branch": "100%"}
    expected = RunFacts(job="café/e2e", run_id="512", outcome="passed", outcome_source="metadata", branch="100%")
    assert from_metadata(metadata) == expected
    assert from_metadata({"job": "=?UTF-8?B?Y2Fmw6k=?="}).job == "café"
    assert from_metadata({"url": "https://ci.example.com/job/a%2Fb/"}).url == "https://ci.example.com/job/a%2Fb/"


@pytest.mark.parametrize(
    ("key", "job", "run_id"),
    [
        ("uploads/shop/e2e/512/logs.tgz", "shop/e2e", "512"),
        ("uploads/shop/512/logs.tgz", "shop", "512"),
        ("uploads/shop/logs.tgz", "shop", None),
        ("uploads/logs.tgz", None, None),
        ("uploads//café + 100%25//5 1/a b.zip", "café + 100%25", "5 1"),
    ],
)
def test_key(key, job, run_id):
    assert from_key(key, "uploads/", None) == RunFacts(job=job, run_id=run_id)


@pytest.mark.parametrize("start", ["", "results/", "^results/"])
def test_key_pattern_with_or_without_the_prefix(start):
    pattern = start + r"(?P<run_id>[^/]+)/(?P<job>[^/]+)\.tar\.gz"
    check_key_pattern(pattern)
    assert from_key("results/run-7/e2e.tar.gz", "results/", pattern) == RunFacts(job="e2e", run_id="run-7")
    assert from_key("results/shop/other.zip", "results/", pattern) == RunFacts(job="shop")


@pytest.mark.parametrize(
    ("pattern", "cause"), [("(?P<job>", "not a valid"), ("[^/]+", "needs a named group"), ("(?P<jbo>.+)", "'jbo'")]
)
def test_a_bad_key_pattern_is_refused(pattern, cause):
    with pytest.raises(UsageError, match=cause):
        check_key_pattern(pattern)
