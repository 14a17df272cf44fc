import json

import pytest

from cisift.cli.uploading import facts_from_environment, manifest_of
from cisift.model.errors import UsageError
from cisift.read.facts import read_fields

ACTIONS = {
    "GITHUB_ACTIONS": "true",
    "GITHUB_SERVER_URL": "https://github.com",
    "GITHUB_REPOSITORY": "acme/shop",
    "GITHUB_WORKFLOW": "CI",
    "GITHUB_JOB": "test",
    "GITHUB_RUN_ID": "900",
    "GITHUB_RUN_ATTEMPT": "2",
    "GITHUB_REF": "refs/heads/main",
    "GITHUB_REF_NAME": "main",
    "GITHUB_HEAD_REF": "",
    "GITHUB_SHA": "aaa111",
}
JENKINS = {"JENKINS_URL": "https://ci.example.com/", "BUILD_NUMBER": "7"}
PROW = {"PROW_JOB_ID": "x", "JOB_NAME": "e2e", "BUILD_ID": "55", "PULL_BASE_REF": "main", "PULL_BASE_SHA": "aaa"}
PAGE = "https://ci.example.com/7"

SYSTEMS = {
    "none": ({"CI": "true", "JOB_NAME": "x"}, {}),
    "Actions": (
        ACTIONS,
        {
            "job": "acme/shop/CI/test",
            "run_id": "900",
            "attempt": 2,
            "branch": "main",
            "commit": "aaa111",
            "url": "https://github.com/acme/shop/actions/runs/900/attempts/2",
        },
    ),
    "GitLab": (
        {
            "GITLAB_CI": "true",
            "CI_PROJECT_PATH": "acme/shop",
            "CI_JOB_NAME": "test: [3.13]",
            "CI_JOB_ID": "7",
            "CI_JOB_STATUS": "canceled",
            "CI_COMMIT_REF_NAME": "fix",
            "CI_COMMIT_SHA": "aaa",
            "CI_MERGE_REQUEST_IID": "4",
            "CI_JOB_URL": PAGE,
            "CI_COMMIT_AUTHOR": "Ana Lima <ana@example.com>",
            "CI_JOB_STARTED_AT": "2026-11-02T15:31:05+01:00",
        },
        {
            "job": "acme/shop/test: [3.13]",
            "run_id": "7",
            "outcome": "aborted",
            "branch": "fix",
            "commit": "aaa",
            "pull_request": "4",
            "url": PAGE,
            "author": "Ana Lima",
            "started_at": "2026-11-02T14:31:05Z",
        },
    ),
    "GitLab, still running": ({"GITLAB_CI": "true", "CI_JOB_STATUS": "running"}, {}),
    "Jenkins": (
        {**JENKINS, "JOB_NAME": "shop/nightly", "GIT_BRANCH": "origin/main", "GIT_COMMIT": "aaa", "BUILD_URL": PAGE},
        {"job": "shop/nightly", "run_id": "7", "branch": "main", "commit": "aaa", "url": PAGE},
    ),
    "Jenkins, multibranch": (
        {**JENKINS, "JOB_NAME": "shop/fix%2Ftax", "BRANCH_NAME": "fix/tax"},
        {"job": "shop", "run_id": "fix-tax-7", "branch": "fix/tax"},
    ),
    "Jenkins, pull request": (
        {**JENKINS, "JOB_NAME": "shop/PR-4", "BRANCH_NAME": "PR-4", "CHANGE_ID": "4", "CHANGE_BRANCH": "fix"},
        {"job": "shop", "run_id": "PR-4-7", "branch": "fix", "pull_request": "4"},
    ),
    "Buildkite": (
        {
            "BUILDKITE": "true",
            "BUILDKITE_PIPELINE_SLUG": "shop",
            "BUILDKITE_STEP_KEY": "test",
            "BUILDKITE_PARALLEL_JOB": "0",
            "BUILDKITE_BUILD_NUMBER": "7",
            "BUILDKITE_RETRY_COUNT": "1",
            "BUILDKITE_COMMAND_EXIT_STATUS": "2",
            "BUILDKITE_BRANCH": "main",
            "BUILDKITE_COMMIT": "HEAD",
            "BUILDKITE_PULL_REQUEST": "false",
            "BUILDKITE_BUILD_URL": PAGE,
            "BUILDKITE_JOB_ID": "j",
        },
        {"job": "shop/test/0", "run_id": "7", "attempt": 2, "outcome": "failed", "branch": "main", "url": PAGE + "#j"},
    ),
    "CodeBuild": (
        {
            "CODEBUILD_BUILD_ID": "shop:1b2c",
            "CODEBUILD_BUILD_NUMBER": "7",
            "CODEBUILD_BUILD_SUCCEEDING": "1",
            "CODEBUILD_WEBHOOK_TRIGGER": "pr/4",
            "CODEBUILD_WEBHOOK_HEAD_REF": "refs/heads/fix",
            "CODEBUILD_RESOLVED_SOURCE_VERSION": "aaa",
        },
        {"job": "shop", "run_id": "7", "outcome": "passed", "branch": "fix", "commit": "aaa", "pull_request": "4"},
    ),
    "Prow, on Jenkins": ({**PROW, **JENKINS}, {"job": "e2e", "run_id": "55", "branch": "main", "commit": "aaa"}),
    "Prow, pull request": (
        {**PROW, "PULL_NUMBER": "4", "PULL_PULL_SHA": "bbb", "PULL_REFS": "main:aaa,4:bbb"},
        {"job": "e2e", "run_id": "55", "branch": "main", "commit": "bbb", "pull_request": "4"},
    ),
    "Prow, batch": (
        {**PROW, "PULL_REFS": "main:aaa,4:bbb,6:ccc"},
        {"job": "e2e", "run_id": "55", "branch": "main", "pull_request": "4+6"},
    ),
}


