"""Which webhooks a run concerns."""

from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from cisift.model.config import Config, Route
from cisift.model.report import Report

DEFAULT_ROUTE = "default"


def routes_for(report: Report, config: Config, known: Sequence[str], *, failing: Collection[str] = ()) -> list[Route]:
    """The routes to decide on, each name once. `known` names the webhooks in the secret.

    A webhook that no route names gets every run. A route that the secret lacks is returned all the same, so that
    its message fails visibly. `failing` names the routes on which a failure of this run's branch stands announced.
    """
    chosen: dict[str, Route] = {}
    for route in config.routes:
        if _takes(route, report, route.name in failing):
            chosen.setdefault(route.name, route)
    configured = {route.name for route in config.routes}
    return [*chosen.values(), *(Route(name) for name in known if name not in configured)]


def _takes(route: Route, report: Report, is_failing: bool) -> bool:
    run = report.run
    if run.pull_request and not route.pull_requests:
        return False
    if route.jobs and not any(fnmatchcase(run.job, pattern) for pattern in route.jobs):
        return False
    if not route.owners or (is_failing and run.outcome == "passed"):  # an owner who heard of a failure hears of its end
        return True
    owners = {owner.casefold() for owner in route.owners}
    return any(owners & _spellings(f.owner) for f in report.findings if f.owner and not f.folded)


def _spellings(owner: str) -> set[str]:
    """A rule names one owner, and CODEOWNERS several. A route may call "@org/payments" just "payments"."""
    handles = [word for word in owner.split() if "@" in word]
    short = [spelling for each in handles for spelling in (each.removeprefix("@"), each.rpartition("/")[2])]
    return {each.casefold() for each in (owner, *handles, *short)}
