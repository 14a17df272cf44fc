"""Each function's environment, read once at start-up. A field is the variable of the same name in capitals."""

import os
from dataclasses import MISSING, dataclass, fields
from typing import Any, Self

from cisift.model.errors import UsageError


@dataclass(frozen=True, kw_only=True)
class _Settings:
    bucket_name: str

    @classmethod
    def from_environment(cls) -> Self:
        values: dict[str, Any] = {}
        for setting in fields(cls):
            name = setting.name.upper()
            if not (text := os.environ.get(name, "")):
                if setting.default is MISSING:
                    raise UsageError(f"the environment variable {name} is not set")
            elif setting.type is int and not (text.isdecimal() and int(text) > 0):
                raise UsageError(f"the environment variable {name} must be a positive whole number")
            else:
                values[setting.name] = int(text) if setting.type is int else text
        return cls(**values)


@dataclass(frozen=True, kw_only=True)
class ParseSettings(_Settings):
    aggregate_queue_url: str
    existing_bucket: str = ""
    existing_bucket_prefix: str = ""
    key_pattern: str = ""


@dataclass(frozen=True, kw_only=True)
class _HistorySettings(_Settings):
    table_name: str
    post_queue_url: str
    default_branch: str
    retention_days: int


@dataclass(frozen=True, kw_only=True)
class AggregateSettings(_HistorySettings):
    aggregate_queue_url: str


@dataclass(frozen=True, kw_only=True)
class PostSettings(_HistorySettings):
    post_failure_queue_url: str
    webhook_secret_arn: str
    webhook_kind: str
    aws_region: str
    viewer_url: str = ""  # blank in a stack without the viewer
    viewer_key_arn: str = ""
    viewer_link_days: int = 0


@dataclass(frozen=True, kw_only=True)
class ViewerSettings(_Settings):
    viewer_key_arn: str
