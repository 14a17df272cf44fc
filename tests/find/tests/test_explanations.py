"""A failed test's title, location, category and cause."""

import pytest

from cisift.find.tests.title import cause_title, title_of
from cisift.model.result import Location
from tests.find.tests.reading import explained, failing, fixture, read, suite

LONG = "x" * 80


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
        ('Error: Command failed: scan\n[src/scan.rs:104:9] &path = "/shop"', "None"),
    ],
)
def test_libraries_and_debug_prints_are_no_location(text, location):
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
        ("a.py:1: in f\nE   Failed: DID NOT RAISE OSError", "a.py:9: in g\nE   Failed: DID NOT RAISE OSError", False),
        ("a_test.go:1: Condition never satisfied", "b_test.go:9: Condition never satisfied", False),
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
            "adds a row and adds a row and adds a row and… a row and pays [webkit]",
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


def test_assertj_is_quoted_by_what_it_missed():
    rows = str(["apple", "bread", "cheese", "dates"])
    text = f"Expecting:\n{rows}\nto contain exactly (in order):\n{rows}\nbut could not find:\n['figs']"
    assert explained(text).title == "t: Expecting to contain exactly, but could not find: ['figs']"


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
