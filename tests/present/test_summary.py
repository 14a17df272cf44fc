"""The wording: what is said, and that nothing is claimed beyond the report."""

import pytest

from cisift.model.report import Elsewhere, Fixed, Flakiness, Seen, Tie
from cisift.model.result import MemberCoverage, Period, TestCounts
from cisift.present.summary import Link, summarize_report
from cisift.present.summary.links import safe_url
from cisift.present.summary.plain import duration, inert
from cisift.present.summary.quote import key_line, quote
from cisift.present.summary.stitch import stitched
from tests.present.reports import evidence, finding, report, typical


def item_of(one, *others, **run):
    return summarize_report(report(one, *others, **run)).items[0]


def hits(subjects):
    return [Period(0, 0, subject) for subject in subjects]


def test_a_typical_failure_has_verdict_causes_and_what_was_read():
    summary = summarize_report(typical(), report_url="https://reports.example.com/8841.html")
    test, stall, error = summary.items
    assert (summary.headline, summary.facts) == ("shop/e2e #8841 failed", ["main", "3f2a91c", "2 of 214 tests failed"])
    assert summary.notes == []
    assert (test.label, test.fingerprint) == ("NEW", "v1-5be0c1a7")
    assert test.quote[-1] == "E   AssertionError: expected 200, got 503"
    assert (stall.quote, stall.notes) == ([], ["Logged while test_refund_is_booked ran"])
    assert stall.facts[:2] == ["2 waits", "the longest 2 m 51 s from 14:21:20 UTC"]
    assert error.label == "3 runs in a row"
    assert error.notes == ["Since run 8839 (a1b2c3d); the last pass before it was run 8838"]
    assert error.facts == [
        "110 incidents on 4 objects (most on shop/cart-a), 1 not seen to recover",
        "14:16:40 to 14:27:43 UTC",
        "pods/orders.log:5788",
        "owner: platform",
    ]
    assert error.link == Link("Known issue", "https://tickets.example.com/PLAT-12")
    assert summary.footer == [
        "Folded: 214 incidents that passing runs have too",
        "Read 2 of 2 files (1 more skipped), 15,875 records, 434 errors",
    ]
    assert [link.label for link in summary.links] == ["Full report", "CI run"]


def test_five_findings_are_shown_and_the_rest_are_counted():
    summary = summarize_report(report(*(finding(n, "test") for n in range(7)), finding(7), finding(8, folded=True)))
    assert len(summary.items) == 5
    assert summary.footer[0] == "3 more findings: 2 tests, 1 error"


@pytest.mark.parametrize(
    ("run", "occasion", "headline"),
    [
        ({"outcome": "passed"}, None, "shop/e2e #8841 passed"),
        ({"outcome": "passed"}, "fixed", "shop/e2e #8841 passed again"),
        ({"outcome": "passed", "outcome_source": "tests"}, "fixed", "shop/e2e #8841 tests passed"),
        ({"outcome": "aborted"}, None, "shop/e2e #8841 was aborted"),
        ({"outcome": "unknown"}, None, "shop/e2e #8841 outcome unknown"),
        ({"outcome": "unknown", "members": []}, "unreadable", "shop/e2e #8841 could not be read"),
        ({"attempt": 2}, "reminder", "shop/e2e #8841 (attempt 2) failed again"),
        ({}, "changed", "shop/e2e #8841 failed with another cause"),
        ({"job": "default", "id": "0a1b2c3d4e5f6071"}, None, "Run failed"),
        ({"id": "0a1b2c3d4e5f6071"}, None, "shop/e2e #0a1b2c3d failed"),
        ({"id": "1858293847561029384"}, None, "shop/e2e #1858293847561029384 failed"),
    ],
)
def test_headline(run, occasion, headline):
    assert summarize_report(report(**run), occasion=occasion).headline == headline


