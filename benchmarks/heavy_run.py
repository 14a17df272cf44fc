"""What the aggregator does for a run of 300 archives, each past the limit on findings with causes of its own."""

import io
import sys
from collections.abc import Iterator
from pathlib import Path

from cisift.adapters.cold_start import starting_up
from cisift.find.archive import analyze
from cisift.judge.report import build_report, merge, summarize
from cisift.model.codec import from_json, to_json
from cisift.model.config import Config
from cisift.model.result import Result
from cisift.present.render import html
from cisift.read.archive import Source

ARCHIVES = 300
ERRORS = 6000


def results(stored: bytes) -> Iterator[Result]:
    for number in range(ARCHIVES):
        result = from_json(Result, stored.replace(b'"v1-', b'"v1-%03d' % number))
        result.digest = str(number)
        yield result


def main(inputs: Path) -> None:
    with starting_up():
        config = Config()
    with (inputs / "errors-1.log").open("rb") as log:
        errors = io.BytesIO(b"".join(log.readline() for _ in range(ERRORS)))
    sources = [Source.from_stream("pod.log", errors), Source.from_path(str(inputs / "actions-1.tar.gz"))]
    merged = merge(results(to_json(analyze(sources, config))), config)
    report = build_report(merged, None, config)
    to_json(summarize(merged, config, at="2026-11-02T00:00:00.000000+00:00"))
    html.render(report)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
