"""What an earlier release stored must open whole. The files in released/ are never rewritten."""

import json

import pytest

from cisift.model.codec import from_json, to_json
from cisift.model.report import Report
from cisift.model.result import Result
from tests.pipeline.stored_formats import BUILD_LOG, FOLDER, restore
from tests.pipeline.world import World, hook, junit

RELEASES = sorted(FOLDER.glob("*.json"))


def holds(now, then):
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_there_is_a_release_to_check():
    assert RELEASES


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_results_and_reports_lose_nothing(release):
    for key, text in json.loads(release.read_text())["objects"].items():
        if kind := {"results": Result, "reports": Report}.get(key.partition("/")[0]):
            then = {name: value for name, value in json.loads(text).items() if name != "revision"}
            assert holds(json.loads(to_json(from_json(kind, text))), then), key


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_the_stack_carries_on_from_stored_history(release):
    with World() as world:
        restore(world, release)
        world.run("shop/2/late.xml", junit("test_ship"), outcome="failed")
        world.run("shop/3/junit.xml", junit(salt="3"), outcome="passed")
        assert [(each.run.id, each.run.archives) for each in world.history.runs("shop")] == [
            ("3", 1),
            ("2", 4),
            ("1", 1),
        ]
        assert [mute.reason for mute in world.history.mutes("shop")] == ["known"]
        fixed = [each["title"].partition(":")[0] for each in world.received[-1].data["fixed"]]
        assert {"test_pay", "test_ship"} <= {title.rpartition(".")[2] for title in fixed}


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_chat_carries_on_from_what_it_was_told(release):
    with World(hook("default")) as world:
        restore(world, release)
        for number in (3, 4):  # the failure that stands, and then its test for another cause
            world.upload(f"shop/{number}/build.log", BUILD_LOG, outcome="failed")
            because = "boom" if number == 3 else "KeyError: 'currency'"
            world.run(f"shop/{number}/junit.xml", junit("test_pay", because=because), outcome="failed")
        world.run("shop/5/junit.xml", junit())
        headings = [each.text.partition("\n")[0] for each in world.received]
        assert headings == ["❌ shop #4 failed with another cause", "✅ shop #5 tests passed"]
