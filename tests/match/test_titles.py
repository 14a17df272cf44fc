import pytest

from cisift.find.services.titles import fit as fit_for_a_service
from cisift.match.titles import fit, shortened
from cisift.match.titles.advice import without_advice
from cisift.match.titles.values import where_they_differ

LONG = "the shop could not read the price list of the northern region"
NAME = "sends a receipt to a buyer who has paid with a voucher that had expired on the day before"
TEMPORARY = "/var/folders/k2/a8c1d07ab4e655c2d07ab4e6550000gn/T"
QUERY = "SELECT id, total FROM orders WHERE region = 7 AND paid = 1 ORDER BY id"


@pytest.mark.parametrize(
    ("message", "title"),
    [
        ("no prices. Please run make prices.", "no prices. Please run make prices."),
        (f"{LONG}: {LONG}. Please run make prices.", f"{LONG}: {LONG}."),
        (
            f"wanted file:{TEMPORARY}/a/cart.js but got file:{TEMPORARY}/b/cart.js",
            "wanted file:…/a/cart.js but got file:…/b/cart.js",
        ),
        (f'expected "{QUERY}" but got "{QUERY} DESC"', 'expected "…= 1 ORDER BY id" but got "…= 1 ORDER BY id DESC"'),
        (
            f'{LONG}: Get "https://prices.example.com/api/v2/regions/northern/lists/current/prices.json": EOF',
            f'{LONG}: Get "https://prices.example.com/…/prices.json": EOF',
        ),
        (
            f"{LONG}: {LONG}: org.shop.cart.Row cannot be converted to org.shop.prices.Price",
            f"{LONG}: {LONG}: Row cannot be converted to Price",
        ),
        (
            f"{LONG}. {'It is made by the nightly job. ' * 9}The end.",
            f"{LONG}.{' It is made by the nightly job.' * 4}",
        ),
        (
            f"No solution: Because tax 2 needs rates>=9 and you need rates<9, we can conclude that {LONG}",
            "No solution: Because tax 2 needs rates>=9 and you need rates<9",
        ),
        (f"deploy has failed: {f'{LONG}: ' * 4}disk full", f"deploy has failed… {LONG}: {LONG}: disk full"),
    ],
)
def test_what_a_reader_misses_least_goes_first(message, title):
    assert fit(message) == title


@pytest.mark.parametrize(
    "message",
    [
        f"{LONG}: {LONG}: java.util.Date cannot be converted to java.sql.Date",
        f"{LONG}: {LONG}: ClassNotFoundException: org.shop.cart.Row",
        f'{LONG}: Io {{ path: "prices.db", source: Os {{ code: 13, kind: PermissionDenied, message: "Denied" }} }}',
        f'the server answered "{LONG} and {LONG}"',
    ],
)
def test_what_may_be_the_reason_stays_while_there_is_room(message):
    assert fit(message) == message


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        (f"Replace `{'a' * 150}` with `{'b' * 150}`", ["Replace `aa", "aa` with `bb", "bb`"]),
        (f'Expecting message: <"one: {LONG * 2}"> but was: <"two: {LONG * 2}">', ['<"one', 'but was: <"two']),
        (f"TypeIdError: no type 'gift' among {LONG * 2}: the types are {LONG}", ["TypeIdError: no type 'gift'"]),
        (f"the linker was killed (signal: 6, SIGABRT: abort): {f'{LONG}: ' * 3}end", ["(signal: 6, SIGABRT: abort)"]),
        (f"{LONG}: no JDK matches: {{{'vendor=any, ' * 12}version=9}}.", ["no JDK matches: {vendor"]),
        (f'got {{log,[{{{"{row,1}," * 20}{{error,"the price list is gone"}}}}],{"{pid,7}," * 9}}}', ["list is gone"]),
        (f'the string "{LONG * 4}, total is not a function" was thrown', ['total is not a function" was thrown']),
        (f"undefined method `{'_row' * 60}' for nil", ["undefined method `_row", "' for nil"]),
    ],
)
def test_no_cut_goes_through_the_reason(message, kept):
    title = fit(message, name=NAME, ending=" (tests/shop/checkout/test_receipts.py:12)")
    assert len(title) <= 200
    assert title.startswith("sends a receipt")
    assert title.endswith("test_receipts.py:12)")
    assert [words for words in kept if words not in title] == []


def test_the_key_words_outlast_the_clauses_around_them():
    assert ": connection refused by the proxy" in fit(
        f"{LONG}: connection refused by the proxy: {f'{LONG}: ' * 3}gave up", key="connection r"
    )


@pytest.mark.parametrize(
    ("name", "short"),
    [
        (NAME, "sends a receipt to a buyer who has paid with… expired on the day before"),
        (
            f'ShowsTheGrid(True,"chrome","{"/tasks" * 15}")',
            'ShowsTheGrid(True,"chrome","/tasks/tasks/tasks/tasks/tasks/tasks/tasks…)',
        ),
        ("test adds up the rows of a cart (Shop.Checkout.CartTest)", "test adds up the rows of a cart"),
        ("Shop::Checkout::CartTest#test_adds_up_the_rows_of_a_cart", "CartTest#test_adds_up_the_rows_of_a_cart"),
    ],
)
def test_a_long_name_gives_way(name, short):
    assert fit(LONG, name=name) == f"{short}: {LONG}"


def test_a_message_alone_loses_nothing_while_it_fits():
    message = f"AssertionError: {LONG} in {TEMPORARY}/a/cart.js"
    assert shortened(message, len(message)) == message
    assert shortened(message, len(message) - 1) == message.removeprefix("AssertionError: ")


@pytest.mark.parametrize(
    "message",
    [
        "assert 'Declined. Try another card' == 'Paid'",
        "Wrong banner. See the page Expected: Paid Received: Declined",
        "Bad chart. You may need to run helm build: redis is missing",
        "No deployment. Ensure that Pages is enabled",
    ],
)
def test_what_only_sounds_like_advice_stays(message):
    assert without_advice(message) == message


def test_two_values_lose_the_end_that_they_share():
    assert where_they_differ(f"'7 {LONG}'", f"'8 {LONG}'", 44) == ["'7 the shop could…'", "'8 the shop could…'"]


def test_a_list_in_a_services_error_keeps_the_words_that_it_quotes():
    rows = "{row,1}," * 10
    assert fit_for_a_service(f"no: [{rows}{{row,2}}]").endswith(" …]")
    assert fit_for_a_service(f'no: [{rows}"must own the table"]').endswith('"must own the table"]')


def test_a_remark_of_data_goes_whole_rather_than_by_half():
    message = f"{LONG} for route {'northern-' * 6}prices (gateways: [ingress/northern-region-gateway-one])"
    assert shortened(message, 135) == message.partition(" (")[0]
