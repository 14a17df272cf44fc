"""Finds the CODEOWNERS file of the repository that a job has checked out."""

from collections.abc import Mapping
from pathlib import Path

CODE_OWNERS = "CODEOWNERS"

# Each takes the first that exists, and they disagree on the order.
_GITHUB_FOLDERS = (".github", ".", "docs")
_GITLAB_FOLDERS = (".", "docs", ".gitlab")


def find_code_owners(environment: Mapping[str, str]) -> Path | None:
    root = _repository(environment).resolve()
    folders = _GITLAB_FOLDERS if environment.get("GITLAB_CI") else (*_GITHUB_FOLDERS, ".gitlab")
    files = (root / folder / CODE_OWNERS for folder in folders)
    # Not through a link, by which a pull request could have any file of the runner uploaded.
    return next((file for file in files if file.is_file() and file.resolve() == file), None)


def _repository(environment: Mapping[str, str]) -> Path:
    here = Path.cwd()
    checkout = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), None)
    return checkout or Path(environment.get("GITHUB_WORKSPACE") or environment.get("CI_PROJECT_DIR") or here)
