"""Seeded fault injection on the real handlers. Run `python -m tests.pipeline.schedules 2000` for that many schedules.

Several workers run at once, each in a thread, and the seed decides which makes the next call. Events repeat and come
in any order, even those of the FIFO queue. Any call may fail or kill its worker, before or after it takes effect.
A worker may time out, and then go on beside its successor. A delayed message may come at any time, so the wait for
missing parts can end before, beside or after the part's arrival.
"""

import random
import sys
import threading
import time
from collections import Counter
from contextlib import redirect_stdout
from functools import cache

from cisift.adapters.objects import S3Objects
from cisift.judge.report import lane
from cisift.model.config import Config
from cisift.present.chat import Refused, RetryLater
from tests.pipeline import chat_checks, scenarios
from tests.pipeline.fake_aws import Message, aws_error
from tests.pipeline.world import AGGREGATE, PARSE, POST, World, secret_for

FAULTS = ("fail before", "fail after", "die before", "die after", "time out before", "time out after")

SCHEDULES_PER_SCENARIO = 5
_MOST_WORKERS = 3
_MOST_REDRIVES = 4
_MOST_STEPS = 20_000


class Died(BaseException):
    """No handler gets to clean up after this."""


class Worker(threading.Thread):
    """Runs only between `advance` and its next `pause`, so a seed always gives the same schedule."""

    def __init__(self, world, function, event, message):
        super().__init__(daemon=True)
        self.world, self.function, self.event, self.message = world, function, event, message
        self.response = None
        self.done = self.timed_out = False
        self._go, self._stopped = threading.Lock(), threading.Lock()
        self._go.acquire()
        self._stopped.acquire()
        self.start()

    def run(self):
        self._go.acquire()
        try:
            self.response = self.world.call_handler(self.function, self.event)
        except (Exception, Died):
            self.response = None
        self.done = True
        self._stopped.release()

    def advance(self):
        self._go.release()
        self._stopped.acquire()

    def pause(self):
        self._stopped.release()
        self._go.acquire()


