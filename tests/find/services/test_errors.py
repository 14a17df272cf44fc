import io
from functools import reduce
from itertools import permutations

import pytest

from cisift.find.archive import analyze
from cisift.find.services.titles import join_titles
from cisift.judge.report import build_report, merge
from cisift.model.config import Config, Limits
from cisift.read.archive import Source
from tests.find.logs import findings_of, reconcile, report_of, zap

CONFLICT = (
    'Operation cannot be fulfilled on carts.shop.example "a": the object has been modified; please apply your changes'
)


def fingerprint_of(error):
    (finding,) = findings_of([zap(0, "error", "Reconciler error", error=error)])
    return finding.fingerprint


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "pod api-7d9f8b6c5d-x2k4q was evicted from ip-10-0-1-7.ec2.internal",
            "pod api-5c6b7f9d8-bqzkw was evicted from ip-10-0-9-113.ec2.internal",
        ),
        ("Cart shop-a/cart-123456 has no price list", "Cart t-w3-ab12cd/gift has no price list"),
        (
            "open /tmp/go-build1234/b001/x.db: no such file or directory",
            "open /tmp/tmpab_cd9ef/x.db: no such file or directory",
        ),
        (
            "gave up on the queue after 1m30.5s at 2026-03-02T10:15:04Z",
            "gave up on the queue after 250ms at 2027-01-09T01:02:03.4+01:00",
        ),
        ("index out of range at cart.go:404", "index out of range at cart.go:97"),
        ("widget web-app is not ready", "widget blue-shop is not ready"),
        ("payment declined for user alice", "payment declined for user bob"),
        ("410 items are out of stock", "7 items are out of stock"),
        ("error: 582 rows were rejected", "error: 9 rows were rejected"),
        ("cannot read item 407: bad checksum", "cannot read item 12: bad checksum"),
        ("import #526 was rejected", "import #31 was rejected"),
        ("request 481516 was rejected", "request ewspkin3ima9 was rejected"),
        ("upload was rejected id=wxosgymynm", "upload was rejected id=81mwmxrfkn"),
        ("cannot refund ord_8Fk2Lq", "cannot refund ord_Zp9xWm"),
        ("GET /v1/orders/8o8h54g36e returned 503", "GET /v1/orders/1234 returned 503"),
        ("no shell in web-bq7jztgpa-pdeqn", "no shell in web-5c6b7f9d8-bqzkw"),
        ("failed to sync widget web-app: over quota", "failed to sync widget blue-shop: over quota"),
        ("order 503 could not be priced", "order 88121 could not be priced"),
        ("save cart: the price list has expired", "sync: load shop: the price list has expired"),
        ("dial tcp 10.0.0.1:5432: connect: connection refused", "dial tcp 10.9.3.77:5432: connect: connection refused"),
        ("could not book: carrier='north' seats=2 paid=False", "could not book: carrier=None seats=404 paid=True"),
        ("could not book(leaves=date(2026, 5, 2), to={'a': 1})", "could not book(leaves=None, to={'b': 2})"),
        ("bound to several gateways [a-1 b-2]", "bound to several gateways [c-3 d-4 e-5]"),
    ],
)
def test_what_varies_keeps_the_fingerprint(one, other):
    assert fingerprint_of(one) == fingerprint_of(other)


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("command terminated with exit code {}", 137, 1),
        ("exit status {}: the hook could not be run to its end", 137, 1),
        ("HTTP {}: the upstream did not accept the request", 403, 503),
        ("GET /v1/carts returned {}", 403, 503),
        ("the pricing service answered with {}", 403, 503),
        ("dial tcp 10.0.0.1:443: {}", "connect: connection refused", "i/o timeout"),
        ("rpc error: code = {} desc = the request could not be served", "Unavailable", "PermissionDenied"),
        ("ModuleNotFoundError: No module named '{}'", "yaml", "redis"),
        ('environment variable "{}" is not set', "DB_URL", "PORT"),
        ("Could not resolve placeholder '{}' in value", "db.url", "smtp.host"),
        ("setting {} is missing", "db-url", "smtp-host"),
        ("{}: required environment variable is not set", "DB_URL", "SMTP_HOST"),
        ("the hook failed reason={}", "Timeout", "Evicted"),
        ('{} "db" not found', "secrets", "configmaps"),
    ],
)
def test_what_differs_in_meaning_is_kept_apart(template, one, other):
    assert fingerprint_of(template.format(one)) != fingerprint_of(template.format(other))


