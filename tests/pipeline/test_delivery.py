import json

import pytest

from cisift.model.errors import UsageError
from cisift.pipeline.destinations import Destination, parse_secret
from cisift.pipeline.outbox import LEASE_SECONDS
from cisift.present.chat import Refused, RetryLater
from tests.pipeline.schedules import Died
from tests.pipeline.world import AGGREGATE, PARSE, POST, World, hook, junit, secret_for

OWNED = """
[[rules]]
id = "disk"
match = "disk on fire"
title = "Burning disk"
owner = "platform"
examples = ["disk on fire"]
[[routes]]
name = "platform"
owners = ["platform"]
"""


def problems(world):
    return [json.loads(message.body)["problem"] for message in world.failures(POST)]


def ready_to_post(world, key, content, **facts):
    world.upload(key, content, **facts)
    world.settle(PARSE, AGGREGATE)
    return world.queue(POST)[-1]


def try_post(world, message):
    world.finish(POST, message, world.invoke(POST, world.receive(POST, message)))


def test_only_changes_are_posted(world):
    for number, failing in enumerate([(), (), ("a",), ("a",), ("a",), ("a", "b"), (), ()], 1):
        world.run(f"shop/{number}/junit.xml", junit(*failing))
    assert [run for run, _ in world.posted()] == ["1", "3", "5", "6", "7"]


@pytest.mark.parametrize("reverse", [False, True])
def test_two_failures_in_quick_succession_do_not_silence_each_other(world, reverse):
    ready_to_post(world, "shop/1/junit.xml", junit("test_pay"))
    ready_to_post(world, "shop/2/junit.xml", junit("test_pay"))
    if reverse:
        world.queue(POST).reverse()
    world.settle()
    assert world.posted() == [("2", "failed")]


def test_newer_aborted_runs_do_not_swallow_a_failure(world):
    world.run("shop/0/junit.xml", junit())
    world.upload("shop/1/junit.xml", junit("test_pay"))
    for number in range(2, 15):
        world.upload(f"shop/{number}/junit.xml", junit(), outcome="aborted")
    world.settle()
    assert world.posted() == [("0", "passed"), ("1", "failed")]


def test_a_new_cause_of_an_announced_failure_is_news_also_after_a_run_without_a_verdict(world):
    world.run("shop/1/a.xml", junit("test_pay"))
    world.run("shop/2/logs.tar.gz", b"")
    world.run("shop/1/b.xml", junit("test_cart"))
    world.run("shop/1/c.xml", junit())
    assert world.posted() == [("1", "failed"), ("2", "unknown"), ("1", "failed")]


def test_a_job_that_stays_green_is_greeted_once(world):
    for number in range(4):
        world.run(f"shop/{number}/junit.xml", junit())
        world.now += 60 * 86_400
    assert world.posted() == [("0", "passed")]


def test_a_retry_waits_as_asked_backs_off_and_sends_the_frozen_message(world):
    world.answers["default"] = [RetryLater(120), RetryLater(1), RetryLater(), RetryLater(10**6)]
    message = ready_to_post(world, "shop/1/junit.xml", junit("test_pay"))
    try_post(world, message)
    [frozen] = [found["data"] for (_, key), found in world.s3.objects.items() if key.startswith("messages/")]
    world.now += 600
    world.settle()
    assert world.sqs.hidden_for[:3] == [120, 30, 60]
    assert [each.body for each in world.received] == [frozen]


def test_a_message_that_waits_for_a_retry_goes_before_the_next_runs(world):
    world.answers["default"] = [RetryLater()]
    try_post(world, ready_to_post(world, "shop/1/junit.xml", junit("test_pay")))
    try_post(world, ready_to_post(world, "shop/2/junit.xml", junit()))
    world.settle()
    assert world.posted() == [("1", "failed"), ("2", "passed")]


def test_a_live_lease_means_retry_and_an_expired_one_is_taken_over(world):
    def die_after_the_post(operation, call):
        answer = call()
        if operation == "post":
            raise Died
        return answer

    message = ready_to_post(world, "shop/1/junit.xml", junit("test_pay"))
    harmless, world.gate = world.gate, die_after_the_post
    with pytest.raises(Died):
        try_post(world, message)
    world.gate = harmless
    try_post(world, message)
    assert (len(world.received), len(world.queue(POST))) == (1, 1)
    world.now += LEASE_SECONDS
    world.settle()
    first, repeat = world.received
    assert first == repeat


@pytest.mark.parametrize("answers", [[Refused(404)], [RetryLater()] * 10])
def test_what_was_not_delivered_can_be_sent_again(world, answers):
    world.answers["default"] = list(answers)
    world.run("shop/1/junit.xml", junit("test_pay"))
    assert (world.posted(), len(world.failures(POST))) == ([], 1)
    world.redrive()
    world.settle()
    assert (world.posted(), world.failures(POST)) == ([("1", "failed")], [])


def test_a_refused_failure_does_not_count_as_announced(world):
    world.answers["default"] = [Refused(403)]
    world.run("shop/1/junit.xml", junit("test_pay"))
    assert "HTTP 403" in problems(world)[0]
    world.run("shop/2/junit.xml", junit("test_pay"))
    world.redrive()
    world.settle()
    assert world.posted() == [("2", "failed")]


