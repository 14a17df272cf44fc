"""cisift reads a CI run's logs and says whether it passed, why not, and whether that is new.

The public API is what `__all__` lists. Every submodule is internal, and can change in any release.
"""

from collections.abc import Sequence
from os import PathLike, fspath
from typing import Any, Literal

from cisift.model.errors import UsageError

__all__ = ["UsageError", "__version__", "analyze_paths"]
__version__ = "0.2.0"


def analyze_paths(
    paths: Sequence[str | PathLike[str]],
    *,
    outcome: Literal["passed", "failed", "aborted"] | None = None,
    baselines: Sequence[str | PathLike[str]] = (),
    config: str | PathLike[str] | None = None,
) -> dict[str, Any]:
    """The report that `cisift analyze --format json` prints. Raises UsageError where that exits with 2."""
    # Imported here, because every function's cold start passes through this module.
    import orjson

    from cisift.config import load_config
    from cisift.files import for_reading, read_baselines, read_run
    from cisift.judge.report import build_report, merge

    settings = load_config(None if config is None else fspath(config))
    reading = for_reading(settings, baselines)
    history = read_baselines([fspath(path) for path in baselines], reading)
    merged = merge([read_run([fspath(path) for path in paths], reading)], reading, outcome)
    report: dict[str, Any] = orjson.loads(orjson.dumps(build_report(merged, history, settings)))
    return report
