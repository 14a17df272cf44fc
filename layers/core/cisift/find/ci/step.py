"""One step of a job: a command, a stage or an action, with the lines that it printed."""

import re
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from cisift.match.excerpt import shorten
from cisift.match.redaction import redact
from cisift.match.regex import regex

# "ended": the log does not say how. "presumed": the last work in a log that marks no failure.
State = Literal["open", "ended", "passed", "retried", "failed", "presumed"]

_MAIN_WORK = 200  # lines; a step that prints this much, and ten times more than a later one, did the job's work
_LONGEST_NAME = 200

_TIDYING = regex(r"(?i)upload|artifact|clean.?up|tear.?down|codecov|coveralls|notify|slack")
_REPORTING = regex(
    r"""report | comment | summary | stats | metrics | \blogs?\b
      | docker(?:.compose)?\ (?:stop|rm|kill|down)
      | \b(?:cat|tail|dmesg|df|kill|pkill)\s           # tail -n 50 server.out
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PREAMBLE = regex(
    r"""\W*$ | \# | \w+=\S*\s*\\?$ | \w+="?\$\(                   # a comment, or NAME=value
      | (?:set|cd|pushd|export|echo|printf|source|mkdir|rm|if|then|else|fi|for|do|done|exit)\b
    """,
    re.VERBOSE,
)
_WORK = regex(r"\b(?:make|ninja|npm|yarn|pnpm|pytest|tox|nox|cargo|go|gradlew?|mvnw?|bazel|dotnet|rake|ctest)\s")


class Step(Struct, eq=False):
    """`start`, `end` and `script` are indexes among the member's clean lines."""

    number: int
    start: int
    first_line: int = 1  # as the member numbers its lines
    last_line: int | None = None  # None for the last step of the log
    started: float | None = None  # where the CI system stamps its lines
    logged_name: str | None = None
    script: int | None = None  # where the runner starts to echo it; the echo is no part of any step
    cleanup: bool = False
    state: State = "open"
    end: int = 0
    exit_code: int | None = None
    cancelled: bool = False  # its state is "failed", since it did not finish
    timed_out: bool = False  # it hit a time limit, or was cancelled after a long silence
    first_failure: "Step | None" = None  # of its job, if that came before it
    survived: bool = False  # it failed, but the job went on and failed in later work
    far_shorter: bool = False  # than that work

    @property
    def name(self) -> str | None:
        return shorten(redact(self.logged_name), _LONGEST_NAME) if self.logged_name else None

    @property
    def has_failed(self) -> bool:
        return self.state in ("failed", "presumed")

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def is_aftermath(self) -> bool:
        """Tidying or reporting after an earlier failure, which often fails only because of it."""
        earlier, command = self.first_failure, f"{self.logged_name or ''} "
        if not earlier:
            return False
        if self.cleanup or earlier.cancelled or _TIDYING.search(command):
            return True
        is_minor = self.script is not None and earlier.length > max(_MAIN_WORK, 10 * self.length)
        return not _WORK.search(command) and (is_minor or bool(_REPORTING.search(command)))

    @property
    def role(self) -> str:
        """Its part in the job's failure: its state, unless there is more to say."""
        if self.cancelled:
            return "cancelled"
        return "survived" if self.survived else "aftermath" if self.is_aftermath else self.state


def main_command(script: Sequence[str]) -> str:
    """The line that stands for a script. Any of its commands may have failed, which "…" tells the reader."""
    commands = [line for line in script if not _PREAMBLE.match(line)] or script
    work = next((command for command in commands if _WORK.search(command)), commands[0])
    return work.removesuffix("\\").rstrip() + (" …" if len(script) > 1 else "")
