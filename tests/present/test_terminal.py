"""The report on a terminal."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cisift.present.render.columns import columns, wrap
from cisift.present.render.terminal import render
from tests.present.markup_checks import CONTROL
from tests.present.reports import evidence, filled_with, finding, long_text, report, typical


def test_the_verdict_and_the_cause_come_first():
    assert render(typical(), width=90).split("\n")[:7] == [
        "✗ shop/e2e #8841 failed · main · 3f2a91c · 2 of 214 tests failed",
        "",
        "TEST   [NEW] test_refund_is_booked: AssertionError: expected 200, got 503      v1-5be0c1a7",
        "       │     reply = shop.refund(order)",
        "       │ >   assert reply.status == 200",
        "       │ E   AssertionError: expected 200, got 503",
        "       console.log:88",
    ]


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(text=long_text, width=st.sampled_from([80, 100, 160]))
@example(text="漢" * 900, width=80)
@example(text="a" * 25 + " " + "b" * 70 + " " + "c" * 900, width=80)
def test_any_report_fits_one_screen_and_is_inert(text, width):
    shown = render(filled_with(text, findings=20), width=width)
    assert not CONTROL.search(shown)
    assert shown.count("\n") <= 40
    assert max(map(columns, shown.split("\n"))) <= width


def test_of_500_findings_the_first_keeps_ten_lines_and_the_rest_are_counted():
    block = evidence("\n".join(f"detail {number}" for number in range(10)))
    shown = render(report(*(finding(number, "test", evidence=[block]) for number in range(500))))
    assert shown.count("\n") <= 40
    assert "detail 9" in shown
    assert f"{500 - shown.count('cause number')} more findings" in shown


def test_colour_only_when_asked_and_it_changes_no_text():
    plain, coloured = render(typical()), render(typical(), color=True)
    assert "\x1b" not in plain
    assert coloured != plain
    assert re.sub("\x1b\\[[0-9;]+m", "", coloured) == plain


def test_explain_gives_reasons_and_rule():
    explained = render(typical(), explain=True)
    for words in ("why: a failed test", "rule: cart-stores"):
        assert words in explained
        assert words not in render(typical())


def test_show_all_lists_folded_findings_and_noted_files():
    everything = render(typical(), show_all=True)
    for words in ("write conflict", "folded: passing runs have it too", "screen.png: an image"):
        assert words in everything
        assert words not in render(typical())
    assert render(report(*map(finding, range(500))), show_all=True).count("ERROR") == 500


def test_explain_and_show_all_are_inert_too():
    assert not CONTROL.search(render(filled_with("\x1b[2J\r\u202e"), explain=True, show_all=True))


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("one two three", ["one two", "three"]),
        ("漢字漢字漢字", ["漢字漢字", "漢字"]),
        ("x" * 30, ["x" * 8, "x" * 7 + "…"]),
    ],
)
def test_wrapping_counts_columns(text, lines):
    assert wrap(text, 8, most=2) == lines
