"""The overview as read from the table, and the weekly digest through the real handlers."""

import json
import time
from collections import Counter

import pytest

from cisift.local.template import FUNCTION, Template
from cisift.model.config import Config
from cisift.model.history import Scope
from cisift.pipeline.overview import read_overview
from cisift.present import chat
from tests.pipeline.overview_scale import WEEK, stored
from tests.pipeline.stored_formats import FOLDER, restore
from tests.pipeline.world import AGGREGATE, POST, World, hook, junit

MONDAY = {"source": "aws.events", "detail-type": "Scheduled Event", "time": "2026-11-09T00:00:00Z"}
ROUTES = """
routes = [
    {name = "web", jobs = ["web/*"]},
    {name = "payments", owners = ["payments"]},
    {name = "quiet", digest = false},
    {name = "warehouse", digest = true},
]
"""


def fill(world):
    world.run("shop/1/junit.xml", junit())
    world.run("shop/2/junit.xml", junit("test_pay"))
    world.run("web/app/1/junit.xml", junit("test_basket"))
    world.received.clear()


def fire(world, event=MONDAY):
    world.invoke(AGGREGATE, event)
    world.settle()


def test_the_digest_is_posted_once_a_week_however_often_its_event_repeats():
    with World(hook("default")) as world:
        fill(world)
        world.invoke(AGGREGATE, MONDAY)
        fire(world)
        fire(world, MONDAY | {"time": "2026-11-09T00:01:00Z"})
        [message] = world.received
        text = chat.plain_text("slack", message.body)
        assert all(words in text for words in ("2 of 3 runs failed", "test_pay", "Still red", "2026-W46/all.html"))
        assert b"test_basket" in world.s3.objects[world.bucket, "reports/~overview/2026-W46/all.html"]["data"]

        fire(world, MONDAY | {"time": "2026-11-16T00:00:00Z"})
        assert len(world.received) == 1, "a week without runs is no news"
        world.run("shop/3/junit.xml", junit("test_pay", salt="3"), finished_at="2026-11-20T10:00:00Z")
        world.received.clear()
        fire(world, MONDAY | {"time": "2026-11-23T00:00:00Z"})
        assert "1 of 1 run failed" in chat.plain_text("slack", world.received[0].body)


def test_each_route_gets_the_digest_of_its_own_jobs_and_a_json_route_only_if_it_asks():
    kinds = dict.fromkeys(("all", "web", "payments", "quiet"), "slack") | {"events": "json", "warehouse": "json"}
    secret = json.dumps({route: {"url": hook(route), "kind": kind} for route, kind in kinds.items()})
    with World(secret, ROUTES) as world:
        fill(world)
        fire(world)
        bodies = {each.route: each.body for each in world.received}
        assert sorted(each.route for each in world.received) == ["all", "warehouse", "web"]
        assert (b"test_pay" in bodies["all"], b"test_pay" in bodies["web"]) == (True, False)
        event = json.loads(bodies["warehouse"])
        assert (event["type"], event["data"]["runs"]) == ("cisift.digest", 3)


def test_a_refused_digest_waits_in_the_failure_queue_and_is_posted_after_a_redrive():
    with World(hook("default")) as world:
        fill(world)
        world.answers["default"] = [chat.Refused(410)]
        fire(world)
        assert (len(world.failures(POST)), world.received) == (1, [])
        world.redrive()
        world.settle()
        assert len(world.received) == 1


def test_whichever_call_fails_the_digest_arrives_and_under_one_id():
    for failing in range(100):
        with World(hook("default")) as world:
            fill(world)
            world.invoke(AGGREGATE, MONDAY)
            calls = []

            def gate(operation, call, world=world, calls=calls, failing=failing):
                calls.append(operation)
                world.now += 20  # so that a lease which is left behind runs out
                if len(calls) == failing + 1:
                    raise ConnectionError
                return call()

            world.gate = gate
            world.settle()
            world.redrive()
            world.settle()
            assert len({each.id for each in world.received}) == 1, calls[failing]
            if len(calls) <= failing:
                break
    assert 10 < failing < 99


@pytest.mark.parametrize(("schedule", "state"), [("cron(0 7 ? * FRI *)", "ENABLED"), ("off", "DISABLED")])
def test_one_parameter_moves_the_schedule_or_turns_it_off(schedule, state):
    event = Template({"DigestSchedule": schedule}).resources(FUNCTION)[AGGREGATE]["Events"]["Digest"]["Properties"]
    assert (event["State"], event["Schedule"] == schedule) == (state, state == "ENABLED")
    assert event["Schedule"].startswith(("cron(", "rate("))


@pytest.mark.parametrize("release", sorted(FOLDER.glob("*.json")), ids=lambda path: path.stem)
def test_the_overview_counts_the_runs_of_an_earlier_release(release):
    with World() as world:
        restore(world, release)
        now = int(world.now) + 3600
        overview = read_overview(world.history, Scope(since=now - WEEK, until=now), Config())
    assert (overview.runs, overview.failed, overview.lost_seconds) == (2, 1, 0)
    assert {row.kind for row in overview.causes} == {"test", "build"}
    assert overview.jobs[0].red_seconds == pytest.approx(3600, abs=2)


def test_an_overview_takes_four_calls_a_job_and_reads_no_older_runs():
    now = int(time.time())
    history, client = stored(jobs=5, runs=400, now=now, errors=1, line_hashes=1)
    assert read_overview(history, Scope(since=now - WEEK, until=now), Config()).runs == 200
    assert Counter(client.calls) == {"query": 1 + 3 * 5, "batch_get_item": 5}
    units = client.fake.units["read"]
    assert read_overview(history, Scope(since=now - WEEK // 10, until=now), Config()).runs == 20
    assert client.fake.units["read"] - units < units / 3
