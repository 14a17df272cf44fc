"""What a chat route's readers must have been told after any schedule, judged by the text that they saw."""

import re

from cisift.adapters.table import DynamoTable
from cisift.judge.report import lane
from cisift.model.config import Config
from cisift.pipeline.channel import ChannelMemory
from cisift.pipeline.documents import Documents
from cisift.pipeline.outbox import OutboxState
from cisift.pipeline.storage import channel_item

_CAUSES = ("test_cart", "test_pay", "503 Service Unavailable")


def lacking_parts(runs):
    """Of a job's runs, newest first, those that wait for a part and that no later verdict has made moot."""
    decided = set()
    for run in (each.run for each in runs):
        if run.outcome in ("passed", "failed"):
            decided.add(lane(run, Config()))
        elif run.outcome == "unknown" and run.archives < (run.parts or 0) and lane(run, Config()) not in decided:
            yield run


def check(world, texts, is_rewritten):
    assert sum("first message" in text for text in texts) <= 1, "the route was greeted twice"
    channel = Documents(DynamoTable(world.dynamodb, "table")).read(channel_item("chat"), OutboxState[ChannelMemory])
    if memory := channel.value and channel.value.told.announced:
        assert all(story.spread != "due" for story in memory.stories.open), "a spread went untold"
    newest = {}
    for job in world.history.jobs():
        runs = world.history.runs(job)
        for run in (each.run for each in reversed(runs) if each.run.outcome in ("passed", "failed")):
            newest[job, run.pull_request] = run
        for run in lacking_parts(runs):
            assert any(f" {job} #{run.id} " in _heading(text) for text in texts), "a lost part went untold in chat"
    for run in newest.values():
        if run.outcome == "failed":
            _check_failure(world.report(run.job, run.id, run.attempt), texts, may_be_over=is_rewritten)
    if not is_rewritten and all(run.outcome == "passed" for run in newest.values() if not run.pull_request):
        _check_recovery([run.job for run in newest.values() if not run.pull_request], texts)
    for cause in _CAUSES:
        story = "".join(_event(text) for text in texts if cause in text)
        assert "SS" not in story.replace("F", ""), f"the spread of {cause} was posted twice"


def check_every_failure(world):
    """For schedules in which no run is overtaken."""
    texts = [each.text for each in world.received if each.route == "chat"]
    for run in (each.run for job in world.history.jobs() for each in world.history.runs(job)):
        if run.outcome == "failed":
            _check_failure(world.report(run.job, run.id, run.attempt), texts, may_be_over=True)


def _check_failure(report, texts, may_be_over):
    run = report.run
    own = [f for f in report.findings if not (run.pull_request and f.blame == "default_branch")]
    for cause in (cause for cause in _CAUSES if any(cause in finding.title for finding in own)):
        about = [text for text in texts if cause in text]
        assert "F" in map(_event, about), f"{cause} in {run.job} #{run.id} went unannounced in chat"
        if not (run.pull_request or may_be_over):
            is_over = re.search(f"^OVER .*{cause}", about[-1], re.MULTILINE)
            assert not is_over, f"chat says that {cause} is over, but {run.job} #{run.id} has it"


def _check_recovery(green_jobs, texts):
    for job in green_jobs:
        verdicts = [_event(text) for text in texts if _is_about_main_of(job, text)]
        assert verdicts[-1:] != ["F"], f"chat left {job} red"


def _is_about_main_of(job, text):
    if "All clear" in _heading(text):
        return job in re.search("^Green again: .*", text, re.MULTILINE)[0]
    return f" {job} #" in _heading(text) and "pull request 7" not in text.split("\n")[1] and _event(text) != ""


def _event(text):
    """F for a failure, S for a spread, P for a pass, and nothing for a message without a verdict."""
    return "S" if "has spread" in _heading(text) else {"❌": "F", "✅": "P"}.get(text[0], "")


def _heading(text):
    return text.partition("\n")[0]
