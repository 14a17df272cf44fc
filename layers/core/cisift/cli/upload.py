"""`cisift upload`: packs logs with the facts of their run, sends them to a stack, and can wait for the report."""

import argparse
import hashlib
import os
import sys
import tempfile
from pathlib import Path
from typing import IO, TYPE_CHECKING, Never

from tqdm import tqdm

from cisift.cli.printing import print_report, write
from cisift.cli.stack_options import add_stack_options, connect
from cisift.cli.uploading import (
    CODE_OWNERS,
    Packing,
    facts_from_environment,
    find_code_owners,
    gather,
    manifest_of,
    pack,
    upload_key,
)
from cisift.model.errors import UsageError
from cisift.model.report import Report
from cisift.model.run import RunFacts, first_known
from cisift.pipeline.storage import UPLOAD_PREFIX
from cisift.present.render import github, markdown
from cisift.present.render.terminal import inert
from cisift.read.facts import read_fields, read_manifest

if TYPE_CHECKING:
    from cisift.adapters.stack import Stack

_CHUNK_BYTES = 1 << 20
_FACT_FLAGS = {
    "job": ("NAME", "what the history is kept under, as shop/e2e"),
    "run_id": ("ID", "archives with the same job, run id and attempt make one run"),
    "attempt": ("N", "1 by default"),
    "outcome": ("WORD", "passed, failed or aborted, or the CI system's own word, as success or cancelled"),
    "branch": ("NAME", None),
    "commit": ("SHA", None),
    "pull_request": ("NUMBER", None),
    "url": ("URL", "the run's page, which the message links"),
    "author": ("NAME", "of the change"),
    "started_at": ("TIME", "gives the run's length"),
    "finished_at": ("TIME", "orders the runs (default: the time of the upload)"),
    "parts": ("N", "how many archives the run has; a pass counts once all have come"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a log, a folder, an archive, or - for standard input")
    add("--bucket", metavar="NAME[/PREFIX]", help="upload there, without asking the stack (default: $CISIFT_BUCKET)")
    add("--name", help="of this archive within its run; the same name again replaces it (default: by content)")
    add("--dry-run", action="store_true", help="print cisift.json and the files, and upload nothing")
    add = parser.add_argument_group("the report (--format and --fail-on wait too)").add_argument
    add("--wait", action="store_true", help="print the run's report once it holds this upload")
    add("--timeout", type=int, default=180, metavar="SECONDS", help="then give up, and exit 2 (default: 180)")
    add("--format", type=str.lower, choices=("text", "json", "markdown", "github"), help="github: annotate the job")
    add("--fail-on", type=str.lower, choices=("change",), help="exit 1 if the run failed, maybe through this change")
    facts = parser.add_argument_group("the run (default: from a cisift.json among the files, then the CI's variables)")
    for fact, (metavar, purpose) in _FACT_FLAGS.items():
        facts.add_argument("--" + fact.replace("_", "-"), metavar=metavar, help=purpose)
    add_stack_options(parser)


def run(arguments: argparse.Namespace) -> int:
    waits = bool(arguments.wait or arguments.format or arguments.fail_on)
    if arguments.timeout < 0:
        raise UsageError("--timeout must be 0 or more seconds")
    packing = gather(arguments.paths)
    facts = _facts(arguments, packing)
    if not packing.files and not facts.outcome:  # a run that died before it wrote a log is still worth a message
        raise UsageError(f"no files in {', '.join(arguments.paths)}, and no --outcome to report")
    if owners := find_code_owners(os.environ):
        packing.files.setdefault(CODE_OWNERS, owners)
    if arguments.dry_run:
        print(manifest_of(facts).decode(), *(inert(name) + "\n" for name in sorted(packing.files)), sep="", end="")
        _warn_of_omissions(packing)
        return 0
    with connect(arguments) as stack:
        bucket, key, etag = _upload(stack, arguments, packing, facts)
        _warn_of_omissions(packing)
        if not waits:
            print(inert(f"s3://{bucket}/{key}"))
            return 0
        from cisift.cli.uploading.waiting import wait_for_report  # it imports boto3, as `connect` has by now

        report = wait_for_report(stack, bucket, key, etag, arguments.timeout)
    if arguments.format == "github":
        _annotate(report)
    else:
        print_report(report, arguments.format or "text")
    # A stack of the first release states no blame, and that excuses nothing.
    may_be_the_change = report.run.outcome == "failed" and report.blame in ("change", "unknown", None)
    return int(arguments.fail_on == "change" and may_be_the_change)


def _annotate(report: Report) -> None:
    write(github.render(report))
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(summary).open("a", encoding="utf-8", errors="replace") as file:
                file.write(f"\n{markdown.render(report)}")
        except OSError as error:  # the verdict still counts
            _warn(f"cannot write the job summary {summary}: {error.strerror}")


def _facts(arguments: argparse.Namespace, packing: Packing) -> RunFacts:
    flags, problems = read_fields({fact: getattr(arguments, fact) for fact in _FACT_FLAGS}, "flag")
    if problems:
        fact, _, problem = problems[0].partition(" ")
        raise UsageError(f"--{fact.replace('_', '-')} {problem}, not '{getattr(arguments, fact)}'")
    variables, problems = read_fields(facts_from_environment(os.environ), "ci")
    for problem in problems:
        _warn(f"not taken from the CI's variables: {problem}")
    return first_known(flags, _own_manifest(packing), variables)


def _own_manifest(packing: Packing) -> RunFacts:
    if packing.own_manifest is None:
        return RunFacts()
    try:
        manifest = read_manifest(packing.own_manifest.read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read {packing.own_manifest}: {error.strerror}") from None
    if manifest.note:
        _warn(f"{packing.own_manifest} is {manifest.note}")
    return manifest.facts


def _upload(stack: "Stack", arguments: argparse.Namespace, packing: Packing, facts: RunFacts) -> tuple[str, str, str]:
    """The object's bucket, key and ETag."""
    given = arguments.bucket or os.environ.get("CISIFT_BUCKET")
    bucket, prefix = _split_bucket(given) if given else (stack.upload_bucket, stack.upload_prefix)
    # The key depends on the content, and a pack that fails must leave nothing in the bucket, so it goes by a file.
    with tempfile.TemporaryFile() as archive:
        size, digest = _pack(packing, facts, arguments.name, archive)
        key = upload_key(prefix, facts, digest, arguments.name)
        with _progress_bar("uploading", size) as bar:
            return bucket, key, stack.upload(archive, bucket, key, bar.update)


def _pack(packing: Packing, facts: RunFacts, name: str | None, archive: IO[bytes]) -> tuple[int, str]:
    try:
        with _progress_bar("packing", packing.size) as bar:
            pack(packing, facts, name, archive, bar.update)
    except OSError as error:
        raise UsageError(f"cannot pack the logs in {tempfile.gettempdir()}: {error.strerror or error}") from None
    size, digest = archive.tell(), hashlib.sha256()
    archive.seek(0)
    while chunk := archive.read(_CHUNK_BYTES):
        digest.update(chunk)
    archive.seek(0)
    return size, digest.hexdigest()


def _split_bucket(given: str) -> tuple[str, str]:
    """The prefix is that of a stack's own bucket unless another is given. "name//" gives the empty one."""
    bucket, _, prefix = given.strip().removeprefix("s3://").partition("/")
    if not bucket:
        raise UsageError(f"--bucket needs a bucket's name, not '{given}'")
    if not prefix:
        return bucket, UPLOAD_PREFIX
    return bucket, (prefix.rstrip("/") + "/").lstrip("/")


def _progress_bar(what: str, size: int) -> "tqdm[Never]":
    return tqdm(desc=what, total=size or None, unit="B", unit_scale=True, leave=False, disable=None)


def _warn_of_omissions(packing: Packing) -> None:
    for omission in packing.left_out:
        _warn(f"left out {omission}")


def _warn(text: str) -> None:
    print(inert(f"cisift: {text}"), file=sys.stderr)
