"""Turns a summary into the body of a webhook post. Each service's module owns its layout, escaping and limits."""

from typing import Protocol

import orjson

from cisift.model.errors import UsageError
from cisift.model.report import Report
from cisift.present.chat import discord, googlechat, json_event, mattermost, slack, teams
from cisift.present.chat.errors import Refused, RetryLater
from cisift.present.chat.shared_parts import Payload
from cisift.present.summary import Summary
from cisift.present.summary.markup import BREAK
from cisift.present.summary.plain import inert

__all__ = ["KINDS", "Refused", "RetryLater", "plain_text", "render"]


class _Service(Protocol):
    def build(self, summary: Summary) -> Payload: ...

    def lines(self, payload: Payload) -> list[str]: ...


_SERVICES: dict[str, _Service] = {
    "slack": slack,
    "teams": teams,
    "discord": discord,
    "googlechat": googlechat,
    "mattermost": mattermost,
}
KINDS = (*_SERVICES, "json")


def render(kind: str, summary: Summary, report: Report | None, *, timestamp: str) -> bytes:
    """The exact bytes to post. `report` is None for a notice."""
    if kind == "json":
        return json_event.render(summary, report, timestamp)
    return orjson.dumps(_service(kind).build(summary))


def plain_text(kind: str, body: bytes) -> str:
    """A body from `render` as its reader sees it, safe to print on a terminal."""
    payload = orjson.loads(body)
    if kind == "json":
        lines = orjson.dumps(payload, option=orjson.OPT_INDENT_2).decode().split("\n")
    else:
        lines = [line.replace(BREAK, "") for line in _service(kind).lines(payload)]
    return "\n".join(map(inert, lines))


def _service(kind: str) -> _Service:
    if kind not in _SERVICES:
        raise UsageError(f"unknown webhook kind {kind!r}: use one of {', '.join(KINDS)}")
    return _SERVICES[kind]
