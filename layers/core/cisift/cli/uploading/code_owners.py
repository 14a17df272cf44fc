"""Finds the CODEOWNERS file of the repository that a job has checked out."""

import os
from collections.abc import Mapping
from pathlib import Path

CODE_OWNERS = "CODEOWNERS"

# Each takes the first that exists, and they disagree on the order.
_GITHUB_FOLDERS = (".github", ".", "docs")
_GITLAB_FOLDERS = (".", "docs", ".gitlab")


def find_code_owners(environment: Mapping[str, str]) -> Path | None:
    here = Path.cwd()
    # os.path, because Path's own tests raise for a folder that may not be entered.
    checkout = next((each for each in (here, *here.parents) if os.path.exists(each / ".git")), here)  # noqa: PTH110
    workspace = Path(environment.get("GITHUB_WORKSPACE") or environment.get("CI_PROJECT_DIR") or checkout).resolve()
    folders = _GITLAB_FOLDERS if environment.get("GITLAB_CI") else (*_GITHUB_FOLDERS, ".gitlab")
    files = (root / folder / CODE_OWNERS for root in (checkout, workspace) for folder in folders)
    # Not through a link, by which a pull request could have any file of the runner uploaded.
    return next((file for file in files if os.path.isfile(file) and file.resolve() == file), None)  # noqa: PTH113
