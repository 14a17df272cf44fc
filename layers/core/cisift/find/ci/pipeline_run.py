"""Tekton and Konflux keep the facts of a run on its PipelineRun."""

import re
from typing import Any

from cisift.find.ci.documents import Identity, dig
from cisift.read.archive import Member

_AS_CODE = "pipelinesascode.tekton.dev/"


def is_pipeline_run(member: Member) -> bool:
    """`kubectl get pipelinerun -o json`, near the top. Those deep in a cluster's dump belong to other runs."""
    return (
        len(member.path) <= 2
        and re.match(rb'\W{0,20}apiVersion": ?"tekton\.dev/\w+",\s*"kind": ?"PipelineRun"', member.head) is not None
    )


def identity(run: Any) -> Identity:
    condition = dig(run, "status", "conditions", 0)
    outcome = {"True": "passed", "False": "failed"}.get(str(dig(condition, "status")))
    if outcome == "failed" and re.search("Cancelled|Stopped", str(dig(condition, "reason"))):
        outcome = "aborted"

    def tag(name: str) -> object:
        return dig(run, "metadata", "annotations", name) or dig(run, "metadata", "labels", name)

    return {
        "job": tag(_AS_CODE + "original-prname") or dig(run, "spec", "pipelineRef", "name"),
        "run_id": dig(run, "metadata", "name"),
        "outcome": outcome,
        "commit": tag(_AS_CODE + "sha"),
        "branch": tag(_AS_CODE + "source-branch") or tag(_AS_CODE + "branch"),
        "pull_request": tag(_AS_CODE + "pull-request"),
        "url": tag(_AS_CODE + "log-url"),
        "author": tag(_AS_CODE + "sender"),
        "started_at": dig(run, "status", "startTime"),
        "finished_at": dig(run, "status", "completionTime"),
    }
