"""Reads runs and baselines from local paths."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace

from cisift.find.archive import analyze
from cisift.judge.report import baseline_history
from cisift.model.config import Config
from cisift.model.errors import UsageError
from cisift.model.history import History
from cisift.model.result import Result
from cisift.read.archive import Source

_ROOM_BESIDE_A_BASELINE = 10


def for_reading(config: Config, baselines: Sequence[object]) -> Config:
    """Nothing is stored here, so far more causes can wait for the baseline to tell which of them is new."""
    room = config.limits.findings * (_ROOM_BESIDE_A_BASELINE if baselines else 1)
    return replace(config, limits=replace(config.limits, findings=room))


def check_paths(paths: Sequence[str]) -> None:
    for path in paths:
        if path != "-" and not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on odd names
            raise UsageError(f"{path}: no such file or folder")
    if list(paths).count("-") > 1:
        raise UsageError("standard input can be read only once")


def read_run(paths: Sequence[str], config: Config, *, must_be_readable: bool = True) -> Result:
    check_paths(paths)
    distinct = {os.path.realpath(path): path for path in paths}
    result = analyze([Source.from_path(path) for path in distinct.values()], config)
    if must_be_readable and not is_readable(result):
        notes = [f"{member.name}: {member.note}" for member in result.coverage.members if member.note]
        raise UsageError(f"nothing readable in {', '.join(paths)} ({'; '.join(notes[:3]) or 'it is empty'})")
    return result


def read_baselines(paths: Sequence[str], config: Config) -> History | None:
    baselines = [read_run([path], config) for path in paths]
    for path, baseline in zip(paths, baselines, strict=True):
        if not baseline.coverage.complete:
            print(
                f"cisift: the baseline {path!r} could be read only in part, so it does not count as one",
                file=sys.stderr,
            )
    return baseline_history(baselines, config) if baselines else None


def is_readable(result: Result) -> bool:
    """A test report without a test case has no records, and was read all the same."""
    was_read = any(member.read and member.complete for member in result.coverage.members)
    return bool(result.coverage.records or result.test_counts or was_read)
