"""Finds a stack, deployed or local, for the commands that work on one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import TracebackType
from typing import IO, Any, Self
from urllib.parse import urlsplit

import boto3
from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore import exceptions as aws
from botocore.config import Config
from botocore.session import Session

from cisift.adapters.clients import LOCAL_KEY, LOCAL_REGION, code_of
from cisift.model.errors import UsageError
from cisift.pipeline.ports import NotYet

# Version 1 of the AWS CLI reads only the second name for the region, and version 2 prefers the first.
LOCAL_IDENTITY = {
    "AWS_ACCESS_KEY_ID": LOCAL_KEY,
    "AWS_SECRET_ACCESS_KEY": LOCAL_KEY,
    "AWS_REGION": LOCAL_REGION,
    "AWS_DEFAULT_REGION": LOCAL_REGION,
}
EMBEDDED_DESCRIPTION = "cisift serve"
AWS_ERRORS = (aws.ClientError, aws.BotoCoreError, Boto3Error)

_LONGEST_INVOCATION = 910  # seconds
_DENIED = {"AccessDenied", "AccessDeniedException", "UnauthorizedOperation", "403"}
_STALE = {"ExpiredToken", "ExpiredTokenException", "InvalidClientTokenId", "InvalidAccessKeyId"}


@dataclass(frozen=True)
class Description:
    status: str
    outputs: Mapping[str, str]
    parameters: Mapping[str, str]
    is_embedded: bool = False  # that of `cisift serve`, and no other emulator on loopback


class Stack:
    """Clients and resource names. Nothing is asked of AWS until it is needed.

    Used as a context manager, it turns any AWS error into a one-line `UsageError`.
    """

    def __init__(
        self, name: str, *, region: str | None = None, profile: str | None = None, endpoint_url: str | None = None
    ) -> None:
        self.name = name
        self.endpoint_url = endpoint_url
        self.is_local = endpoint_url is not None and _host(endpoint_url) in ("127.0.0.1", "localhost", "::1")
        self._region = region
        self._profile = profile
        self._clients: dict[str, Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if isinstance(error, (*AWS_ERRORS, NotYet)):
            raise UsageError(self.explain(error)) from error

    def client(self, service: str) -> Any:
        if service not in self._clients:
            config = Config(
                # A local stack that is down stays down, so retrying would only delay the message.
                retries={"mode": "standard", "total_max_attempts": 1 if self.is_local else 5},
                read_timeout=_LONGEST_INVOCATION if service == "lambda" or self.is_local else 60,
                tcp_keepalive=True,
                proxies={} if self.is_local else None,  # a company's proxy cannot reach this machine's loopback
            )
            self._clients[service] = self._session.client(  # type: ignore[call-overload]
                service, endpoint_url=self.endpoint_url, config=config
            )
        return self._clients[service]

    @cached_property
    def _session(self) -> boto3.Session:
        if self.is_local:  # the user's real credentials have no business here, and need not exist
            without_profile = Session(session_vars={"profile": (None, None, None, None)})
            return boto3.Session(LOCAL_KEY, LOCAL_KEY, region_name=LOCAL_REGION, botocore_session=without_profile)
        return boto3.Session(region_name=self._region, profile_name=self._profile)

    @cached_property
    def description(self) -> Description:
        cloudformation = self.client("cloudformation")
        try:
            found = cloudformation.describe_stacks(StackName=self.name)["Stacks"][0]
        except aws.ClientError as error:
            if error_code(error) != "ValidationError":
                raise
            place = self.endpoint_url or cloudformation.meta.region_name
            raise UsageError(f"there is no stack '{self.name}' in {place}; check --stack and --region") from error
        return Description(
            status=found["StackStatus"],
            outputs={entry["OutputKey"]: entry.get("OutputValue", "") for entry in found.get("Outputs", ())},
            parameters={
                entry["ParameterKey"]: entry.get("ParameterValue", "") for entry in found.get("Parameters", ())
            },
            is_embedded=found.get("Description") == EMBEDDED_DESCRIPTION,
        )

    def output(self, name: str) -> str:
        if name not in self.description.outputs:
            raise UsageError(
                f"stack '{self.name}' ({self.description.status}) has no output {name}; "
                "is it a cisift stack, and did its deployment finish?"
            )
        return self.description.outputs[name]

    @property
    def bucket(self) -> str:
        """The stack's own bucket: results, reports and the configuration."""
        return self.output("BucketName")

    @property
    def upload_bucket(self) -> str:
        """Where CI uploads: the stack's own bucket, or the existing one that it watches."""
        return self.output("UploadBucketName")

    @property
    def upload_prefix(self) -> str:
        return self.output("UploadPrefix")

    @property
    def table(self) -> str:
        return self.output("TableName")

    def upload(self, file: IO[bytes], bucket: str, key: str, progress: Callable[[int], object]) -> str:
        """Returns the object's ETag, which boto3's transfer keeps to itself and an uploader may not ask for."""
        s3, etags = self.client("s3"), []
        for call in ("PutObject", "CompleteMultipartUpload"):
            s3.meta.events.register(f"after-call.s3.{call}", lambda parsed, **_: etags.append(parsed.get("ETag")))
        # On some EC2 machines boto3 would choose another client, which ignores this one's endpoint and events.
        config = TransferConfig(preferred_transfer_client="classic")
        s3.upload_fileobj(file, bucket, key, Callback=progress, Config=config)
        return str(etags[-1])

    def explain(self, error: BaseException) -> str:
        """One line on what went wrong with AWS, and what to do about it."""
        if isinstance(error, aws.NoRegionError):
            return "no AWS region is set; pass --region, or --endpoint-url for a local stack"
        if isinstance(error, aws.NoCredentialsError):
            return "no AWS credentials found; log in or pass --profile, or --endpoint-url for a local stack"
        if isinstance(error, aws.ConnectionError) and self.is_local:
            return f"no local stack answers at {self.endpoint_url}; start one with 'cisift serve'"
        if not isinstance(error, aws.ClientError):
            return str(error)
        code, detail = error_code(error), error.response.get("Error", {}).get("Message", "")
        if code in _STALE:
            return f"AWS does not accept these credentials ({code}); log in again"
        if code in _DENIED:
            return f"these credentials may not call {error.operation_name}: {detail}"
        return f"{error.operation_name} failed with {code}: {detail}"


def error_code(error: BaseException) -> str:
    return code_of(error) if isinstance(error, aws.ClientError) else ""


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname
    except ValueError:
        pass
    raise UsageError(f"the endpoint '{url}' is not a URL such as http://127.0.0.1:4566")
