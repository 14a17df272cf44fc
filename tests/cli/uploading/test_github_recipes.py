"""The workflows' own scripts, run by bash with stand-ins for `gh`, `pipx` and `cisift`."""

import json
import os
import subprocess
import sys
from fnmatch import fnmatchcase

import pytest
import yaml

from cisift.present.render import pull_request
from tests.cli.uploading.test_recipes import RECIPES, installed
from tests.present.reports import report

WORKFLOWS = sorted(set(RECIPES.glob("github-*.yml")) - {RECIPES / "github-role.yml"})

# Keeps a pull request's comments in comments.json.
GH = """
import json, pathlib, subprocess, sys
words, store = sys.argv[1:], pathlib.Path("comments.json")
comments, options = json.loads(store.read_text()), dict(zip(words, words[1:]))
if words[:3] == ["pr", "view", "fork:fix"]:
    print(17)
elif "--method" not in options and words[1] == "repos/acme/shop/issues/17/comments":
    subprocess.run(["jq", "-r", options["--jq"], store], check=True)
else:
    body = pathlib.Path(options["--field"].removeprefix("body=@")).read_text()
    if (options["--method"], words[1]) == ("POST", "repos/acme/shop/issues/17/comments"):
        comments.append({"id": len(comments), "user": {"login": "github-actions[bot]"}, "body": body})
    else:
        assert options["--method"] == "PATCH"
        comments[int(words[1].removeprefix("repos/acme/shop/issues/comments/"))]["body"] = body
    store.write_text(json.dumps(comments))
"""


def jobs_of(recipe):
    return yaml.safe_load((RECIPES / recipe).read_text())["jobs"]


@pytest.fixture
def run_step(tmp_path):
    programs = {
        "gh": f"#!{sys.executable}\n{GH}",
        "pipx": "#!/bin/sh\n",
        "cisift": '#!/bin/sh\nprintf %s "${PRINTS:-}"\nexit "${EXITS:-0}"\n',
    }
    for name, text in programs.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)

    def run(step, **variables):
        variables |= {"PATH": f"{tmp_path}:{os.environ['PATH']}", "GITHUB_REPOSITORY": "acme/shop"}
        command = ["bash", "-e", "-o", "pipefail", "-c", step["run"]]
        return subprocess.run(command, env=variables, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_the_workflows_pass_actionlint():
    checked = subprocess.run([installed("actionlint"), *WORKFLOWS], capture_output=True, text=True)
    assert (len(WORKFLOWS), checked.returncode, checked.stdout) == (4, 0, "")


@pytest.mark.parametrize("workflow", WORKFLOWS, ids=lambda path: path.name)
def test_no_expression_is_pasted_into_a_script_and_a_failed_upload_warns(workflow):
    jobs = list(jobs_of(workflow.name).values())
    assert not any("${{" in step.get("run", "") for job in jobs for step in job["steps"])
    last = jobs[0]["steps"][-1]
    assert "::warning" in last["run"]
    assert last["if"].startswith(("always()", "failure()"))


@pytest.mark.parametrize("recipe", ["github-actions.yml", "github-gate.yml"])
def test_the_tests_time_out_before_their_job_does(recipe):
    job = jobs_of(recipe)["test"]
    (tests,) = (step for step in job["steps"] if "make " in step.get("run", ""))
    assert tests["timeout-minutes"] + 5 <= job["timeout-minutes"]


@pytest.mark.parametrize(
    ("subject", "trusted"),
    [
        ("repo:acme/shop:pull_request", True),
        ("repo:acme@12/shop@34:ref:refs/heads/main", True),
        ("repo:acme@12/shop@345:ref:refs/heads/main", False),
        ("repo:acme/shop-2:pull_request", False),
    ],
)
def test_the_role_trusts_both_of_its_repositorys_names_and_no_other(subject, trusted):
    role = yaml.load((RECIPES / "github-role.yml").read_text(), yaml.BaseLoader)["Resources"]["Role"]["Properties"]
    (patterns,) = role["AssumeRolePolicyDocument"]["Statement"][0]["Condition"]["StringLike"].values()
    names = {"Repository": "acme/shop", "RepositoryWithIds": "acme@12/shop@34"}
    assert any(fnmatchcase(subject, each.replace("${", "{").format(**names)) for each in patterns) == trusted


@pytest.mark.parametrize(
    ("event", "outcome", "sign_in", "answer", "passes", "warns"),
    [
        ("pull_request", "failure", "success", 0, True, False),
        ("pull_request", "failure", "success", 1, False, False),
        ("pull_request", "failure", "success", 2, False, True),
        ("pull_request", "failure", "skipped", 0, False, True),
        ("pull_request", "skipped", "success", 0, False, False),
        ("pull_request", "success", "failure", 0, True, True),
        ("push", "failure", "success", 0, False, False),
    ],
)
def test_the_gate_excuses_a_failure_only_on_a_report(run_step, event, outcome, sign_in, answer, passes, warns):
    step = jobs_of("github-gate.yml")["test"]["steps"][-1]
    ran = run_step(step, GITHUB_EVENT_NAME=event, OUTCOME=outcome, SIGN_IN=sign_in, EXITS=str(answer))
    assert (ran.returncode == 0, "::warning" in ran.stdout) == (passes, warns)


def test_the_upload_hands_on_the_blame_and_the_pull_request(run_step, tmp_path):
    installed("jq")
    (step,) = (step for step in jobs_of("github-feedback.yml")["upload"]["steps"] if step.get("id") == "upload")
    run_step(step, GITHUB_OUTPUT="output", PRINTS='{"blame": "infrastructure", "run": {"pull_request": null}}')
    assert (tmp_path / "output").read_text() == "blame=infrastructure\npull_request=\n"


def test_one_comment_is_made_at_the_first_failure_and_kept_up_to_date(run_step, tmp_path):
    installed("jq")
    store, step = tmp_path / "comments.json", jobs_of("github-feedback.yml")["comment"]["steps"][-1]
    pasted = {"id": 0, "user": {"login": "mallory"}, "body": pull_request.MARKER}
    store.write_text(json.dumps([pasted]))

    def comments_after(comment):
        ran = run_step(step, PULL_REQUEST="fork:fix", PRINTS=comment)
        assert ran.returncode == 0, ran.stderr
        return [each["body"] for each in json.loads(store.read_text())]

    red, green = (pull_request.render([report(outcome=outcome)]) for outcome in ("failed", "passed"))
    assert comments_after(green) == [pasted["body"]]
    assert comments_after(red) == [pasted["body"], red]
    assert comments_after(green) == [pasted["body"], green]
