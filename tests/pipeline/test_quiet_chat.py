"""What a chat route hears of many jobs, beside a json webhook that hears of each."""

from itertools import count

import pytest

from cisift.pipeline.outbox import LEASE_SECONDS
from cisift.present.chat import Refused, RetryLater
from tests.pipeline.schedules import Died
from tests.pipeline.world import AGGREGATE, OUTAGE, PARSE, POST, World, junit, secret_for

JOBS = ("api", "docs", "e2e", "image", "lint", "web")
MINUTE = 60
TIMEOUT = "TimeoutError: queue still had messages after 30 s"
BUG = "AttributeError: 'Queue' object has no attribute 'drain'"


class Team:
    def __init__(self, world):
        self.world = world
        self._numbers = count(1)

    def push(self, jobs, trouble=None, *, then=MINUTE, **facts):
        """One commit's runs. `trouble` is a log, or the name of a test that fails."""
        number = next(self._numbers)
        facts = {"run_id": number, "commit": f"c0ffee{number}", "outcome": "failed" if trouble else "passed"} | facts
        content = trouble if isinstance(trouble, bytes) else junit(*filter(None, [trouble]))
        for place, job in enumerate([jobs] if isinstance(jobs, str) else jobs):
            self.world.run(f"ci/{number}/{place}", content, job=job, **facts)
        self.world.wait(then)

    def chat(self):
        """The messages since the last call."""
        texts = [each.text for each in self.world.received if each.route == "chat"]
        self.world.received[:] = [each for each in self.world.received if each.route != "chat"]
        return texts

    def headings(self):
        return [text.partition("\n")[0][2:] for text in self.chat()]


@pytest.fixture
def team():
    """Each job has passed once, as run 1."""
    with World(secret_for("default", "chat")) as world:
        team = Team(world)
        team.push(JOBS)
        assert team.headings() == ["api #1 passed"]
        yield team


def test_six_first_runs_an_outage_of_24_runs_a_bug_and_the_recovery_make_five_messages(team):
    team.push(JOBS, OUTAGE, pull_request=11, then=10 * MINUTE)
    for _ in range(3):
        team.push(JOBS, OUTAGE, then=10 * MINUTE)
    team.push("api", "test_pay")
    team.push(JOBS[1:])
    team.push("api")
    first, spread, bug, all_clear = team.chat()
    assert first.startswith("❌ api #2 failed")
    assert spread.startswith("❌ The same failure has spread to 6 jobs\nProbably the infrastructure")
    assert "api, docs, e2e, image, lint and web" in spread
    assert "test_pay" in bug
    assert all_clear.startswith("✅ All clear: main passes again in 6 jobs")
    assert "503 Service Unavailable" in all_clear

    events = [each for each in team.world.received if each.route == "default"]
    assert all(b'"type":"run.analyzed"' in each.body for each in events)
    told = {(e.data["run"]["job"], e.data["run"]["id"], e.data["blame"]) for e in events}
    for run, blame in (("1", None), ("2", "infrastructure"), ("3", "infrastructure"), ("5", "default_branch")):
        assert {(job, run, blame) for job in JOBS} <= told
    assert len(events) == 6 * 5 + 1


def test_the_all_clear_waits_for_every_job_and_does_not_keep_a_bug_of_one_job_from_being_fixed(team):
    team.push(JOBS[:3], OUTAGE, then=10 * MINUTE)
    team.push("lint", "test_style")
    team.chat()
    team.push(["api", "docs", "lint"])
    assert team.headings() == ["lint #4 passed again"]
    team.push("e2e")
    assert team.headings() == ["All clear: main passes again in 3 jobs"]
    team.push("api", OUTAGE)
    assert team.headings() == ["api #6 failed"]


def test_the_all_clear_calls_no_job_green_that_has_broken_again(team):
    team.push(["api", "web"], OUTAGE, then=10 * MINUTE)
    team.push("api")
    team.push("api", "test_pay")
    team.push("web")
    assert team.headings()[-1] == "api #4 failed"
    team.push("api")
    assert team.headings() == ["All clear: main passes again in 2 jobs"]


