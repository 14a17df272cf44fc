"""An overview in words, on a terminal, in Markdown and in chat."""

from dataclasses import replace

import pytest

from cisift.model.overview import Totals
from cisift.present import chat
from cisift.present.render import overview as tables
from cisift.present.render.columns import columns
from cisift.present.summary import overview as words
from tests.present.markup_checks import ADDRESS, CONTROL, MENTION, markdown_structure, running_text
from tests.present.overviews import overview_with, totals
from tests.present.reports import ACTIVE


@pytest.mark.parametrize(
    ("previous", "said"),
    [
        (totals(100, 10), ": worse than the 7 days before (10%)."),
        (totals(100, 24), ": about the same as the 7 days before (24%)."),
        (totals(4, 2), ": better than the 7 days before (50%)."),
        (totals(1000, 1), ": worse than the 7 days before (under 1%)."),
        (None, ". The period before has no run to compare with."),
    ],
)
def test_the_verdict_compares_shares_and_not_counts(previous, said):
    overview = replace(overview_with("a"), previous=previous and Totals(**previous))
    assert words.verdict(overview) == "41 of 163 runs failed (25%)" + said


@pytest.mark.parametrize(("untimed", "said"), [(0, "5 m"), (1, "at least 5 m"), (3, None)])
def test_lost_time_is_claimed_only_as_far_as_it_is_known(untimed, said):
    assert words.lost(Totals(**totals(9, 3, failed_untimed=untimed))) == said


@pytest.mark.parametrize(
    ("seconds", "red_now", "said"),
    [
        (0, False, "No job was red on a (before: 2 h)."),
        (0, True, "a has just turned red in a."),
        (7229, False, "a was red for 2 h (before: 2 h), in a."),
        (4_585_063, True, "a was red for 53 d 2 h (before: 2 h), in a. Still red: a."),
    ],
)
def test_how_long_the_default_branch_was_red(seconds, red_now, said):
    overview = replace(overview_with("a", rows=1), red_seconds=seconds)
    overview.jobs[0].red_now = red_now
    assert said in words.answers(overview)


def test_log_text_stays_text_in_the_tables():
    plain = markdown_structure(tables.markdown(overview_with("a", rows=1)))
    for text in (*ACTIVE, "a\\|b", "漢" * 300):
        overview = overview_with(f"{text} a", rows=1)
        document, screen = tables.markdown(overview), tables.text(overview, 120)
        assert markdown_structure(document) == plain, text
        assert not any(pattern.search(running_text(document)) for pattern in (MENTION, ADDRESS)), text
        assert not CONTROL.search(document + screen)
        assert max(map(columns, screen.split("\n"))) <= 120


@pytest.mark.parametrize("kind", [kind for kind in chat.KINDS if kind != "json"])
def test_every_chat_takes_the_digest(kind):
    summary = words.digest(overview_with("<!channel> @here no space left"), "https://reports.example.com/all.html")
    body = chat.render(kind, summary, None, timestamp="")
    shown = chat.plain_text(kind, body)
    assert all(said in shown for said in ("41 of 163 runs failed", "QUARANTINE", "48 more causes", "all.html"))
    assert not MENTION.search(body.decode())