@pytest.mark.parametrize(
    ("key", "codes", "words"), [("status", (403, 503), "status"), ("exitCode", (1, 137), "exit code")]
)
def test_a_code_in_a_field_keeps_causes_apart(key, codes, words):
    findings = findings_of([zap(0, "error", "the hook failed", **{key: code}) for code in codes])
    assert [finding.title for finding in findings] == [f"the hook failed ({words} {code})" for code in codes]


def test_one_reconcile_that_logs_twice_is_one_incident():
    log = [
        reconcile(second, "error", message, "a", f"r{second}", error=error)
        for second in range(3)
        for message, error in [
            ("cannot fetch prices", "context canceled"),
            ("Reconciler error", "sync: context canceled"),
        ]
    ]
    (finding,) = findings_of(log)
    assert (finding.title, finding.records, finding.incidents) == ("cannot fetch prices: context canceled", 6, 3)


def test_the_subject_is_the_reconciled_object_even_when_keys_repeat():
    line = reconcile(0, "error", "failed", "a", "r1", error="the price list has expired")
    (finding,) = findings_of([line[:-1] + ',"name":"other","Cart":"other"}'])
    assert finding.subjects == ["shop/a"]


def test_an_error_that_never_cleared_outranks_a_louder_one_that_did():
    loud = [reconcile(n, "error", "failed", "a", f"a{n}", error="the price list has expired") for n in range(30)]
    quiet = [
        reconcile(31, "error", "failed", "b", "b1", error="no warehouse serves this region"),
        reconcile(32, "info", "Reconciling", "b", "b2"),
        reconcile(32, "error", "failed", "b", "b2", error="no warehouse serves this region"),
        reconcile(32, "info", "Reconcile done", "b", "b2"),
    ]
    first, second = findings_of([*loud, *quiet, zap(33, "info", "tick"), reconcile(34, "info", "updated", "a", "a99")])
    assert (first.title, first.unrecovered) == ("no warehouse serves this region", ["shop/b"])
    assert (second.subjects, second.unrecovered) == (["shop/a"], [])


def test_without_ids_only_a_word_of_success_clears_an_error():
    error = zap(0, "error", "Cart shop/cart-1 has no price list")
    assert findings_of([error, zap(1, "info", "looking at shop/cart-1")])[0].unrecovered == ["shop/cart-1"]
    assert findings_of([error, zap(1, "info", "Cart shop/cart-1 is ready")])[0].unrecovered == []


def test_routine_noise_is_folded_but_a_missing_dependency_is_not():
    errors = [CONFLICT, 'carts.shop.example "a" not found', 'secrets "a" not found']
    findings = findings_of(
        [reconcile(n, "error", "Reconciler error", "a", f"r{n}", error=e) for n, e in enumerate(errors)]
    )
    assert {finding.rule: finding.folded for finding in findings} == {
        None: False,
        "k8s-write-conflict": True,
        "k8s-object-gone": True,
    }


@pytest.mark.parametrize(
    ("crash", "title"),
    [
        (
            [
                "panic: assignment to entry in nil map",
                "",
                "goroutine 7 [running]:",
                "main.main()",
                "\t/src/main.go:9 +0x1d",
            ],
            "panic: assignment to entry in nil map",
        ),
        (
            ["Traceback (most recent call last):", '  File "a.py", line 1, in <module>', "KeyError: 'price'"],
            "KeyError: 'price'",
        ),
        (["TypeError: cart is not iterable", "    at save (/app/cart.js:3:9)"], "TypeError: cart is not iterable"),
        ([zap(9, "fatal", "cannot open the database")], "cannot open the database"),
    ],
)
def test_a_crash_ranks_first(crash, title):
    noise = [zap(n, "error", "the price list has expired") for n in range(8)]
    first, _ = findings_of([*noise, zap(8, "info", "up"), *crash])
    assert (first.title, first.crash, first.kind) == (title, True, "error")


