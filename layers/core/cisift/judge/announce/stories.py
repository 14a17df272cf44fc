"""One story for a cause that strikes several jobs or pull requests: its first failure, its spread, and its end."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from cisift.judge.announce.news import News, Strike

HOUR = 3600

_RETOLD_AFTER = 4 * HOUR  # even a cause that strikes without a pause is posted again by then
_LONGEST_WAIT = 7 * 24 * HOUR  # for a job that it struck to run again
# These bound what is stored. A story that is forgotten has no all-clear, but hides no failure.
_MOST_STORIES = 150
_MOST_STRIKES = 1000
_MOST_UNTOLD = 200
_MATRIX_VALUES = re.compile(r"\(.*\)|\[.*\]|[\d.]+")  # "test (ubuntu, 3.12)", "test: [arm]", "test-py312"


@dataclass(frozen=True, slots=True)
class Story:
    cause: str
    title: str
    is_infrastructure: bool
    began: float
    last_strike: float
    last_told: float
    strikes: tuple[Strike, ...] = ()  # the first in each lane of each job, in their order
    spread: Literal["no", "due", "posted"] = "no"

    def is_going_on(self, at: float) -> bool:
        return self.began - HOUR <= at <= min(self.last_strike + HOUR, self.last_told + _RETOLD_AFTER)

    def on_default_branch(self) -> list[Strike]:
        return [strike for strike in self.strikes if strike.is_default_branch]

    def red_jobs(self) -> list[str]:
        return [strike.job for strike in self.on_default_branch() if strike.is_red]


@dataclass(frozen=True, slots=True)
class Stories:
    """All that a chat route knows across jobs."""

    open: tuple[Story, ...] = ()  # the one that was struck last comes last
    untold: tuple[tuple[str, str], ...] = ()  # other branches that only a story spoke for, whose pass is no news


@dataclass(frozen=True, slots=True)
class Telling:
    form: Literal["as_is", "all_clear", "same_story", "still_red"]  # the last two are not posted
    ended: tuple[Story, ...] = ()


def tell(stories: Stories, news: News) -> tuple[Telling, Stories]:
    """What to post of one lane's news, and what to remember afterwards."""
    stories = replace(stories, open=tuple(story for story in stories.open if _is_worth_keeping(story, news.at)))
    if news.causes:
        return _tell_failure(stories, news)
    if news.outcome == "passed":
        return _tell_pass(stories, news.strike)
    return Telling("as_is"), stories


def tell_spread(stories: Stories, causes: Collection[str]) -> tuple[tuple[Story, ...], Stories]:
    """The stories of these causes whose spread has yet to be posted, and what to remember once it is."""
    due = tuple(story for story in stories.open if story.cause in causes and story.spread == "due")
    after = (replace(story, spread="posted") if story in due else story for story in stories.open)
    return due, replace(stories, open=tuple(after))


def _tell_failure(stories: Stories, news: News) -> tuple[Telling, Stories]:
    others = {story.cause: story for story in stories.open}
    own = [
        others.pop(cause) if cause in others else Story(cause, title, news.is_infrastructure, news.at, news.at, news.at)
        for cause, title in news.causes.items()
    ]
    is_told = all(_speaks_for(story, news) for story in own)
    place = news.strike.place
    untold = stories.untold
    if not is_told:
        untold = tuple(each for each in untold if each != place)
    elif news.occasion == "failure" and not (news.strike.is_default_branch or news.strike.pull_request):
        untold = (*untold, place)[-_MOST_UNTOLD:]
    struck = [_struck(story, news, is_posted=not is_told) for story in own]
    # No other story may call this job green either.
    rest = [replace(story, strikes=_with_colour(story.strikes, news.strike, is_red=True)) for story in others.values()]
    return Telling("same_story" if is_told else "as_is"), Stories(_bounded([*rest, *struck]), untold)


def _speaks_for(story: Story, news: News) -> bool:
    """Whether what has been posted of a story makes a message about this failure needless."""
    strike = news.strike
    # A bug is news for the default branch once it has been merged, and for a branch that has then inherited it.
    is_new_to_branch = not strike.pull_request and all(each.lane != strike.lane for each in story.strikes)
    is_bug = not story.is_infrastructure and (strike.is_default_branch or news.is_inherited)
    is_shared = any(each.place != strike.place for each in story.strikes)
    return story.is_going_on(news.at) and is_shared and not (is_bug and is_new_to_branch)


def _struck(story: Story, news: News, *, is_posted: bool) -> Story:
    strike = news.strike
    if not story.is_going_on(news.at):  # it begins anew, but still waits for the default branches that it struck
        story = replace(story, strikes=tuple(story.on_default_branch()), spread="no")
    is_again = any(each.place == strike.place for each in story.strikes)
    is_elsewhere = not is_again and not any(_are_twins(each, strike) for each in story.strikes)
    return replace(
        story,
        strikes=_with_colour(story.strikes, strike, is_red=True) if is_again else (*story.strikes, strike),
        began=min(story.began, news.at),
        last_strike=max(story.last_strike, news.at),
        last_told=max(story.last_told, news.at) if is_posted else story.last_told,
        spread="due" if story.spread == "no" and is_elsewhere and not is_posted else story.spread,
    )


def _are_twins(one: Strike, other: Strike) -> bool:
    """Entries of one matrix: they build the same commit, and run the same tests or differ only in their values."""
    is_same_code = one.commit == other.commit if one.commit and other.commit else one.run_id == other.run_id
    is_same_name = _MATRIX_VALUES.sub("", one.job) == _MATRIX_VALUES.sub("", other.job)
    is_same_work = is_same_name or (one.tests is not None and one.tests == other.tests)
    return one.lane == other.lane and is_same_code and is_same_work


def _tell_pass(stories: Stories, passed: Strike) -> tuple[Telling, Stories]:
    if passed.place in stories.untold:
        untold = tuple(each for each in stories.untold if each != passed.place)
        return Telling("same_story"), replace(stories, untold=untold)
    its_own = [story for story in stories.open if passed.is_default_branch and passed.job in story.red_jobs()]
    if not its_own:
        return Telling("as_is"), stories
    greener = [replace(story, strikes=_with_colour(story.strikes, passed, is_red=False)) for story in its_own]
    ended = tuple(story for story in greener if not story.red_jobs())
    still_open = [*(story for story in stories.open if story not in its_own), *(s for s in greener if s.red_jobs())]
    is_shared = any(story.spread != "no" or len(story.on_default_branch()) > 1 for story in ended)
    telling = Telling("all_clear" if is_shared else "as_is" if ended else "still_red", ended)
    return telling, replace(stories, open=tuple(still_open))


def _with_colour(strikes: tuple[Strike, ...], latest: Strike, *, is_red: bool) -> tuple[Strike, ...]:
    return tuple(replace(each, is_red=is_red) if each.place == latest.place else each for each in strikes)


def _is_worth_keeping(story: Story, at: float) -> bool:
    return at <= story.last_strike + (_LONGEST_WAIT if story.red_jobs() or story.spread == "due" else HOUR)


def _bounded(stories: list[Story]) -> tuple[Story, ...]:
    kept = stories[-_MOST_STORIES:]
    while sum(len(story.strikes) for story in kept) > _MOST_STRIKES:
        del kept[0]
    return tuple(kept)
