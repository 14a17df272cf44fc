from dataclasses import replace

import pytest

from cisift.judge.report import merge
from cisift.model.result import Result, TestCounts
from tests.judge.report.builders import CONFIG, aborted, alone, failed, passed, result


def green_tests(**facts):
    return passed(outcome_source="tests", tests=TestCounts(passed=5), tests_source="junit", **facts)


def verdict(*archives, **options):
    run = alone(*archives, **options).run
    return run.outcome, run.outcome_reason


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (replace(result(), doubts=["junit.xml is empty"]), "junit.xml is empty"),
        (result(complete=False), "service.log was not read in full"),
        (result(console="$ make\ncart.c:31:9: error: 'total' undeclared\n"), "build.log has an error at line 2"),
    ],
)
def test_a_doubt_in_any_archive_takes_back_a_pass_of_tests_but_not_a_stated_one(other, reason):
    assert verdict(green_tests()) == ("passed", None)
    outcome, said = verdict(green_tests(), other)
    assert (outcome, said[: len(reason)]) == ("unknown", reason)
    assert verdict(passed(), other) == ("passed", None)


def test_one_logs_closing_line_does_not_speak_for_a_log_that_was_not_read():
    assert verdict(passed(outcome_source="ci"), result(complete=False))[0] == "unknown"
    assert verdict(passed(outcome_source="ci", complete=False))[0] == "passed"


def test_an_unreadable_part_does_not_complete_a_pass():
    assert verdict(passed(parts=2), Result(digest="empty"))[0] == "unknown"
    assert verdict(passed(parts=3), passed()) == ("unknown", "only 2 of its 3 parts have arrived")


def test_a_time_out_fails_a_run_that_its_upload_calls_cancelled():
    hung = replace(aborted(), timed_out=True)
    assert verdict(hung) == ("failed", "it ran out of time")
    assert verdict(hung, outcome="aborted") == ("aborted", None)
    assert verdict(replace(passed(), timed_out=True)) == ("passed", None)


@pytest.mark.parametrize(("archive", "outcome"), [(passed(), "unknown"), (failed(), "failed")])
def test_archives_that_are_not_counted_never_leave_the_run_green(archive, outcome):
    merged = merge([archive], CONFIG)
    merged.note_lost_archives("past the limit")
    assert (merged.run.outcome, merged.result.coverage.complete) == (outcome, False)
