"""What a line's English says of it, and how a title is shortened."""

import pytest

from cisift.find.builds import prose

EXAMPLES = {
    prose.is_vague: (
        ["Lint failed with 3 errors", "Error: Hygiene failed with 2 errors. Check 'build/hygiene.js'.", "Oh no!"],
        ["error: empty cart", "KeyError", "error: the cart is missing. See the log above"],
    ),
    prose.lacks_reason: (
        ["Execution failed for task ':cart:jar'.", "fr.json", "CompileError: cart.pyx", "API check failed for core"],
        ["KeyError: 'total'", "Upload failed: quota used", "Error: not found", "Table orders has two primary keys"],
    ),
    prose.is_advice: (
        ["To sync the folder, run:", "Add them to docs/models.md.", "The full log can be found in build.log"],
        ["Please add a changelog entry", "example.com/tax is not vendored", "Total is wrong", "Run failed: no disk"],
    ),
    prose.is_narration: (
        ["Checking locales", "[12:00:01] Done in 4s", "building the index...", "Unused licenses: 0"],
        ["Missing keys", "Trailing whitespace", "Linking is not supported", "Icon has no dark variant"],
    ),
}


@pytest.mark.parametrize("judge", EXAMPLES, ids=lambda judge: judge.__name__)
def test_lines_are_told_apart(judge):
    holds, does_not = EXAMPLES[judge]
    assert [line for line in holds + does_not if judge(line)] == holds


@pytest.mark.parametrize(
    ("line", "following", "is_wrapped"),
    [
        ("The description has errors in its markup and would not be", "Rendered on the index.", True),
        ("An input variable with that name has not been declared. This variable", "can be declared.", True),
        ("The description has errors in its markup and is too long.", "make again.", False),
        ("error: the price list that the shop was started with has no currency", "make: stopping", False),
    ],
)
def test_a_sentence_goes_on_in_the_next_line(line, following, is_wrapped):
    assert prose.is_wrapped(line, following) == is_wrapped
