"""Words what a story has to say across jobs: that a cause has spread, and that it is over."""

from collections.abc import Sequence

from cisift.judge.announce import News, Story, Strike
from cisift.match.masks import short_fingerprint
from cisift.present.summary import MOST_FINDINGS, SEPARATOR, Item, Link, Summary
from cisift.present.summary.links import safe_url
from cisift.present.summary.plain import count, duration, name, run_name, sentence, some

_NAMED = 12


def spread(stories: Sequence[Story], report_url: str) -> Summary:
    """`report_url` is that of one of the runs that were not posted."""
    strikes = _strikes(stories)
    jobs = [name(job, 70) for job in dict.fromkeys(strike.job for strike in strikes)]
    kind = "pull requests" if all(strike.pull_request for strike in strikes) else "branches"
    where = count(len(jobs), "job") if len(jobs) > 1 else f"{len(strikes):,} {kind}"
    is_infrastructure = all(story.is_infrastructure for story in stories)
    if any(story.red_jobs() for story in stories):
        ending = "One message follows when the default branch passes again."
    elif is_infrastructure:
        ending = "If it reaches the default branch, one message follows when that passes again."
    else:
        ending = "It is posted again if it reaches the default branch."
    link = safe_url(report_url)
    return Summary(
        tone="failed",
        subject="The same failure",
        verdict=f"has spread to {where}",
        blame="Probably the infrastructure, not the code: another try may pass." if is_infrastructure else None,
        notes=[f"Jobs so far: {_listed(jobs)}.", f"On {_lanes(strikes)}."],
        items=[_item("SPREAD", story) for story in stories[:MOST_FINDINGS]],
        footer=[f"While it goes on, further runs that it fails are not posted. {ending}"],
        links=[Link("Report of one such run", link)] if link else [],
    )


def all_clear(stories: Sequence[Story], news: News, last_pass: Summary) -> Summary:
    strikes = _strikes(stories)
    jobs = [name(strike.job, 70) for strike in strikes if strike.is_default_branch]
    notes = [f"Green again: {_listed(jobs)}."]
    if others := [strike for strike in strikes if not strike.is_default_branch]:
        notes.append(f"Other runs that it failed may need another try, as on {_lanes(others)}.")
    minutes = (news.at - min(story.began for story in stories)) // 60
    return Summary(
        tone="passed",
        subject="All clear:",
        verdict=f"{name(news.strike.branch, 40)} passes again in {count(len(jobs), 'job')}",
        facts=[f"{duration(minutes * 60)} after the first failure"] if minutes > 0 else [],
        notes=notes,
        items=[_item("OVER", story) for story in stories[:MOST_FINDINGS]],
        footer=[SEPARATOR.join([f"The last to pass was {last_pass.subject}", *last_pass.facts])],
        links=last_pass.links,
    )


def _item(label: str, story: Story) -> Item:
    first = story.strikes[0]
    origin = f"first in {name(first.job, 70)}, {run_name(first.run_id, first.commit)}"
    return Item(label, sentence(story.title), short_fingerprint(story.cause), facts=[origin])


def _strikes(stories: Sequence[Story]) -> list[Strike]:
    by_place = {strike.place: strike for story in stories for strike in story.strikes}
    return [by_place[place] for place in sorted(by_place)]


def _lanes(strikes: Sequence[Strike]) -> str:
    """As in "main, and on pull requests 12 and 14"."""
    branches = sorted({name(strike.branch, 40) for strike in strikes if not strike.pull_request})
    numbers = sorted({name(strike.pull_request, 20) for strike in strikes if strike.pull_request})
    pull_requests = [f"pull request{'s' if len(numbers) > 1 else ''} {_listed(numbers)}"] if numbers else []
    return ", and on ".join([*([_listed(branches)] if branches else []), *pull_requests])


def _listed(names: list[str]) -> str:
    return some(names, len(names), _NAMED)
