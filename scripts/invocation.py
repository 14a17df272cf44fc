"""Prepares the event and the environment with which a built function runs against the local stack."""

import io
import json
import secrets
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import unquote_plus, urlencode

from cisift.local.server import PREPARE_PATH
from cisift.model.errors import UsageError
from scripts.build_output import FUNCTIONS, ROOT

SAMPLE = ROOT / "samples" / "shop-e2e"
EVENTS = ROOT / "events"

Event = dict[str, Any]


@dataclass(frozen=True)
class Invocation:
    job: str
    event: Event
    variables: Mapping[str, str]

    def environment(self, endpoint: str) -> dict[str, str]:
        """The template's variables, pointed at the local stack as the function will reach it."""
        return {**self.variables, "AWS_ENDPOINT_URL": endpoint}


def prepare(function: str, port: int, event_file: Path | None = None) -> Invocation:
    """The event of `event_file`, about an input that the local stack has not given to `function`."""
    if function not in FUNCTIONS:
        raise UsageError(f"FUNCTION must be one of {', '.join(FUNCTIONS)}")
    event_file = event_file or EVENTS / f"{function}.json"
    try:
        event = json.loads(event_file.read_bytes())
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read the event {event_file}: {error}") from None
    # A job's first run is always announced, whereas the same failure again would not be.
    job = f"invoke/{function}-{secrets.token_hex(3)}"
    prepared = _ask_stack(port, FUNCTIONS[function], f"uploads/{job}/1/logs.tar.gz", _sample_as(job))
    try:
        _fill(event, prepared["event"]["Records"][0])
    except (KeyError, IndexError, TypeError):
        raise UsageError(f"{event_file} is not an event that triggers {function}") from None
    return Invocation(job, event, prepared["environment"])


def failure(response: str) -> str | None:
    """What went wrong, if anything. Lambda's emulator answers 200, and SAM exits 0, whatever the function did."""
    try:
        answer = json.loads(response)
    except ValueError:
        return f"the function gave no result: {response.strip()[:200]}"
    if isinstance(answer, dict) and ("errorMessage" in answer or answer.get("batchItemFailures")):
        return f"the function failed: {answer.get('errorMessage', 'its message goes back to the queue')}"
    return None


def _ask_stack(port: int, logical_id: str, key: str, archive: bytes) -> dict[str, Any]:
    connection = HTTPConnection("127.0.0.1", port, timeout=120)
    try:
        connection.request("POST", f"{PREPARE_PATH}{logical_id}?{urlencode({'key': key})}", archive)
        answer = json.load(connection.getresponse())
        return {"event": answer["event"], "environment": answer["environment"]}
    except (OSError, HTTPException, ValueError, KeyError, TypeError):
        raise UsageError(f"no local stack answers on port {port}; start 'make local' in another terminal") from None
    finally:
        connection.close()


def _sample_as(job: str) -> bytes:
    manifest = json.dumps(json.loads((SAMPLE / "cisift.json").read_bytes()) | {"job": job}).encode()
    header = tarfile.TarInfo("cisift.json")
    header.size = len(manifest)
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(header, io.BytesIO(manifest))
        for entry in sorted(SAMPLE.iterdir()):
            if entry.name != header.name:
                archive.add(entry, entry.name)
    return packed.getvalue()


def _fill(event: Event, live: Event) -> None:
    """Replaces only what says which input is meant. The rest stays as AWS would send it."""
    if "s3" not in live:
        record = event["Records"][0]
        if record["eventSourceARN"].rpartition(":")[2] != live["eventSourceARN"].rpartition(":")[2]:
            raise KeyError("eventSourceARN")
        record.update({name: live[name] for name in ("messageId", "receiptHandle", "body", "md5OfBody")})
        return
    upload = live["s3"]["object"]
    if "detail" in event:
        event["time"] = live["eventTime"][:19] + "Z"
        event["detail"]["bucket"]["name"] = live["s3"]["bucket"]["name"]
        event["detail"]["object"].update(key=unquote_plus(upload["key"]), size=upload["size"], etag=upload["eTag"])
    else:
        record = event["Records"][0]
        record["eventTime"] = live["eventTime"]
        record["s3"]["object"].update({name: upload[name] for name in ("key", "size", "eTag")})
