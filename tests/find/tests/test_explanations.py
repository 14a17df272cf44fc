"""A failed test's title, location, category and cause."""

from xml.sax.saxutils import escape

import pytest

from cisift.find.tests.title import cause_title, title_of
from cisift.model.result import Location
from tests.find.tests.reading import failing, fixture, read, suite

LONG = "x" * 80


def explained(text, name="t"):
    return read(suite(failing(name, escape(text)))).found[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'expect(a).toEqual(b) // deep\n\n- Expected\n+ Received\n\n  {\n-   "s": "open",\n+   "s": "new",',
            'expect(a).toEqual(b) Expected: "s": "open" Received: "s": "new"',
        ),
        (
            f'expect(received).toBe(expected)\nExpected: "{LONG} cart"\nReceived: "{LONG} card"',
            'expect(received).toBe(expected) Expected: …xxxxxxxxxxxx cart" Received: …xxxxxxxxxxxx card"',
        ),
        (
            "Test timeout of 30000ms exceeded.\nCall log:\n  - waiting for getByLabel('Pay')",
            "Test timeout of 30000ms exceeded. (waiting for getByLabel('Pay'))",
        ),
        ("Error: Timeout of 50ms exceeded. For async tests, call done().", "Timeout of 50ms exceeded."),
        ("Error: Command failed: make\nbuilding\nerror: no rule", "Command failed: make (error: no rule)"),
        ("> assert user is not None\nE   assert None is not None", "assert user is not None"),
        (
            '+ Exception Group Traceback\n| File "a.py", line 2\n+-+--- 1 ---\n| File "b.py", line 1\n| OSError: no',
            "OSError: no",
        ),
        (
            "expect(f).toThrow()\n\nReceived function did not throw",
            "expect(f).toThrow() Received function did not throw",
        ),
        ("OSError: no /home/runner/work/shop/shop/src/a.csv", "OSError: no src/a.csv"),
        ("> assert cart.is_paid\nE   assert False", "AssertionError: assert cart.is_paid"),
        (
            "E   AssertionError: assert {'a': 1, ...} == {'a': 1, ...}\nE   Differing items:\nE   {'b': 2} != {'b': 3}",
            "assert {'a': 1, ...} == {'a': 1, ...} ({'b': 2} != {'b': 3})",
        ),
        (
            'E   RemoteError:\nE   Traceback (most recent call last):\nE   File "a.py", line 1\nE   OSError: full',
            "OSError: full",
        ),
        ('File "a.py", line 3, in f\n  get()\nshop.Cart.DoesNotExist: no cart', "Cart.DoesNotExist: no cart"),
        (
            "java.lang.IllegalStateException: no context\n"
            + "  at a.B.c(B.java:1)\n" * 200
            + "Caused by: java.io.IOException: no mail.host\n"
            + "  at a.B.c(B.java:1)\n" * 200,
            "IOException: no mail.host",
        ),
        (
            "java.lang.RuntimeException: saving\nCaused by: java.lang.NullPointerException",
            "RuntimeException: saving, caused by NullPointerException",
        ),
        (
            "Assert.Equal() Failure: Values differ\nExpected: 10\nActual:   9",
            "Assert.Equal() Failure: Values differ Expected: 10 Actual: 9",
        ),
        ("  Expected: True\n  But was:  False", "Expected: True But was: False"),
        (
            "Failure/Error: expect(total).to eq 90\n\n expected: 90\n got: 80",
            "Failure/Error: expect(total).to eq 90 expected: 90 got: 80",
        ),
        (
            "CartTest::testTotal\nFailed asserting that 80 is identical to 90.",
            "Failed asserting that 80 is identical to 90.",
        ),
        (
            "a_test.go:9: mismatch (-want +got):\n  Cart{\n- Total: 90,\n+ Total: 80,\n  }",
            "mismatch (-want +got): -Total: 90 +Total: 80",
        ),
        ("/src/e2e/a.go:630\nDec  8 17:08:48.006: every node is full\n/src/e2e/b.go:113", "every node is full"),
        ("> assert reply.status == 201\nE   assert 500 == 201", "assert 500 == 201 (reply.status)"),
        ("E   assert 1 == 0\nE    +  where 1 = <Result KeyError('eu')>.exit_code", "assert 1 == 0 (KeyError('eu'))"),
        ("> assert all(\n    paid\n  )\nE   assert False", "AssertionError: assert all( paid )"),
        (
            f"> assert a == b\nE   assert {{'a': '{LONG}1'}} == {{'a': '{LONG}2'}}\nE   Full diff:\nE   - 2\nE   + 1",
            "assert a == b: -2 +1",
        ),
        (
            "E   AssertionError: assert [+ received] == [- snapshot]\nE   - 'draft',\nE   + 'open',",
            "AssertionError: values differ Expected: 'draft' Received: 'open'",
        ),
        (
            "E   a.ValidationError: 1 validation error for Cart\nE   owner\nE     Field required [type=missing, "
            "input_value={}]\nE     For further information visit https://example.com",
            "ValidationError: 1 validation error for Cart owner Field required",
        ),
        (
            "E   OSError: no disk\nThe above exception was the direct cause of the following exception:\n"
            "E   RuntimeError: Failed to load",
            "RuntimeError: Failed to load, caused by OSError: no disk",
        ),
        (
            "E   OSError: loop is closed\n> warn()\nE   pytest.PytestUnraisableExceptionWarning: Exception ignored",
            "OSError: loop is closed",
        ),
        (
            "E   ConnectionError: Max retries (Caused by NewError('<a>: [Errno 111] Connection refused'))",
            "ConnectionError: Max retries (Connection refused)",
        ),
        ("E   a.OperationalError: (sqlite3.OperationalError) no such table", "OperationalError: no such table"),
        ("002\n003  >>> fmt(3)\nExpected:\n  '3.00'\nGot:\n  '3'", ">>> fmt(3) Expected: '3.00' Got: '3'"),
        (
            "AssertionError: Expected values to be deep-equal:\n+ actual - expected\n\n+ page: 2,\n- page: 3,\n"
            "+ expected - actual\n\n- page: 2\n+ page: 3",
            "AssertionError: Expected values to be deep-equal: Expected: page: 3 Received: page: 2",
        ),
        (
            "expect(received).resolves.toBe()\n\nReceived promise rejected\nRejected to value: [Error: expired]",
            "expect(received).resolves.toBe() Rejected to value: [Error: expired]",
        ),
        (
            "expect(received).toMatchSnapshot()\n\nSnapshot name: `a 1`\n\nNew snapshot was not written. The flag",
            "expect(received).toMatchSnapshot() New snapshot was not written",
        ),
        (
            "AssertionError: expected '<html>…' to contain '<link'\n\n- Expected\n+ Received\n\n- <link\n+ <html>",
            "AssertionError: expected '<html>…' to contain '<link'",
        ),
        (
            'ZodError: [\n{\n"code": "type",\n"path": [\n"db",\n"url"\n],\n"message": "Required"\n}\n]',
            "ZodError: Required (at db.url)",
        ),
        (
            "AggregateError:\n\n  at a.js:1:1\n\nErrors contained in AggregateError:\n  connect ECONNREFUSED",
            "AggregateError, caused by connect ECONNREFUSED",
        ),
        ("java.lang.ClassNotFoundException: org.shop.Cart", "ClassNotFoundException: org.shop.Cart"),
        (
            "java.lang.AssertionError: expected: <Bill\nTotal: 90> but was: <Bill\nTotal: 80>\n at a.B.c(B.java:1)",
            "AssertionError: expected: <Bill Total: 90> but was: <Bill Total: 80>",
        ),
        (
            "a_test.go:3: got 3 peers\na_test.go:4: failed to sync\nlog.go:5: INFO not up\na_test.go:6: bye",
            "failed to sync",
        ),
        ('a_test.go:9: diff (-want,+got):\n  Cart{\n+ "tier": "web",\n  }', 'diff (-want,+got): +"tier": "web"'),
        (
            "Error Trace: a_test.go:3\nError: elements differ\n\nextra elements in list A:\n([]any) (len=1) {\n"
            '(string) (len=1) "b"\n}',
            'elements differ; extra elements in list A: "b"',
        ),
        ("Error: no start\n\nCaused by:\n  0: reading a.toml\n  1: no such file", "no start: no such file"),
        (
            "thread 't' panicked at a.rs:1:1:\nassertion failed\n\nDiff < left / right > :\n< n: 80,\n> n: 90,",
            "assertion failed left: n: 80 right: n: 90",
        ),
        (
            "0   │-total: 90\n  0 │+total: 80\nthread 't' panicked at a.rs:1:1:\nsnapshot assertion failed in line 1",
            "snapshot assertion failed -total: 90 +total: 80",
        ),
        (
            "thread 't' panicked at a.rs:1:1:\nno\nnote: panic did not contain expected string\n"
            '  panic message: "no"\n  expected substring: "sold"',
            'panic did not contain expected string panic message: "no" expected substring: "sold"',
        ),
    ],
    ids=lambda value: value[:20],
)
def test_the_message_is_the_reason_with_its_values(text, message):
    test = explained(text)
    assert (test.message, test.title[: 3 + len(message)]) == (message, f"t: {message}")


