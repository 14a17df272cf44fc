from dataclasses import replace

import pytest

from cisift.judge.report import build_report, merge
from cisift.match.masks import fingerprint
from cisift.model.history import History, Mute
from cisift.model.report import RunMark
from tests.judge.report.builders import CONFIG, aborted, error, failed, failed_test, judge, moment, passed, summaries

COMPILE_ERROR = "$ make\ncart.c:31:9: error: 'total' undeclared\nmake: *** [cart.o] Error 1\n"
OUTAGE = "$ npm ci\nnpm ERR! network request to https://registry.example.com/a failed, reason: getaddrinfo EAI_AGAIN\n"


def failure(test, message, **fields):
    candidate = failed_test(test, message=message, cause=fingerprint("cause", message), subjects=[test], **fields)
    return replace(candidate, title=f"{test}: {message}")


TIMEOUT = failure("test_queue", "TimeoutError: no answer in 5 s")
RETRIED = replace(TIMEOUT, flaky=True)
BUG = failure("test_queue", "AttributeError: Queue has no attribute drain")
OTHER = failure("test_tax", "expected 20, got 19")


def blames(report):
    return report.blame, [finding.blame for finding in report.findings]


def mute(fingerprint):
    return Mute(fingerprint, "SHOP-1", "2027-01-01T00:00:00Z")


def test_a_new_failure_is_the_changes_only_where_there_is_a_baseline():
    assert blames(judge(passed(), failed(BUG, pull_request="7"))) == ("change", ["change"])
    assert blames(judge(failed(BUG, pull_request="7"))) == ("unknown", ["unknown"])


@pytest.mark.parametrize("ending", [passed, aborted])
def test_only_a_failed_run_has_blame(ending):
    assert blames(judge(passed(), ending(error("disk full")))) == (None, [None])


@pytest.mark.parametrize("lane", [{"pull_request": "7"}, {"branch": "dev"}, {}])
def test_what_is_broken_on_the_default_branch_says_since_when(lane):
    history = [passed(commit="a"), failed(OTHER), failed(BUG, commit="c"), aborted(), failed(BUG, commit="e")]
    report = judge(*history, failed(BUG, **lane))
    assert (report.blame, report.findings[0].broken_since) == ("default_branch", RunMark("3", "c"))
    assert report.last_pass == (None if lane else RunMark("1", "a"))


def test_what_the_default_branch_has_mended_is_not_broken_there():
    assert judge(failed(BUG), passed(), failed(BUG, pull_request="7")).blame == "change"


def test_another_cause_in_the_same_test_is_neither_inherited_nor_flaky():
    assert judge(passed(), failed(TIMEOUT), failed(BUG, pull_request="7")).blame == "change"
    report = judge(passed(RETRIED), failed(BUG, pull_request="7"))
    assert (report.blame, report.findings[0].flaky) == ("change", None)


def test_a_retry_on_the_default_branch_makes_a_flake_and_not_a_break():
    assert judge(passed(RETRIED), failed(TIMEOUT, pull_request="7")).blame == "flaky"


@pytest.mark.parametrize("lane", [{"pull_request": "7"}, {"branch": "dev"}])
def test_a_flake_proved_elsewhere_is_known_on_the_default_branch(lane):
    report = judge(passed(), failed(TIMEOUT, commit="b", **lane), passed(commit="b", **lane), failed(TIMEOUT))
    assert (report.blame, report.findings[0].flaky.reason) == ("flaky", "same_commit")


def test_a_pass_on_the_same_commit_is_flaky_and_on_another_it_is_a_fix():
    assert [each.flaky for each in judge(failed(BUG, commit="b"), passed(commit="b")).fixed] == [True]
    assert [each.flaky for each in judge(failed(BUG, commit="b"), passed(commit="c")).fixed] == [False]


def test_a_build_cause_is_blamed_as_a_test_is():
    assert judge(passed(), failed(console=OUTAGE)).blame == "infrastructure"
    assert judge(passed(), failed(console=COMPILE_ERROR)).blame == "change"
    assert judge(failed(console=COMPILE_ERROR), failed(console=COMPILE_ERROR, branch="dev")).blame == "default_branch"


def test_output_that_a_passing_default_branch_prints_too_is_not_broken_there():
    assert judge(passed(console=COMPILE_ERROR), failed(console=COMPILE_ERROR, branch="dev")).blame != "default_branch"


def test_one_new_cause_makes_the_run_the_changes():
    report = judge(passed(), failed(OTHER), failed(OTHER, BUG, pull_request="7"))
    assert blames(report) == ("change", ["change", "default_branch"])


def test_errors_take_the_blame_only_where_nothing_stopped_the_run():
    assert judge(passed(), failed(BUG), failed(BUG, error("disk full"), pull_request="7")).blame == "default_branch"
    assert judge(passed(), failed(error("disk full"))).blame == "change"


def test_a_failure_without_a_cause_is_never_excused():
    assert judge(passed(), failed()).blame == "unknown"
    assert judge(passed(), failed(RETRIED)).blame == "unknown"
    silent = "$ ./deploy.sh\nuploading\n"
    assert judge(passed(), failed(console=silent), failed(console=silent, pull_request="7")).blame == "unknown"


def test_a_run_is_muted_only_if_all_its_causes_are():
    mutes = [mute(BUG.fingerprint)]
    assert judge(passed(), failed(BUG, error("disk full")), mutes=mutes).blame == "muted"
    assert judge(passed(), failed(BUG, OTHER), mutes=mutes).blame == "change"


def test_a_mute_of_one_cause_lets_another_in_the_same_test_through():
    assert judge(passed(), failed(TIMEOUT), mutes=[mute(TIMEOUT.cause)]).blame == "muted"
    assert judge(passed(), failed(BUG), mutes=[mute(TIMEOUT.cause)]).blame == "change"


@pytest.mark.parametrize(("now", "blame"), [(TIMEOUT, "default_branch"), (BUG, "change")])
def test_a_run_stored_without_causes_is_compared_by_its_titles(now, blame):
    runs = summaries(passed(), failed(TIMEOUT))
    runs[1].occurrences[0].cause = None
    runs[1].occurrences[0].title = "test_queue: TimeoutError: no answer in <duration>"
    report = build_report(merge([failed(now, pull_request="7")], CONFIG), History(runs), CONFIG, at=moment(3))
    assert report.blame == blame


def test_what_is_still_in_the_log_is_not_fixed():
    assert judge(passed(), failed(console=COMPILE_ERROR), passed(console=COMPILE_ERROR)).fixed == []
    assert len(judge(passed(), failed(console=COMPILE_ERROR), passed()).fixed) == 1


def test_a_rerun_has_the_same_code_also_where_no_commit_is_known():
    first_try, rerun = failed(BUG, run_id="8"), passed(run_id="8", attempt=2)
    assert [each.flaky for each in judge(first_try, rerun).fixed] == [True]
    assert judge(first_try, rerun, failed(BUG)).blame == "flaky"
    assert [each.flaky for each in judge(first_try, passed()).fixed] == [False]
