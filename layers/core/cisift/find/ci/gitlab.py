"""GitLab CI."""

from cisift.find.ci.console import Console, Ending, Identity, Tail, find, first_lines, last_line, ref_identity

_FAILED = b"ERROR: Job failed"
_SUCCEEDED = b"Job succeeded"
_LIMIT = b"Job's log exceeded limit of "
_TRAILERS = (b"Job execution will continue but", b"Cleaning up ", b"WARNING: ")


class GitLabConsole(Console):
    name = "gitlab"
    closings = (_FAILED, _SUCCEEDED, _LIMIT, b"Cleaning up project directory", b"Cleaning up file based variables")

    @staticmethod
    def opens(head: bytes, framing: frozenset[str]) -> bool:
        return "gitlab" in framing or any(
            line.startswith((b"Running with gitlab-runner", b"Running with gitlab-ci-multi-runner"))
            for line in first_lines(head, 3)
        )

    def identity(self, head: bytes) -> Identity:
        checkout = rb"\nChecking out [0-9a-f]{8,40} as "
        ref = find(checkout + rb"(?:detached HEAD \(ref is )?([^\s)]{1,256}?)\)?\.\.\.", head)
        return {"commit": find(rb"\nChecking out ([0-9a-f]{8,40}) as ", head), **ref_identity(ref)}

    def ending(self, tail: Tail) -> Ending:
        line = last_line(tail, _TRAILERS)
        if _LIMIT in line:
            return Ending(cut_off="cut off by GitLab at its limit on log size: the job ran on, and the rest is lost")
        if line == _SUCCEEDED:
            return Ending("passed")
        if line.startswith(_FAILED):
            return Ending("aborted" if line.startswith(_FAILED + b": cancel") else "failed")
        # The reason for a system failure can take several lines.
        return Ending("failed" if any(line.startswith(_FAILED + b" (system") for line in tail.lines) else None)