def test_restarts_and_oom_kills():
    pods = [
        "NAME                   READY   STATUS      RESTARTS      AGE",
        "web-5c6b7f9d8-bqzkw    1/1     Running     0             9m",
        "api-7d9f8b6c5d-x2k4q   0/1     OOMKilled   3 (20s ago)   9m",
        "db-0                   1/1     Running     1 (2m ago)    9m",
    ]
    found = {finding.title: finding.subjects for finding in findings_of(pods, "error", name="pods.txt")}
    assert found == {
        "A container of api-7d9f8b6c5d-x2k4q was killed for lack of memory (OOMKilled)": ["api-7d9f8b6c5d-x2k4q"],
        "A container restarted": ["db-0"],
    }
    (restart,) = findings_of([zap(0, "info", "last words")], name="api-0.app.previous.log")
    assert (restart.subjects, restart.crash) == (["api-0"], True)
    assert not findings_of(['{"State": {', '  "OOMKilled": false'], "error")


def test_past_the_limit_every_error_is_still_counted_and_a_last_crash_is_named():
    words = ["".join("bcdfghjklm"[int(digit)] + "a" for digit in str(n)) for n in range(200)]
    log = [*(zap(0, "error", f"cannot {word} the cart") for word in words), zap(1, "fatal", "out of file handles")]
    report = report_of(log, config=Config(limits=Limits(findings=10)))
    assert len(report.findings) == 10
    assert sum(finding.records for finding in report.findings) == report.coverage.errors == 201
    assert report.findings[0].title == "out of file handles"


def test_an_objects_own_name_is_masked_even_if_it_is_a_word():
    log = [
        reconcile(0, "error", "Reconciler error", name, name, error=f"Cart {name} is empty") for name in ("a", "gift")
    ]
    (finding,) = findings_of(log)
    assert (finding.title, finding.subjects) == ("Cart <name> is empty", ["shop/a", "shop/gift"])


@pytest.mark.parametrize(
    "fields",
    [
        {"pod": "web", "namespace": "shop"},
        {"deployment": "shop/web"},
        {"name": "shop/web"},
        {"Widget": {"name": "web", "namespace": "shop"}},
    ],
)
def test_an_object_in_a_field_of_its_own_is_followed(fields):
    failed = zap(0, "error", "cannot mount the volume", **fields)
    assert findings_of([failed])[0].unrecovered == ["shop/web"]
    (finding,) = findings_of([failed, zap(1, "info", "mounted successfully", **fields)])
    assert (finding.subjects, finding.unrecovered) == (["shop/web"], [])


@pytest.mark.parametrize("fields", [{"trace": {"id": "4bf92f35"}}, {"x-request-id": "4bf92f35"}])
def test_records_of_one_trace_or_request_are_one_incident(fields):
    (finding,) = findings_of([zap(second, "error", "the cart is locked", **fields) for second in range(2)])
    assert (finding.records, finding.incidents) == (2, 1)


@pytest.mark.parametrize(
    "dump",
    [
        ["NAME READY STATUS RESTARTS AGE", "api-0 0/1 OOMKilled 3 (2m ago) 10m"],
        ["Name:  api-0", "    Last State:  Terminated", "      Reason:    OOMKilled"],
    ],
)
def test_a_pods_state_is_one_finding(dump):
    assert [(finding.kind, finding.subjects) for finding in findings_of(dump)] == [("error", ["api-0"])]


def test_an_object_after_a_verb_needs_no_hyphen():
    (finding,) = findings_of([zap(0, "error", "error syncing 'shop/gift': over quota")])
    assert finding.subjects == ["shop/gift"]


