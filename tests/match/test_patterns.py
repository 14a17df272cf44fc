import re
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cisift.match.patterns import (
    LineFinder,
    PatternError,
    any_of,
    compile_pattern,
    pattern_set,
    spelled_out,
    verbose,
    without_any_opening,
)


def test_a_set_names_every_pattern_that_a_text_has():
    assert sorted(pattern_set(["a+", "x", "c$"])(b"\xff abc")) == [0, 2]
    assert pattern_set(["b"], anchored=True)(b"ab") == []


def test_a_finder_yields_each_matching_line_once():
    assert list(LineFinder(r"^E |boom\s*$").starts(b"E boom\nfine E \n\xff boom\n")) == [0, 15]


@pytest.mark.parametrize(
    "pattern",
    [
        "^a",
        "^$",
        r"^\s*a\s+F$",
        r"^[^a]+F",
        r"^[^-a][^\s]",
        r"^\W\D",
        r"^[\sa]+-",
        r"^[\W1]+a",
        r"^[a\n]F",
        r"(?:^a|#)F|^-",
        r"F\s*a|#$|:1",
        r"Fa|#a|:a|Aa|Ba",
        r"^.*F|^a",
        r"^a|F?1",
        r"(?i)^f|#A",
        r"^(?i:A)|(?P<name>#)a",
    ],
)
@given(st.lists(st.text("aF1#:- \t", max_size=4), max_size=8), st.integers(0, 8), st.integers(0, 8))
def test_a_finder_agrees_with_a_search_of_each_line_however_it_skips(pattern, lines, first, last):
    text = "".join(f"{line}\n" for line in lines).encode()
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    expected = [start for start, line in zip(starts, lines, strict=False) if re.search(pattern, line)]
    position, stop = sorted(starts[min(index, len(lines))] for index in (first, last))
    finder = LineFinder(pattern)

    assert list(finder.starts(text)) == expected
    assert list(finder.starts(text, position, stop)) == [start for start in expected if position <= start < stop]
    assert finder.is_in(text) == bool(expected)
    first_from = finder.cursor(text)
    for start in starts[:: first + 1]:
        assert first_from(start) == next((later for later in expected if later >= start), len(text))


@given(st.text("aAb1 ", max_size=5))
def test_joining_the_starts_of_patterns_changes_no_match(text):
    patterns = [r"\s*a", r"(?i)\s*a1", r"\s*b|1", r"\S+b$", r"\S+?1 ", r" +(?:1|A)", "ab"]
    assert any_of(patterns).count(r"\s*") == 2
    expected = any(re.fullmatch(pattern, text) for pattern in patterns)
    assert bool(compile_pattern(any_of(patterns)).fullmatch(text)) == expected


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"^\S.*: Test Failed", ": Test Failed"),
        (r"^[^\s>].* > .* FAILED(?: \(.*\))?$", r"FAILED(?: \(.*\))?$"),
        ("^.*(?:Timeout|Fatal)", "(?:Timeout|Fatal)"),
        (r"^\[INFO\] .* FAILURE", r"^\[INFO\] .* FAILURE"),
        ("disk .* full", "disk .* full"),
    ],
)
def test_only_a_start_that_fits_most_lines_is_left_out(pattern, expected):
    assert without_any_opening(pattern) == expected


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
