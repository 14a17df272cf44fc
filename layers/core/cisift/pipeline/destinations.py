"""Reads the stack's secret: one URL, or a JSON map of route to webhook. No error quotes any part of it."""

from typing import Any

import orjson

from cisift.judge.announce import DEFAULT_ROUTE
from cisift.model.errors import UsageError
from cisift.pipeline.ports import Destination
from cisift.present.chat import KINDS

__all__ = ["Destination", "check_kind", "parse_secret"]

_FIELDS = ("url", "kind", "signing_secret")


def parse_secret(text: str, default_kind: str) -> dict[str, Destination]:
    """A URL or a kind is not checked here, so that one bad route does not take the others with it."""
    text = text.removeprefix("\ufeff").strip()
    if not text.startswith(("{", "[")):
        return {DEFAULT_ROUTE: Destination(text.strip("\"'"), default_kind)} if text else {}
    try:
        routes = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise UsageError(f"the webhook secret is not valid JSON (line {error.lineno}, column {error.colno})") from None
    if not isinstance(routes, dict) or any("://" in name for name in routes):
        raise UsageError('the webhook secret must be a URL, or a map such as {"default": {"url": "https://..."}}')
    if any(name.lower() == "url" and isinstance(entry, str) for name, entry in routes.items()):
        routes = {DEFAULT_ROUTE: routes}  # one webhook, without a route's name around it
    return {name: _destination(name, entry, default_kind) for name, entry in routes.items()}


def check_kind(destination: Destination) -> None:
    if destination.kind not in KINDS:
        raise UsageError(f"the webhook's kind must be one of {', '.join(KINDS)}")


def _destination(name: str, entry: Any, default_kind: str) -> Destination:
    if isinstance(entry, str):
        return Destination(entry.strip(), default_kind)
    fields = (
        {key.lower(): value for key, value in entry.items() if value is not None} if isinstance(entry, dict) else {}
    )
    if "url" not in fields or not all(key in _FIELDS and isinstance(value, str) for key, value in fields.items()):
        raise UsageError(f"route '{name}' of the webhook secret must have a url, and may have kind and signing_secret")
    kind = fields.get("kind", "").strip().lower() or default_kind
    return Destination(fields["url"].strip(), kind, fields.get("signing_secret") or None)
