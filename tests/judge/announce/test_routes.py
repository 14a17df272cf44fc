import pytest

from cisift.judge.announce import routes_for
from cisift.model.config import Config, Route
from tests.judge.report.builders import alone, error, failed, passed

CONFIG = Config(
    routes=(
        Route("shop", jobs=("shop/*",), pull_requests=False),
        Route("platform", owners=("platform",), max_per_hour=5),
        Route("platform", jobs=("infra",)),
    )
)
OWNED = error("rate limit", owner="Platform")


def names(run, config=CONFIG, known=("shop", "platform"), **options):
    return [route.name for route in routes_for(alone(run), config, known, **options)]


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        (failed(job="shop/e2e/arm"), ["shop"]),
        (failed(job="shopping"), []),
        (failed(job="shop/e2e", pull_request="3"), []),
        (failed(OWNED, job="shop/e2e"), ["shop", "platform"]),
        (failed(OWNED, job="infra"), ["platform"]),
        (failed(error("x", owner="platform", fold_reason="routine")), []),
    ],
)
def test_routes_take_runs_by_job_and_owner(run, expected):
    assert names(run) == expected


@pytest.mark.parametrize("owner", ["@shop/payments", "shop/payments", "Payments", "@ana", "ana", "bo@example.com"])
def test_any_owner_from_codeowners_picks_a_route(owner):
    config = Config(routes=(Route("payments", owners=(owner,)),))
    assert names(failed(error("x", owner="@shop/payments @ana bo@example.com")), config, []) == ["payments"]
    assert names(failed(error("x", owner="@shop/payments-web @anabel")), config, []) == []


def test_a_webhook_that_no_route_names_gets_everything():
    assert names(failed(), Config(), ["default"]) == ["default"]
    assert names(failed(), Config(), ["a", "b"]) == ["a", "b"]
    assert names(failed(job="shop/e2e"), known=["shop", "all"]) == ["shop", "all"]


def test_a_route_without_a_webhook_is_not_dropped_silently():
    assert names(failed(job="shop/e2e"), known=[]) == ["shop"]


def test_an_owner_who_heard_of_a_failure_hears_of_its_end():
    assert names(passed()) == names(failed(), failing=["platform"]) == []
    assert names(passed(), failing=["platform"]) == ["platform"]