def test_after_a_refusal_the_secret_is_read_again_and_the_message_made_for_its_kind(world):
    world.run("shop/1/junit.xml", junit())
    world.answers["default"] = [Refused(404)]
    world.secrets.text = json.dumps({"default": {"url": hook("mended"), "kind": "discord"}})
    world.run("shop/2/junit.xml", junit("test_pay"))
    assert world.received[-1].route == "mended"
    assert "embeds" in json.loads(world.received[-1].body)
    assert problems(world) == []


@pytest.mark.parametrize("answers", [[Refused(410)], [RetryLater()] * 10])
def test_one_dead_route_neither_blocks_nor_repeats_the_others(answers):
    with World(secret_for("dead", "alive")) as world:
        world.answers["dead"] = list(answers)
        world.run("shop/1/junit.xml", junit("test_pay"))
        assert [json.loads(message.body)["route"] for message in world.failures(POST)] == ["dead"]
        world.redrive()
        world.settle()
        assert world.posted("alive") == world.posted("dead") == [("1", "failed")]


@pytest.mark.parametrize(
    ("secret", "problem"),
    [
        ("{}", "holds no URL"),
        ('{"default": "https://hooks.invalid/key', "not valid JSON"),
        ("http://hooks.invalid/key", "must use https"),
        ('{"default": {"url": "https://hooks.invalid/key", "kind": "irc"}}', "kind must be one of"),
        ('{"https://hooks.invalid/key": "slack"}', "must be a URL, or a map"),
    ],
)
def test_an_unusable_secret_keeps_the_message_and_is_not_quoted(secret, problem):
    with World(secret) as world:
        world.run("shop/1/junit.xml", junit("test_pay"))
        assert problem in problems(world)[0]
        assert "hooks.invalid" not in world.output.getvalue() + problems(world)[0]
        world.secrets.text = secret_for("default")
        world.redrive()
        world.settle()
        assert world.posted() == [("1", "failed")]


def test_a_route_that_the_secret_lacks_fails_visibly(world):
    world.configure('[[routes]]\nname = "shop-team"\n')
    world.run("shop/1/junit.xml", junit("test_pay"))
    assert problems(world) == ["the webhook secret has no route 'shop-team'"]
    assert world.posted() == [("1", "failed")]


def test_an_owner_hears_of_its_failure_and_of_the_fix_and_of_nothing_else():
    with World(secret_for("default", "platform"), OWNED) as world:
        world.run("shop/1/junit.xml", junit())
        world.run("shop/2/app.log", b'{"level":"error","msg":"disk on fire"}\n', outcome="failed")
        world.run("shop/3/junit.xml", junit())
        world.run("shop/4/junit.xml", junit("test_pay"))
        world.run("shop/5/junit.xml", junit())
        assert world.posted("platform") == [("2", "failed"), ("3", "passed")]
        assert len(world.posted()) == 5


def test_past_the_cap_one_notice_stands_for_the_rest(world):
    world.configure('[[routes]]\nname = "default"\nmax_per_hour = 2\n')
    world.answers["default"] = [RetryLater()] * 3  # retries do not use the cap up
    for job in "abcde":
        world.run(f"{job}/1/junit.xml", junit("test_pay"), pull_request=3)
    *messages, notice = world.posted()
    assert messages == [("1", "failed")] * 2
    assert "cap of 2 an hour" in notice
    world.now += 3601
    world.run("e/2/junit.xml", junit("test_pay"), pull_request=3)
    assert world.posted()[3:] == [("2", "failed")]


@pytest.mark.parametrize(
    ("config", "link"),
    [
        (None, "console.aws.amazon.com/s3/object/{bucket}?region=us-east-1&prefix=reports/shop/1/1.html"),
        ('report_base_url = "https://ci.example.com/cisift/"', "https://ci.example.com/cisift/reports/shop/1/1.html"),
    ],
)
def test_the_message_links_the_stored_page(config, link):
    with World(hook("default"), config) as world:
        world.run("shop/1/junit.xml", junit("test_pay"))
        assert link.format(bucket=world.bucket) in world.received[0].body.decode().replace("&amp;", "&")
        assert (world.bucket, "reports/shop/1/1.html") in world.s3.objects


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffhttps://h/x\r\n",
        '"https://h/x"',
        '{"url": "https://h/x"}',
        '{"default": "https://h/x"}',
        '{"default": {"URL": " https://h/x", "Kind": "Teams", "signing_secret": null}}',
    ],
)
def test_a_secret_is_read_as_people_write_it(text):
    assert parse_secret(text, "teams") == {"default": Destination("https://h/x", "teams")}
    assert "h/x" not in repr(parse_secret(text, "teams"))


def test_a_misspelt_field_of_the_secret_is_refused():
    with pytest.raises(UsageError, match="route 'ops'"):
        parse_secret('{"ops": {"url": "https://h/x", "signing_key": "k"}}', "json")
