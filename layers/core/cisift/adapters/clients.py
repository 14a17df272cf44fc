"""The functions' AWS clients."""

import os
import sys
from functools import cache
from typing import Any

import boto3
import urllib3
from botocore.config import Config
from botocore.exceptions import ClientError

LOCAL_KEY = "local"
LOCAL_REGION = "us-east-1"
STARTING_PATH = "/_cisift/starting/"  # where a function under `sam local` announces itself to the local stack

# A call that hangs must fail while the function still has time to try it again.
_CONFIG = Config(connect_timeout=5, read_timeout=15, retries={"mode": "standard", "total_max_attempts": 3})


def client(service: str) -> Any:
    if not os.environ.get("AWS_SAM_LOCAL"):
        return boto3.client(service, config=_CONFIG)  # type: ignore[call-overload]
    # SAM hands the container the user's own credentials, which must stay unused.
    return boto3.client(  # type: ignore[call-overload]
        service,
        endpoint_url=_running_local_stack(os.environ.get("AWS_ENDPOINT_URL", "").strip()),
        region_name=LOCAL_REGION,
        aws_access_key_id=LOCAL_KEY,
        aws_secret_access_key=LOCAL_KEY,
        config=_CONFIG.merge(Config(proxies={})),
    )


@cache
def _running_local_stack(endpoint: str) -> str:
    """Ends the process if there is none, since Lambda would bury an exception's one line in a stack trace."""
    if not endpoint:
        sys.exit("cisift: without AWS_ENDPOINT_URL this would reach real AWS; run sam beside samconfig.toml")
    function = os.environ.get("AWS_LAMBDA_FUNCTION_NAME", "")
    try:
        timeout = urllib3.Timeout(connect=5, read=60)
        urllib3.request("POST", endpoint.rstrip("/") + STARTING_PATH + function, timeout=timeout, retries=False)
    except urllib3.exceptions.HTTPError:
        sys.exit(f"cisift: no local stack answers at {endpoint}; start 'make local' in another terminal")
    return endpoint


def code_of(error: ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")
