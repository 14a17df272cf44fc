"""Ties, folding and rank."""

import pytest

from cisift.files import read_run
from cisift.model.history import Mute
from cisift.model.result import Period
from tests.judge.report.builders import (
    CONFIG,
    alone,
    error,
    failed,
    failed_test,
    flaky_test,
    judge,
    named,
    passed,
    result,
    stall,
    titles,
)

COMPILER_ERROR = "$ make\nsrc/cart.c:10:3: error: unknown type name 'price_t'\nmake: *** [all] Error 1\n"


@pytest.mark.parametrize(
    ("subject", "said", "tied"),
    [
        ("shop/model-a", "shop/model-a never became ready", True),
        ("shop/model-a", "timed out waiting for Model-A.", True),
        ("shop/model-a", "GET /v1/models/model-a/chat gave 503", True),
        ("shop/model-a", "pod/model-a is pending", True),
        ("shop/model-a", "no route to model-a.shop.svc.cluster.local", True),
        ("Model shop/model-a", "model-a is not ready", True),
        ("model-a", "team-b/model-a is not ready", True),
        ("shop/model-a", "model-ab is not ready", False),
        ("shop/model-a", "old-model-a is not ready", False),
        ("shop/model-a", "team-b/model-a is not ready", False),
        ("shop/model-a", "shop/model-b is not ready", False),
        ("shop/checkout", "the checkout page is slow", False),
        ("shop/checkout", 'deployment "checkout" is not ready', True),
        ("shop/checkout", "checkout in shop is not ready", True),
        ("shop/db", "shop/db is not ready", True),
        ("shop/db", "db.connect() raised", False),
        ("shop/default", 'assert mode == "default"', False),
        ("shop/503", "got 503", False),
        ("e2e-4f9a1c/quota", "nothing works in e2e-4f9a1c", True),
        ("e2e-4f9a1c/quota", "e2e-4f9a1c/route is not ready", False),
        ("billing/quota", "nothing works in billing", False),
    ],
)
def test_a_failed_test_is_tied_to_the_objects_that_it_names(subject, said, tied):
    test, other = alone(failed(failed_test("test_a", said), error("sync failed", subjects=[subject]))).findings
    assert (test.related, other.related) == (([other.fingerprint], [test.fingerprint]) if tied else ([], []))


@pytest.mark.parametrize(
    ("message", "title", "said", "tied"),
    [
        ("could not reach orders-db-0", "could not reach <name>", "orders-db-0 is down", True),
        ("no volume for orders-db", "no volume for <name>", "timed out waiting for orders-db", True),
        ('secret "tls-cert" is invalid', 'secret "<name>" is invalid', "no tls-cert", True),
        ("Service shop/front-door has no port", "Service <name> has no port", "front-door gave 503", True),
        ("rate-limit check: no quota", "no quota", "rate-limit was hit", False),
        ("not iso-8859-1", "not iso-8859-1", "expected iso-8859-1", False),
    ],
)
def test_an_object_in_an_errors_message_ties_too(message, title, said, tied):
    assert bool(alone(failed(failed_test("t", said), error(title, text=message))).findings[0].related) == tied


def test_a_test_is_tied_by_names_in_its_output_but_not_if_it_passed_on_retry():
    about = error("sync failed", subjects=["shop/cart-7"])
    assert alone(failed(failed_test("t", mentions=["cart-7"]), about)).findings[0].ties[0].subject == "shop/cart-7"
    assert not alone(passed(failed_test("t", mentions=["cart-7"], flaky=True), about)).findings[0].ties


def during(start, end, *, zoned=True):
    return {"periods": [Period(start, end, zoned=zoned)]}


def test_overlap_in_time_ties_only_what_is_particular_to_the_test():
    report = alone(
        failed(
            failed_test("test_a", **during(100, 200)),
            error("all along", 50, periods=[Period(second, second) for second in range(0, 2000, 50)]),
            error("later", **during(201, 210)),
            error("noise", fold_reason="routine", **during(150, 150)),
            error("meanwhile", **during(150, 150)),
            stall("waiting", 90, **during(20, 110)),
        )
    )
    assert titles(report) == ["test_a", "waiting", "meanwhile", "all along", "later"]
    assert [tie.basis for tie in report.findings[0].ties] == ["time", "time"]
    assert "it happened while a failed test ran, which may be chance" in named(report, "meanwhile").why


def test_a_test_has_at_most_two_ties_by_time():
    report = alone(failed(failed_test("t", **during(0, 9)), *(error(title, **during(5, 5)) for title in "abcd")))
    assert len(report.findings[0].related) == 2


