"""Decides which addresses may become links. A run's URL comes from the upload, so it is as untrusted as a log."""

import re

from cisift.model.report import Report

LONGEST_URL = 1500

# No user name before the host, which would let "https://ci.example.com@elsewhere" pass for the CI.
_WEB_ADDRESS = re.compile(
    r"(?i)(https?://(?:[a-z0-9_][a-z0-9_.-]{0,252}|\[[0-9a-f:.]{2,45}\])(?::[0-9]{1,5})?)([/?#][^\x00-\x1f\x7f]*)?",
    re.ASCII,
)
# Whatever could end a link in HTML, Markdown or Slack's markup, or mention someone.
_UNSAFE = re.compile(r"[^A-Za-z0-9/?#&=%+,;:._~$-]")
_COMMIT = re.compile(r"[0-9a-fA-F]{7,64}")
# A run's address that names its repository, and where that repository compares two commits.
_COMPARISONS = (
    (re.compile(r"(.+)/actions/runs/\d"), r"\1/compare/"),  # https://github.com/acme/shop/actions/runs/8841
    (re.compile(r"(.+)/-/(?:jobs|pipelines)/\d"), r"\1/-/compare/"),  # https://gitlab.com/acme/shop/-/jobs/8841
    (re.compile(r"https://circleci\.com/gh/([^/]+/[^/]+)/\d"), r"https://github.com/\1/compare/"),
)


def commits_url(report: Report) -> str | None:
    """The commits since the last pass, where the run's address tells the repository's."""
    commits = [report.last_pass and report.last_pass.commit, report.run.commit]
    passed, failed = (commit.lower() if commit and _COMMIT.fullmatch(commit) else "" for commit in commits)
    if passed.startswith(failed) or failed.startswith(passed):  # the same commit, or one that is not known
        return None
    for pattern, address in _COMPARISONS:
        if match := pattern.match(safe_url(report.run.url) or ""):
            return safe_url(f"{match.expand(address)}{passed}...{failed}")
    return None


def safe_url(url: str | None) -> str | None:
    """Return a web address that needs no more than HTML escaping in any destination, or None."""
    if not url or len(url) > LONGEST_URL or not (match := _WEB_ADDRESS.fullmatch(url.strip())):
        return None
    safe = match[1] + _UNSAFE.sub(_percent_encoded, match[2] or "")
    return safe if len(safe) <= LONGEST_URL else None


def _percent_encoded(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode("utf-8", "replace"))
