"""Runs that come in parts: the wait for those that are missing, and reruns of only some."""

import json
import threading

import pytest

from cisift.cli import main
from cisift.config import parse_config
from cisift.local import EmbeddedStack
from cisift.local.poller import messages_in
from cisift.local.server import LocalServer
from cisift.model.errors import UsageError
from cisift.pipeline import aggregate, archive_index
from tests.pipeline.world import AGGREGATE, PARSE, POST, World, junit, secret_for

MINUTE = 60


@pytest.fixture
def world():
    with World(secret_for("default", "chat")) as opened:
        opened.run("shop/1/all.xml", junit())
        opened.received.clear()
        yield opened


def chat(world):
    return [each.text for each in world.received if each.route == "chat"]


def shard(world, name, *failing, attempt=1, parts=3, run=2):
    """Under the key that `cisift upload --name` gives it."""
    content = junit(*failing, salt=f"{run} {name} {attempt}")
    world.run(f"shop/{run}/{attempt}-{name}.tar.gz", content, attempt=attempt, parts=parts)
    return world.report("shop", run, attempt).run


def test_a_run_that_lacks_parts_is_posted_once_after_an_hour_with_how_many(world):
    shard(world, "a")
    world.wait(59 * MINUTE)
    assert world.received == []
    world.wait(600 * MINUTE)
    assert world.posted() == [("2", "unknown")]
    [text] = chat(world)
    assert "2 of the run's 3 parts never came." in text
    assert world.queue(POST) == []


def test_each_part_starts_the_wait_anew_and_the_last_one_ends_it(world):
    for name in "abc":
        shard(world, name)
        world.wait(50 * MINUTE)
    world.wait(600 * MINUTE)
    assert (world.received, world.queue(POST)) == ([], [])


def test_a_part_that_comes_after_the_deadline_brings_the_verdict(world):
    shard(world, "a", parts=2)
    world.wait(61 * MINUTE)
    shard(world, "b", parts=2)
    assert world.posted() == [("2", "unknown"), ("2", "passed")]


@pytest.mark.parametrize("minutes", [1, 20, 180])
def test_the_wait_is_configurable_and_stays_under_lambdas_limit_on_a_chain_of_calls(world, minutes):
    world.configure(f"parts_wait_minutes = {minutes}")
    started = world.now
    shard(world, "a")
    world.calls.clear()
    world.wait(200 * MINUTE)
    assert [round((each.at - started) / MINUTE) for each in world.received] == [minutes] * 2
    assert 3 + world.calls["sqs", "send_message"] / 2 <= 16


@pytest.mark.parametrize("minutes", [0, 181])
def test_a_wait_out_of_range_is_refused(minutes):
    with pytest.raises(UsageError, match="parts_wait_minutes must be between 1 and 180"):
        parse_config(b"parts_wait_minutes = %d" % minutes, "cisift.toml")


def test_runs_that_all_lose_a_part_do_not_hide_each_other_but_a_later_verdict_makes_them_moot(world):
    shard(world, "a", run=2)
    world.run("shop/3/all.xml", junit(salt="3"))
    shard(world, "a", run=4)
    shard(world, "a", run=5)
    world.wait(61 * MINUTE)
    assert world.posted() == [("4", "unknown"), ("5", "unknown")]


def test_a_failure_waits_for_no_part_and_is_not_posted_again(world):
    shard(world, "a", "test_pay")
    assert world.posted() == [("2", "failed")]
    world.wait(61 * MINUTE)
    assert len(world.received) == 2


def test_a_flake_does_not_excuse_the_parts_that_never_came(world):
    world.run("shop/2/all.xml", junit(salt="2"), commit="abc1234")
    world.run("shop/3/a.xml", junit("test_pay"), commit="abc1234", parts=2)
    assert world.received == []
    world.wait(61 * MINUTE)
    assert "1 of the run's 2 parts never came." in chat(world)[0]


