"""Each rule of when to post, on sequences of runs. "-" stands for silence."""

from dataclasses import replace

import pytest

from cisift.judge.announce import Announced, decide, is_overtaken
from cisift.judge.report import build_report, lane, merge, summarize
from cisift.model.codec import from_json, to_json
from cisift.model.history import History, Mute
from cisift.model.result import Result
from cisift.model.run import RunFacts
from tests.judge.report.builders import (
    CONFIG,
    aborted,
    error,
    failed,
    failed_test,
    flaky_test,
    moment,
    numbered,
    passed,
    result,
    summaries,
)

A, B = failed_test("test_a"), failed_test("test_b")
E, F = error("cache miss"), error("disk full")
MUTED_TEST, MUTED_ERROR = failed_test("test_muted"), error("muted")
MUTES = [Mute(each.fingerprint, "known", "2099-01-01T00:00:00Z") for each in (MUTED_TEST, MUTED_ERROR)]
NO_TYPE = "$ make\nsrc/cart.c:10:3: error: unknown type name 'price_t'\n"
NO_MODULE = "$ python app.py\nModuleNotFoundError: No module named 'tax'\n"


def unreadable(**facts):
    return Result(digest="empty", facts=RunFacts(**facts))


def occasions(uploads, notify="changes", unheard=()):
    """Plays the pipeline's part for one route. A run's id is its time. `unheard` runs are stored but not decided."""
    archives, runs, announced, said = {}, {}, {}, []
    for upload in numbered(uploads):
        key = upload.facts.run_id, upload.facts.attempt
        archives.setdefault(key, []).append(upload)
        at = moment(int(key[0]))
        report = build_report(merge(archives[key], CONFIG), History(list(runs.values()), MUTES), CONFIG, at=at)
        runs[key] = summarize(merge(archives[key], CONFIG), CONFIG, at=at)
        where = lane(report.run, CONFIG)
        overtaken = key[0] in unheard or is_overtaken(report.run, at, runs.values(), CONFIG)
        decision = decide(report, announced.get(where), notify=notify, first_ever=not announced, overtaken=overtaken)
        if decision.announced:
            announced[where] = from_json(Announced, to_json(decision.announced))
        again = decide(report, announced.get(where), notify=notify, first_ever=not announced, overtaken=overtaken)
        assert not again.post, "a repeated event must not post again"
        said.append(decision.occasion if decision.post else "-")
    return " ".join(said)


def on_pull_request(*runs, number="5"):
    return [replace(run, facts=replace(run.facts, pull_request=number)) for run in runs]


