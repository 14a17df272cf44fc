"""Reads an upload with the CI readers alone."""

import io

from cisift.find.ci import RunReader
from cisift.model.config import Limits
from cisift.read.archive import Source, Walk
from cisift.read.text import read_blocks


def stamped(text):
    """As the Actions runner writes it. A line that starts with `|` continues a message, and has no stamp."""
    lines = [line[1:] if line.startswith("|") else f"2026-05-04T08:30:00.1234567Z {line}" for line in text.splitlines()]
    return ("\ufeff" + "\n".join(lines) + "\n").encode()


class Read:
    def __init__(self, data, block_bytes=1 << 20):
        data = data.encode() if isinstance(data, str) else data
        walk, run = Walk([Source.from_stream("upload", io.BytesIO(data))], Limits()), RunReader()
        self.systems, skipped = {}, {}
        self.timed_out = False
        for member in walk:
            if reason := run.reason_to_skip(member):
                skipped[member.name] = reason
                continue
            reader = run.open(member)
            for block in read_blocks(member.chunks(), block_bytes=block_bytes):
                reader.feed(block)
            reader.close()
            self.timed_out |= reader.timed_out
            self.systems[member.name] = reader.system
        skipped |= run.superseded()
        self.notes = skipped | {entry.name: entry.note for entry in walk.coverage if entry.note}
        self.counted = sorted(self.systems.keys() - skipped.keys())
        self.complete = all(entry.complete for entry in walk.coverage)
        self.manifest, self.facts = run.manifest, run.ci_facts
