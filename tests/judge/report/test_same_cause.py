from cisift.model.result import Location
from tests.judge.report.builders import alone, failed, judge, passed, titles
from tests.judge.report.test_blame import OTHER, failure, mute

NO_COLUMN = "table orders has no column named currency"
PLACE = Location("tests/conftest.py", 6)


def broken(count):
    return [failure(f"test_order_{number}", NO_COLUMN, location=PLACE) for number in range(count)]


def test_the_first_test_stands_for_all_and_each_keeps_its_fingerprint():
    tests = broken(80)
    report = alone(failed(*tests, OTHER))
    assert titles(report) == [f"80 tests: {NO_COLUMN} (tests/conftest.py:6)", OTHER.title]
    assert report.findings[0].subjects == [f"test_order_{number}" for number in range(80)]
    assert {(each.folded_by, each.blame) for each in report.findings[2:]} == {("same_cause", None)}
    assert {each.fingerprint for each in report.findings} == {each.fingerprint for each in (*tests, OTHER)}


def test_many_failures_of_one_cause_are_all_counted_and_push_no_other_out():
    assert titles(alone(failed(*broken(3000), OTHER))) == [f"3,000 tests: {NO_COLUMN} ({PLACE})", OTHER.title]


def test_a_mute_covers_one_test_or_the_whole_cause():
    tests = broken(3)
    assert titles(judge(failed(*tests), mutes=[mute(tests[0].fingerprint)]))[0].startswith("2 tests: ")
    assert titles(judge(failed(*tests, OTHER), mutes=[mute(tests[0].cause)])) == [OTHER.title]


def test_a_test_that_the_default_branch_does_not_fail_is_not_hidden_behind_one_that_it_does():
    tests = broken(3)
    report = judge(passed(), failed(*tests[:2]), failed(*tests, pull_request="7"))
    assert (report.blame, report.findings[0].fingerprint) == ("change", tests[2].fingerprint)


def test_one_cause_is_fixed_once():
    assert [each.title for each in judge(failed(*broken(30)), passed()).fixed] == [f"30 tests: {NO_COLUMN} ({PLACE})"]


def test_a_few_tests_are_named_by_an_example():
    assert titles(alone(failed(*broken(2)))) == [f"2 tests: {NO_COLUMN} ({PLACE}), such as test_order_0"]