class Schedule:
    def __init__(self, world, steps, seed, aim):
        self.world, self.steps = world, steps
        self.chance = random.Random(seed)
        self.fault_rate = 0.08 if aim else self.chance.choice([0, 0.01, 0.03, 0.06])
        # Spread evenly, the faults are mostly spent before the last messages are due.
        self.aim = aim or self.chance.choice([None, None, POST])
        self.repeats_left = self.chance.randint(0, 8)
        self.faults_left = 40
        self.is_patient = steps[0].opens_a_push and self.chance.random() < 0.75
        self.injected = Counter()
        self.workers = []
        self.uploaded = 0
        world.gate = self._gate
        world.dynamodb.cut_short = self._cut_short

    def run(self):
        world = self.world
        for _ in range(_MOST_STEPS):
            if moves := self._moves():
                self.chance.choices(list(moves), list(moves.values()))[0]()
            elif world.failures(AGGREGATE) or world.failures(POST):
                self.injected["redrive", "", ""] += 1
                assert self.injected["redrive", "", ""] <= _MOST_REDRIVES, "a message fails however often it is sent"
                world.redrive()
            else:
                return
        raise AssertionError("the queues never drain")

    def _moves(self):
        moves = {}
        for worker in self.workers:
            moves[lambda worker=worker: self._advance(worker)] = 0.15 if worker.timed_out else 3
        if self.uploaded < len(self.steps) and not self._must_wait():
            moves[self._upload] = 1
        if sum(not worker.timed_out for worker in self.workers) < _MOST_WORKERS:
            if self.world.events:
                moves[self._start_parse] = 1
            for name in (AGGREGATE, POST):
                if waiting := [message for message in self.world.queue(name) if not message.in_flight]:
                    moves[lambda name=name, waiting=waiting: self._start(name, self.chance.choice(waiting))] = 1
        return moves

    def _must_wait(self):
        """Without this, most runs are overtaken before they are posted, and their stories never begin."""
        world = self.world
        waiting = [each for name in (AGGREGATE, POST) for each in (*world.queue(name), *world.failures(name))]
        is_parsing = world.events or any(each.function == PARSE and not each.timed_out for each in self.workers)
        is_busy = is_parsing or any(not message.delayed_until for message in waiting)
        return self.is_patient and self.steps[self.uploaded].opens_a_push and is_busy

    def _upload(self):
        scenarios.upload(self.world, self.steps, self.uploaded)
        self.uploaded += 1

    def _start_parse(self):
        event = self.world.events.pop(self.chance.randrange(len(self.world.events)))
        if self._repeats(PARSE):
            self.world.events.append(event)
        self.workers.append(Worker(self.world, PARSE, event, None))

    def _start(self, name, message):
        if self._repeats(name):
            self.world.queue(name).append(Message(message.body, message.group))
        if message.receives and not any(each.function == POST and not each.timed_out for each in self.workers):
            self.world.now += 30  # it was hidden for a while, which must not cut a live worker's lease short
        if event := self.world.receive(name, message):
            self.workers.append(Worker(self.world, name, event, message))

    def _repeats(self, function):
        repeats = self.repeats_left > 0 and self.chance.random() < 0.25
        self.repeats_left -= repeats
        self.injected["repeat", function, ""] += repeats
        return repeats

    def _advance(self, worker):
        had_timed_out = worker.timed_out
        worker.advance()
        if worker.done:
            self.workers.remove(worker)
        if had_timed_out or not (worker.done or worker.timed_out):
            return
        if worker.message:
            self.world.finish(worker.function, worker.message, worker.response)
        elif worker.response is None:
            self.world.events.append(worker.event)

    def _gate(self, operation, call):
        worker = threading.current_thread()
        if self.chance.random() < 0.35:
            worker.pause()
        fault = ""
        is_exposed = self.faults_left and self.aim in (None, worker.function)
        if is_exposed and self.chance.random() < self.fault_rate * (4 if operation == "post" else 1):
            fault = self.chance.choice(FAULTS)
            self.faults_left -= 1
            self.injected[fault, worker.function, operation] += 1
        if fault.endswith("before"):
            self._strike(worker, fault, operation)
        try:
            return call()
        finally:
            if fault.endswith("after"):
                self._strike(worker, fault, operation)

    def _strike(self, worker, fault, operation):
        if fault.startswith("time out"):
            worker.timed_out = True
            return worker.pause()
        if fault.startswith("die"):
            raise Died
        if operation == "post":
            raise Refused(404) if fault == "fail before" and self.chance.random() < 0.4 else RetryLater()
        raise aws_error("ThrottlingException" if fault == "fail before" else "InternalError")

    def _cut_short(self, count):
        if count == 1 or self.chance.random() > 0.2:
            return count
        self.injected["unprocessed keys or a short page", "", ""] += 1
        return self.chance.randint(1, min(count - 1, 2))


def new_world():
    return World(secret_for(*scenarios.ROUTES, "chat"), scenarios.CONFIG)


def facts_in(world):
    return scenarios.facts_of(world.history, S3Objects(world.s3, world.bucket).read)


def run_in_order(steps):
    """The facts of a run with no fault, checked against counts that owe nothing to the product."""
    with new_world() as world:
        for position in range(len(steps)):
            scenarios.upload(world, steps, position)
            world.settle()
        world.wait(2 * 3600)
        facts = facts_in(world)
        counts = {run: (fact["run"]["archives"], (fact["tests"] or {}).get("failed", 0)) for run, fact in facts.items()}
        assert counts == scenarios.expected_counts(steps), "the counts are wrong even in order"
        check_messages(world, steps, post_faults=0)
        return facts


