"""Counts the AWS calls and DynamoDB units of one archive. `python -m tests.pipeline.scale` prints them."""

import random
import string
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime

from cisift.judge.report import lane
from cisift.match.masks import FINGERPRINT_VERSION
from cisift.model.config import Config
from cisift.model.history import RunSummary
from cisift.model.run import Run
from tests.pipeline.world import START, World, hook, junit


@dataclass
class Cost:
    calls: Counter
    read_units: int
    write_units: int
    largest_item: int
    findings: int

    def of(self, service):
        return sum(count for (called, _), count in self.calls.items() if called == service)


def summary_of(number, *, outcome="passed", complete=True, occurrences=(), **run):
    at = datetime.fromtimestamp(START - 100_000 + number, UTC).isoformat(timespec="microseconds")
    return RunSummary(
        Run("shop", str(number), outcome=outcome, **run), at, complete, FINGERPRINT_VERSION, None, list(occurrences)
    )


def seed_run(world, number, **details):
    summary = summary_of(number, **details)
    world.history.record(summary, lane(summary.run, Config()))


def suite(failed, tests):
    """Random names, since titles that compress well would flatter the sizes."""
    chance = random.Random(failed)
    words = ("".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(10**9))
    return junit(*("test_" + "_".join(next(words) for _ in range(5)) for _ in range(failed)), passing=tests - failed)


def cost_of_one_archive(stored_runs, failed=10, tests=200, **facts):
    """Every stored run has as many findings as this one; three in four passed, and half are of pull requests."""
    content = suite(failed, tests)
    with World(hook("default")) as world:
        world.run("template/1/junit.xml", content)
        [template] = world.history.runs("template")
        world.wait(7200)  # or the two runs would be one story
        for number in range(10_001, 10_001 + stored_runs):
            seed_run(
                world,
                number,
                outcome="failed" if (10_000 + stored_runs - number) % 8 >= 6 else "passed",
                pull_request=str(100 + number % 20) if number % 2 else None,
                occurrences=template.occurrences,
            )
        world.calls.clear()
        world.dynamodb.units.clear()
        world.run("shop/20000/junit.xml", content, **facts)
        assert len(world.received) == 2
        units = world.dynamodb.units
        return Cost(
            world.calls,
            units["read"],
            units["write"],
            world.dynamodb.largest_item,
            len(world.report("shop", 20000).findings),
        )


def main():
    cases = {
        "first run": (0,),
        "100 stored runs": (100,),
        "1,000 stored runs": (1000,),
        "100 stored runs, 500 findings and 20,000 tests": (100, 500, 20_000),
        "1,000 stored runs, 500 findings and 20,000 tests": (1000, 500, 20_000),
    }
    print("| Case | Run | S3 | DynamoDB | SQS | Read units | Write units | Largest item |")
    for name, arguments in cases.items():
        for kind, facts in (("default branch", {}), ("pull request", {"pull_request": 7})):
            cost = cost_of_one_archive(*arguments, **facts)
            figures = (cost.of("s3"), cost.of("dynamodb"), cost.of("sqs"), cost.read_units, cost.write_units)
            print(f"| {name} | {kind} | {' | '.join(map(str, figures))} | {cost.largest_item / 1024:.1f} KB |")
    print(dict(cost.calls))


if __name__ == "__main__":
    main()
