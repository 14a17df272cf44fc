"""The functions' AWS clients."""

import os
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError

from cisift.model.errors import UsageError

# A call that hangs must fail while the function still has time to try it again.
_CONFIG = Config(connect_timeout=5, read_timeout=15, retries={"mode": "standard", "total_max_attempts": 3})


def client(service: str) -> Any:
    if os.environ.get("AWS_SAM_LOCAL") and not os.environ.get("AWS_ENDPOINT_URL", "").strip():
        raise UsageError("AWS_ENDPOINT_URL is blank, so this local invocation would reach real AWS; use 'make invoke'")
    return boto3.client(service, config=_CONFIG)  # type: ignore[call-overload]


def code_of(error: ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")
