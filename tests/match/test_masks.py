import re

import pytest

from cisift.match.masks import MASKS, mask

EXAMPLES = [(each, example) for each in MASKS for example in each.examples.split()]


@pytest.mark.parametrize(("each", "example"), EXAMPLES, ids=[example for _, example in EXAMPLES])
def test_a_mask_takes_its_examples(each, example):
    found = re.search(each.pattern, example, re.VERBOSE)
    assert found
    assert mask(example) == (example.replace(found[0], f"<{each.placeholder}>") if each.placeholder else example)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("exit code 137 after 12 tries", "exit code 137 after <n> tries"),
        ("expected 3 items, but the query returned 4 rows", "expected 3 items, but the query returned <n> rows"),
        ("GET /cart 404", "GET /cart 404"),
        ("upstream said 403 Forbidden", "upstream said 403 Forbidden"),
        ("cart.go:404 is slow", "cart.go:<n> is slow"),
        ("timeout error 30 seconds", "timeout error <duration>"),
        ("expired on Mon, 2 Mar 2026 10:15:04", "expired on <time>"),
    ],
)
def test_a_number_stays_where_it_says_what_happened(text, expected):
    assert mask(text) == expected
