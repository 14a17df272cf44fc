"""`cisift analyze`: logs in, report out, without AWS."""

import argparse

from cisift.cli.printing import print_report, write
from cisift.config import load_config
from cisift.files import check_paths, for_reading, is_readable, read_baselines, read_run
from cisift.judge.report import build_report, merge
from cisift.model.errors import UsageError
from cisift.model.report import Report

_NEWS = ("new", "surge", "regressed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a log, a folder, an archive, or - for standard input")
    add("--format", type=str.lower, choices=("text", "json", "markdown", "html"), default="text")
    add("--outcome", type=str.lower, choices=("passed", "failed", "aborted"), help="overrides what the logs say")
    add("--baseline", action="append", default=[], metavar="PATH", help="a passing run to compare with; repeatable")
    add("--config", metavar="FILE", help="a TOML file with rules and limits")
    add("--each", action="store_true", help="make each PATH a run of its own")
    add("--all", action="store_true", help="text: list every finding, folded ones too")
    add("--explain", action="store_true", help="text: say why each finding has its rank, and which rule caught it")
    add(
        "--fail-on",
        choices=("new", "failed", "incomplete"),
        action="append",
        default=[],
        help="exit 1 on a finding that the baseline lacks or has far less of, a failed run, or an incomplete read",
    )


def run(arguments: argparse.Namespace) -> int:
    _check(arguments)
    config = load_config(arguments.config)
    reading = for_reading(config, arguments.baseline)
    history = read_baselines(arguments.baseline, reading)
    runs = [[path] for path in arguments.paths] if arguments.each else [arguments.paths]
    gate_closed = False
    readable = 0
    for paths in runs:
        # Among several runs an unreadable one still gets its report, so that the lines stay in step with the paths.
        result = read_run(paths, reading, must_be_readable=len(runs) == 1)
        readable += is_readable(result)
        report = build_report(merge([result], reading, arguments.outcome), history, config)
        if len(runs) > 1 and arguments.format == "text":
            write(f"==> {paths[0]!r} <==")
        print_report(report, arguments.format, explain=arguments.explain, show_all=arguments.all)
        gate_closed |= any(_fails(report, gate) for gate in arguments.fail_on)
    if not readable:
        raise UsageError("nothing readable in any PATH")
    return int(gate_closed)


def _check(arguments: argparse.Namespace) -> None:
    check_paths([*arguments.paths, *arguments.baseline])
    if arguments.format == "html" and arguments.each and len(arguments.paths) > 1:
        raise UsageError("--format html writes one page, so it cannot take several runs with --each")
    if "new" in arguments.fail_on and not arguments.baseline:
        raise UsageError("--fail-on new needs a --baseline to compare with")


def _fails(report: Report, gate: str) -> bool:
    if gate == "new":
        return any(finding.status in _NEWS and not finding.folded for finding in report.findings)
    return report.run.outcome == "failed" if gate == "failed" else not report.coverage.complete
