"""`make local`: `cisift serve`, with what `sam local invoke` needs of it. That is a way in, and each event's input."""

import argparse
import json
import subprocess
import sys
from contextlib import suppress
from functools import partial
from typing import Any

from moto.s3.models import s3_backends

from cisift.cli import serve
from cisift.local import EmbeddedStack
from cisift.local.inputs import read_archive
from cisift.local.server import LocalServer
from cisift.local.template import ACCOUNT
from cisift.model.errors import UsageError
from cisift.pipeline import storage
from scripts.build_output import FUNCTIONS, ROOT

SAMPLE = ROOT / "samples" / "shop-e2e"
_IN_ORDER = list(FUNCTIONS.values())


def stage(stack: EmbeddedStack, function: str) -> None:
    """Takes the sample as far as `function`, under the names that the files in events/ use, and no further."""
    if function not in _IN_ORDER:
        return
    upload = _record("parse_archive")["s3"]
    bucket, key = upload["bucket"]["name"], upload["object"]["key"]
    _forget(stack, bucket, storage.upload_id(bucket, key))
    content = read_archive(SAMPLE, sys.maxsize)[1]
    s3_backends[ACCOUNT]["aws"].put_object(bucket, key, content, etag=upload["object"]["eTag"])
    if earlier := _IN_ORDER[: _IN_ORDER.index(function)]:
        stack.pump(only=earlier)
    withheld = stack.take(function)
    if function == "AggregateFunction" and withheld:  # a result's key changes with the analyzer, and the event's cannot
        result = {"Bucket": bucket, "Key": json.loads(withheld["Records"][0]["body"])["result"]}
        named = json.loads(_record("aggregate_findings")["body"])["result"]
        stack.client("s3").copy_object(CopySource=result, Bucket=bucket, Key=named)


def _forget(stack: EmbeddedStack, bucket: str, upload: str) -> None:
    """The sample's run and what chat has been told. Otherwise an invocation would find its work done, or no news."""
    s3, dynamodb, table = stack.client("s3"), stack.client("dynamodb"), stack.outputs["TableName"]
    for result in s3.list_objects_v2(Bucket=bucket, Prefix=f"results/{upload}/").get("Contents", ()):
        s3.delete_object(Bucket=bucket, Key=result["Key"])
    run = json.loads(_record("post_summary")["body"])["run"].values()
    of_the_run = (storage.upload_item(upload), storage.run_item(*run), storage.archives_item(*run))
    for key in dynamodb.get_paginator("scan").paginate(TableName=table, ProjectionExpression="pk, sk").search("Items"):
        if key["pk"]["S"].startswith("route#") or (key["pk"]["S"], key["sk"]["S"]) in of_the_run:
            dynamodb.delete_item(TableName=table, Key=key)


def _record(function: str) -> Any:
    return json.loads((ROOT / "events" / f"{function}.json").read_bytes())["Records"][0]


def open_to_containers(server: LocalServer) -> None:
    """On Linux they find this machine at the address of Docker's bridge. Docker Desktop leads them to loopback."""
    command = ["docker", "network", "inspect", "bridge", "--format", "{{(index .IPAM.Config 0).Gateway}}"]
    try:
        bridge = subprocess.run(command, capture_output=True, text=True, check=True, timeout=20).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        bridge = ""
    if not bridge:
        print("Docker does not answer. For 'sam local invoke', start it, and then this again.", file=sys.stderr)
        return
    with suppress(UsageError):  # Docker Desktop's bridge is not on this machine
        server.listen_also(bridge)


def prepare(stack: EmbeddedStack, server: LocalServer) -> None:
    server.on_function_start = partial(stage, stack)
    open_to_containers(server)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    serve.add_arguments(parser)
    try:
        return serve.run(parser.parse_args(), prepare)
    except UsageError as error:
        print(f"make local: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
