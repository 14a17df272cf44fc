"""Prow and OpenShift CI: a folder of `started.json`, `finished.json`, `prowjob.json`, a build log and artifacts."""

import re
from typing import Any

from cisift.find.ci.documents import Identity, dig
from cisift.read.archive import Member
from cisift.read.text import decode_document

BUILD_LOG = "build-log.txt"
# Each file with keys of which it has one. The first to state a fact is believed.
FILES = {
    "finished.json": ('"passed"', '"result"', '"timestamp"'),
    "prowjob.json": ('"ProwJob"', '"spec"'),
    "started.json": ('"timestamp"', '"repos"'),
}


def is_metadata(member: Member) -> bool:
    keys = FILES.get(member.path[-1].lower())
    return keys is not None and any(key in decode_document(member.head) for key in keys)


def identity(file: str, document: dict[str, Any]) -> Identity:
    if file == "finished.json":
        passed = document.get("passed")
        outcome = document.get("result") or (None if passed is None else "passed" if passed is True else "failed")
        return {"outcome": outcome, "finished_at": document.get("timestamp")}
    if file == "started.json":
        return {**_started(document), "started_at": document.get("timestamp")}
    refs = dig(document, "spec", "refs") or dig(document, "spec", "extra_refs", 0)
    return {
        "job": dig(document, "spec", "job"),
        "run_id": dig(document, "status", "build_id"),
        "outcome": dig(document, "status", "state"),
        "url": dig(document, "status", "url"),
        "started_at": dig(document, "status", "startTime"),
        "finished_at": dig(document, "status", "completionTime"),
        "branch": dig(refs, "base_ref"),
        "commit": dig(refs, "pulls", 0, "sha") or dig(refs, "base_sha"),
        "pull_request": dig(refs, "pulls", 0, "number"),
        "author": dig(refs, "pulls", 0, "author"),
    }


def _started(document: dict[str, Any]) -> Identity:
    repos = document.get("repos")
    refs = [str(ref) for ref in repos.values()] if isinstance(repos, dict) else []
    # "main:<sha>,<pull request>:<sha>". The repository under test is the one with the most to say.
    base, _, pulls = max(refs, key=lambda ref: ref.count(":"), default="").partition(",")
    branch, _, base_commit = base.partition(":")
    number, _, rest = pulls.partition(",")[0].partition(":")
    commit = rest.partition(":")[0] or base_commit
    return {"branch": branch, "commit": commit, "pull_request": number or document.get("pull")}


def folder_identity(path: tuple[str, ...]) -> Identity:
    """What the bucket's layout says, where a download has kept it."""
    layout = re.search(r"(?:\A|/)(?:logs|pr-logs/pull/(?:[^/]+/)?(\d+))/([^/]+)/(\d+)\Z", "/".join(path[-7:-1]))
    return {"pull_request": layout[1], "job": layout[2], "run_id": layout[3]} if layout else {}


def repeated_log(member: Member) -> str | None:
    """The name of the build log whose events this member holds once more, as JSON."""
    if member.path[-2:] != ("artifacts", "ci-operator.log"):
        return None
    return member.container.prefix + "/".join((*member.path[:-2], BUILD_LOG))
