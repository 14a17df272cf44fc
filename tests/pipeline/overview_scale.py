"""Counts the calls, read units and CPU time of an overview. `python -m tests.pipeline.overview_scale` prints them."""

import random
import time
from collections import Counter
from datetime import UTC, datetime

from cisift.adapters.table import DynamoTable
from cisift.judge.report import lane
from cisift.local.template import Template
from cisift.match.masks import FINGERPRINT_VERSION, fingerprint
from cisift.model.config import Config
from cisift.model.history import Occurrence, RunSummary, Scope
from cisift.model.run import Run
from cisift.pipeline.history import HistoryStore
from cisift.pipeline.overview import read_overview
from tests.pipeline.fake_aws import DynamoDB

WEEK = 7 * 86_400


class Counted:
    def __init__(self, fake):
        self.fake, self.calls = fake, []

    def __getattr__(self, operation):
        self.calls.append(operation)
        return getattr(self.fake, operation)


def stored(jobs, runs, now, errors=10, line_hashes=200):
    """Over two weeks. One run in five failed with up to three tests, and half are of pull requests."""
    chance = random.Random(1)
    client = Counted(DynamoDB(Template().resources("AWS::DynamoDB::Table")["Table"]))
    history = HistoryStore(DynamoTable(client, "table"))
    usual = [_found("error", chance.randbytes(30).hex()) for _ in range(errors)]
    tests = [_found("test", chance.randbytes(30).hex()) for _ in range(300)]
    hashes = [chance.getrandbits(63) for _ in range(line_hashes)]
    for number in range(runs):
        failed = chance.sample(tests, chance.randint(1, 3)) if chance.random() < 0.2 else []
        run = Run(f"team/job-{number % jobs}", str(number), outcome="failed" if failed else "passed")
        run.commit, run.pull_request = chance.randbytes(20).hex(), chance.choice([None, str(number // 30)])
        at = datetime.fromtimestamp(now - 2 * WEEK * (runs - number - 0.5) / runs, UTC).isoformat(
            timespec="microseconds"
        )
        summary = RunSummary(run, at, True, FINGERPRINT_VERSION, None, failed + usual, [] if failed else hashes)
        history.record(summary, lane(run, Config()))
    client.calls.clear()
    client.fake.units.clear()
    return history, client


def _found(kind, title):
    return Occurrence(fingerprint(kind, title), kind, title, cause=fingerprint("cause", title))


def main():
    now = int(time.time())
    scope = Scope(since=now - WEEK, until=now)
    print("| Jobs | Runs | A run remembers | Query | BatchGetItem | Read units | CPU |")
    for jobs, errors, hashes in ((100, 10, 200), (100, 100, 4000), (1, 10, 200)):
        history, client = stored(jobs, 10_000, now, errors, hashes)
        started = time.process_time()
        overview = read_overview(history, scope, Config())
        seconds, calls, units = time.process_time() - started, Counter(client.calls), client.fake.units["read"]
        runs = f"{overview.runs + overview.previous.runs:,} | {errors} errors, {hashes:,} lines"
        print(f"| {jobs} | {runs} | {calls['query']} | {calls['batch_get_item']} | {units:,} |", end=" ")
        print(f"{seconds:.1f} s |")


if __name__ == "__main__":
    main()
