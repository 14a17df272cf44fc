"""Two weeks of one team: 6 jobs, 15 pull requests, a flaky test, a registry outage and a broken main."""

import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from cisift.present.chat import plain_text
from tests.pipeline.world import START
from tests.story import logs
from tests.story.logs import E2E, JOBS, LINT, UNIT_NEW, UNIT_OLD, WEB

MONDAY = datetime.fromtimestamp(START, UTC)
END = MONDAY + timedelta(days=14)

_AUTHORS = ("ana", "bo", "chidi", "dev", "eli")
_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")

_OUTAGE = dict.fromkeys(JOBS, logs.OUTAGE)
_NO_COLUMN = dict.fromkeys((UNIT_OLD, UNIT_NEW), logs.MISSING_COLUMN)
_FLAKE = {E2E: logs.SLOW_QUEUE}
_RERUN = "the failed jobs are run again, on the same commit"

# Week and time, the pull request or else main, and what goes wrong in which job.
PLOT = (
    ("1 Mon 09:00", None, {}),
    ("1 Mon 11:00", 101, {}),
    ("1 Mon 14:00", 102, {LINT: logs.WRONG_TYPE}),
    ("1 Mon 14:40", 102, {}),
    ("1 Tue 09:30", None, {}),
    ("1 Tue 11:00", 103, _FLAKE),
    ("1 Tue 11:30", 103, _RERUN),
    ("1 Wed 10:00", 104, dict.fromkeys((UNIT_OLD, UNIT_NEW), logs.WRONG_TOTAL)),
    ("1 Wed 11:15", 104, {}),
    ("1 Wed 16:00", None, _FLAKE),
    ("1 Wed 16:30", None, _RERUN),
    ("1 Thu 10:00", 105, {}),
    ("1 Thu 13:00", None, _NO_COLUMN),
    ("1 Thu 13:30", 106, _NO_COLUMN),
    ("1 Thu 14:45", 107, _NO_COLUMN | {WEB: logs.MISSING_PROPERTY}),
    ("1 Thu 16:10", None, {}),
    ("1 Fri 09:00", 107, {}),
    ("1 Fri 15:00", 108, _FLAKE),
    ("2 Mon 10:00", 109, {}),
    ("2 Tue 09:00", 110, _OUTAGE),
    ("2 Tue 09:10", None, _OUTAGE),
    ("2 Tue 09:20", 111, _OUTAGE),
    ("2 Tue 09:35", 112, _OUTAGE),
    ("2 Tue 10:05", None, _RERUN),
    ("2 Tue 10:30", 110, _RERUN),
    ("2 Wed 11:00", 113, {E2E: logs.RENAMED_METHOD}),
    ("2 Wed 13:00", 113, {}),
    ("2 Thu 09:30", None, _FLAKE),
    ("2 Thu 15:00", 114, {}),
    ("2 Fri 10:00", 115, {}),
    ("2 Fri 14:00", None, {}),
)


@dataclass(frozen=True)
class Upload:
    at: datetime
    key: str
    content: bytes


def uploads(seed=1):
    """In the order in which the jobs finish. The seed picks commits, authors and how long each job takes."""
    chance = random.Random(seed)
    found, latest = [], {}
    for number, (when, pull_request, troubles) in enumerate(PLOT, 8801):
        if troubles is _RERUN:
            earlier, jobs = latest[pull_request]
            facts, troubles = earlier | {"attempt": earlier["attempt"] + 1}, {}
        else:
            facts, jobs = _push(chance, number, pull_request), JOBS
        latest[pull_request] = facts, [job for job in jobs if job in troubles]
        found += [_run(chance, job, troubles.get(job), facts, _moment(when)) for job in jobs]
    return sorted(found, key=lambda upload: upload.at)


def play(world, seed=1):
    """Sends the two weeks through the handlers."""
    for upload in uploads(seed):
        world.wait(upload.at.timestamp() - world.now)
        world.run(upload.key, upload.content)
    world.wait(END.timestamp() - world.now)
    return world.received


def transcript(messages):
    return "\n".join(
        f"---- {datetime.fromtimestamp(each.at, UTC):%a %d %b %H:%M}\n{plain_text('slack', each.body)}\n"
        for each in messages
    )


def _push(chance, number, pull_request):
    return {
        "run_id": str(number),
        "attempt": 1,
        "branch": f"topic-{pull_request}" if pull_request else "main",
        "pull_request": pull_request and str(pull_request),
        "commit": chance.randbytes(20).hex(),
        "author": _AUTHORS[pull_request % len(_AUTHORS)] if pull_request else chance.choice(_AUTHORS),
        "url": f"https://github.com/example/shop/actions/runs/{number}",
    }


def _run(chance, job, trouble, facts, started):
    minutes = 1 if trouble is logs.OUTAGE else job.minutes
    finished = started + timedelta(seconds=round(60 * minutes * chance.uniform(0.8, 1.2)))
    facts = facts | {
        "job": job.name,
        "outcome": "failed" if trouble else "passed",
        "started_at": started.isoformat(),
        "finished_at": finished.isoformat(),
    }
    key = f"{job.name}/{facts['run_id']}/{facts['attempt']}-logs.tar"
    return Upload(finished, key, logs.archive(job, trouble, facts, started))


def _moment(when):
    week, day, time = when.split()
    hours, minutes = map(int, time.split(":"))
    return MONDAY + timedelta(weeks=int(week) - 1, days=_DAYS.index(day), hours=hours, minutes=minutes)
