"""The messages that speak for several jobs, in each service's format."""

import json
from dataclasses import replace

import pytest

from cisift.judge.announce import News, Story, Strike
from cisift.present import chat
from cisift.present.summary import summarize_report
from cisift.present.summary.stories import all_clear, spread
from tests.present.markup_checks import CONTROL, MENTION, walk
from tests.present.reports import report
from tests.present.test_chat import CHECKS, NOW, SERVICES


def messages(text, jobs):
    strikes = [
        Strike(f"{number}{text}", f"branch:{text}", text, text, is_default_branch=True) for number in range(jobs)
    ]
    strikes += [Strike(text, f"pr:{number}", text, pull_request=f"{number}{text}") for number in range(jobs)]
    story = Story("v1-0123456789abcdef", text, True, 0, 0, 0, tuple(strikes))
    stories = [replace(story, cause=f"v1-{number:016}") for number in range(8)]
    news = News("fixed", "passed", 4000, strikes[0], {})
    last_pass = summarize_report(report(outcome="passed"))
    return spread(stories, "https://reports.example.com/1"), all_clear(stories, news, last_pass)


@pytest.mark.parametrize("kind", SERVICES)
@pytest.mark.parametrize("text", ["😀&" * 3000, "<!channel> @here\x1b[2J\n# x"], ids=["long", "active"])
def test_names_and_titles_stay_text_and_within_the_limits(kind, text):
    for summary in messages(text, jobs=300):
        body = chat.render(kind, summary, None, timestamp=NOW)
        CHECKS[kind](body)
        assert " jobs" in chat.plain_text(kind, body).partition("\n")[0]
        for value in (each for each in walk(json.loads(body)) if isinstance(each, str)):
            assert not MENTION.search(value)
            assert not CONTROL.search(value)


def test_a_long_list_of_jobs_says_how_many_it_leaves_out():
    _, over = messages("", jobs=15)
    assert over.notes[0].endswith(" and 3 more.")
    assert over.facts == ["1 h 6 m after the first failure"]
