"""`cisift redrive`: sends what waits in the failure queues on its way again."""

import argparse

from cisift.cli.operating.redrive import Redriven, redrive
from cisift.cli.stack_options import add_stack_options, connect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_stack_options(parser)


def run(arguments: argparse.Namespace) -> int:
    replayed = left = 0
    with connect(arguments) as stack:
        for tally in redrive(stack):
            print(f"{tally.function:20}{_describe(tally)}", flush=True)
            replayed += tally.replayed
            left += tally.failed_again + tally.not_understood
    if replayed or left:
        print("Whatever fails again returns to its failure queue; 'cisift doctor' shows why.")
    return 1 if left else 0


def _describe(tally: Redriven) -> str:
    counts = {
        "replayed": tally.replayed,
        "failed again and left in the queue": tally.failed_again,
        "not from cisift and left in the queue": tally.not_understood,
    }
    return ", ".join(f"{count} {what}" for what, count in counts.items() if count) or "nothing waits"
