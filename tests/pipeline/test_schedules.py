"""Counted once, never lost: a sample of the fault schedules, and proof that they catch the usual shortcuts."""

import json
from contextlib import suppress
from dataclasses import replace

import pytest
from botocore.exceptions import ClientError

from cisift.adapters.objects import S3Objects
from cisift.adapters.table import DynamoTable
from cisift.judge.report import lane
from cisift.pipeline import clock
from cisift.pipeline.aggregate import Aggregator
from cisift.pipeline.archive_index import ArchiveIndex
from cisift.pipeline.channel import Channel
from cisift.pipeline.history import HistoryStore
from cisift.pipeline.outbox import Outbox, Told
from cisift.pipeline.parse import Parser
from cisift.pipeline.pointers import RunRef
from cisift.pipeline.ports import Key, NotYet
from cisift.pipeline.post import Poster
from cisift.present.chat import RetryLater
from tests.pipeline import schedules
from tests.pipeline.scenarios import across_jobs, in_parts, kind_of, within_a_job
from tests.pipeline.world import AGGREGATE, PARSE, POST


@pytest.mark.parametrize("seed", range(0, 90, 5))
def test_faults_change_no_fact_and_silence_no_failure(seed):
    schedules.check_schedule(seed)


def test_a_seed_gives_one_schedule():
    injected = schedules.check_schedule(2)
    assert injected.total() > 0
    assert injected == schedules.check_schedule(2)


def counter_guarded_by_the_last_id(patch):
    enter, runs = ArchiveIndex.enter, HistoryStore.runs

    def count_and_enter(self, run, upload, archive):
        def counted(known):
            last, count = known or ("", 0)
            return upload, count + (last != upload)

        self._documents.update(Key("count", repr(run)), tuple[str, int], counted)
        return enter(self, run, upload, archive)

    def runs_with_the_counter(self, job):
        for summary in (found := runs(self, job)):
            key = Key("count", repr(RunRef(job, summary.run.id, summary.run.attempt)))
            summary.run = replace(summary.run, archives=self._documents.read(key, tuple[str, int]).value[1])
        return found

    patch.setattr(ArchiveIndex, "enter", count_and_enter)
    patch.setattr(HistoryStore, "runs", runs_with_the_counter)


def marker_before_the_rows(patch):
    publish = Aggregator._publish

    def commit_and_publish(self, results, summary, stored_config, revision):
        read = self.history.read(RunRef(summary.run.job, summary.run.id, summary.run.attempt))
        self.history.commit(read, revision, summary, lane(summary.run, stored_config.config))
        publish(self, results, summary, stored_config, revision)

    patch.setattr(Aggregator, "_publish", commit_and_publish)


def sent_marked_before_the_post(patch):
    def mark_and_post(self, leased, _told, frozen, body):
        self.after_post()
        self._mark_sent(leased, frozen, Told(frozen.announces, clock.now()))
        try:
            self._hand_over(frozen, body)
        except RetryLater:
            raise NotYet("the webhook is unavailable") from None

    patch.setattr(Outbox, "_post", mark_and_post)


def early_return_when_the_result_exists(patch):
    result_key, parse = Parser._result_key, Parser._parse

    def key_unless_it_exists(self, *arguments):
        if self.objects.read(key := result_key(self, *arguments)):
            raise FileExistsError
        return key

    def parse_once(self, *arguments):
        with suppress(FileExistsError):
            return parse(self, *arguments)

    patch.setattr(Parser, "_result_key", key_unless_it_exists)
    patch.setattr(Parser, "_parse", parse_once)


def early_return_when_the_run_is_committed(patch):
    settle = Aggregator._settle

    def settle_once(self, run, archives, *arguments):
        known = self.history.read(run).value
        if known and known.revision >= archives.revision:
            return replace(known, summary=None, verdict_lanes=())  # so that no pointer is sent
        return settle(self, run, archives, *arguments)

    patch.setattr(Aggregator, "_settle", settle_once)


def unconditional_writes_to_the_table(patch):
    patch.setattr(DynamoTable, "swap", lambda self, item, _version: self.put(item))


def unconditional_writes_of_the_report(patch):
    def overwrite(self, key, data, _content_type, _revision):
        self._client.put_object(Bucket=self._bucket, Key=key, Body=data)

    patch.setattr(S3Objects, "publish", overwrite)


def later_attempts_left_as_they_are(patch):
    enter = ArchiveIndex.enter
    patch.setattr(ArchiveIndex, "enter", lambda self, run, *rest: {run: enter(self, run, *rest)[run]})


def countdown_given_up_after_a_fault(patch):
    handle = Poster.handle

    def try_once(self, message):
        try:
            handle(self, message)
        except (ClientError, NotYet):
            if not json.loads(message)["countdown"]:
                raise

    patch.setattr(Poster, "handle", try_once)


def relayed_messages_given_up_after_a_fault(patch):
    relay = Channel.relay

    def try_once(self, body, message_id):
        with suppress(ClientError, NotYet):
            return relay(self, body, message_id)
        return True

    patch.setattr(Channel, "relay", try_once)


# Each with the kind of scenario and the function to aim at that show it soonest, and the seed to start the search at.
SHORTCUTS = {
    counter_guarded_by_the_last_id: (within_a_job, AGGREGATE, 15),
    marker_before_the_rows: (within_a_job, AGGREGATE, 0),
    sent_marked_before_the_post: (within_a_job, POST, 0),
    early_return_when_the_result_exists: (within_a_job, PARSE, 0),
    early_return_when_the_run_is_committed: (across_jobs, AGGREGATE, 5),
    unconditional_writes_to_the_table: (in_parts, AGGREGATE, 10),
    unconditional_writes_of_the_report: (in_parts, AGGREGATE, 13),
    later_attempts_left_as_they_are: (in_parts, PARSE, 12),
    countdown_given_up_after_a_fault: (in_parts, POST, 28),
    relayed_messages_given_up_after_a_fault: (across_jobs, POST, 54),
}


@pytest.mark.parametrize("shortcut", SHORTCUTS)
def test_the_schedules_catch_a_shortcut_that_works_without_faults(shortcut, monkeypatch):
    kind, aim, first = SHORTCUTS[shortcut]
    seeds = [seed for seed in range(first, 300) if kind_of(seed // schedules.SCHEDULES_PER_SCENARIO) is kind]
    schedules.clean_facts.cache_clear()
    shortcut(monkeypatch)
    try:
        assert any(_only_faults_break(seed, aim) for seed in seeds)
    finally:
        schedules.clean_facts.cache_clear()


def _only_faults_break(seed, aim):
    try:
        schedules.clean_facts(seed // schedules.SCHEDULES_PER_SCENARIO)
    except AssertionError:
        return False
    try:
        schedules.check_schedule(seed, aim)
    except AssertionError as error:
        print(f"seed {seed}: {str(error)[:100]}")
        return True
    return False