@pytest.mark.parametrize(("zoned", "logs_end", "tied"), [(True, 9000, True), (False, 9000, False), (False, 900, True)])
def test_a_time_without_a_zone_ties_only_where_no_other_zone_would_fit(zoned, logs_end, tied):
    test = failed_test("t", **during(100, 200, zoned=zoned))
    report = alone(failed(test, error("a", **during(150, 150)), error("b", **during(logs_end, logs_end))))
    assert bool(report.findings[0].related) == tied


def test_usual_findings_are_folded_except_those_that_may_have_failed_the_run():
    findings = (
        failed_test("test_a", "shop/cart-7 is not ready", **during(0, 9)),
        error("same object", subjects=["shop/cart-7"]),
        error("panic", crash=True),
        error("same time", **during(5, 5)),
        error("routine", subjects=["shop/cart-7"], fold_reason="retried at once"),
    )
    report = judge(passed(*findings), failed(*findings))
    assert titles(report) == ["test_a", "same object", "panic"]
    assert [(each.folded_by, each.reason, each.related) for each in report.findings[3:]] == [
        ("baseline", "in the baseline: the passing run has it too", []),
        ("rule", "retried at once", []),
    ]
    assert titles(judge(passed(*findings), passed(*findings))) == []
    assert titles(judge(passed(*findings), result(*findings))) == []


def test_a_muted_finding_is_folded_and_still_listed():
    test = failed_test("test_a")
    report = judge(failed(test, error("other")), mutes=[Mute(test.fingerprint, "SHOP-12", "2027-01-31T23:59:59Z")])
    assert (titles(report), report.findings[-1].reason) == (["other"], "muted until 2027-01-31: SHOP-12")


def test_three_stalls_are_unfolded_and_a_tied_one_is_among_them():
    stalls = [stall(f"wait {seconds}", seconds) for seconds in (130, 400, 200, 300)]
    report = alone(failed(failed_test("t", "cart-7"), *stalls, stall("tied", 61, subjects=["shop/cart-7"])))
    assert titles(report) == ["t", "tied", "wait 400", "wait 300"]
    assert titles(report, folded=True) == ["wait 200", "wait 130"]


def test_a_console_error_that_a_build_cause_quotes_is_a_duplicate():
    def logged(title, line):
        return error(title, member="build.log", line=line, in_console=True)

    report = alone(failed(logged("quoted", 2), logged("far away", 900), console=COMPILER_ERROR))
    assert [(each.kind, each.folded_by) for each in report.findings] == [
        ("build", None),
        ("error", None),
        ("error", "duplicate"),
    ]


def test_the_order_of_findings():
    expected = [
        failed_test("failed test", "cart-7"),
        error("tied", subjects=["shop/cart-7"]),
        error("crash", crash=True),
        stall("long stall", 171),
        error("never cleared", subjects=["a/b"], unrecovered=["a/b"]),
        stall("short stall", 65),
        error("loud, but cleared", 500, subjects=["a/c"]),
        error("quiet and cleared", 2, subjects=["a/c"]),
        error("recurring", 900, subjects=["a/d"], unrecovered=["a/d"]),
        flaky_test("passed on retry"),
        error("folded", 999, fold_reason="routine"),
    ]
    report = judge(passed(), failed(error("recurring")), failed(*reversed(expected)))
    assert [finding.title for finding in report.findings] == [candidate.title for candidate in expected]
    assert all(finding.why for finding in report.findings)


def test_a_build_cause_comes_before_crashes_and_console_errors():
    others = error("console", 9, in_console=True, member="build.log", line=900), error("panic", crash=True)
    report = alone(failed(*others, console=COMPILER_ERROR))
    assert ("price_t" in titles(report)[0], titles(report)[1:]) == (True, ["panic", "console"])


def test_among_failed_tests_new_ones_lead_and_known_flaky_ones_come_last():
    tests = [failed_test(title) for title in ("flaky", "old", "new")]
    assert titles(judge(passed(flaky_test("flaky")), passed(), failed(tests[1]), failed(*tests))) == [
        "new",
        "old",
        "flaky",
    ]


def test_the_long_wait_of_the_sample_log_is_among_its_first_five_findings(shared):
    report = alone(read_run([str(shared / "samples" / "maas-controller.log")], CONFIG))
    assert any("AuthPolicy" in each.title and 165 <= (each.seconds or 0) <= 175 for each in report.findings[:5])
    assert sum(each.records for each in report.findings) == report.coverage.errors == 586
