"""The link in a message, followed through the local stack's imitation of the viewer's function URL."""

import gzip
import re
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from cisift.local.template import FUNCTION, Template
from cisift.pipeline import clock
from cisift.present import chat
from tests.cli.operating.served import FAILED_LOG

WITH_VIEWER = {"ViewerLinkDays": "7"}
DAY = 86_400


def link_of(served, job="shop/e2e"):
    served.stack.upload(f"uploads/{job}/1/build.log", FAILED_LOG)
    served.stack.pump()
    return re.search(r"Full report: (\S+)", chat.plain_text("slack", served.stack.posts[-1].body))[1]


def follow(link, method="GET", **headers):
    address = urlsplit(link)
    assert address.hostname == "127.0.0.1"
    connection = HTTPConnection(address.netloc, timeout=30)
    connection.request(method, f"{address.path}?{address.query}", headers=headers)
    with connection.getresponse() as response:
        return response.status, response.read(), response.headers


@pytest.mark.parametrize("job", ["shop/e2e", "test: [3.13] é+%"])
def test_a_link_opens_its_report_more_than_once(serve, job):
    link = link_of(serve(WITH_VIEWER), job)
    status, page, headers = follow(link)
    assert (status, headers["Content-Type"]) == (200, "text/html; charset=utf-8")
    assert b"tokn" in page
    assert (headers["Cache-Control"], headers["X-Robots-Tag"]) == ("private, no-store", "noindex")
    assert gzip.decompress(follow(link, **{"Accept-Encoding": "gzip, br"})[1]) == page


def test_the_digests_link_opens_the_overview(serve):
    served = serve(WITH_VIEWER)
    link_of(served)
    served.run("overview", "--post")
    link = re.search(r"http://\S+overview\S+", chat.plain_text("slack", served.stack.posts[-1].body))[0]
    status, page, _ = follow(link)
    assert (status, b"tokn" in page) == (200, True)


def test_a_changed_link_is_refused_and_no_link_is_logged(serve):
    served = serve(WITH_VIEWER)
    link = link_of(served)
    served.stack.upload("uploads/other/1/build.log", FAILED_LOG)
    served.stack.pump()
    changed = [
        link.replace("shop/e2e", "other"),
        link.replace(".html", ".json"),
        link.replace("expires=", "expires=1"),
        link.replace("expires=", "expires=soon"),
        link[:-1],
        link + "%C3%A9",
        link + "&expires=9999999999",
        link.partition("?")[0],
    ]
    assert [(status, b"not valid" in body) for status, body, _ in map(follow, changed)] == [(403, True)] * len(changed)
    assert [follow(link, method)[0] for method in ("PUT", "GET")] == [405, 200]
    logged = repr(served.stack.logs)
    assert "not shown" in logged
    assert link[-20:-1] not in logged


def test_a_link_ends_with_its_time_its_report_or_the_key(serve, monkeypatch):
    served = serve(WITH_VIEWER)
    link, sent = link_of(served), clock.now()
    with monkeypatch.context() as later:
        later.setattr(clock, "now", lambda: sent + 7 * DAY - 600)
        assert follow(link)[0] == 200
        later.setattr(clock, "now", lambda: sent + 7 * DAY)
        status, body, _ = follow(link)
        assert (status, b"has expired" in body) == (403, True)

    served.stack.client("s3").delete_object(Bucket=served.outputs["BucketName"], Key="reports/shop/e2e/1/1.html")
    assert follow(link)[0] == 404

    viewer = served.stack.function("ViewerFunction")
    secrets = served.stack.client("secretsmanager")
    secrets.put_secret_value(SecretId=viewer.environment["VIEWER_KEY_ARN"], SecretString="another")
    del viewer.handler  # a cold start, in place of the minute for which the key is cached
    assert follow(link)[0] == 403


def test_the_viewer_may_read_pages_and_nothing_else(serve):
    stack = serve(WITH_VIEWER).stack
    role, bucket = stack.function("ViewerFunction").role, stack.template.arn("Bucket")
    assert {(grant.action, grant.resource) for grant in role.grants if not grant.action.startswith("logs:")} == {
        ("s3:GetObject", f"{bucket}/reports/*.html"),
        ("secretsmanager:GetSecretValue", stack.template.arn("ViewerKey")),
    }


def test_the_teams_own_address_comes_before_the_viewer(serve):
    served = serve(WITH_VIEWER, config=b"report_base_url = 'https://reports.example.com/'")
    assert link_of(served) == "https://reports.example.com/reports/shop/e2e/1/1.html"


def test_by_default_nothing_is_public():
    def public(template):
        permissions = template.resources("AWS::Lambda::Permission")
        return [
            *template.resources("AWS::Lambda::Url"),
            *(n for n in permissions if permissions[n]["Principal"] == "*"),
        ]

    assert (len(Template().resources(FUNCTION)), public(Template())) == (3, [])
    assert len(public(Template(WITH_VIEWER))) == 3
