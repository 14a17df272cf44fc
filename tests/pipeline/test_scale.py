import random
import zlib

import pytest

from cisift.adapters.table import MAX_DATA_BYTES
from cisift.judge.announce import News, Stories, Strike, tell
from cisift.model.codec import to_json
from cisift.model.history import Occurrence
from cisift.pipeline.archive_index import MAX_ARCHIVES
from tests.pipeline.scale import cost_of_one_archive, summary_of
from tests.pipeline.world import junit


@pytest.mark.parametrize("facts", [{}, {"pull_request": 7}])
def test_one_archive_costs_the_same_at_100_and_at_1000_stored_runs(facts):
    young, old = cost_of_one_archive(100, **facts), cost_of_one_archive(1000, **facts)
    assert (young.calls, young.write_units) == (old.calls, old.write_units)
    assert old.read_units <= young.read_units + 1


def test_500_findings_and_20000_tests_take_no_more_calls():
    small, large = cost_of_one_archive(3), cost_of_one_archive(3, failed=500, tests=20_000)
    assert large.findings >= 499
    assert large.calls == small.calls
    assert large.largest_item < 50_000


def test_the_largest_summary_is_far_from_the_limit_on_an_item(world):
    chance = random.Random(1)
    occurrences = [
        Occurrence(f"v1-{chance.randbytes(8).hex()}", "error", chance.randbytes(16).hex(), chance.getrandbits(30))
        for _ in range(1060)
    ]
    summary = summary_of(1, occurrences=occurrences)
    summary.line_hashes = [chance.getrandbits(63) for _ in range(4000)]
    world.history.record(summary, "branch:main")
    assert world.history.runs("shop") == [summary]
    assert world.dynamodb.largest_item < MAX_DATA_BYTES / 2


def test_the_list_of_a_runs_archives_is_far_from_the_limit_on_an_item(world):
    for part in range(10):
        world.run(f"shop/1/{part}.xml", junit(salt=part))
    [item] = world.dynamodb.partitions["archives#shop"].values()
    assert len(item["data"]["B"]) / 10 * MAX_ARCHIVES < MAX_DATA_BYTES / 2


def test_a_routes_stories_stay_far_from_the_limit_on_an_item():
    chance = random.Random(1)
    stories = Stories()
    for number in range(1500):
        job, commit, title = (chance.randbytes(size).hex() for size in (25, 20, 100))
        strike = Strike(job, "branch:main", str(number), commit, is_default_branch=True, tests=commit[:16])
        _, stories = tell(stories, News("failure", "failed", number, strike, {f"v1-{number // 7:016}": title}))
    assert len(stories.open) > 100
    # It is stored twice while a message is under way.
    assert len(zlib.compress(to_json(stories))) < MAX_DATA_BYTES * 0.45
