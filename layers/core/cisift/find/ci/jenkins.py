"""Jenkins."""

import re

from cisift.find.ci.console import Console, Ending, Identity, Tail, first_lines, last_line, ref_identity
from cisift.model.run import Outcome

_OPENINGS = (
    b"Started by ",
    b"[Pipeline] ",
    b"Running as SYSTEM",
    b"Building remotely on ",
    b"Building in workspace ",
    b"Branch indexing",
    b"Branch event",
    b"Push event to branch ",
    b"Replayed #",
    b"Triggered by Gerrit",
    b"GitHub pull request #",
)
_RESULTS: dict[bytes, Outcome] = {
    b"Finished: SUCCESS": "passed",
    b"Finished: FAILURE": "failed",
    b"Finished: UNSTABLE": "failed",
    b"Finished: ABORTED": "aborted",
    b"Finished: NOT_BUILT": "aborted",
}
_LIMIT = b">>> Max Log Size reached"
_TIMEOUTS = (b"\nTimeout has been exceeded", b"\nBuild timed out (after ", b"\nCancelling nested steps due to timeout")
_STAND_INS = ("detached", "_jenkins_local_branch", "HEAD")


class JenkinsConsole(Console):
    name = "jenkins"
    closings = (b"Finished: ", _LIMIT)

    @staticmethod
    def opens(head: bytes, framing: frozenset[str]) -> bool:
        return first_lines(head, 1)[0].startswith(_OPENINGS) or b"\n[Pipeline] Start of Pipeline" in head

    def identity(self, head: bytes) -> Identity:
        checkouts = set()
        for_library = False
        for match in re.finditer(rb"\n(?:Loading library |Checking out Revision ([0-9a-f]{40}) \(([^\s,)]+))", head):
            if match[1] and not for_library:
                checkouts.add((match[1].decode(), match[2].decode(errors="replace")))
            for_library = not match[1]
        if len(checkouts) != 1:
            return {}  # nothing says which of several repositories is the job's own
        commit, ref = checkouts.pop()
        return {"commit": commit, **({} if ref.rpartition("/")[2] in _STAND_INS else ref_identity(ref))}

    def ending(self, tail: Tail) -> Ending:
        outcome = _RESULTS.get(last_line(tail))
        if outcome == "aborted" and any(timeout in tail.text for timeout in _TIMEOUTS):
            outcome = "failed"
        cut = any(line.startswith(_LIMIT) for line in tail.lines)
        return Ending(outcome, "cut off by Jenkins at its limit on log size" if cut else None)