def test_reruns_of_only_the_failed_parts_pass_once_each_has_passed(world):
    shard(world, "a")
    shard(world, "b", "test_pay")
    shard(world, "c", "test_cart")
    second = shard(world, "b", attempt=2)
    assert (second.outcome, second.archives) == ("unknown", 2)
    assert shard(world, "c", "test_cart", attempt=2).outcome == "failed"
    assert shard(world, "c", attempt=4).outcome == "passed"  # the third was another job's
    assert world.report("shop", 2, 4).tests.passed == 9
    assert world.report("shop", 2, 1).run.outcome == "failed"
    world.wait(61 * MINUTE)
    assert world.posted()[-1] == ("2", "passed")


def test_a_part_that_is_sent_again_counts_as_it_is_now(world):
    shard(world, "a", parts=2)
    shard(world, "b", "test_pay", parts=2)
    shard(world, "b", attempt=2, parts=2)
    run = shard(world, "a", "test_cart", attempt=2, parts=2)
    assert (run.outcome, run.archives) == ("failed", 2)


@pytest.mark.parametrize(
    ("first", "second"),
    [(["a", "b"], "a-again"), (["0123456789ab"], "ba9876543210")],
    ids=["named differently", "named by content"],
)
def test_parts_that_cannot_be_told_apart_are_not_inherited(world, first, second):
    for name, failing in zip(first, [(), ("test_pay",)], strict=False):
        shard(world, name, *failing, parts=2)
    assert shard(world, second, attempt=2, parts=2).outcome == "unknown"


def test_a_run_without_parts_inherits_nothing(world):
    world.run("shop/2/a.xml", junit(salt="a"))
    world.run("shop/2/b.xml", junit(salt="b"), attempt=2)
    assert world.report("shop", 2, 2).run.archives == 1


def test_the_attempts_may_arrive_in_any_order(world):
    world.upload("shop/2/a.xml", junit(salt="a"), parts=2)
    world.upload("shop/2/2-b.xml", junit(salt="b"), parts=2, attempt=2)
    world.settle(PARSE)
    world.queue(AGGREGATE).reverse()
    world.settle()
    assert world.report("shop", 2, 2).run.outcome == "passed"


@pytest.mark.parametrize("facts", [{}, {"parts": 3}, {"outcome": "passed"}])
def test_a_run_past_the_limit_on_archives_is_not_green_and_is_posted(world, monkeypatch, facts):
    monkeypatch.setattr(archive_index, "MAX_ARCHIVES", 2)
    monkeypatch.setattr(aggregate, "MAX_ARCHIVES", 2)
    for name in "abc":
        world.run(f"shop/2/{name}.xml", junit(salt=name), **facts)
    world.wait(61 * MINUTE)
    assert world.posted() == [("2", "unknown")]
    assert "limit" in chat(world)[0]
    assert "never came" not in chat(world)[0]


def test_under_cisift_run_the_deadline_passes_only_after_the_last_archive(tmp_path, capfd):
    folders = []
    for job, part in (("whole", "a"), ("lossy", "a"), ("whole", "b")):
        folders.append(tmp_path / job / part)
        folders[-1].mkdir(parents=True)
        (folders[-1] / "cisift.json").write_text(json.dumps({"job": job, "run_id": "7", "parts": 2}))
        (folders[-1] / "junit.xml").write_bytes(junit(salt=part))
    assert main(["run", *map(str, folders)]) == 0
    before, after = capfd.readouterr().out.split("==> after the wait for missing parts")
    assert "whole #7 tests passed" in before
    assert "never came" not in before
    assert (after.count("never came"), after.count("lossy #7 outcome unknown")) == (1, 1)


def test_a_served_stack_ends_the_wait_when_its_time_has_come_without_a_request():
    posted = threading.Event()
    with EmbeddedStack(config=b"parts_wait_minutes = 1") as stack:
        stack.on_post = lambda _: posted.set()
        stack.upload("uploads/shop/1/a.xml", junit(), {"parts": "2"})
        stack.pump()
        [countdown] = messages_in(stack.template.arn("PostQueue"))
        assert not stack.has_due_countdown()
        countdown.delayed_until -= 61_000  # milliseconds
        with LocalServer(stack):
            assert posted.wait(60)