def test_a_long_name_gives_way_to_the_reason():
    reason = "TypeError: " + "the price list is stale " * 4 + "since Monday"
    title = explained(reason, f"{LONG} › {LONG} › takes the discount once").title
    assert title == f"takes the discount once: {reason}"


def test_a_long_reason_keeps_both_ends():
    title = explained("OSError: " + "could not go on: " * 40 + "disk full", LONG * 3).title
    assert len(title) <= 200
    assert ": OSError: could not" in title
    assert title.endswith("disk full")


@pytest.mark.parametrize(
    ("log", "name", "location"),
    [
        ("unittest.log", "test_rate (region='fr')", "cart.py:5"),
        ("mocha.log", "cart › lists its items", "src/cart.js:2"),
        ("playwright.log", "checkout › thanks the buyer", "e2e/checkout.spec.js:7"),
        ("playwright.log", "checkout › sends a receipt @slow", "e2e/checkout.spec.js:9"),
        ("gradle-test.log", "discount", "CartTest.java:5"),
    ],
)
def test_the_location_is_where_the_users_code_raised(log, name, location):
    assert [str(test.location) for test in read(fixture(log)).found if test.subjects == [name]] == [location]


@pytest.mark.parametrize(
    ("text", "location"),
    [
        ("tests/a.py:3: in t\nshop/db.py:8: in f\n/v/site-packages/x.py:1: in g\nE   KeyError: 1", "shop/db.py:8"),
        (
            "java.io.IOException: no\n at com.lib.Io.read(Io.java:1)\n at org.shop.db.Repo.load(Repo.java:7)\n"
            " at org.shop.RepoTest.loads(RepoTest.java:9)",
            "org/shop/db/Repo.java:7",
        ),
        ("thread 't' panicked at src/cart.rs:12:5:\nno cart", "src/cart.rs:12"),
        ("System.Exception : no\n at A.B() in /builds/o/shop/src/Cart.cs:line 61", "src/Cart.cs:61"),
        ("no\n at A.B(Int32 n) in D:\\a\\shop\\shop\\Unit Tests\\My Cart.cs:line 6", "Unit Tests/My Cart.cs:6"),
        ("TypeError: no\n at f (node_modules/a/index.js:1:2)", "None"),
    ],
)
def test_libraries_are_no_location(text, location):
    assert str(explained(text).location) == location


