"""The report as a job summary or a pull request comment, read back by a CommonMark parser."""

import re

import pytest
from hypothesis import given, settings

from cisift.present.render.markdown import render
from tests.present.markup_checks import ADDRESS, CONTROL, MENTION, markdown_structure, markdown_tokens, running_text
from tests.present.reports import ACTIVE, evidence, filled_with, finding, hostile_text, report, typical


def test_it_has_the_verdict_the_evidence_and_the_folded_findings():
    text = render(typical())
    assert text.replace("\u200b", "").startswith("## ❌ shop/e2e #8841 failed\n")
    assert "E   AssertionError: expected 200, got 503\n```" in text
    assert "`write conflict`" in text.partition("<summary>Folded: 214")[2]
    links = [href for _, href, _ in markdown_structure(text) if href]
    assert links == ["https://tickets.example.com/PLAT-12", "https://ci.example.com/8841"]


def test_titles_and_evidence_can_be_copied_exactly():
    logged = "npm i @types/node from https://registry.example.com\n````\n<b>`x`</b>"
    tokens = markdown_tokens(render(report(finding(1, "build", title="`a` or ``b``", evidence=[evidence(logged)]))))
    assert {logged + "\n", "`a` or ``b``"} <= {token.content for token in tokens}


def assert_stays_text(text):
    document = render(filled_with(text))
    assert markdown_structure(document) == markdown_structure(render(filled_with("a")))
    assert not CONTROL.search(document)
    prose = running_text(document)
    assert not any(pattern.search(prose) for pattern in (MENTION, ADDRESS, re.compile(r"#\d|GH-\d|:smile:")))


def test_no_known_trigger_mentions_links_or_formats():
    for text in ACTIVE:
        assert_stays_text(f"{text} a")


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(text=hostile_text)
def test_no_mixture_of_triggers_does(text):
    assert_stays_text(text + "a")


@pytest.mark.parametrize("text", ["😀", "`", "@<", "x"])
def test_a_huge_report_fits_a_comment(text):
    document = render(filled_with(text * 3000, findings=500, url="https://ci.example.com/" + "x" * 1400))
    assert len(document.encode()) < 65_000
    assert "more findings" in document