CHANGES = {
    "the first run ever, and no further pass": ([passed(), passed(), passed(E)], "first - -"),
    "the first run of the job, not of each branch": ([passed(), passed(branch="dev")], "first -"),
    "the first run even if aborted": ([aborted()], "first"),
    "a failure once": ([passed(), failed(A), failed(A)], "first failure -"),
    "a failure with no cause once": ([passed(), failed(), failed()], "first failure -"),
    "a failure on each branch": ([failed(A), failed(A, branch="dev")], "failure failure"),
    "the announced cause is gone": ([failed(A), failed(B), failed(A)], "failure changed changed"),
    "gone, with nothing in its place": ([failed(A), failed()], "failure changed"),
    "gone, and the second one stays": ([failed(A, B), failed(B)], "failure changed"),
    "the second one is gone": ([failed(A, B), failed(A)], "failure -"),
    "a new failed test": ([failed(A), failed(A, B)], "failure changed"),
    "a new build cause": (
        [failed(E), failed(E, console=NO_TYPE), failed(console=NO_MODULE)],
        "failure changed changed",
    ),
    "a new error is no other cause": ([failed(A), failed(A, E)], "failure -"),
    "a change of rank among tests": ([failed(A, B), failed(B, A)], "failure -"),
    "a change of rank among errors": ([failed(E), failed(E, F)], "failure -"),
    "the announced error is gone": ([failed(E), failed(F)], "failure changed"),
    "an old error starts no streak": (
        [result(E), result(E), failed(E), failed(E), failed(E)],
        "new_finding - failure - reminder",
    ),
    "the first pass after a failure": ([failed(A), passed(), passed(), failed(A)], "failure fixed - failure"),
    "an aborted run neither posts nor ends a failure": (
        [failed(A), aborted(B), failed(A), passed()],
        "failure - - fixed",
    ),
    "nor does an unknown outcome end it": ([failed(A), result(E), failed(A), passed()], "failure new_finding - fixed"),
    "a pull request's pass is silent, but ends its failure": (
        on_pull_request(failed(A), passed(), failed(A)),
        "failure - failure",
    ),
    "an unknown outcome with a new finding": ([passed(E), result(E), result(E, F), result(F)], "first - new_finding -"),
    "without a baseline too": ([result(), result(E), result(E)], "first new_finding -"),
    "but not a folded one": ([passed(), result(MUTED_ERROR, error("x", fold_reason="routine"))], "first -"),
    "an upload that could not be read": ([passed(), unreadable(), unreadable()], "first unreadable unreadable"),
    "an unreadable archive of a silent run": ([passed(), passed(), unreadable(run_id="2")], "first - unreadable"),
    "no overtaken run": ([passed(run_id="9"), failed(A, run_id="8")], "first -"),
    "no overtaken pass": ([failed(A, run_id="9"), passed(run_id="8"), passed(run_id="10")], "failure - fixed"),
    "an aborted run hides no failure": ([passed(), aborted(run_id="9"), failed(A, run_id="8")], "first - failure"),
    "only muted": ([passed(), failed(MUTED_TEST), failed(MUTED_ERROR), passed()], "first - - -"),
    "muted and a failed test": ([passed(), failed(MUTED_TEST, A)], "first failure"),
    "muted and a new error": ([passed(), failed(MUTED_TEST, E)], "first failure"),
    "muted and a known error": ([passed(E), passed(), passed(), failed(MUTED_TEST, E)], "first - - -"),
    "a muted error explains no other": ([passed(E), passed(), passed(), failed(MUTED_ERROR, E)], "first - - failure"),
    "only flaky on this commit": ([passed(commit="a"), failed(A, commit="a")], "first -"),
    "flaky and a failed test": ([passed(flaky_test("test_a")), failed(A, B)], "first failure"),
    "a known-flaky test, until it keeps failing": (
        [passed(flaky_test("test_a")), *[failed(A)] * 3],
        "first - - failure",
    ),
    "a flaky test adds nothing to a failure": (
        [passed(flaky_test("test_b")), failed(A), failed(A, B)],
        "first failure -",
    ),
    "a later archive with no news": ([failed(A), passed(E, run_id="1"), failed(A, run_id="1")], "failure - -"),
    "a later archive changes the verdict": ([passed(), failed(A, run_id="1"), passed()], "first update fixed"),
    "a later archive changes the cause": ([failed(A), failed(B, run_id="1"), failed(A, B)], "failure update -"),
    "a later archive brings the cause": ([failed(), result(E, run_id="1")], "failure update"),
    "a later archive brings the outcome": ([result(E), passed(run_id="1")], "new_finding update"),
    "a later archive fails a silent run": ([passed(), passed(), failed(A, run_id="2")], "first - failure"),
    "a pass waits for its parts": ([failed(A), passed(E, parts=2), passed(run_id="2")], "failure - fixed"),
    "a failure does not": ([passed(), failed(A, parts=2)], "first failure"),
    "a new attempt is its own run": ([failed(A), passed(run_id="1", attempt=2)], "failure fixed"),
}


@pytest.mark.parametrize(("uploads", "expected"), CHANGES.values(), ids=CHANGES)
def test_changes(uploads, expected):
    assert occasions(uploads) == expected


@pytest.mark.parametrize("run", [failed(A), failed(E), failed(console=NO_TYPE), failed()], ids=range(4))
def test_reminders_come_at_3_10_and_25_runs_in_a_row(run):
    said = occasions([run] * 55).split()
    assert {number: word for number, word in enumerate(said, 1) if word != "-"} == {
        1: "failure",
        3: "reminder",
        10: "reminder",
        25: "reminder",
    }


@pytest.mark.parametrize(
    ("uploads", "unheard", "expected"),
    [
        ([passed(), failed(A), failed(A)], "2", "first - failure"),
        ([failed(A)] * 5, "3", "failure - - reminder -"),
        ([*[failed(A)] * 3, passed(), *[failed(A)] * 3], "4", "failure - reminder - - - reminder"),
    ],
    ids=["two quick failures", "a missed reminder", "a streak that began anew"],
)
def test_a_run_that_was_overtaken_before_its_post_silences_nothing(uploads, unheard, expected):
    assert occasions(uploads, unheard=[unheard]) == expected


ALWAYS = {
    "every run": ([passed(), passed(), aborted(), failed(A), failed(A)], "first always always failure always"),
    "once per run": ([passed(), passed(E, run_id="1"), passed(), passed(F, run_id="1")], "first - always -"),
    "once for all its parts": ([passed(parts=2), passed(run_id="1")], "- first"),
    "again if the verdict changes": ([passed(), failed(A, run_id="1")], "first update"),
    "a late run, which ends nothing": (
        [failed(A, run_id="9"), passed(run_id="8"), passed(run_id="10")],
        "failure always fixed",
    ),
}


@pytest.mark.parametrize(("uploads", "expected"), ALWAYS.values(), ids=ALWAYS)
def test_always(uploads, expected):
    assert occasions(uploads, "always") == expected


def test_only_a_newer_run_of_the_same_branch_overtakes():
    old, other_branch, new = summaries(failed(A), passed(branch="dev"), passed())
    assert not is_overtaken(old.run, old.at, [old, other_branch], CONFIG)
    assert not is_overtaken(new.run, new.at, [old, new], CONFIG)
    assert is_overtaken(old.run, old.at, [new], CONFIG)
