"""Travis CI."""

import re

from cisift.find.ci.console import Console, Ending, Identity, Tail, find, first_lines, last_line, ref_identity

_DONE = b"Done. Your build exited with "
_STOPPED = b"Your build has been stopped."
_GAVE_UP = b" failed and exited with "
_CANCELLED = b"Done: Job Cancelled"
_TOO_LONG = (b"The job exceeded the maximum log length", b"The log length has exceeded the limit")
_SILENT = b"No output has been received in the last "
_TIMED_OUT = b"The job exceeded the maximum time limit"
_TRAILERS = (
    b"/Users/travis/",
    b"/home/travis/",
    b"Check the details on how to adjust",
    b"The build has been terminated",
    b"The job has been terminated",
    b"grep: write error",
)


class TravisConsole(Console):
    name = "travis"
    closings = (_DONE, _GAVE_UP, _STOPPED, _CANCELLED, *_TOO_LONG, _SILENT, _TIMED_OUT)

    @staticmethod
    def opens(head: bytes, framing: frozenset[str]) -> bool:
        first = first_lines(head, 1)[0]
        return first.startswith((b"Worker information", b"Using worker: ")) or b"\nBuild system information\n" in head

    def identity(self, head: bytes) -> Identity:
        pull_request = find(rb"\n\$ git fetch origin \+(refs/pull/\d+/merge)", head)
        return {
            "run_id": find(rb"\nBuild id: (\d+)", head),
            "commit": find(rb"\n\$ git checkout -qf ([0-9a-f]{40})", head),
            **ref_identity(pull_request or find(rb"\n\$ git clone --depth=\d+ (?:--quiet )?--branch=(\S+)", head)),
        }

    def ending(self, tail: Tail) -> Ending:
        line = last_line(tail, _TRAILERS)
        # A command that ends without a newline leaves a few characters in front.
        if done := re.fullmatch(rb"[^\"'`$]{0,8}" + re.escape(_DONE) + rb"(\d+)\.", line):
            return Ending("passed" if done[1] == b"0" else "failed")
        if line.startswith(_TOO_LONG):
            return Ending("failed", "cut off by Travis, which ended the job at its limit on log length")
        if line.startswith(_SILENT):
            return Ending("failed", "cut off by Travis, which ended the job after a time without output")
        if line.startswith((_STOPPED, _TIMED_OUT)) or (line.startswith(b'The command "') and _GAVE_UP in line):
            return Ending("failed")
        return Ending("aborted" if line.startswith(_CANCELLED) else None)
