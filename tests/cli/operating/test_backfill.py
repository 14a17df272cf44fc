from datetime import timedelta

import pytest
from moto.s3.models import s3_backends

from cisift.cli.operating.backfill import list_uploads
from cisift.local.template import ACCOUNT
from tests.cli.operating.served import FAILED_LOG

PASSED_LOG = b"$ make\nall targets are up to date\nFinished: SUCCESS\n"
RULE = "[[rules]]\nid = 'typo'\nmatch = 'unknown type'\ntitle = 'A misspelt type'\nexamples = ['unknown type']\n"


def age(served, key, days):
    s3_backends[ACCOUNT]["aws"].get_object(served.outputs["UploadBucketName"], key).last_modified -= timedelta(days)
    served.stack.take("ParseFunction")


def test_it_posts_nothing_and_gives_the_first_real_run_a_baseline(served):
    served.upload_unnoticed("uploads/compiler/1/a b+c%20é.log", PASSED_LOG)
    served.upload_unnoticed("uploads/other/1/build.log")
    served.upload_unnoticed("uploads/compiler/", b"")

    ran = served.run("backfill")

    assert (ran.code, ran.out.splitlines()[1:]) == (0, ["      2 analyzed; nothing is posted for them"])
    assert served.stack.posts == []
    served.stack.upload("uploads/compiler/2/build.log", FAILED_LOG)
    served.stack.pump()
    assert served.stack.report("uploads/compiler/2/build.log").findings[0].status == "new"
    assert len(served.stack.posts) == 1


def test_only_force_analyzes_again_under_new_rules(served, tmp_path):
    key = "uploads/compiler/1/build.log"
    served.upload_unnoticed(key)
    served.run("backfill")
    (tmp_path / "cisift.toml").write_text(RULE)
    served.run("config", "push", tmp_path / "cisift.toml")

    assert "1 analyzed before" in served.run("backfill").out
    assert served.stack.report(key).findings[0].title != "A misspelt type"
    assert "1 analyzed; nothing" in served.run("backfill", "--force").out
    assert served.stack.report(key).findings[0].title == "A misspelt type"
    assert served.stack.posts == []


@pytest.mark.parametrize("words", [[], ["--force"]])
def test_it_does_not_silence_an_upload_whose_own_event_comes_later(served, words):
    late_event = served.upload_unnoticed("uploads/compiler/1/build.log")
    served.run("backfill", *words)
    served.stack.invoke("ParseFunction", late_event)
    served.stack.pump()
    assert len(served.stack.posts) == 1


@pytest.mark.parametrize("words", [[], ["--force"]])
def test_it_does_not_silence_a_message_that_waits_for_a_redrive(serve, words):
    served = serve(secret="{}")
    served.stack.upload("uploads/compiler/1/build.log", FAILED_LOG)
    served.stack.pump()
    served.run("backfill", *words)
    served.store_secret(served.stack.receiver_url)
    assert served.run("redrive").code == 0
    assert len(served.stack.posts) == 1


def test_an_existing_bucket_is_read_under_its_own_prefix_and_pattern(serve):
    pattern = "(?P<run_id>[^/]+)/(?P<job>.+)[.]tar[.]gz"
    served = serve({"ExistingBucket": "ci-files", "ExistingBucketPrefix": "test-artifacts/", "KeyPattern": pattern})
    served.upload_unnoticed("test-artifacts/77/e2e.tar.gz")
    served.upload_unnoticed("releases/77/e2e.tar.gz")

    assert "under s3://ci-files/test-artifacts/: 1\n" in served.run("backfill").out
    run = served.stack.report("test-artifacts/77/e2e.tar.gz").run
    assert (run.job, run.id) == ("e2e", "77")


def test_the_listing_follows_every_page_oldest_first(served):
    keys = [f"uploads/job/{number}/build.log" for number in range(7)]
    for days, key in enumerate(keys):
        served.upload_unnoticed(key)
        age(served, key, days)
    archived = {"Bucket": served.outputs["BucketName"], "Key": "uploads/cold.log", "StorageClass": "GLACIER"}
    served.stack.client("s3").put_object(**archived)
    events = served.remote.client("s3").meta.events
    events.register("provide-client-params.s3.ListObjectsV2", lambda params, **_: params | {"MaxKeys": 2})

    listing = list_uploads(served.remote, "uploads/", days=5)

    assert (listing.keys, listing.too_old, listing.archived) == (keys[4::-1], 2, 1)


def test_what_has_outlived_the_retention_is_left_out(serve):
    served = serve({"RetentionDays": "30"})
    served.upload_unnoticed("uploads/job/1/build.log")
    age(served, "uploads/job/1/build.log", 31)
    assert "1 left out as older than 30 days" in served.run("backfill").out


def test_a_prefix_is_taken_in_any_of_its_spellings(served):
    served.upload_unnoticed("uploads/shop/1/build.log")
    served.upload_unnoticed("uploads/other/1/build.log")
    for prefix in ("shop/", "/shop/", "uploads/shop/", f"s3://{served.outputs['BucketName']}/uploads/shop/"):
        assert "/uploads/shop/: 1\n" in served.run("backfill", prefix).out


@pytest.mark.parametrize(("words", "cause"), [(["s3://other/x"], "not other"), (["--days", "0"], "--days must be")])
def test_wrong_arguments_are_named(served, words, cause):
    ran = served.run("backfill", *words)
    assert ran.code == 2
    assert cause in ran.err


def test_a_failing_function_is_reported_for_each_object(served):
    served.upload_unnoticed("uploads/job/1/build.log")
    served.upload_unnoticed("uploads/job/2/build.log")
    served.stack.function("ParseFunction").environment["AGGREGATE_QUEUE_URL"] = ""

    ran = served.run("backfill")

    assert ran.code == 1
    assert "2 failed" in ran.out
    assert "uploads/job/2/build.log: UsageError: the environment variable AGGREGATE_QUEUE_URL" in ran.err
