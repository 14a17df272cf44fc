import pytest

from cisift.match.excerpt import excerpt, masked, shorten
from cisift.match.redaction import MASK
from cisift.model.result import Line


def lines_of(*texts, first=1):
    return [Line(number, number * 100, text) for number, text in enumerate(texts, first)]


def test_context_keeps_blank_lines_and_tabs_so_that_it_can_be_numbered():
    evidence = excerpt("a.log", lines_of("", "one", "", "\tboom", "", "two", ""), slice(3, 4), context=3)
    assert (evidence.first_line, evidence.last_line, evidence.offset) == (4, 4, 400)
    assert (evidence.before, evidence.text, evidence.after) == ("one\n", "\tboom", "\ntwo")


def test_context_ends_where_a_line_is_missing():
    lines = lines_of("far", first=1) + lines_of("near", "boom", "next", first=5) + lines_of("far", first=9)
    evidence = excerpt("a.log", lines, slice(2, 3), context=5)
    assert (evidence.before, evidence.after) == ("near", "next")


def test_a_value_is_masked_though_its_name_is_not_shown():
    lines = lines_of("- name: DB_PASSWORD", "  value: marzipan", "boom")
    assert excerpt("a.log", lines, slice(2, 3), context=1).before == f"  value: {MASK}"
    assert [line.number for line in masked(lines)] == [1, 2, 3]


@pytest.mark.parametrize("length", range(20, 60, 3))
def test_no_cut_leaves_half_a_secret(length):
    short = shorten("dial postgres://shop:marzipanmarzipan@db:5432/shop failed " * 200, length)
    assert len(short) <= length
    assert "mar" not in short


def test_a_long_line_keeps_its_start_and_the_part_that_matters():
    text = "webpack: " + "a b " * 100_000 + "password=marzipan Error: no such file " + "c d " * 100_000
    short = shorten(text, 300, around=text.index("Error"))
    assert len(short) == 300
    assert short.startswith("webpack: ")
    assert f"password={MASK} Error: no such file" in short