CUT = MemberCoverage("build.log", 40, note="cut short", complete=False)
BINARY = MemberCoverage("core.bin", note="binary", read=False)
RETRIED = Flakiness("retry", 1, 1)


@pytest.mark.parametrize(
    ("made", "said"),
    [
        (report(finding(1), outcome="unknown"), "Nothing in the upload says how the run ended."),
        (report(finding(1), outcome="unknown", parts=3, archives=2), "1 of the run's 3 parts has not arrived so far."),
        (report(outcome="unknown", members=[]), "Nothing could be read: the upload is empty."),
        (report(members=[BINARY]), "Nothing could be read: core.bin (binary)."),
        (report(), "No cause found in the logs that were read."),
        (report(finding(1)), "No cause found for certain"),
        (report(finding(1, "test", flaky=RETRIED)), "No cause found for certain"),
        (report(finding(1, "test", folded=True, folded_by="mute")), "Every cause found is muted."),
        (report(outcome="passed", members=[CUT]), "The read is incomplete: build.log (cut short)."),
        (report(outcome="passed", members=[CUT] * 9), "and 7 more files."),
        (report(outcome="passed", fixed=[Fixed("v1-1", "test", "test_refund")]), "Fixed: test_refund"),
    ],
)
def test_what_limits_the_verdict_is_said_plainly(made, said):
    (note,) = summarize_report(made).notes
    assert said in note


@pytest.mark.parametrize("cause", [finding(1, "build"), finding(1, "test"), finding(1, crash=True)])
def test_a_failure_with_a_cause_has_no_caveat(cause):
    assert summarize_report(report(cause)).notes == []


def test_a_warning_is_passed_on_even_if_nothing_was_read():
    empty = report(members=[])
    empty.warnings = ["The stored configuration is broken."]
    assert summarize_report(empty).notes[-1] == "The stored configuration is broken."


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({}, "1 incident"),
        ({"subjects": ["shop/a"]}, "1 incident on shop/a, later seen working"),
        ({"subjects": ["shop/a"], "unrecovered": ["shop/a"]}, "1 incident on shop/a, not seen to recover"),
        ({"subjects": ["a", "b"], "crash": True, "periods": hits("aab")}, "1 incident on 2 objects (most on a)"),
        ({"subjects": ["a", "b"], "crash": True, "periods": hits("abab")}, "1 incident on 2 objects"),
        ({"subjects": ["shop/a"], "crash": True}, "1 incident on shop/a"),
        ({"subjects": ["shop/a"], "subject_count": 80}, "1 incident on 80 objects, all later seen working"),
    ],
)
def test_recovery_is_claimed_only_of_objects_that_were_followed(fields, said):
    assert item_of(finding(1, **fields)).facts[0] == said


def test_a_lost_file_counts_against_the_read_and_a_skipped_one_does_not():
    lost = MemberCoverage("locked.log", note="encrypted", complete=False, read=False)
    footer = summarize_report(report(members=[CUT, lost, BINARY])).footer
    assert footer == ["Read 1 of 2 files (1 in part, 1 more skipped), 40 records"]


@pytest.mark.parametrize(
    ("tests", "said"),
    [
        (TestCounts(8, 1, 3, 1), "1 of 10 tests failed, 1 flaky"),
        (TestCounts(failed=2), "2 tests failed"),
        (TestCounts(1), "1 test passed"),
        (TestCounts(skipped=4), "4 tests skipped, none ran"),
    ],
)
def test_test_counts(tests, said):
    assert summarize_report(report(tests=tests)).facts == [said]


