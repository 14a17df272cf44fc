"""Triggered by its function URL, in a stack that has the viewer: a signed link in, a report's page out."""

from typing import Any

from cisift.adapters.clients import client
from cisift.adapters.objects import S3Objects
from cisift.adapters.secret import Secret
from cisift.adapters.telemetry import LambdaTelemetry
from cisift.adapters.viewer import Viewer
from cisift.pipeline.settings import ViewerSettings

settings = ViewerSettings.from_environment()
telemetry = LambdaTelemetry()
viewer = Viewer(
    objects=S3Objects(client("s3"), settings.bucket_name),
    signing_key=Secret(client("secretsmanager"), settings.viewer_key_arn, "the viewer's key").text,
    telemetry=telemetry,
)


def handler(event: dict[str, Any], _context: object) -> dict[str, Any]:
    with telemetry.event():
        return viewer.handle(event)
