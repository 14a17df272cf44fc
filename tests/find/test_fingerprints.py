"""Fingerprints are stored, and mutes and history go by them. The snapshot shows which ones a change would rename."""

import os
from pathlib import Path

from tests.find.builds.logs import job, step
from tests.find.builds.test_tools import CASES
from tests.find.logs import findings_of

TOOLS = Path(__file__).parents[1] / "fixtures" / "tools"
SNAPSHOT = Path(__file__).with_name("fingerprints.snapshot")


def inputs():
    for path in sorted([*TOOLS.glob("*.log"), *TOOLS.glob("junit/*.xml")]):
        yield path.relative_to(TOOLS).as_posix(), path.read_bytes()
    for heading, output in CASES:
        yield heading.split(" | ")[0].replace(" ", "-"), job(step("make ci", output, exit_code=1)).encode()


def test_tests_and_build_causes_keep_their_fingerprints():
    rows = [
        row
        for name, data in inputs()
        for row in sorted(
            f"{name} {finding.kind} {finding.fingerprint}\n"
            for finding in findings_of(data, outcome="failed")
            if finding.kind in ("test", "build")
        )
    ]
    if os.environ.get("UPDATE_SNAPSHOTS"):
        SNAPSHOT.write_text("".join(rows))
    assert "".join(rows) == SNAPSHOT.read_text(), "a test's may change only where its grouping was wrong"
