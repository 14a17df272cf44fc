"""Decides which addresses may become links. A run's URL comes from the upload, so it is as untrusted as a log."""

import re

LONGEST_URL = 1500

# No user name before the host, which would let "https://ci.example.com@elsewhere" pass for the CI.
_WEB_ADDRESS = re.compile(
    r"(?i)(https?://(?:[a-z0-9_][a-z0-9_.-]{0,252}|\[[0-9a-f:.]{2,45}\])(?::[0-9]{1,5})?)([/?#][^\x00-\x1f\x7f]*)?",
    re.ASCII,
)
# Whatever could end a link in HTML, Markdown or Slack's markup, or mention someone.
_UNSAFE = re.compile(r"[^A-Za-z0-9/?#&=%+,;:._~$-]")


def safe_url(url: str | None) -> str | None:
    """Return a web address that needs no more than HTML escaping in any destination, or None."""
    if not url or len(url) > LONGEST_URL or not (match := _WEB_ADDRESS.fullmatch(url.strip())):
        return None
    safe = match[1] + _UNSAFE.sub(_percent_encoded, match[2] or "")
    return safe if len(safe) <= LONGEST_URL else None


def _percent_encoded(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode("utf-8", "replace"))