def scenario_of(seed):
    return scenarios.scenario(seed // SCHEDULES_PER_SCENARIO)


@cache
def clean_facts(scenario_seed):
    return run_in_order(scenarios.scenario(scenario_seed))


def check_schedule(seed, aim=None):
    """Raises AssertionError if anything was lost or counted twice. Returns what was injected.

    `aim` names the one function that gets all the faults.
    """
    steps, clean = scenario_of(seed), clean_facts(seed // SCHEDULES_PER_SCENARIO)
    with new_world() as world, redirect_stdout(world.output):
        schedule = Schedule(world, steps, seed, aim)
        schedule.run()
        assert facts_in(world) == clean, "the facts differ from those of a clean run"
        faults = schedule.injected.items()
        check_messages(
            world, steps, sum(n for (fault, function, _), n in faults if fault in FAULTS and function == POST)
        )
        if schedule.is_patient:
            chat_checks.check_every_failure(world)
        # Only an injected fault may fail a step: any other error is a bug that the retries would hide.
        bugs = {log["problem"] for log in world.logs() if log.get("level") == "ERROR" and "fake" not in log["problem"]}
        assert not bugs, bugs
    return schedule.injected


def check_messages(world, steps, post_faults):
    first_copies = {}
    for message in world.received:
        first_copies.setdefault(message.id, message)
    assert len(world.received) - len(first_copies) <= post_faults, "a message was repeated without a fault"
    is_rewritten = scenarios.replaces_an_archive(steps)
    for route in scenarios.ROUTES:
        told = [message.data for message in first_copies.values() if message.route == route]
        said = Counter((_identity(each["run"]), each["run"]["outcome"], *_failed_tests(each)) for each in told)
        assert is_rewritten or max(said.values(), default=1) == 1, "two messages say the same of one run"
        for job in world.history.jobs():
            _check_lanes(
                world.history.runs(job), [each for each in told if each["run"]["job"] == job], route, is_rewritten
            )
    chat_checks.check(world, [each.text for each in first_copies.values() if each.route == "chat"], is_rewritten)


def _check_lanes(runs, told, route, is_rewritten):
    newest = {lane(each.run, Config()): each for each in reversed(runs) if each.run.outcome in ("passed", "failed")}
    for summary in newest.values():
        run = summary.run
        verdicts = [each for each in told if each["run"]["outcome"] in ("passed", "failed")]
        verdicts = [each for each in verdicts if each["run"]["pull_request"] == run.pull_request]
        # A replacement can take back the run that was announced last, and `always` also posts overtaken runs.
        standing = verdicts if is_rewritten or route != "default" else verdicts[-1:]
        if run.outcome == "failed" and is_rewritten and route != "default":
            # It may have been posted while overtaken. `always` then promises its verdict, but no update of its causes.
            failures = {_identity(each["run"]) for each in standing if each["run"]["outcome"] == "failed"}
            assert (run.job, run.id, run.attempt) in failures, f"`always` never said that {run.job} #{run.id} failed"
        elif run.outcome == "failed":
            causes = {each.fingerprint for each in summary.occurrences if each.kind == "test"}
            announced = {
                test for each in standing if each["run"]["outcome"] == "failed" for test in _failed_tests(each)
            }
            assert causes <= announced, f"the failure of {run.job} #{run.id} went unannounced on {route}"
        elif route == "default" and not (is_rewritten or run.pull_request):
            assert all(each["run"]["outcome"] == "passed" for each in standing), f"{run.job} was left red"
    for run in chat_checks.lacking_parts(runs):
        assert (run.job, run.id, run.attempt) in {_identity(each["run"]) for each in told}, "a lost part went untold"
    if route == "every-run":
        decided = {(each.run.job, each.run.id, each.run.attempt) for each in runs if each.run.outcome != "unknown"}
        assert decided <= {_identity(each["run"]) for each in told}, "`always` left out a run"


def _identity(run):
    return run["job"], run["id"], run["attempt"]


def _failed_tests(report):
    return sorted(finding["fingerprint"] for finding in report["findings"] if finding["kind"] == "test")


def main(count, first=0):
    injected, failed = Counter(), 0
    for seed in range(first, first + count):
        try:
            injected += check_schedule(seed)
        except AssertionError as error:
            failed += 1
            print(f"seed {seed}: {error}", flush=True)
    kinds = Counter()
    for (kind, _, _), times in injected.items():
        kinds[kind] += times
    print(f"{count - failed:,} of {count:,} schedules hold, in {time.process_time():.0f} s of CPU")
    print(", ".join(f"{kind}: {times:,}" for kind, times in sorted(kinds.items())))
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:] or ["1000"])))
