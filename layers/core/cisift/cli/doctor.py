"""`cisift doctor`: checks a stack, and says how to mend what is wrong."""

import argparse

from cisift.cli.operating.doctor import examine
from cisift.cli.stack_options import add_stack_options, connect
from cisift.present.render.terminal import inert


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--send-test", action="store_true", help="post a test message to each webhook")
    add_stack_options(parser)


def run(arguments: argparse.Namespace) -> int:
    healthy = True
    with connect(arguments) as stack:
        for subject, diagnosis in examine(stack, send_test=arguments.send_test):
            print(inert(f"{diagnosis.level:9}{subject:15}{diagnosis.text}"), flush=True)
            if diagnosis.fix:
                print(inert(f"{'':24}fix: {diagnosis.fix}"))
            healthy = healthy and diagnosis.level != "problem"
    return 0 if healthy else 1