def manifest(variables):
    facts, problems = read_fields(facts_from_environment(variables), "ci")
    assert problems == []
    return json.loads(manifest_of(facts))


@pytest.mark.parametrize(("variables", "expected"), SYSTEMS.values(), ids=SYSTEMS)
def test_each_systems_variables(variables, expected):
    assert manifest(variables) == expected


@pytest.fixture
def actions_event(tmp_path):
    def read(name, event):
        (tmp_path / "event.json").write_text(json.dumps(event))
        return manifest({**ACTIONS, "GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": str(tmp_path / "event.json")})

    return read


def test_a_pull_request_that_runs_on_its_base_is_not_taken_for_the_base(actions_event):
    facts = actions_event("pull_request_target", {"pull_request": {"number": 4, "head": {"sha": "bbb"}}})
    assert (facts["pull_request"], facts["commit"]) == ("4", "bbb")


def test_a_pull_request_is_known_without_the_event_file():
    assert manifest({**ACTIONS, "GITHUB_REF": "refs/pull/4/merge"})["pull_request"] == "4"


@pytest.mark.parametrize(
    ("variables", "author"),
    [
        ({**ACTIONS, "GITHUB_ACTOR": "ana"}, "ana"),
        ({**ACTIONS, "GITHUB_ACTOR": "ana", "GITHUB_EVENT_NAME": "schedule"}, None),
        ({**JENKINS, "CHANGE_AUTHOR": "ana"}, "ana"),
        ({"BUILDKITE": "true", "BUILDKITE_BUILD_AUTHOR": "ana", "BUILDKITE_BUILD_CREATOR": "bo"}, "ana"),
        ({**PROW, "PULL_NUMBER": "4", "JOB_SPEC": '{"refs":{"pulls":[{"number":4,"author":"ana"}]}}'}, "ana"),
    ],
)
def test_the_author(variables, author):
    assert manifest(variables).get("author") == author


def test_the_author_of_a_change_comes_before_whoever_started_its_run(actions_event, monkeypatch):
    monkeypatch.setitem(ACTIONS, "GITHUB_ACTOR", "merge-bot")
    assert actions_event("pull_request", {"pull_request": {"user": {"login": "ana"}}})["author"] == "ana"
    assert actions_event("push", {"head_commit": {"author": {"username": "ana"}}})["author"] == "ana"


def test_codebuild_gives_its_start_in_milliseconds():
    variables = {"CODEBUILD_BUILD_ID": "shop:1", "CODEBUILD_START_TIME": "1793629865000"}
    assert manifest(variables)["started_at"] == "2026-11-02T14:31:05Z"


FINISHED = {
    "id": 800,
    "name": "Tests for #412 by @ana",  # with `run-name:`
    "path": ".github/workflows/nightly.yml",
    "actor": {"login": "ana"},
    "run_started_at": "2026-11-02T14:31:05Z",
    "run_attempt": 1,
    "event": "push",
    "conclusion": "timed_out",
    "head_branch": "main",
    "head_sha": "bbb",
    "head_repository": {"full_name": "acme/shop"},
    "pull_requests": [{"number": 4}],
    "html_url": PAGE,
    "updated_at": "2026-11-02T14:43:20Z",
}


def test_under_workflow_run_the_facts_are_those_of_the_finished_run(actions_event):
    assert actions_event("workflow_run", {"workflow_run": FINISHED, "workflow": {"name": "nightly"}}) == {
        "job": "acme/shop/nightly",
        "run_id": "800",
        "attempt": 1,
        "outcome": "failed",
        "branch": "main",
        "commit": "bbb",
        "url": PAGE,
        "author": "ana",
        "started_at": "2026-11-02T14:31:05Z",
        "finished_at": "2026-11-02T14:43:20Z",
    }
    assert actions_event("workflow_run", {"workflow_run": FINISHED})["job"] == "acme/shop/.github/workflows/nightly.yml"
    with pytest.raises(UsageError, match="does not hold the workflow_run event"):
        actions_event("workflow_run", {})


@pytest.mark.parametrize(("source", "expected"), [("acme/shop", "4"), ("fork/shop", "fork:main")])
def test_a_forks_main_is_not_our_main(actions_event, source, expected):
    run = {**FINISHED, "event": "pull_request", "head_repository": {"full_name": source}}
    assert actions_event("workflow_run", {"workflow_run": run})["pull_request"] == expected
