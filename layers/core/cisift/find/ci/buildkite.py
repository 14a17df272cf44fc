"""Buildkite. The agent reports a failed command, but says nothing of one that passed."""

import re

from cisift.find.ci.console import Console, Ending, Identity, Tail, find, first_lines, ref_identity

_OPENINGS = (b"~~~ Preparing ", b"~~~ Running ", b"~~~ Setting up ")
_FAILED = "🚨 Error: ".encode()
_FAILURE = b"\n" + _FAILED + rb"[^\n]{0,200}(?:exited with status [1-9-]|interrupted by a signal)"
_CANCELLED = b"\n# Received cancellation signal"
_COMMAND = rb"\n~~~ Running (?:commands|script|batch script|[^\n]{0,200}(?<![-\w])command hook)"
# After the verdict come only the agent's own lines, or a group that it opens for a hook or an upload.
_AGENT_LINES = (b"^^^ +++", b"user command error", b"# ", _FAILED)


class BuildkiteConsole(Console):
    name = "buildkite"
    closings = (_FAILED,)

    @staticmethod
    def opens(head: bytes, framing: frozenset[str]) -> bool:
        return "buildkite" in framing or first_lines(head, 1)[0].startswith(_OPENINGS)

    def identity(self, head: bytes) -> Identity:
        ref = find(rb"\n[$>] git fetch [^\n]{0,100}origin (refs/pull/\d+/\w+)", head)
        return {"commit": find(rb"\n[$>] git checkout -f ([0-9a-f]{40})", head), **ref_identity(ref)}

    def ending(self, tail: Tail) -> Ending:
        last_command = re.split(_COMMAND, tail.text)[-1]
        *before, after = re.split(_FAILURE, last_command)
        following = after.partition(b"\n~~~ ")[0].split(b"\n")[1:]
        stands = before and all(line.startswith(_AGENT_LINES) for line in following if line.strip())
        if _CANCELLED in (last_command if stands else b"\n".join([b"", *tail.lines])):
            return Ending("aborted")
        return Ending("failed" if stands else None)