@pytest.mark.parametrize(
    ("fields", "label", "notes"),
    [
        ({}, "TEST", []),
        ({"infrastructure": True}, "TEST", ["Looks like the infrastructure, not the code"]),
        ({"flaky": Flakiness("retry", 3, 20)}, "FLAKY", ["Passed on retry; flaked in 3 of the last 20 runs"]),
        ({"flaky": Flakiness("same_commit", 1, 1)}, "FLAKY", ["Another run of the same commit passed"]),
        (
            {"flaky": Flakiness("retry", 3, 20, in_this_run=False)},
            "FLAKY",
            ["Failed this time, but flaked in 3 of the last 20 runs"],
        ),
        (
            {"status": "recurring", "elsewhere": Elsewhere(True, ["7"], 4, 10)},
            "RECURRING",
            ["Also seen on the default branch (4 of its last 10 runs) and on pull request 7"],
        ),
        (
            {"status": "new", "elsewhere": Elsewhere(False, [], 0, 10)},
            "NEW",
            ["Only on this pull request: not in the last 10 runs of the default branch"],
        ),
        ({"elsewhere": Elsewhere(False)}, "TEST", []),
        ({"status": "regressed", "seen": Seen(2, 9, "31")}, "REGRESSED", ["Back after a pass; first seen in run 31"]),
        ({"status": "recurring", "seen": Seen(4, 9, "31")}, "RECURRING", ["In 4 of the last 9 runs, first in run 31"]),
        ({"status": "usual", "seen": Seen(9, 9, "31", streak=9)}, "USUAL", ["Passing runs have it too"]),
        (
            {"status": "new", "seen": Seen(1, 9, "8841", last_passing_run="8840", last_passing_commit="abc1234")},
            "NEW",
            ["The last pass was run 8840 (abc1234)"],
        ),
    ],
)
def test_what_history_says(fields, label, notes):
    item = item_of(finding(1, "test", **fields))
    assert (item.label, item.notes) == (label, notes)


@pytest.mark.parametrize(
    ("basis", "on_the_error", "on_the_test"),
    [
        ("object", "Names shop/cart, as does test_pay", "Also names shop/cart: cause number 9"),
        ("time", "Logged while test_pay ran", "While it ran: cause number 9"),
    ],
)
def test_a_tie_is_told_once_on_whichever_side_is_shown(basis, on_the_error, on_the_test):
    test, error = finding(1, "test", subjects=["t.py::test_pay"]), finding(9)
    test.ties, error.ties = [Tie(error.fingerprint, basis, "shop/cart")], [Tie(test.fingerprint, basis, "shop/cart")]
    assert [item.notes for item in summarize_report(report(test, error)).items] == [[], [on_the_error]]
    assert summarize_report(report(test, error)).items[1].quote == (["line of cause 9"] if basis == "object" else [])
    assert item_of(test, *(finding(n, "test") for n in range(2, 6)), error).notes == [on_the_test]


def test_a_rewritten_object_is_no_wait_and_its_tie_names_no_test():
    rewritten, wait = finding(1, "stall", writers=["a", "b"], incidents=3), finding(2, "stall")
    rewritten.ties = [Tie(wait.fingerprint, "rewrites", "shop/gate")]
    wait.ties = [Tie(rewritten.fingerprint, "rewrites", "shop/gate")]
    assert [(item.facts[0], item.notes) for item in summarize_report(report(rewritten, wait)).items] == [
        ("3 episodes", []),
        ("1 wait", ["Meanwhile shop/gate was being rewritten in turn"]),
    ]


def test_the_quote_prefers_the_gist():
    assert quote(finding(1, evidence=[evidence('{"msg":"disk full"}', gist="disk full")]), 6) == ["disk full"]


def test_with_room_a_build_is_quoted_as_logged_and_goes_on_to_its_next_piece():
    cause = finding(
        1,
        "build",
        evidence=[evidence("cc a.c\na.c: no b.h", gist="a.c: no b.h"), evidence("x", line=90, gist="=" * 90)],
    )
    assert quote(cause, 6) == ["a.c: no b.h"]
    assert quote(cause, 10) == ["cc a.c", "a.c: no b.h", "…", "=" * 30]