def test_a_missing_setting_in_a_field_is_a_cause_of_its_own():
    findings = findings_of([zap(0, "error", "a required setting is missing", key=key) for key in ("db.url", "PORT")])
    assert [finding.title for finding in findings] == [
        f"a required setting is missing ({k})" for k in ("db.url", "PORT")
    ]


@pytest.mark.parametrize(
    ("titles", "joined"),
    [
        (['secrets "db" not found'] * 2, 'secrets "db" not found'),
        ([f"Cart shop/{name} took 3s" for name in ("a", "b", "c-1")], "Cart shop/<name> took 3s"),
        ([f"Cart {name} is empty" for name in ("a/b", "a/c", "d/e", "f")], "Cart <name> is empty"),
        ([f"dial 10.0.0.{n}:5432 after {n}s" for n in (1, 2, 3)], "dial <ip>:5432 after <duration>"),
        ([f"bound to {to}; set spec.to" for to in ("[a b]", "[a b c]", "[d]")], "bound to <list>; set spec.to"),
        ([f"{outer}the price list has expired" for outer in ("save: ", "load: ", "")], "the price list has expired"),
        ([f"book: to={to} seats=2" for to in ("'a b'", "None", "f(1, 2)")], "book: to=<name> seats=2"),
        ([f"no room for {who} here" for who in ("Ann", "Bo Li", "C D E")], "no room for … here"),
    ],
)
def test_a_title_masks_only_what_differs_in_any_order(titles, joined):
    assert {reduce(join_titles, order) for order in permutations(titles)} == {joined}
    assert join_titles(join_titles(titles[0], titles[1]), join_titles(titles[-1], titles[-2])) == joined


def test_titles_and_hits_are_joined_across_archives():
    def result(*names):
        error = "Cart {} has no price in region eu-1; set spec.region"
        log = [reconcile(n, "error", "failed", name, f"r{n}", error=error.format(name)) for n, name in enumerate(names)]
        return analyze([Source.from_stream("pod.log", io.BytesIO("\n".join(log).encode()))], Config())

    def finding(*results):
        return build_report(merge(results, Config(), None), None, Config()).findings[0]

    assert finding(result("a-1")).title == "Cart a-1 has no price in region eu-1; set spec.region"
    both = finding(result("a-1", "a-1"), result("b-1", "b-1", "b-1"), result("c-1", "a-1", "a-1"))
    assert both.title == "Cart <name> has no price in region eu-1; set spec.region"
    assert both.subjects == ["shop/a-1", "shop/b-1", "shop/c-1"]
    assert "shop/a-1 was hit most, in 4 of 8 incidents" in both.why


def test_a_long_title_keeps_its_reason_and_its_remedy():
    error = f"route {'a-long-name/' * 12} on [{'gateway ' * 40}] has no owner; set spec.owner to choose one"
    (finding,) = findings_of([zap(0, "error", "Reconciler error", error=error)])
    assert len(finding.title) <= 200
    assert finding.title.endswith("has no owner; set spec.owner to choose one")


@pytest.mark.parametrize(
    ("failed", "later", "same"),
    [
        (
            zap(0, "error", "no quota", controllerKind="Database", name="pay", namespace="shop", reconcileID="1"),
            zap(1, "info", "Reconciling", controllerKind="HTTPRoute", name="pay", namespace="shop", reconcileID="2"),
            "Database",
        ),
        (
            zap(0, "error", "Database shop/pay-1 has no quota"),
            zap(1, "info", "HTTPRoute shop/pay-1 is ready"),
            "Database",
        ),
    ],
)
def test_another_kind_of_object_with_the_same_name_is_no_recovery(failed, later, same):
    assert findings_of([failed, later])[0].unrecovered_count == 1
    assert findings_of([failed, later.replace("HTTPRoute", same)])[0].unrecovered_count == 0


