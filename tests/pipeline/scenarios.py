"""Seeded sequences of uploads, and the facts that they must leave behind however they are delivered."""

import json
import random
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from cisift.pipeline.storage import report_key
from tests.pipeline.world import OUTAGE, START, junit

ROUTES = ("default", "every-run")
CONFIG = '[[routes]]\nname = "every-run"\nnotify = "always"\n'

_LANES = ({}, {"branch": "main"}, {"branch": "main"}, {"branch": "fix", "pull_request": "7"})
_JOBS = ("lint", "shop/e2e", "unit (3.12)", "unit (3.13)")


@dataclass(frozen=True)
class Step:
    key: str
    failing: tuple[str, ...] | None  # None: bytes that cannot be read
    salt: str
    facts: dict
    is_outage: bool = False
    opens_a_push: bool = False  # a patient schedule first lets the uploads before it be posted

    @property
    def content(self):
        if self.is_outage:
            return f"run {self.salt}\n".encode() + OUTAGE
        return b"\x1f\x8b" + self.salt.encode() if self.failing is None else junit(*self.failing, salt=self.salt)


def scenario(seed):
    chance = random.Random(f"scenario {seed}")
    return kind_of(seed)(chance)


def kind_of(seed):
    return (within_a_job, across_jobs, in_parts)[seed % 3]


def in_parts(chance):
    """A run whose failed parts are run again, and then one that loses a part."""
    steps, due = [], [0, 1, 2]
    for attempt in (1, 2, 3):
        facts = {"job": "shop/e2e", "run_id": "1", "attempt": attempt, "parts": 3}
        failed = chance.sample(due, chance.choice([1, 1, 2] if attempt == 1 else [0, 0, 1])) if due else []
        steps += [
            Step(f"ci/1.{attempt}/{part}.xml", ("test_pay",) * (part in failed), f"{attempt}.{part}", facts)
            for part in due
        ]
        due = failed
    return [*steps, Step("ci/2/0.xml", (), "lossy", {"job": "shop/e2e", "run_id": "2", "parts": 2})]


def across_jobs(chance):
    """Jobs meet one cause on main and on pull requests, some meet a bug too, and most recover."""
    steps = []
    jobs = chance.sample(_JOBS, chance.randint(2, 4))
    shared = chance.choice(["outage", "test_cart"])
    for number, troubles in enumerate(([shared] * 4 + [None], [shared, "test_pay", None], [None] * 5 + [shared]), 1):
        lane = chance.choice(_LANES) if number < 3 else {}
        for place, job in enumerate(chance.sample(jobs, len(jobs))):
            trouble = chance.choice(troubles)
            facts = {"job": job, "run_id": str(number), "outcome": "failed" if trouble else "passed"} | lane
            failing = (trouble,) if trouble not in (None, "outage") else ()
            steps.append(Step(f"ci/{len(steps)}/all", failing, str(len(steps)), facts, trouble == "outage", place == 0))
    return steps


def within_a_job(chance):
    """Parts that come or are lost, attempts, copies, replacements and corrupt uploads."""
    steps, runs = [], []

    def failing():
        return tuple(chance.sample(["test_cart", "test_pay"], chance.choice([0, 0, 1, 1, 2])))

    for number in range(1, chance.randint(3, 5) + 1):
        facts = {"job": chance.choice(["shop/e2e"] * 3 + ["lint"]), "run_id": str(number)} | chance.choice(_LANES)
        if runs and chance.random() < 0.25:
            facts = runs[-1] | {"attempt": runs[-1].get("attempt", 1) + 1}
        elif chance.random() < 0.3:  # it may have finished before runs that were uploaded earlier
            facts["finished_at"] = datetime.fromtimestamp(START + chance.randint(-5, 5), UTC).isoformat()
        if chance.random() < 0.1:
            facts["outcome"] = "aborted"
        runs.append(facts)
        parts = steps[-1].facts["parts"] if "attempt" in facts else chance.choice([1, 1, 2, 2, 3])
        is_partial = parts > 1 and chance.random() < (0.8 if "attempt" in facts else 0.3)
        for part in chance.sample(range(parts), parts - is_partial):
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
    sent, counts, held = {}, {}, {}
    for step in {step.key: step for step in steps}.values():
        sent.setdefault((step.facts["job"], step.facts["run_id"], step.facts.get("attempt", 1)), []).append(step)
    for run, own in sorted(sent.items()):
        earlier, earlier_parts = held.get(run[:2], ([], 0))
        parts = max(step.facts.get("parts", 0) for step in own) or earlier_parts
        left = [step for step in earlier if _name(step) not in map(_name, own)]
        left = left if len({*map(_name, [*own, *left])}) <= parts else []
        held[run[:2]] = [*own, *left], parts
        passed = [step for step in left if step.failing == () and "outcome" not in step.facts]
        failed = {step.content: len(step.failing or ()) for step in [*own, *passed]}
        counts[run] = len(failed), sum(failed.values())
    return counts


def _name(step):
    return step.key.rpartition("/")[2]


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
