"""The reason in the reports of runners that first give a test's name or code, or that spread it over lines."""

import pytest

from tests.find.tests.reading import explained, read, suite

ROWS = ':id=>7, :rows=>["apple", "bread", "cheese"], :currency=>'
SENTENCE = "The voucher cannot be used, since it has expired"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Failure/Error: expect(total).to eq(90)\n\n  expected: 90\n       got: 80\n", "expected: 90 got: 80"),
        ("Failure/Error:\n  expect {\n    pay\n  }.to raise_error\n\n  nothing was raised", "nothing was raised"),
        ("Failure/Error: buyer.name\n\nNoMethodError:\n  no `name' for nil", "NoMethodError: no `name' for nil"),
        ("Failure/Error: pay", "Failure/Error: pay"),
        (
            f"Failure:\ntest_adds [cart_test.rb:8]:\n--- expected\n+++ actual\n@@ -1 +1 @@\n-{{{ROWS}1}}\n+{{{ROWS}2}}",
            "Expected: {…:currency=>1} Received: {…:currency=>2}",
        ),
        (
            "[KeyError] exception expected, not\nClass: <IOError>\n---Backtrace---\ncart.rb:1:in `pay'",
            "[KeyError] exception expected, not Class: <IOError>",
        ),
        (
            "Shop\\CartTest::testPays\nthe order is unpaid\nFailed asserting that false is true.",
            "the order is unpaid: Failed asserting that false is true.",
        ),
        ("CartTest::testAdds with data set #0 (1, 2)\nthe total is wrong", "the total is wrong"),
        ("FAILED:\n  CHECK( n == 9 )\nwith expansion:\n  8 == 9\nat a.cc:6", "CHECK( n == 9 ) with expansion: 8 == 9"),
        ('unknown file\nC++ exception with description "no cart"', 'C++ exception with description "no cart"'),
        ("Expected equality of these values:\n  sum()\n    Which is: 80\n  90", "Expected equality: 80 != 90 (sum())"),
        ("Expected equality of these values:\n  90\n  sum()\n    Which is: 80", "Expected equality: 90 != 80 (sum())"),
        ("(in test file cart.bats, line 3)\n  `cat prices' failed", "`cat prices' failed"),
        ("not ok 1 - adds\n\n#   Failed test 'adds'\n#   got: '8'\n#   expected: '9'", "got: '8' expected: '9'"),
        ("---\n  operator: equal\n  expected: 9\n  actual: 8\n...", "expected: 9 actual: 8"),
        (
            "[Error [ERR_TEST_FAILURE]: no cart] {\n  cause: TypeError [Error]: no cart\n    at a.js:1:1\n}",
            "TypeError: no cart",
        ),
        (
            'Assert.Contains() Failure\nString: "No"\nNot found: "Ok"',
            'Assert.Contains() Failure String: "No" Not found: "Ok"',
        ),
        (
            'Expected length 2 but was 1. Strings differ at index 0.\nExpected: "Ok"\nBut was:  "N"',
            'Expected length 2 but was 1. Strings differ at index 0. Expected: "Ok" But was: "N"',
        ),
        ("cart.Total\n    should be\n90\n    but was\n80", "cart.Total should be 90 but was 80"),
        ('Error: the string "no cart" was thrown, throw an Error :)', "no cart"),
        ("a_test.go:1: wrong list\ngot: [\n1 ]\nwant: [\n2 ]", "wrong list got: [ 1 ] want: [ 2 ]"),
        (
            f"a_test.go:1: wrong error\ngot: testdata/shop/main.tf:3: {SENTENCE}\nwant: none",
            f"wrong error got: main.tf:3: {SENTENCE} want: none",
        ),
        ("a_test.go:1: moved\ngot: a/cart.go:3\nwant: b/cart.go:3", "moved got: a/cart.go:3 want: b/cart.go:3"),
        (
            "E   assert [0.25] == approx([0.2 ±...])\nE     Index | Obtained\nE     0     | 0.25 | 0.2 ± 2.0e-07",
            "assert [0.25] == approx([0.2 ±...]) (0 | 0.25 | 0.2 ± 2.0e-07)",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_the_message_is_the_reason_with_its_values(text, message):
    assert explained(text).message == message


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("[ RUN ] Cart.Adds\ncart.cc:4: Failure\nValue of: paid\n  Actual: false", "Value of: paid Actual: false"),
        ("loading\nerror: the prices have no currency\ndone", "error: the prices have no currency"),
        ("loading\ndone", "failed"),
    ],
)
def test_a_failure_without_a_message_is_told_by_its_output(output, message):
    case = f'<testcase name="cart"><failure message=""/><system-out>{output}</system-out></testcase>'
    assert read(suite(case)).found[0].message == message
