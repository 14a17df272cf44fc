"""When to post, and where. Pure functions: storage, leases and the hourly cap belong to the pipeline."""

from cisift.judge.announce.decision import Announced, Decision, Occasion, decide, is_overtaken
from cisift.judge.announce.routes import DEFAULT_ROUTE, routes_for

__all__ = ["DEFAULT_ROUTE", "Announced", "Decision", "Occasion", "decide", "is_overtaken", "routes_for"]
