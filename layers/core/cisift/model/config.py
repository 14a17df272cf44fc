"""The settings of the configuration file, with their defaults. `cisift.config` reads and checks them."""

from dataclasses import dataclass
from typing import Literal

Notify = Literal["changes", "always"]

_MIB = 1 << 20
_GIB = 1 << 30


class _Settings:
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012 - a misspelt key must not pass as a default


@dataclass(frozen=True)
class Limits(_Settings):
    stored_bytes: int = 5 * _GIB
    unpacked_bytes: int = 20 * _GIB
    members: int = 100_000
    depth: int = 4
    record_bytes: int = _MIB
    findings: int = 500


@dataclass(frozen=True)
class Rule(_Settings):
    id: str
    match: str
    title: str
    examples: tuple[str, ...]
    counterexamples: tuple[str, ...] = ()
    fold: bool = False
    infrastructure: bool = False
    owner: str | None = None
    link: str | None = None


@dataclass(frozen=True)
class Route(_Settings):
    """Which runs go to the webhook that the secret holds under `name`."""

    name: str
    jobs: tuple[str, ...] = ()  # glob patterns; none means every job
    owners: tuple[str, ...] = ()  # only runs with an unfolded finding of these owners
    pull_requests: bool = True
    max_per_hour: int | None = None  # None is 30 for chat, and no cap for a json webhook
    notify: Notify | None = None  # None follows the top-level setting
    digest: bool | None = None  # None is yes for a chat, unless the route has `owners`


@dataclass(frozen=True)
class Config(_Settings):
    default_branch: str | None = None  # None follows the stack's parameter, or else is "main"
    key_pattern: str | None = None
    notify: Notify = "changes"
    parts_wait_minutes: int = 60
    report_base_url: str | None = None
    limits: Limits = Limits()
    rules: tuple[Rule, ...] = ()
    routes: tuple[Route, ...] = ()

    @property
    def default_branch_name(self) -> str:
        return self.default_branch or "main"
