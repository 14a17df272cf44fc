import json

import pytest

from cisift.adapters.table import DynamoTable
from cisift.model.config import Config
from cisift.model.errors import UsageError
from cisift.model.history import Mute
from cisift.pipeline import aggregate, archive_index, storage
from cisift.pipeline.ports import Item, Key, NotYet
from tests.pipeline.scale import seed_run, summary_of
from tests.pipeline.world import AGGREGATE, PARSE, World, junit

DAY = 86_400


def counts(world, job="shop"):
    return [(each.run.id, each.run.archives, each.tests.failed) for each in world.history.runs(job)]


def window(world, number, **run):
    return {int(each.run.id) for each in world.history.before(summary_of(number, **run), Config()).runs}


def test_the_archives_of_a_run_merge_and_share_a_message(world):
    world.upload("shop/1/a.xml", junit("test_cart"))
    world.upload("shop/1/b.xml", junit("test_pay"))
    world.settle()
    assert counts(world) == [("1", 2, 2)]
    assert [each.data["tests"]["failed"] for each in world.received] == [2]


def test_a_new_attempt_is_its_own_run(world):
    world.run("shop/1/a.xml", junit("test_cart"))
    world.run("shop/1/b.xml", junit(), attempt=2)
    assert [(each.run.attempt, each.run.outcome) for each in world.history.runs("shop")] == [
        (2, "passed"),
        (1, "failed"),
    ]


@pytest.mark.parametrize("key", ["shop/1/a.xml", "shop/1/copy.xml"])
def test_the_same_bytes_again_count_once_and_do_not_make_the_run_newer(world, key):
    world.run("shop/1/a.xml", junit("test_cart"))
    world.run("shop/2/a.xml", junit())
    world.run(key, junit("test_cart"))
    assert counts(world) == [("2", 1, 0), ("1", 1, 1)]
    assert world.posted() == [("1", "failed"), ("2", "passed")]


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({}, {"shop": [("1", 1, 2)]}),
        ({"run_id": 2}, {"shop": [("2", 1, 2)]}),
        ({"job": "lint"}, {"lint": [("1", 1, 2)]}),
    ],
)
def test_new_bytes_replace_an_archive_in_any_order(world, reverse, facts, expected):
    world.upload("shop/1/a.xml", junit("test_cart"))
    world.settle(PARSE)
    world.upload("shop/1/a.xml", junit("test_pay", "test_ship"), **facts)
    world.settle(PARSE)
    if reverse:
        world.queue(AGGREGATE).reverse()
    world.settle()
    assert {job: counts(world, job) for job in world.history.jobs()} == expected


def test_a_run_that_loses_one_archive_is_reported_anew(world):
    world.run("shop/1/a.xml", junit("test_cart"))
    world.run("shop/1/b.xml", junit())
    world.run("shop/1/a.xml", junit("test_cart", salt="moved"), run_id=2)
    assert (world.report("shop", 1).run.outcome, world.report("shop", 2).run.outcome) == ("passed", "failed")


def test_a_failure_is_announced_once_the_run_that_overtook_it_is_taken_back(world):
    world.upload("shop/1/a.xml", junit("test_cart"))
    world.run("shop/2/a.xml", junit())
    world.run("shop/2/a.xml", junit(), branch="experiment")
    assert world.posted() == [("2", "passed"), ("1", "failed")]


def test_a_report_is_a_snapshot_that_later_runs_and_replays_leave_alone(world):
    event = world.upload("shop/2/a.xml", junit("test_cart"), finished_at="2026-11-02T12:00:00Z")
    world.settle()
    stored = {
        extension: world.s3.objects[world.bucket, f"reports/shop/2/1.{extension}"] for extension in ("json", "html")
    }
    world.run("shop/1/a.xml", junit("test_cart"), finished_at="2026-11-02T11:00:00Z")
    world.events.append(event)
    world.settle()
    assert all(world.s3.objects[world.bucket, f"reports/shop/2/1.{each}"] is stored[each] for each in stored)
    assert stored["html"]["ContentType"] == "text/html; charset=utf-8"
    assert b"test_cart" in stored["html"]["data"]
    assert json.loads(stored["json"]["data"])["schema"] == 1


def test_statuses_come_from_the_stored_history(world):
    for number, failing in enumerate([(), ("test_cart",), ("test_cart",), (), ("test_cart",)], 1):
        world.run(f"shop/{number}/a.xml", junit(*failing))
    assert [world.report("shop", number).findings[0].status for number in (2, 3, 5)] == [
        "new",
        "recurring",
        "regressed",
    ]


def test_the_default_branch_follows_the_parameter():
    with World(DefaultBranch="trunk") as world:
        world.run("shop/1/a.xml", junit(), branch="trunk")
        world.run("shop/2/a.xml", junit(salt="2"))
        assert len(world.history.runs("shop", lane="branch:trunk")) == 2


def test_the_window_has_fifty_earlier_runs_and_a_baseline_from_further_back(world):
    for number in range(1, 101):
        seed_run(world, number, outcome="passed" if number <= 15 else "failed", complete=number != 15)
    assert window(world, 90) == {*range(5, 15), *range(40, 90)}


