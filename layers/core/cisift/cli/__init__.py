"""The `cisift` command. Only the chosen subcommand's module is imported, which keeps `analyze` quick to start."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from cisift import __version__
from cisift.adapters.cold_start import starting_up
from cisift.model.errors import UsageError

# Each has a module of its name here, with `add_arguments(parser)` and `run(arguments) -> exit code`.
COMMANDS = {
    "analyze": "find the cause in logs, folders or archives, without AWS",
    "run": "send archives through the three functions on embedded AWS",
    "upload": "pack logs and upload them to a stack",
    "report": "print a stored report, or one comment for all jobs of a pull request",
    "history": "show a job's runs, top causes and flakiest tests",
    "overview": "show what blocked all jobs lately, and how that compares with before",
    "mute": "fold a finding until a date",
    "unmute": "lift a mute",
    "rules": "list the rules, or check them against their examples",
    "config": "check a configuration file, or store it in a stack",
    "doctor": "check a stack, and send a test message",
    "redrive": "replay the failure queues",
    "backfill": "analyze objects that are already in the bucket, without posting",
    "serve": "keep the embedded stack up on loopback",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see '{self.prog} --help')")


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = _Parser(prog="cisift", description="Say whether a CI run passed, why not, and whether that is new.")
    parser.add_argument("--version", action="version", version=f"cisift {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in [chosen] if chosen in COMMANDS else COMMANDS:
        purpose = COMMANDS[name]
        command = commands.add_parser(name, help=purpose, description=purpose[0].upper() + purpose[1:] + ".")
        if name == chosen:
            import_module(f"cisift.cli.{name}").add_arguments(command)
    return parser


def script() -> NoReturn:
    """The installed command, which owns its process."""
    with starting_up():
        if sys.argv[1:] and sys.argv[1] in COMMANDS:
            import_module(f"cisift.cli.{sys.argv[1]}")
    code = main()
    if sys.argv[1:2] == ["analyze"]:  # it holds nothing but memory, which takes long to give back piece by piece
        sys.stderr.flush()
        os._exit(code)
    sys.exit(code)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        arguments = _parser(words[0] if words else None).parse_args(words)
        code: int = import_module(f"cisift.cli.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except UsageError as error:
        # The message may quote a file name or a log, so it is kept to one inert line.
        print("cisift: " + "".join(c if c.isprintable() else " " for c in str(error)), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return code
