"""The team's two weeks through the real handlers. `UPDATE_SNAPSHOTS=1` rewrites the snapshot; read what changed."""

import json
import os
import re
from pathlib import Path

import pytest

from tests.pipeline.world import World, hook
from tests.story import weeks

SNAPSHOT = Path(__file__).with_name("chat.snapshot")
PAYMENTS = '[[routes]]\nname = "payments"\nowners = ["payments"]\n'


@pytest.fixture(scope="module")
def received():
    with World(json.dumps({route: hook(route) for route in ("default", "payments")}), PAYMENTS) as world:
        return weeks.play(world)


def headings(received, route):
    return [each.text.partition("\n")[0] for each in received if each.route == route]


def test_the_team_hears_of_each_trouble_once(received):
    assert headings(received, "default") == [
        "✅ shop/lint #8801 passed",
        "❌ shop/lint #8803 failed",
        "❌ shop/e2e #8806 failed",  # the flaky test, before anything proves it flaky
        "❌ shop/unit (3.13) #8808 failed",
        "❌ shop/unit (3.13) #8813 failed",  # main; its twin and the pull requests that inherit it are silent
        "❌ shop/web #8815 failed",
        "✅ All clear: main passes again in 2 jobs",
        "❌ shop/lint #8820 failed",  # the outage, of 24 runs
        "❌ The same failure has spread to 6 jobs",
        "✅ All clear: main passes again in 6 jobs",
        "❌ shop/e2e #8826 failed",  # a real bug in the flaky test
    ]


def test_an_owner_from_codeowners_hears_only_of_its_own_files(received):
    assert headings(received, "payments") == [
        "❌ shop/lint #8803 failed",
        "❌ shop/unit (3.13) #8813 failed",
        "✅ All clear: main passes again in 2 jobs",
    ]


def test_the_messages_read_as_in_the_snapshot(received):
    chat = weeks.transcript([each for each in received if each.route == "default"])
    chat = re.sub(r"https://console\.aws\S*prefix=", ".../", chat)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        SNAPSHOT.write_text(chat)
    assert chat == SNAPSHOT.read_text()
