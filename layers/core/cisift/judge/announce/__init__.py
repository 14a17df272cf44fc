"""When to post, and where. Pure functions: storage, leases and the hourly cap belong to the pipeline.

`decide` says whether a run is news for its own branch or pull request. For chat, `tell` then joins that news with
that of other jobs.
"""

from cisift.judge.announce.decision import Announced, Decision, Occasion, decide, is_overtaken
from cisift.judge.announce.news import News, Strike, news_of
from cisift.judge.announce.routes import DEFAULT_ROUTE, routes_for
from cisift.judge.announce.stories import Stories, Story, Telling, tell, tell_spread

__all__ = [
    "DEFAULT_ROUTE",
    "Announced",
    "Decision",
    "News",
    "Occasion",
    "Stories",
    "Story",
    "Strike",
    "Telling",
    "decide",
    "is_overtaken",
    "news_of",
    "routes_for",
    "tell",
    "tell_spread",
]
