"""`cisift backfill`: analyzes what is in the bucket already, without posting."""

import argparse
import sys
from collections import Counter

from tqdm import tqdm

from cisift.adapters.stack import Stack
from cisift.cli.operating.backfill import backfill, list_uploads
from cisift.cli.stack_options import add_stack_options, connect
from cisift.model.errors import UsageError
from cisift.present.render.terminal import inert

_MOST_DAYS = 3650


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("prefix", nargs="?", default="", metavar="PREFIX", help="only keys that start so, as shop/e2e/")
    parser.add_argument("--days", type=int, metavar="N", help="only the last N days (default: the stack's retention)")
    parser.add_argument("--force", action="store_true", help="analyze again what was analyzed before")
    add_stack_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.days is not None and not 1 <= arguments.days <= _MOST_DAYS:
        raise UsageError(f"--days must be from 1 to {_MOST_DAYS}")
    with connect(arguments) as stack:
        prefix = _full_prefix(stack, arguments.prefix)
        days = arguments.days or int(stack.description.parameters.get("RetentionDays", _MOST_DAYS))
        listing = list_uploads(stack, prefix, days)
        print(inert(f"Objects to analyze under s3://{stack.upload_bucket}/{prefix}: {len(listing.keys)}"), flush=True)
        states: Counter[str] = Counter()
        done = backfill(stack, listing.keys, force=arguments.force)
        for each in tqdm(done, total=len(listing.keys), unit="object", leave=False, disable=None):
            states[each.state] += 1
            if each.problem:
                tqdm.write(inert(f"{each.key}: {each.problem}"), file=sys.stderr)
    counts = {
        "analyzed; nothing is posted for them": states["analyzed"],
        "analyzed before; --force does them again": states["known"],
        "gone, or not an upload": states["skipped"],
        "failed; the same command tries them again": states["failed"],
        f"left out as older than {days} days": listing.too_old,
        "left out as archived in Glacier": listing.archived,
    }
    for what, count in counts.items():
        if count:
            print(f"{count:7} {what}")
    return 1 if states["failed"] else 0


def _full_prefix(stack: Stack, given: str) -> str:
    """People give it with or without the stack's own prefix, or paste an s3:// address."""
    if given.startswith("s3://"):
        bucket, _, given = given.removeprefix("s3://").partition("/")
        if bucket != stack.upload_bucket:
            raise UsageError(f"stack '{stack.name}' reads the bucket {stack.upload_bucket}, not {bucket}")
    return stack.upload_prefix + given.lstrip("/").removeprefix(stack.upload_prefix)
