import pytest

from cisift.match.patterns import LineFinder, PatternError, compile_pattern, pattern_set, spelled_out, verbose


def test_a_set_names_every_pattern_that_a_text_has():
    assert sorted(pattern_set(["a+", "x", "c$"])(b"\xff abc")) == [0, 2]
    assert pattern_set(["b"], anchored=True)(b"ab") == []


def test_a_finder_yields_each_matching_line_once():
    assert list(LineFinder(r"^E |boom\s*$").starts(b"E boom\nfine E \n\xff boom\n")) == [0, 15]


def test_verbose_form_keeps_escaped_spaces_and_classes():
    assert verbose("a \\  [ #\\]]  # a comment\n | b\\#") == "a\\ [ #\\]]|b\\#"


def test_an_invalid_pattern_says_why():
    with pytest.raises(PatternError, match=r"missing \)"):
        compile_pattern("(a")


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("disk full", ["disk full"]),
        ("(?:a|b)c|d", ["ac", "bc", "d"]),
        (r"(?i)\b(?:(?:a|b) x|c)(?:d|e)", [r"(?i)\ba x(?:d|e)", r"(?i)\bb x(?:d|e)", r"(?i)\bc(?:d|e)"]),
        ("(?:a|b)?c", ["(?:a|b)?c"]),
        ("(?:a|b){2}", ["(?:a|b){2}"]),
        (r"a\|b[|)]|(?:\)|)c", [r"a\|b[|)]", r"\)c", "c"]),
    ],
)
def test_a_pattern_is_spelled_out_without_its_first_choice(pattern, expected):
    assert spelled_out(pattern) == expected