@pytest.mark.parametrize(("apart", "second"), [(59, "The same failure has spread to 2 jobs"), (61, "web #3 failed")])
def test_a_story_takes_what_follows_within_an_hour(team, apart, second):
    team.push("api", OUTAGE, then=apart * MINUTE)
    team.push("web", OUTAGE, then=10 * MINUTE)
    assert team.headings() == ["api #2 failed", second]


def test_the_runs_own_times_count_and_not_when_they_are_uploaded(team):
    team.push("api", OUTAGE, finished_at="2026-11-03T09:00:00Z")
    team.push("web", OUTAGE, finished_at="2026-11-04T09:00:00Z")
    assert team.headings() == ["api #2 failed", "web #3 failed"]


def test_a_cause_that_never_pauses_is_posted_again_after_four_hours(team):
    for number in range(7):
        team.push("api", OUTAGE, pull_request=number + 1, then=45 * MINUTE)
    assert team.headings() == [
        "api #2 failed",
        "The same failure has spread to 2 pull requests",
        "api #8 failed",
    ]


def test_a_bug_that_has_spread_on_a_pull_request_is_posted_when_it_reaches_main(team):
    error = b"src/cart.c:31:9: error: 'total' undeclared\n"
    team.push(JOBS, error, pull_request=4, then=10 * MINUTE)
    team.push(JOBS, error, then=10 * MINUTE)
    assert team.headings() == ["api #2 failed", "The same failure has spread to 6 jobs", "api #3 failed"]


def test_failures_without_a_cause_are_no_story(team):
    team.push(["api", "web"], b"compiling\nlinking\n", then=10 * MINUTE)
    team.push(["api", "web"])
    assert team.headings() == ["api #2 failed", "web #2 failed", "api #3 passed again", "web #3 passed again"]


@pytest.mark.parametrize(
    ("twins", "trouble"),
    [
        (["unit (ubuntu, 3.12)", "unit (macos, 3.13)"], OUTAGE),
        (["test-py312", "test-py313"], OUTAGE),
        (["e2e/chromium", "e2e/firefox"], "test_pay"),
    ],
)
def test_matrix_twins_share_a_message(team, twins, trouble):
    team.push(twins, trouble, then=10 * MINUTE)
    team.push(twins)
    failure, all_clear = team.chat()
    assert failure.startswith(f"❌ {twins[0]} #2 failed")
    assert all(twin in all_clear for twin in twins)


def test_a_branch_that_only_the_story_spoke_for_passes_in_silence(team):
    team.push("api", OUTAGE, branch="one")
    team.push("api", OUTAGE, branch="two", then=10 * MINUTE)
    team.push("api", branch="two")
    team.push("api", branch="one")
    assert team.headings() == ["api #2 failed", "The same failure has spread to 2 branches", "api #5 passed again"]


def test_a_pull_request_that_only_inherits_posts_nothing_until_it_has_a_failure_of_its_own(team):
    team.push("api", "test_pay", then=120 * MINUTE)
    team.push("api", "test_pay", pull_request=5)
    assert team.headings() == ["api #2 failed"]
    assert team.world.received[-1].data["blame"] == "default_branch"
    team.push("api", junit("test_pay", "test_cart"), pull_request=5)
    assert team.headings() == ["api #4 failed"]


def test_a_branch_without_a_pull_request_is_told_once_that_main_is_broken_too(team):
    twins = ["unit (3.12)", "unit (3.13)"]
    team.push(twins, "test_pay")
    team.push(twins, "test_pay", branch="release", then=10 * MINUTE)
    _, on_branch = team.chat()
    assert "broken on main too, since run 2" in on_branch


def test_a_pull_request_inherits_nothing_from_a_main_that_passes(team):
    team.push("api", "test_pay", outcome="passed")
    team.push("api", "test_pay", pull_request=5)
    assert team.headings() == ["api #3 failed"]


def test_another_cause_in_a_test_that_is_broken_on_main_is_posted_at_once(team):
    team.push("api", junit("test_queue", because=TIMEOUT))
    team.push("api", junit("test_queue", because=BUG), pull_request=5)
    team.push("api", junit("test_queue", because=BUG))
    assert team.headings() == ["api #2 failed", "api #3 failed", "api #4 failed with another cause"]