def test_a_block_that_lacks_its_gist_is_quoted_by_the_gist():
    assert quote(finding(1, "test", evidence=[evidence("def test():", gist="E  boom")]), 10) == ["E  boom"]


def test_neighbouring_pieces_become_one_passage_in_the_place_of_the_best():
    best, far = evidence("d", line=4, gist="d", after="e"), evidence("z", line=40)
    pieces = [best, far, evidence("a\nb", line=1, after="c\nd"), evidence("e", "other.log", line=5)]
    passage, *rest = stitched(pieces)
    assert (passage.first_line, passage.last_line, passage.text, passage.gist) == (1, 4, "a\nb\nc\nd", "d")
    assert rest == [far, pieces[3]]


def test_records_on_one_line_are_not_joined():
    pieces = [evidence("{1}", line=1), evidence("{2}", line=1)]
    assert stitched(pieces) == pieces


def test_evidence_that_only_repeats_the_title_is_not_quoted():
    assert quote(finding(1, title="disk full", evidence=[evidence("  disk full")]), 6) == []


def test_a_record_among_others_on_one_line_is_placed_by_its_byte():
    piece = evidence("{}", line=1)
    piece.offset = 5_210_044
    assert item_of(finding(1, evidence=[piece])).facts[1] == "pods/orders.log at byte 5,210,044"


def test_an_unknown_outcome_with_nothing_found_says_both():
    assert summarize_report(report(outcome="unknown")).notes[1] == "No failure, error record or stall was found."


def test_the_quote_of_a_long_block_holds_the_line_of_the_title():
    lines = [f"    step {number}" for number in range(40)]
    lines[30] = "    fatal: volume quota exceeded"
    quoted = quote(finding(1, title="volume quota exceeded", evidence=[evidence("\n\n".join(lines))]), 3)
    assert quoted == ["step 29", "fatal: volume quota exceeded", "step 31"]


def test_the_line_of_the_title_is_the_message_and_not_the_heading_with_the_tests_name():
    assert key_line(["___ test_output_to_stdout ___", "E  assert 1 == 2"], "test_output_to_stdout: assert 1 == 2") == 1


def test_a_long_line_is_cut_around_the_title():
    line = "x" * 9000 + " volume quota exceeded " + "y" * 9000
    (quoted,) = quote(finding(1, title="volume quota exceeded", evidence=[evidence(line)]), 3)
    assert "volume quota exceeded" in quoted
    assert len(quoted) <= 400


@pytest.mark.parametrize(
    "url",
    [
        *("javascript:alert(1)", "data:text/html,x", "//evil.example", "https://", "ftp://ci.example.com/1"),
        *("https://ci.example.com@evil.example/", "https://ci.example.com\\@evil.example", "https://a b/"),
        *("https://ci.example.com/\nx", "https://ci.example.com>|x", "https://ci.example.com/" + "é" * 900),
    ],
)
def test_only_a_plain_web_address_becomes_a_link(url):
    assert summarize_report(report(url=url)).links == []


def test_what_could_end_a_link_is_percent_encoded():
    assert safe_url("https://ci.example.com/a b)|<!x>@y?p=%2F&q=é#z") == (
        "https://ci.example.com/a%20b%29%7C%3C%21x%3E%40y?p=%2F&q=%C3%A9#z"
    )


def test_inert_text_is_one_visible_line():
    assert inert("a\x1b[2J\nb\u202ec\x9b\ud800 é漢") == "a␛[2J b�c�� é漢"


@pytest.mark.parametrize(("seconds", "text"), [(0.2, "0 s"), (59.6, "1 m"), (171, "2 m 51 s"), (3725, "1 h 2 m")])
def test_duration(seconds, text):
    assert duration(seconds) == text


def test_the_manifest_is_not_called_skipped():
    manifest = MemberCoverage("cisift.json", note="the run's manifest", read=False)
    assert "skipped" not in summarize_report(report(members=[CUT, manifest])).footer[0]