def test_a_run_sees_its_own_lane_the_default_branch_and_the_latest_runs_of_the_others(world):
    seed_run(world, 1, pull_request="7", outcome="failed")
    seed_run(world, 2)
    seed_run(world, 3, branch="main#2")
    for number in range(4, 64):
        seed_run(world, number, pull_request=f"{number}00")
    assert window(world, 70, pull_request="7") == {1, 2, 3, *range(14, 64)}
    assert window(world, 70) == {2, 3, *range(14, 64)}


def test_without_a_pass_on_the_default_branch_the_baseline_is_of_any_branch_but_no_pull_request(world):
    for number in range(1, 13):
        seed_run(world, number, branch=f"release-{number}")
    seed_run(world, 13, pull_request="7")
    for number in range(14, 64):
        seed_run(world, number, outcome="failed")
    assert window(world, 70) == {*range(3, 13), 13, *range(14, 64)}


def test_short_pages_and_unprocessed_keys_are_followed(world):
    for number in range(1, 21):
        seed_run(world, number)
    world.dynamodb.cut_short = lambda count: min(count, 3)
    assert window(world, 30) == set(range(1, 21))
    assert [each.run.id for each in world.history.runs("shop", limit=11)] == [str(n) for n in range(20, 9, -1)]


def test_keys_that_stay_unprocessed_fail_the_step_rather_than_shrink_the_history(world):
    world.dynamodb.cut_short = lambda _: 0
    with pytest.raises(NotYet):
        DynamoTable(world.dynamodb, "table").get_many([Key("a", "b")])


def test_expired_items_are_not_read(world):
    world.run("shop/1/a.xml", junit("test_cart"))
    assert {int(item["expires_at"]["N"]) // DAY for item in world.dynamodb.items()} == {int(world.now) // DAY + 90}
    world.now += 91 * DAY
    assert world.history.jobs() == world.history.runs("shop") == []
    world.run("shop/2/a.xml", junit("test_cart"))
    assert world.report("shop", 2).findings[0].status == "unknown"
    world.run("shop/1/b.xml", junit())
    assert world.report("shop", 1).run.outcome == "passed"


def test_a_mute_folds_a_finding_until_it_expires_or_is_lifted(world):
    world.run("shop/1/a.xml", junit("test_cart"))
    mute = Mute(world.report("shop", 1).findings[0].fingerprint, "known", "2026-11-04T00:00:00Z")
    world.history.mute("shop", mute)
    world.run("shop/2/a.xml", junit("test_cart"))
    assert world.report("shop", 2).findings[0].folded
    assert world.history.mutes("lint") == []
    assert world.history.unmute("shop", mute.fingerprint)
    assert not world.history.unmute("shop", mute.fingerprint)
    world.history.mute("shop", mute)
    world.now += 3 * DAY
    assert world.history.mutes("shop") == []


def test_archives_past_the_limit_or_expired_are_said(world, monkeypatch):
    monkeypatch.setattr(archive_index, "MAX_ARCHIVES", 2)
    monkeypatch.setattr(aggregate, "MAX_ARCHIVES", 2)
    world.run("shop/1/a.xml", junit(salt="a"))
    world.s3.objects = {place: found for place, found in world.s3.objects.items() if "results/" not in place[1]}
    world.run("shop/1/b.xml", junit(salt="b"))
    world.run("shop/1/c.xml", junit(salt="c"))
    coverage = world.report("shop", 1).coverage
    assert not coverage.complete
    assert "1 of them have expired" in coverage.members[-2].note
    assert "limit of 2" in coverage.members[-1].note


def test_each_job_has_its_own_group_and_a_failure_holds_up_only_that_group(world):
    for key in ("shop/1/a.xml", "shop/2/a.xml", "lint/1/a.xml"):
        world.upload(key, junit())
    world.settle(PARSE)
    first, second, other = world.queue(AGGREGATE)
    assert first.group == second.group != other.group
    first.body = '{"format": 2}'
    records = [
        world.receive(AGGREGATE, each)["Records"][0] | {"messageId": str(n)}
        for n, each in enumerate((first, second, other))
    ]
    failures = world.invoke(AGGREGATE, {"Records": records})["batchItemFailures"]
    assert [each["itemIdentifier"] for each in failures] == ["0", "1"]
    assert world.history.jobs() == ["lint"]


def test_an_item_of_a_newer_format_is_refused_by_name(world):
    table = DynamoTable(world.dynamodb, "table")
    table.put(Item(Key("a", "b"), 1, b"{}"))
    world.dynamodb.items()[0]["format"] = {"N": "2"}
    with pytest.raises(UsageError, match="format 2"):
        table.get(Key("a", "b"))


def test_names_that_differ_never_share_a_key():
    names = [
        "a/b",
        "a-b",
        "a b",
        "a#b",
        "A/b",
        "a//b",
        "a/b/",
        ".",
        "..",
        "é",
        "è",
        "x" * 200,
        "x" * 201,
        storage.safe_name("é"),
    ]
    keys = {storage.report_key(job, run_id, 1, "json") for job in names for run_id in names}
    assert len(keys) == len(names) ** 2
    assert storage.report_key("shop/e2e", "8841", 1, "html") == "reports/shop/e2e/8841/1.html"