def test_another_cause_in_a_flaky_test_is_posted_at_once(team):
    team.push("api", junit("test_queue", because=TIMEOUT), commit="c0ffee1")
    team.push("api")
    team.push("api", junit("test_queue", because=TIMEOUT))
    assert team.headings() == []
    team.push("api", junit("test_queue", because=BUG))
    assert team.headings() == ["api #5 failed"]


def test_a_test_that_is_folded_for_its_cause_is_a_failure_all_the_same(team):
    team.push("api", junit("test_a", "test_b", because=BUG))
    team.push("api", junit("test_a", "test_b", because=BUG), pull_request=5)
    team.push("api", junit("test_a", "test_b", "test_c", because=BUG))
    assert [finding.folded_by for finding in team.world.report("api", 4).findings].count("same_cause") == 2
    assert team.headings() == ["api #2 failed", "api #4 failed with another cause"]


def test_the_cap_holds_back_no_new_cause_on_the_default_branch(team):
    team.world.configure('[[routes]]\nname = "chat"\nmax_per_hour = 2\n')
    for number in range(3):
        team.push("api", f"test_{'abc'[number]}", pull_request=number + 1)
    team.push("api", "test_c")
    team.push("api", "test_pay")
    assert team.headings() == ["api #2 failed", " cisift", "api #5 failed", "api #6 failed with another cause"]


def test_a_first_failure_that_was_refused_speaks_for_no_other_job(team):
    team.world.answers["chat"] = [Refused(404)]
    team.push(["api", "web"], OUTAGE)
    assert team.headings() == ["web #2 failed"]


def test_a_first_failure_that_waits_for_a_retry_goes_before_its_spread(team):
    team.world.answers["chat"] = [RetryLater()] * 4
    for job in JOBS:
        team.world.upload(f"{job}/2/build.log", OUTAGE, outcome="failed")
    team.world.settle(PARSE, AGGREGATE)
    team.world.wait(10 * MINUTE)
    assert team.headings() == ["api #2 failed", "The same failure has spread to 6 jobs"]
    assert team.world.failures(POST) == []


def test_a_route_that_asks_for_every_run_gets_each(team):
    team.world.configure('notify = "always"')
    team.push(JOBS, OUTAGE, then=10 * MINUTE)
    assert team.headings() == [f"{job} #2 failed" for job in JOBS]


def test_a_new_jobs_first_failure_or_finding_is_posted_though_its_greeting_is_not(team):
    team.push("green")
    team.push("red", "test_pay")
    team.world.run("service/1/app.log", b'{"level":"error","msg":"disk on fire"}\n')
    assert team.headings() == ["red #3 failed", "service #1 outcome unknown"]


def test_a_doubt_is_posted_once_until_a_run_has_a_verdict(team):
    cut_short = b"===== test session starts =====\ncollected 5 items\n\ntests/test_a.py .."
    for number, content in enumerate([cut_short, cut_short, junit(), cut_short], 2):
        team.world.run(f"api/{number}/tests", content)
    first, again = team.chat()
    assert first.startswith("❔ api #2 outcome unknown")
    assert "api #5" in again
    assert "did not finish" in again


@pytest.mark.parametrize("jobs_before", [0, 1], ids=["the first failure", "the one that spreads it"])
def test_a_worker_that_dies_at_any_call_loses_neither_message(jobs_before):
    for fatal_call in count():
        with World(secret_for("chat")) as world:
            team = Team(world)
            team.push(JOBS[:jobs_before], OUTAGE)
            world.upload("web/2/build.log", OUTAGE, outcome="failed")
            world.settle(PARSE, AGGREGATE)
            if not _dies(world, fatal_call):
                break
            world.now += LEASE_SECONDS
            world.wait(10 * MINUTE)
            assert len({each.id for each in world.received}) == 1 + jobs_before
            assert len(world.received) <= 2
    assert fatal_call > 10


def _dies(world, fatal_call):
    calls = count()

    def gate(_operation, call):
        answer = call()
        if next(calls) == fatal_call:
            raise Died
        return answer

    harmless, world.gate = world.gate, gate
    try:
        world.settle(POST)
    except Died:
        return True
    finally:
        world.gate = harmless
    return False