def test_a_go_file_is_in_its_packages_folder():
    log = "--- FAIL: TestAdd (0.00s)\n    cart_test.go:9: no cart\nFAIL\tgithub.com/acme/shop/v2/pkg/cart\t0.1s\n"
    assert str(read(log).found[0].location) == "pkg/cart/cart_test.go:9"


@pytest.mark.parametrize(
    ("one", "other", "shared"),
    [
        ("a.py:1: in f\nE   OSError: table orders is gone", "b.py:2: in g\nE   OSError: table orders is gone", True),
        ("E   OSError: job 4f3a91c2d07a is gone", "E   OSError: job 9be0c1a7d07a is gone", True),
        ("E   OSError: table orders is gone", "E   OSError: table prices is gone", False),
        ("a.py:1: in f\nE   assert 1.21 == 1.2", "a.py:1: in f\nE   assert 2.42 == 2.4", True),
        ("a.py:1: in f\nE   assert 500 == 200", "a.py:9: in g\nE   assert 500 == 200", False),
        ("a.py:1: in f\nE   KeyError: 'id'", "b.py:1: in f\nE   KeyError: 'id'", False),
        ("a.py:1: in f\nE   KeyError: 'id'", "a.py:1: in f\nE   KeyError: 'id'", True),
        ("Test timed out in 5000ms.", "Test timed out in 5000ms.", False),
    ],
)
def test_tests_share_a_cause_on_a_specific_message_or_one_place(one, other, shared):
    assert (explained(one, "a").cause == explained(other, "b").cause) is shared


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("RuntimeError: CUDA error: out of memory", "resource"),
        ("Error: getaddrinfo ENOTFOUND registry.example.com", "network"),
        ("SyntaxError: invalid syntax", "compile"),
        ("AssertionError: expected 'out of memory' in the log", "test"),
        ("Test timed out in 5000ms.", "test"),
    ],
)
def test_the_category(text, category):
    assert explained(text).category == category


