"""`cisift upload`: packs logs with the facts of their run, and sends them to a stack."""

import argparse
import hashlib
import os
import sys
import tempfile
from typing import IO, Never

from tqdm import tqdm

from cisift.cli.stack_options import add_stack_options, connect
from cisift.cli.uploading import Packing, facts_from_environment, gather, manifest_of, pack, upload_key
from cisift.model.errors import UsageError
from cisift.model.run import RunFacts, first_known
from cisift.pipeline.storage import UPLOAD_PREFIX
from cisift.present.render.terminal import inert
from cisift.read.facts import read_fields, read_manifest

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
    "finished_at": ("TIME", "orders the runs (default: the time of the upload)"),
    "parts": ("N", "how many archives the run has; a pass counts once all have come"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a log, a folder, an archive, or - for standard input")
    add("--bucket", metavar="NAME[/PREFIX]", help="upload there, without asking the stack (default: $CISIFT_BUCKET)")
    add("--name", help="of this archive within its run; the same name again replaces it (default: by content)")
    add("--dry-run", action="store_true", help="print cisift.json and the files, and upload nothing")
    facts = parser.add_argument_group("the run (default: from a cisift.json among the files, then the CI's variables)")
    for fact, (metavar, purpose) in _FACT_FLAGS.items():
        facts.add_argument("--" + fact.replace("_", "-"), metavar=metavar, help=purpose)
    add_stack_options(parser)


def run(arguments: argparse.Namespace) -> int:
    packing = gather(arguments.paths)
    facts = _facts(arguments, packing)
    if not packing.files and not facts.outcome:  # a run that died before it wrote a log is still worth a message
        raise UsageError(f"no files in {', '.join(arguments.paths)}, and no --outcome to report")
    if arguments.dry_run:
        print(manifest_of(facts).decode(), *(inert(name) + "\n" for name in sorted(packing.files)), sep="", end="")
    else:
        _upload(arguments, packing, facts)
    for omission in packing.left_out:
        _warn(f"left out {omission}")
    return 0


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


def _upload(arguments: argparse.Namespace, packing: Packing, facts: RunFacts) -> None:
    # The key depends on the content, and a pack that fails must leave nothing in the bucket, so it goes by a file.
    with connect(arguments) as stack, tempfile.TemporaryFile() as archive:
        given = arguments.bucket or os.environ.get("CISIFT_BUCKET")
        bucket, prefix = _split_bucket(given) if given else (stack.upload_bucket, stack.upload_prefix)
        size, digest = _pack(packing, facts, arguments.name, archive)
        key = upload_key(prefix, facts, digest, arguments.name)
        with _progress_bar("uploading", size) as bar:
            stack.client("s3").upload_fileobj(archive, bucket, key, Callback=bar.update)
    print(inert(f"s3://{bucket}/{key}"))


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


def _warn(text: str) -> None:
    print(inert(f"cisift: {text}"), file=sys.stderr)
