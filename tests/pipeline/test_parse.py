import gzip
import io
import json
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest
from botocore.exceptions import ReadTimeoutError

from cisift.adapters.telemetry import StepFailed
from cisift.local.notifications import eventbridge_event
from cisift.model.errors import UsageError
from cisift.pipeline import parse
from cisift.pipeline.events import backfill_event
from cisift.pipeline.ports import NotYet
from cisift.pipeline.settings import AggregateSettings
from tests.pipeline.world import AGGREGATE, PARSE, World, junit

RULE = '[[rules]]\nid = "disk"\nmatch = "disk on fire"\ntitle = "Burning disk"\nexamples = ["disk on fire"]\n'
ERROR_LOG = b'{"level":"error","ts":"2026-11-02T10:00:00Z","msg":"disk on fire"}\n'


class Endless(io.RawIOBase):
    def __init__(self, size, on_read=lambda: None):
        self.left, self.on_read = size, on_read

    def read(self, size=-1):
        self.on_read()
        line = b'{"level":"info","ts":"2026-11-02T10:00:00Z","msg":"served","pad":"%s"}\n' % (b"x" * 955)
        data = line * (min(size, self.left) // len(line))
        self.left -= len(data)
        return data


def upload_stream(world, stream):
    event = world.upload("big/1/app.log", b"stands for the stream")
    world.s3.objects[world.bucket, "uploads/big/1/app.log"] |= {"open": lambda: stream, "ContentLength": stream.left}
    return event


@pytest.mark.parametrize(
    "content", [b"", gzip.compress(b"x", mtime=0)[:10], b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9]
)
def test_an_unreadable_upload_gives_a_report_and_a_message(world, content):
    world.run("shop/1/junit.xml", junit())
    world.run("shop/2/logs.tar.gz", content)
    assert world.report("shop", 2).unreadable_archives == 1
    assert world.posted() == [("1", "passed"), ("2", "unknown")]


@pytest.mark.parametrize("name", ["a b", "a+b", "100%", "%2F", "café ☕", "a#b", "..", "x" * 190, "a\uffffb"])
def test_odd_names_in_a_key_are_kept(world, name):
    world.run(f"{name}/{name}/{name}.xml", junit("test_pay"))
    [job] = world.history.jobs()
    [summary] = world.history.runs(job)
    assert job == summary.run.id == name or not name.isprintable()
    assert world.posted() == [(summary.run.id, "failed")]
    assert all(".." not in key.split("/") for _, key in world.s3.objects if key.startswith("reports/"))


def test_test_events_folders_and_other_places_are_skipped(world):
    assert world.invoke(PARSE, {"Service": "Amazon S3", "Event": "s3:TestEvent"})["analyzed"] == 0
    assert world.invoke(PARSE, world.upload("shop/1/", b""))["skipped"] == 1
    world.s3.put_object(world.bucket, "reports/shop/1/1.json", b"{}")
    assert world.invoke(PARSE, backfill_event(world.bucket, "reports/shop/1/1.json"))["skipped"] == 1
    assert world.invoke(PARSE, backfill_event(world.bucket, "uploads/deleted.log"))["skipped"] == 1
    assert world.queue(AGGREGATE) == []


def test_an_unknown_event_fails_and_says_what_it_lacks(world):
    with pytest.raises(StepFailed, match=r"not an event of S3.*'Records'"):
        world.invoke(PARSE, {"hello": 1})


def test_the_same_event_twice_gives_one_run_and_one_message(world):
    event = world.upload("shop/1/junit.xml", junit("test_pay"))
    world.settle()
    assert world.invoke(PARSE, event) == {"analyzed": 0, "known": 1, "skipped": 0}
    assert len(world.queue(AGGREGATE)) == 1
    world.settle()
    assert [each.tests.failed for each in world.history.runs("shop")] == [1]
    assert world.posted() == [("1", "failed")]


def test_metadata_outranks_the_key(world):
    world.run("shop/1/junit.xml", junit(), job="caf%C3%A9", outcome="failed", branch="fix")
    run = world.report("café", 1).run
    assert (run.outcome, run.branch) == ("failed", "fix")


def test_an_existing_bucket_has_its_own_prefix_and_pattern_and_its_keys_are_not_decoded():
    pattern = r"(?P<run_id>[^/]+)/(?P<job>.+)\.xml"
    with World(ExistingBucket="ci-logs", ExistingBucketPrefix="test-artifacts/", KeyPattern=pattern) as world:
        key = "test-artifacts/88/a b+c%20.xml"
        etag = world.s3.put_object("ci-logs", key, junit())["ETag"].strip('"')
        world.invoke(PARSE, eventbridge_event("ci-logs", key, etag, 1, "2026-11-02T10:00:00Z"))
        world.settle()
        assert [(each.run.id, each.at) for each in world.history.runs("a b+c%20")] == [
            ("88", "2026-11-02T10:00:00.000000+00:00")
        ]


def test_a_broken_key_pattern_parameter_is_said_and_ignored():
    with World(KeyPattern="(?P<job>") as world:
        world.run("shop/1/junit.xml", junit())
        assert any(
            "not a valid regular expression" in (each.note or "") for each in world.report("shop", 1).coverage.members
        )


@pytest.mark.parametrize("text", ["rules = [", "notfy = 'always'", "x" * 2_000_000])
def test_a_broken_configuration_stops_nothing_and_is_said(world, text):
    world.secrets.text = "https://hooks.invalid/default"
    world.configure(text)
    world.run("shop/1/junit.xml", junit("test_pay"))
    report = world.report("shop", 1)
    assert report.coverage.complete
    assert "config/cisift.toml" in report.warnings[0]
    assert b"configuration is broken" in world.received[0].body
    assert any("ConfigurationBroken" in record for record in world.logs())


def test_a_backfill_is_quiet_and_analyzes_again_only_by_force(world):
    world.upload("shop/1/app.log", ERROR_LOG, outcome="failed")
    world.events.clear()

    def backfill(**options):
        answer = world.invoke(PARSE, backfill_event(world.bucket, "uploads/shop/1/app.log", **options))
        world.settle()
        return answer["analyzed"], world.report("shop", 1).findings[0].title

    assert backfill() == (1, "disk on fire")
    world.configure(RULE)
    assert backfill() == (0, "disk on fire")
    assert backfill(force=True) == (1, "Burning disk")
    assert [each.run.archives for each in world.history.runs("shop")] == [1]
    assert world.posted() == []


def test_a_backfill_that_races_a_live_upload_does_not_silence_it(world):
    world.upload("shop/1/junit.xml", junit("test_pay"))
    world.settle(PARSE)
    world.invoke(PARSE, backfill_event(world.bucket, "uploads/shop/1/junit.xml", force=True))
    world.queue(AGGREGATE).reverse()
    world.settle()
    assert world.posted() == [("1", "failed")]


def test_near_the_deadline_it_stops_with_a_partial_report(world):
    stream = Endless(1 << 30)
    world.seconds_left = lambda: 900 if stream.left > (1 << 30) - 5_000_000 else parse.RESERVE_SECONDS - 1
    upload_stream(world, stream)
    world.settle()
    coverage = world.report("big", 1).coverage
    assert not coverage.complete
    assert 0 < coverage.records < 20_000
    assert len(world.posted()) == 1


def test_memory_does_not_grow_with_the_upload(world):
    def peak(size):
        event = upload_stream(world, Endless(size))
        world.s3.objects = {place: found for place, found in world.s3.objects.items() if "results/" not in place[1]}
        tracemalloc.start()
        try:
            assert world.invoke(PARSE, event)["analyzed"] == 1
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(6_000_000) * 1.5 > peak(40_000_000)


def test_a_broken_download_is_retried_and_not_taken_for_a_damaged_archive(world):
    def break_off():
        raise ReadTimeoutError(endpoint_url="s3")

    with pytest.raises(NotYet, match="broke off"):
        world.invoke(PARSE, upload_stream(world, Endless(5_000_000, break_off)))
    assert not [key for _, key in world.s3.objects if key.startswith("results/")]


def test_an_unexpected_error_is_recorded_without_its_text(world, monkeypatch):
    def analyze(*_, **__):
        raise ValueError("a line " + "of the log")

    monkeypatch.setattr(parse, "analyze", analyze)
    with pytest.raises(StepFailed, match=r"^ValueError at pipeline/test_parse\.py:\d+$"):
        world.invoke(PARSE, world.upload("shop/1/app.log", ERROR_LOG))
    assert "ValueError" in world.output.getvalue()
    assert "of the log" not in world.output.getvalue()


def test_the_logs_name_the_run_in_every_function_and_hold_no_content_or_url(world):
    world.run("shop/8841/app.log", ERROR_LOG, outcome="failed")
    named = {
        record["service"] for record in world.logs() if (record.get("job"), record.get("run_id")) == ("shop", "8841")
    }
    assert named == {"parse_archive", "aggregate_findings", "post_summary"}
    metrics = [record["_aws"]["CloudWatchMetrics"][0] for record in world.logs() if "_aws" in record]
    assert [each["Metrics"][0]["Name"] for each in metrics] == ["ArchivesAnalyzed", "RunsReported", "MessagesPosted"]
    assert all(each["Dimensions"] == [["service"]] for each in metrics)
    assert "on fire" not in world.output.getvalue()
    assert "hooks.invalid" not in world.output.getvalue()


@pytest.mark.parametrize(
    ("value", "problem"), [("", "is not set"), ("soon", "must be a positive"), ("0", "must be a positive")]
)
def test_a_bad_setting_names_its_variable(world, monkeypatch, value, problem):
    for name, text in (world.functions[AGGREGATE].environment | {"RETENTION_DAYS": value}).items():
        monkeypatch.setenv(name, text)
    with pytest.raises(UsageError, match=f"RETENTION_DAYS {problem}"):
        AggregateSettings.from_environment()


def test_parse_archive_imports_only_what_it_needs(world, monkeypatch):
    for name, text in world.functions[PARSE].environment.items():
        monkeypatch.setenv(name, text)
    folder = Path(world.template.folder, "functions/parse_archive")
    script = "import app, json, sys; print(json.dumps(list(sys.modules)))"
    loaded = set(json.loads(subprocess.check_output([sys.executable, "-B", "-c", script], cwd=folder)))
    assert "cisift.find.archive" in loaded
    assert not loaded & {
        "pydantic",
        "cisift.judge",
        "cisift.present",
        "moto",
    }
