"""Seeded sequences of uploads, and the facts that they must leave behind however they are delivered."""

import json
import random
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from cisift.pipeline.storage import report_key
from tests.pipeline.world import START, junit

ROUTES = ("default", "every-run")
CONFIG = '[[routes]]\nname = "every-run"\nnotify = "always"\n'

_LANES = ({}, {"branch": "main"}, {"branch": "main"}, {"branch": "fix", "pull_request": "7"})


@dataclass(frozen=True)
class Step:
    key: str
    failing: tuple[str, ...] | None  # None: bytes that cannot be read
    salt: str
    facts: dict

    @property
    def content(self):
        return b"\x1f\x8b" + self.salt.encode() if self.failing is None else junit(*self.failing, salt=self.salt)


def scenario(seed):
    chance = random.Random(f"scenario {seed}")
    steps, runs = [], []

    def failing():
        return tuple(chance.sample(["test_cart", "test_pay"], chance.choice([0, 0, 1, 1, 2])))

    for number in range(1, chance.randint(3, 5) + 1):
        facts = {"job": chance.choice(["shop/e2e"] * 3 + ["lint"]), "run_id": str(number)} | chance.choice(_LANES)
        if runs and chance.random() < 0.15:
            facts = runs[-1] | {"attempt": runs[-1].get("attempt", 1) + 1}
        elif chance.random() < 0.3:  # it may have finished before runs that were uploaded earlier
            facts["finished_at"] = datetime.fromtimestamp(START + chance.randint(-5, 5), UTC).isoformat()
        if chance.random() < 0.1:
            facts["outcome"] = "aborted"
        runs.append(facts)
        parts = chance.choice([1, 1, 2])
        for part in range(parts):
            found = None if chance.random() < 0.07 else failing()
            steps.append(Step(f"ci/{number}/{part}.xml", found, f"{number}.{part}", facts | {"parts": parts}))

    for number in range(chance.choice([0, 1, 2, 3])):
        old = chance.choice(list({step.key: step for step in steps}.values()))
        again = [
            old,
            Step(f"ci/copy-{number}/{old.key.rpartition('/')[2]}", old.failing, old.salt, old.facts),
            Step(old.key, failing(), f"new {number}", old.facts),
            Step(old.key, failing(), f"moved {number}", chance.choice(runs)),
            Step(old.key, old.failing, old.salt, chance.choice(runs)),
        ]
        steps.append(chance.choice(again))
    return steps


def upload(world, steps, position):
    step = steps[position]
    return world.upload(step.key, step.content, at=START + position, **step.facts)


def replaces_an_archive(steps):
    return len({step.key for step in steps}) < len({repr(step) for step in steps})


def expected_counts(steps):
    """Archives and failed tests by run, worked out without the product."""
    archives = {}
    for step in {step.key: step for step in steps}.values():
        run = step.facts["job"], step.facts["run_id"], step.facts.get("attempt", 1)
        archives.setdefault(run, {})[step.content] = len(step.failing or ())
    return {run: (len(failed), sum(failed.values())) for run, failed in archives.items()}


def facts_of(history, read_object):
    """All that `cisift history` is made from, and what each run's report says of the run itself."""
    facts = {}
    for job in history.jobs():
        for order, summary in enumerate(history.runs(job)):
            run = job, summary.run.id, summary.run.attempt
            stored, page = read_object(report_key(*run, "json")), read_object(report_key(*run, "html"))
            assert stored, f"{run} has no report"
            report = json.loads(stored)
            assert f"revision {report['revision']} ".encode() in (page or b""), f"the page of {run} is not its report's"
            facts[run] = asdict(summary) | {
                "order": order,
                "report": {name: report[name] for name in ("run", "coverage", "tests")},
                "findings": sorted((each["fingerprint"], each["incidents"]) for each in report["findings"]),
            }
    return facts