def test_only_a_fault_of_the_machine_is_infrastructure():
    assert explained("OSError: [Errno 28] No space left on device").infrastructure
    assert not explained("java.lang.OutOfMemoryError: Java heap space").infrastructure


def test_many_failures_of_one_cause_do_not_push_out_another():
    alike = (failing(f"t{number}", "OSError: table orders is gone") for number in range(150))
    result = read(suite(*alike, failing("last", "setting up\n" * 12 + "ValueError: the total is wrong")))
    (last,) = (test for test in result.found if test.subjects == ["last"])
    assert (result.counts[1], last.message, len(last.evidence)) == (151, "ValueError: the total is wrong", 2)


@pytest.mark.parametrize(
    ("name", "short"),
    [
        ("TestFormulasFromSpreadsheet.processFunctionRow(String, int, int)[48]", "processFunctionRow[48]"),
        (
            f"{'adds a row and ' * 7}pays [webkit]",
            "adds a row and adds a row and adds a row and adds a row and… [webkit]",
        ),
        ("org.shop.checkout.integration.CheckoutResourceTest", "CheckoutResourceTest"),
        ("packages/checkout/src/components/__tests__/summary.test.ts", "src/components/__tests__/summary.test.ts"),
        (
            "TestCheckout/with_a_voucher_that_has_expired_already",
            "TestCheckout/with_a_voucher_that_has_expired_already",
        ),
    ],
)
def test_a_long_title_gives_up_what_says_least(name, short):
    reason = "the total of the cart is 80, though its rows add up to 90"
    assert title_of(name, f"AssertionError: {reason}") == f"{short}: {reason}"
    assert title_of("adds", f"AssertionError: {reason}") == f"adds: AssertionError: {reason}"


def test_a_long_title_names_the_matcher_once():
    text = (
        "Error: expect(locator).toBeVisible() failed\n\nLocator: getByText('Receipt')\nExpected: visible\n"
        "Timeout: 300ms\nError: element(s) not found"
    )
    title = explained(text, "shows the receipt after payment").title
    assert title == "shows the receipt after payment: toBeVisible: getByText('Receipt') Error: element(s) not found"


def test_a_file_that_the_reason_names_is_not_repeated():
    file = "packages/checkout/src/summary.test.ts"
    assert title_of(file, reason := f"Cannot find module './client' imported from {file}") == reason


def test_the_place_of_a_shared_cause_gives_way_to_the_reason():
    place = Location("src/main/java/org/shop/checkout/Cart.java", 7)
    assert cause_title("no cart", place) == f"no cart ({place})"
    assert cause_title(reason := "the cart is gone " * 4, place) == f"{reason} (Cart.java:7)"
    assert cause_title(reason := "the cart is gone " * 8, place) == reason


def test_a_program_that_a_test_ran_is_quoted():
    log = (
        "=== FAILURES ===\n___ test_cli ___\n"
        "E   subprocess.CalledProcessError: Command '['shop']' returned non-zero exit status 1.\n"
        "--- Captured stderr call ---\nKeyError: 'region'\n=== 1 failed in 0.1s ===\n"
    )
    assert read(log).titles == ["test_cli: CalledProcessError: returned non-zero exit status 1 (KeyError: 'region')"]
