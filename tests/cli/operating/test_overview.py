"""`cisift overview` against a local stack."""

import json

import pytest

from cisift.cli import main
from cisift.present import chat
from tests.cli.operating.served import FAILED_LOG


def test_every_format_a_pattern_a_search_and_a_post(served, monkeypatch):
    monkeypatch.setenv("COLUMNS", "120")
    assert "No run finished" in served.run("overview").out
    for key in ("shop/unit/1", "shop/e2e/1", "docs/1"):
        served.stack.upload(
            f"uploads/{key}/build.log", FAILED_LOG, {"finished-at": "2099-01-01T00:00:00Z"} if "e2e" in key else {}
        )
    served.stack.pump()
    for form, opening in (("text", "CI in the last 7 days"), ("markdown", "## CI in"), ("html", "<!doctype html>")):
        out = served.run("overview", "--format", form).out
        assert (out.startswith(opening), "unknown type name" in out) == (True, True)
    found = json.loads(served.run("overview", "shop/*", "--since", "2W", "--format", "json").out)
    assert (found["schema"], found["runs"], found["causes"][0]["jobs"]) == (1, 2, ["shop/e2e", "shop/unit"])
    assert "first appeared on" in served.run("overview", "--search", "TOKN").out
    assert json.loads(served.run("overview", "--search", "nothing", "--format", "json").out)["causes"] == []

    served.stack.posts.clear()
    assert served.run("overview", "shop/*", "--post").code == 0
    [post] = served.stack.posts
    assert "2 of 2 runs failed" in chat.plain_text("slack", post.body)
    assert served.run("overview", "billing/*")[::2] == (
        2,
        "cisift: no job matches 'billing/*'; 'cisift history' lists the jobs\n",
    )


@pytest.mark.parametrize("since", ["7", "week", "0d", "2099-01-01", "99999d", "²d"])
def test_a_bad_period_is_refused_before_the_stack_is_asked(capsys, since):
    assert main(["overview", "--since", since, "--endpoint-url", "http://127.0.0.1:9"]) == 2
    assert capsys.readouterr().err.startswith("cisift: --since ")