def test_an_image_that_cannot_be_pulled_is_no_crash():
    pods = ["NAME READY STATUS RESTARTS AGE", "api-0 0/1 ImagePullBackOff 0 5m", "Backend-0 1/1 Running 0 5m"]
    (finding,) = findings_of(pods)
    assert (finding.title, finding.crash) == ("A container of api-0 cannot pull its image (ImagePullBackOff)", False)


def test_every_error_record_of_a_service_is_kept_from_the_build_finder():
    log = [f"2026-03-02 10:15:0{n} ERROR fatal: unable to access the price list" for n in range(5)]
    assert [finding.kind for finding in findings_of(["banner", *log], outcome="failed")] == ["error"]


@pytest.mark.parametrize(
    "remedy",
    ["; specify spec.class", ". To fix this: run migrate force", ', please add the label a.io/main: "true" to one'],
)
def test_a_remedy_is_kept_with_its_cause_and_never_in_its_place(remedy):
    (finding,) = findings_of([zap(0, "error", "Reconciler error", error=f"sync: two classes match the claim{remedy}")])
    assert finding.title == f"two classes match the claim{remedy}"


def test_a_remedy_in_a_field_is_shown_and_splits_nothing():
    log = [zap(0, "error", "the issuer has no signing key", **hint) for hint in ({"hint": "set spec.ca"}, {})]
    (finding,) = findings_of(log)
    assert finding.title == "the issuer has no signing key; hint: set spec.ca"


@pytest.mark.parametrize(
    "wording",
    [
        'missing value for "{}"',
        "the `{}` option is required",
        'secret has no key "{}"',
        'required flag(s) "{}" not set',
        "no value for option `{}`",
    ],
)
def test_missing_settings_in_lower_case_are_causes_of_their_own(wording):
    assert len(findings_of([zap(0, "error", wording.format(name)) for name in ("smtp.host", "redis_url")])) == 2


@pytest.mark.parametrize(
    ("pairs", "causes"),
    [
        (("event_type=created", "event_type=changed"), 1),
        (("report=Monthly North Sales year=1", "report=Weekly Sales year=2"), 1),
        (("(/find?q=mug&lang=de)", "(/find?q=hat&lang=fr)"), 1),
        (("to bucket = logs, owner = ana", "to bucket = media, owner = bo"), 1),
        (("as the setting name=smtp_host is missing", "as the setting name=queue_url is missing"), 2),
        (("error_type=timeout", "error_type=refused"), 2),
    ],
)
def test_only_an_argument_that_says_what_went_wrong_splits_a_cause(pairs, causes):
    assert len(findings_of([zap(0, "error", f"could not send the report {pair}") for pair in pairs])) == causes


@pytest.mark.parametrize(
    "about",
    [
        lambda level, said, kind: zap(0, level, f"{said} {kind} shop/web-1"),
        lambda level, said, kind: zap(0, level, said, logger=f"controllers.{kind}", name="web-1", namespace="shop"),
        lambda level, said, kind: zap(0, level, said, logger=f"controller_{kind}", name="web-1", namespace="shop"),
        lambda level, said, kind: zap(0, level, said, **{kind: {"name": "web-1", "namespace": "shop"}}),
        lambda level, said, kind: zap(0, level, said, object={"kind": kind, "name": "web-1", "namespace": "shop"}),
        lambda level, said, kind: zap(0, level, said, key="shop/web-1", resource_kind=kind),
    ],
)
@pytest.mark.parametrize(("kind", "unrecovered"), [("Queue", 1), ("Bucket", 0)])
def test_a_kind_that_is_named_in_any_way_counts_for_recovery(about, kind, unrecovered):
    (finding,) = findings_of([about("error", "cannot sync", "Bucket"), about("info", "Successfully synced", kind)])
    assert finding.unrecovered_count == unrecovered


@pytest.mark.parametrize("state", ["InvalidImageName", "ErrImageNeverPull"])
def test_other_images_that_cannot_be_pulled_are_no_crash(state):
    (finding,) = findings_of(["NAME    READY   STATUS   RESTARTS   AGE", f"web-0   0/1     {state}   0   3m"], "error")
    assert state in finding.title
    assert not finding.crash
