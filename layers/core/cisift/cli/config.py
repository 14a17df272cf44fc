"""`cisift config`: checks a configuration file, stores it in a stack, or shows the stored one."""

import argparse
import sys

from cisift.cli.operating import stored_config
from cisift.cli.stack_options import add_stack_options, connect
from cisift.config import parse_config, read_config_file
from cisift.present.render.terminal import inert
from cisift.read.text import decode_document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    check = actions.add_parser("check", help="check FILE, without AWS")
    push = actions.add_parser("push", help="check FILE, then store it in the stack")
    show = actions.add_parser("show", help="print the stack's configuration")
    for action in (check, push):
        action.add_argument("file", metavar="FILE")
    for action in (push, show):
        add_stack_options(action)


def run(arguments: argparse.Namespace) -> int:
    {"check": _check, "push": _push, "show": _show}[arguments.action](arguments)
    return 0


def _check(arguments: argparse.Namespace) -> None:
    config = parse_config(read_config_file(arguments.file), arguments.file)
    print(inert(f"{arguments.file} is valid ({stored_config.describe(config)})."))


def _push(arguments: argparse.Namespace) -> None:
    with connect(arguments) as stack:
        if stored_config.push(stack, read_config_file(arguments.file), arguments.file):
            print(f"Stored as {stored_config.location(stack)}. It applies from the next upload.")
            print("To analyze earlier uploads under it, run 'cisift backfill --force'.")
        else:
            print(f"{stored_config.location(stack)} holds this already.")


def _show(arguments: argparse.Namespace) -> None:
    with connect(arguments) as stack:
        data = stored_config.fetch(stack)
        if data is None:
            print("The stack has no configuration file, so the defaults apply.", file=sys.stderr)
            return
        text = decode_document(data)
        # Redirected, it must come out as it went in, so that it can be edited and pushed again.
        sys.stdout.write("\n".join(map(inert, text.splitlines())) + "\n" if sys.stdout.isatty() else text)
        parse_config(data, stored_config.location(stack))
