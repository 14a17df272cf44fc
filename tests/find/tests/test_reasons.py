"""Why a test failed, in the styles of many runners and assertion libraries."""

import pytest

from tests.find.tests.reading import explained

LONG = "x" * 80


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'expect(a).toEqual(b) // deep\n\n- Expected\n+ Received\n\n  {\n-   "s": "open",\n+   "s": "new",',
            'expect(a).toEqual(b) Expected: "s": "open" Received: "s": "new"',
        ),
        (
            f'expect(received).toBe(expected)\nExpected: "{LONG} cart"\nReceived: "{LONG} card"',
            'expect(received).toBe(expected) Expected: "…xxxxxxxxxxxx cart" Received: "…xxxxxxxxxxxx card"',
        ),
        (
            "Test timeout of 30000ms exceeded.\nCall log:\n  - waiting for getByLabel('Pay')",
            "Test timeout of 30000ms exceeded. (waiting for getByLabel('Pay'))",
        ),
        ("Error: Timeout of 50ms exceeded. For async tests, call done().", "Timeout of 50ms exceeded."),
        ("Error: Command failed: make\nbuilding\nerror: no rule", "Command failed: make (error: no rule)"),
        ("> assert user is not None\nE   assert None is not None", "assert user is not None"),
        (
            "+ Exception Group Traceback (most recent call last):\n"
            '| File "a.py", line 2\n+-+--- 1 ---\n| File "b.py", line 1\n| OSError: no',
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
            "expected: 90 got: 80",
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
        (
            "expect(a).toBe(b)\n\n- Expected  - 1\n+ Received  + 1\n\n  --quiet\n- --yaml\n+ --json",
            "expect(a).toBe(b) Expected: --yaml Received: --json",
        ),
        (
            "expect(f).toBeCalled(a)\n\nExpected: 1\n\nNumber of calls: 0",
            "expect(f).toBeCalled(a) Expected: 1 Number of calls: 0",
        ),
        ("a_test.go:3: wrong\ngot:\na {\n1 }\nwant:\na {\n2 }", "wrong got: a { 1 } want: a { 2 }"),
        ('a_test.go:3: assertion failed:\n--- ←\n+++ →\n  {\n- "b",\n+ "c",\n  }', 'assertion failed: -"b" +"c"'),
        ("Expected\n  <[]int>: [\n" + "  1,\n" * 9 + "  ]\nto have length 2", "Expected … to have length 2"),
        (
            f"E   LimitError: 429 - {{'error': {{'message': 'You have used up your quota.', 'id': '{LONG * 2}'}}}}",
            "LimitError: 429 - You have used up your quota.",
        ),
        (
            'java.lang.ExceptionInInitializerError: Exception java.io.IOException: no rates [in thread "main"]',
            "IOException: no rates",
        ),
        ("a.StateException: no context\n\n  Caused by:\n  java.io.IOException: no host", "IOException: no host"),
        (
            "a.CartException: not saved\n\tSuppressed: a.DbException: open\n\tCaused by: a.NetException: closed",
            "CartException: not saved",
        ),
        (
            "a.CartException: no\n\tSuppressed: a.DbException: open\nCaused by: a.DiskException: full",
            "DiskException: full",
        ),
        ("Wanted but not invoked:\nmailer.send();\n-> at a.B.c(B.java:3)", "Wanted but not invoked: mailer.send();"),
        ("Condition not satisfied:\n\ntotal == 90\n|     |\n80    false", "Condition not satisfied: total == 90"),
        (
            "java.lang.AssertionError:\nExpecting actual:\n" + "a line\n" * 9 + 'to contain:\n  "paid"',
            'AssertionError: Expecting actual: … to contain: "paid"',
        ),
        (
            "E   AssertionError:\nE   Items are not equal: size\nE    ACTUAL: 1\nE    DESIRED: 2",
            "AssertionError: Items are not equal: size ACTUAL: 1 DESIRED: 2",
        ),
        (
            "E   AssertionError:\nE   Arrays differ\nE\nE   Mismatched elements: 2 / 4\nE    ACTUAL: array([1, 2])",
            "AssertionError: Arrays differ (Mismatched elements: 2 / 4)",
        ),
        ("[PANICKED] Test Panicked\nIn [It] at: a.go:2\n\nno cart", "Test Panicked: no cart"),
        (
            "[FAILED] Timed out after 9s.\nThe function passed to Eventually failed at a.go:1 with:\n"
            "Expected\n  <bool>: false\nto be true",
            "Timed out after 9s. Expected false to be true",
        ),
        ("script.go:58: # help\n> exec shop\nFAIL: help.txt:4: no match", "help.txt:4: no match"),
        (
            "Error: The following error originated from your test code, not from Cypress. It was.\n\n  > no cart",
            "no cart",
        ),
        ("a_test.go:3: running shop --expected-size 3\na_test.go:4: exit status 1", "exit status 1"),
        (
            "expect.assertions(1)\n\nExpected one assertion to be called.",
            "expect.assertions(1) Expected one assertion to be called.",
        ),
        (
            "expect(a).toEqual(b)\n- Expected\n+ Received\n- ArrayContaining [\n-   1,\n+ Array [\n+   2,",
            "expect(a).toEqual(b) Expected: 1 Received: 2",
        ),
        (
            f"E   AssertionError: assert Cart(a='{LONG}...') == Cart(a='...')\nE   Drill down:\nE   n: 1 != 2",
            "AssertionError: values differ (n: 1 != 2)",
        ),
        (
            "+ Exception Group Traceback (most recent call last):\n"
            '| File "a.py", line 2\n| ExceptionGroup: no (2 sub-exceptions)\n+-+--- 1 ---\n| OSError: busy',
            "ExceptionGroup: no (2 sub-exceptions): OSError: busy",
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
