"""Reads a run's facts from the variables that its CI system sets."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from cisift.model.errors import UsageError

Variables = defaultdict[str, str]  # an unset variable reads as ""
Stated = dict[str, object]  # under the names of cisift.json, as the CI system words them

_GITHUB_NEVER_RAN = ("skipped", "stale", "action_required")


def facts_from_environment(environment: Mapping[str, str]) -> Stated:
    variables = defaultdict(str, environment)
    for marker, read in _SYSTEMS.items():
        if variables[marker]:
            return {fact: value for fact, value in read(variables).items() if value not in (None, "")}
    return {}


def _github_actions(env: Variables) -> Stated:
    event = _github_event(env["GITHUB_EVENT_PATH"])
    if env["GITHUB_EVENT_NAME"] == "workflow_run":
        if not isinstance(event.get("workflow_run"), dict):
            raise UsageError("GITHUB_EVENT_PATH does not hold the workflow_run event")
        return _github_finished_workflow(env["GITHUB_REPOSITORY"], event["workflow_run"], event.get("workflow") or {})
    pull_request = event.get("pull_request") or {}
    pushed = (event.get("head_commit") or {}).get("author") or {}
    actor = env["GITHUB_EVENT_NAME"] != "schedule" and env["GITHUB_ACTOR"]  # there, whoever last edited the schedule
    in_ref = re.fullmatch(r"refs/pull/(\d+)/\w+", env["GITHUB_REF"])
    run_page = f"{env['GITHUB_SERVER_URL']}/{env['GITHUB_REPOSITORY']}/actions/runs/{env['GITHUB_RUN_ID']}"
    return {
        "job": _path(env["GITHUB_REPOSITORY"], env["GITHUB_WORKFLOW"], env["GITHUB_JOB"]),
        "run_id": env["GITHUB_RUN_ID"],
        "attempt": env["GITHUB_RUN_ATTEMPT"],
        "branch": env["GITHUB_HEAD_REF"] or env["GITHUB_REF_NAME"],
        # For a pull request GITHUB_SHA is a merge commit that nobody pushed, or else the base.
        "commit": (pull_request.get("head") or {}).get("sha") or env["GITHUB_SHA"],
        "pull_request": pull_request.get("number") or (in_ref and in_ref[1]),
        "url": env["GITHUB_SERVER_URL"] and f"{run_page}/attempts/{env['GITHUB_RUN_ATTEMPT'] or 1}",
        "author": (pull_request.get("user") or {}).get("login") or pushed.get("username") or actor or None,
    }


def _github_finished_workflow(repository: str, run: dict[str, Any], workflow: dict[str, Any]) -> Stated:
    """Under `workflow_run` the variables describe the uploading workflow, and the event the one that finished."""
    source = (run.get("head_repository") or {}).get("full_name") or repository
    pull_request = None
    if str(run.get("event")).startswith("pull_request") or source != repository:
        # The event lists no pull request from a fork, whose branch, often "main", must not pass for ours.
        listed = run.get("pull_requests") if source == repository else None
        pull_request = listed[0]["number"] if listed else f"{source.partition('/')[0]}:{run.get('head_branch')}"
    return {
        # Not the run's own name, which `run-name:` makes different for each run.
        "job": _path(repository, workflow.get("name") or run.get("path") or ""),
        "run_id": run.get("id"),
        "attempt": run.get("run_attempt"),
        "outcome": "aborted" if run.get("conclusion") in _GITHUB_NEVER_RAN else run.get("conclusion"),
        "branch": run.get("head_branch"),
        "commit": run.get("head_sha"),
        "pull_request": pull_request,
        "url": run.get("html_url"),
        "author": None if run.get("event") == "schedule" else (run.get("actor") or {}).get("login"),
        "started_at": run.get("run_started_at"),
        "finished_at": run.get("updated_at"),
    }


def _github_event(path: str) -> dict[str, Any]:
    try:
        event = json.loads(Path(path).read_bytes())
    except (OSError, ValueError):  # a container may have the variable without the file
        return {}
    return event if isinstance(event, dict) else {}


def _gitlab(env: Variables) -> Stated:
    return {
        "job": _path(env["CI_PROJECT_PATH"], env["CI_JOB_NAME"]),
        "run_id": env["CI_JOB_ID"],  # a retry has a new one
        "outcome": env["CI_JOB_STATUS"],  # "running" before after_script, which says nothing
        "branch": env["CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"] or env["CI_COMMIT_REF_NAME"],
        "commit": env["CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"] or env["CI_COMMIT_SHA"],
        "pull_request": env["CI_MERGE_REQUEST_IID"] or env["CI_EXTERNAL_PULL_REQUEST_IID"],
        "url": env["CI_JOB_URL"],
        "author": env["CI_COMMIT_AUTHOR"].partition(" <")[0] or env["GITLAB_USER_LOGIN"],  # without the address
        "started_at": env["CI_JOB_STARTED_AT"],
    }


def _jenkins(env: Variables) -> Stated:
    # A multibranch project ends each job's name with the branch, which would give every branch a history of its own.
    project, _, last = env["JOB_NAME"].rpartition("/")
    checked_out = re.sub(r"^(?:refs/remotes/origin/|refs/heads/|origin/)", "", env["GIT_BRANCH"])
    return {
        "job": project if project and unquote(last) == env["BRANCH_NAME"] else env["JOB_NAME"],
        "run_id": _path(env["BRANCH_NAME"], env["BUILD_NUMBER"]).replace("/", "-"),  # each branch counts from 1
        "branch": env["CHANGE_BRANCH"] or env["BRANCH_NAME"] or checked_out,
        "commit": env["GIT_COMMIT"],
        "pull_request": env["CHANGE_ID"],
        "url": env["BUILD_URL"],
        "author": env["CHANGE_AUTHOR"],
    }


def _buildkite(env: Variables) -> Stated:
    step = env["BUILDKITE_STEP_KEY"] or env["BUILDKITE_LABEL"]
    status, retries = env["BUILDKITE_COMMAND_EXIT_STATUS"], env["BUILDKITE_RETRY_COUNT"]
    return {
        # Parallel jobs are retried one by one, so each has its own history.
        "job": _path(env["BUILDKITE_PIPELINE_SLUG"], step, env["BUILDKITE_PARALLEL_JOB"]),
        "run_id": env["BUILDKITE_BUILD_NUMBER"],
        "attempt": int(retries) + 1 if retries.isdecimal() else None,
        "outcome": status and ("passed" if status == "0" else "failed"),
        "branch": env["BUILDKITE_BRANCH"],
        "commit": env["BUILDKITE_COMMIT"].removeprefix("HEAD"),
        "pull_request": env["BUILDKITE_PULL_REQUEST"],
        "url": env["BUILDKITE_BUILD_URL"] and f"{env['BUILDKITE_BUILD_URL']}#{env['BUILDKITE_JOB_ID']}".rstrip("#"),
        "author": env["BUILDKITE_BUILD_AUTHOR"] or env["BUILDKITE_BUILD_CREATOR"],
    }


def _codebuild(env: Variables) -> Stated:
    project, _, build = env["CODEBUILD_BUILD_ID"].partition(":")
    pull_request = re.fullmatch(r"pr/(\d+)", env["CODEBUILD_WEBHOOK_TRIGGER"] or env["CODEBUILD_SOURCE_VERSION"])
    ref = re.fullmatch(
        r"refs/(?:heads|tags)/(.+)", env["CODEBUILD_WEBHOOK_HEAD_REF"] or env["CODEBUILD_SOURCE_VERSION"]
    )
    return {
        "job": _path(project, env["CODEBUILD_BATCH_BUILD_IDENTIFIER"]),
        "run_id": env["CODEBUILD_BUILD_NUMBER"] or build,
        "outcome": {"1": "passed", "0": "failed"}.get(env["CODEBUILD_BUILD_SUCCEEDING"]),
        "branch": ref and ref[1],
        "commit": env["CODEBUILD_RESOLVED_SOURCE_VERSION"],
        "pull_request": pull_request and pull_request[1],
        "url": env["CODEBUILD_BUILD_URL"],
        "started_at": env["CODEBUILD_START_TIME"],
    }


def _prow(env: Variables) -> Stated:
    # A batch tests several pull requests on top of a branch, and must not count as a run of that branch.
    batch = "+".join(ref.partition(":")[0] for ref in env["PULL_REFS"].split(",")[1:])
    author = re.search(r'"author": ?"([^"]*)"', env["JOB_SPEC"])  # only a pull request has one
    return {
        "job": env["JOB_NAME"],
        "run_id": env["BUILD_ID"],
        "branch": env["PULL_HEAD_REF"] or env["PULL_BASE_REF"],
        "commit": env["PULL_PULL_SHA"] or (None if batch else env["PULL_BASE_SHA"]),
        "pull_request": env["PULL_NUMBER"] or batch,
        "author": author[1] if author and env["PULL_NUMBER"] else None,
    }


def _path(*parts: str) -> str:
    return "/".join(part for part in parts if part)


# Hosts come last: Prow can run a job on Jenkins, and CodeBuild can be a runner for most of the others.
_SYSTEMS: dict[str, Callable[[Variables], Stated]] = {
    "GITHUB_ACTIONS": _github_actions,
    "GITLAB_CI": _gitlab,
    "BUILDKITE": _buildkite,
    "PROW_JOB_ID": _prow,
    "JENKINS_URL": _jenkins,
    "CODEBUILD_BUILD_ID": _codebuild,
}
