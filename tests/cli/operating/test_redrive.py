import json

import pytest
from botocore.exceptions import ClientError

from cisift.cli.operating.failure_queues import waiting
from cisift.cli.operating.redrive import redrive
from cisift.local.notifications import eventbridge_event
from tests.cli.operating.served import FAILED_LOG, webhook


def left(served):
    return [waiting(served.remote, f"{stage}FailureQueueUrl") for stage in ("Parse", "Aggregate", "Post")]


def posted_jobs(served):
    return sorted(json.loads(post.body)["data"]["run"]["job"] for post in served.stack.posts)


def fail_at_parse(served, job):
    event = served.upload_unnoticed(f"uploads/{job}/1/build.log")
    served.send("ParseFailureQueue", json.dumps({"version": "1.0", "requestPayload": event}))


def fail_at_aggregate(served, job):
    served.stack.upload(f"uploads/{job}/1/build.log", FAILED_LOG)
    served.stack.pump(only=["ParseFunction"])
    record = served.stack.take("AggregateFunction")["Records"][0]
    identity = {name: record["attributes"][name] for name in ("MessageGroupId", "MessageDeduplicationId")}
    served.send("AggregateFailureQueue", record["body"], **identity)


def fail_at_post(served, job):
    served.stack.upload(f"uploads/{job}/1/build.log", FAILED_LOG)
    served.stack.pump(only=["ParseFunction", "AggregateFunction"])
    served.send("PostFailureQueue", served.stack.take("PostFunction")["Records"][0]["body"])


def test_every_failure_queue_is_replayed_through_to_its_message(serve):
    served = serve({"WebhookKind": "json"})
    fail_at_post(served, "post")
    fail_at_aggregate(served, "aggregate")
    fail_at_parse(served, "parse")
    stored = served.upload_unnoticed("uploads/bare/1/build.log")["Records"][0]["s3"]["object"]
    bare = eventbridge_event(served.outputs["BucketName"], stored["key"], stored["eTag"], 1, "2026-11-02T14:43:27Z")
    served.send("ParseFailureQueue", json.dumps(bare))

    ran = served.run("redrive")

    assert ran.code == 0
    assert ran.out.split("\n")[:3] == [
        "post_summary        1 replayed",
        "aggregate_findings  1 replayed",
        "parse_archive       2 replayed",
    ]
    assert posted_jobs(served) == ["aggregate", "bare", "parse", "post"]
    assert left(served) == [0, 0, 0]


def test_more_than_one_receive_and_duplicates_are_all_replayed(served):
    event = served.upload_unnoticed("uploads/job/1/build.log")
    for _ in range(12):
        served.send("ParseFailureQueue", json.dumps({"requestPayload": event}))
    assert "12 replayed" in served.run("redrive").out
    assert len(served.stack.posts) == 1


def test_what_fails_again_is_kept_and_goes_through_once_the_webhook_is_mended(serve):
    with webhook(404) as hook:
        served = serve(secret=hook.url)
        served.stack.upload("uploads/job/1/build.log", FAILED_LOG)
        served.stack.pump()
        tries = len(hook.received)

        ran = served.run("redrive")
        assert ran.code == 1
        assert "1 replayed, 1 failed again" in ran.out
        assert len(hook.received) == 2 * tries
        assert left(served) == [0, 0, 1]

        hook.status = 200
        assert served.run("redrive").code == 0
    assert len(served.stack.posts) == 1
    assert left(served) == [0, 0, 0]


def test_a_foreign_message_stays_visible_and_holds_up_nothing(served):
    for body in ("not JSON", "[1]", '{"requestPayload": "text"}'):
        served.send("ParseFailureQueue", body)
    fail_at_parse(served, "job")
    assert "1 replayed, 3 not from cisift" in served.run("redrive").out
    assert "parse_archive       3 not from cisift" in served.run("redrive").out


@pytest.mark.parametrize("call", ["SendMessage", "DeleteMessage"])
def test_an_interrupted_redrive_loses_nothing_and_repeats_no_message(serve, call):
    served = serve({"WebhookKind": "json"})
    for job in "abc":
        fail_at_post(served, job)
    calls = []

    def fail_the_second(**_):
        calls.append(call)
        if len(calls) == 2:
            raise ClientError({"Error": {"Code": "InternalError"}}, call)

    served.remote.client("sqs").meta.events.register(f"before-call.sqs.{call}", fail_the_second)
    with pytest.raises(ClientError):
        list(redrive(served.remote))

    assert "2 replayed" in served.run("redrive").out
    assert posted_jobs(served) == ["a", "b", "c"]
