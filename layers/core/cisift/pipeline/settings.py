"""Each function's environment, read once at start-up. A field is the variable of the same name in capitals."""

import os
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import fields

from cisift.model.errors import UsageError


class _Settings(Struct, frozen=True, kw_only=True):
    bucket_name: str

    @classmethod
    def from_environment(cls) -> Self:
        values: dict[str, Any] = {}
        for setting in fields(cls):
            name = setting.name.upper()
            if not (text := os.environ.get(name, "")):
                if setting.required:
                    raise UsageError(f"the environment variable {name} is not set")
            elif setting.type is int and not (text.isdecimal() and int(text) > 0):
                raise UsageError(f"the environment variable {name} must be a positive whole number")
            else:
                values[setting.name] = int(text) if setting.type is int else text
        return cls(**values)


class ParseSettings(_Settings, frozen=True, kw_only=True):
    aggregate_queue_url: str
    existing_bucket: str = ""
    existing_bucket_prefix: str = ""
    key_pattern: str = ""


class _HistorySettings(_Settings, frozen=True, kw_only=True):
    table_name: str
    post_queue_url: str
    default_branch: str
    retention_days: int


class AggregateSettings(_HistorySettings, frozen=True, kw_only=True):
    aggregate_queue_url: str


class PostSettings(_HistorySettings, frozen=True, kw_only=True):
    post_failure_queue_url: str
    webhook_secret_arn: str
    webhook_kind: str
    aws_region: str
    viewer_url: str = ""  # blank in a stack without the viewer
    viewer_key_arn: str = ""
    viewer_link_days: int = 0


class ViewerSettings(_Settings, frozen=True, kw_only=True):
    viewer_key_arn: str
