"""`cisift unmute`: lifts a mute before it expires."""

import argparse

from cisift.cli.job_history import check_job, open_history
from cisift.cli.stack_options import add_stack_options, connect
from cisift.judge.trends import resolve_fingerprint
from cisift.match.masks import short_fingerprint
from cisift.present.render.terminal import inert


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB")
    parser.add_argument("fingerprint", metavar="FINGERPRINT", help="as 'cisift history JOB' lists it")
    add_stack_options(parser)


def run(arguments: argparse.Namespace) -> int:
    with connect(arguments) as stack:
        store = open_history(stack)
        muted = [mute.fingerprint for mute in store.mutes(arguments.job)]
        if not muted:
            check_job(store, arguments.job)
        fingerprint = resolve_fingerprint(arguments.fingerprint, muted, f"the mutes of {arguments.job}")
        store.unmute(arguments.job, fingerprint)
    print(inert(f"Unmuted {short_fingerprint(fingerprint)} in {arguments.job}"))
    return 0
