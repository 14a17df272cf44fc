"""Checks the webhooks in the stack's secret. Their URLs are credentials, and appear in no diagnosis."""

import re
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from urllib.parse import urlsplit

from cisift.adapters import webhook
from cisift.adapters.stack import Stack
from cisift.cli.operating import stored_config
from cisift.cli.operating.diagnosis import Diagnosis, ok, problem
from cisift.model.errors import UsageError
from cisift.pipeline.destinations import check_kind, parse_secret
from cisift.pipeline.ports import Destination
from cisift.present import chat
from cisift.present.summary import notice

_KIND_OF_HOST = {
    r"hooks\.slack(-gov)?\.com": "slack",
    r"(\w+\.)?discord(app)?\.com": "discord",
    r"chat\.googleapis\.com": "googlechat",
}
_RETIRED_TEAMS_HOST = ".webhook.office.com"


def check_webhooks(stack: Stack, *, send_test: bool) -> Iterator[Diagnosis]:
    arn = stack.output("WebhookSecretArn")
    store = f"aws secretsmanager put-secret-value --secret-id '{arn}' --secret-string file://FILE"
    secret = stack.client("secretsmanager").get_secret_value(SecretId=arn).get("SecretString", "")
    try:
        destinations = parse_secret(secret, stack.output("WebhookKind"))
    except UsageError as error:
        yield problem(str(error), f"put one URL, or a JSON map of routes, in a file and run: {store}")
        return
    if not destinations:
        yield problem("the secret holds no webhook, so nothing is posted", f"put its URL in a file and run: {store}")
    for name in sorted({route.name for route in stored_config.in_force(stack).routes} - destinations.keys()):
        yield problem(
            f"route '{name}' is in the configuration but not in the secret",
            f"rename the route, or add it to the secret's JSON map: {store}",
        )
    for name, destination in destinations.items():
        route = f"route '{name}' ({destination.kind})"
        if flaw := _flaw(destination):  # said without the kind, which may be a misplaced URL
            yield problem(f"route '{name}': {flaw}", f"correct the secret: {store}")
        elif send_test:
            yield _send_test(stack, route, destination, store)
        else:
            yield ok(f"{route} is well formed; --send-test posts to it")


def _flaw(destination: Destination) -> str | None:
    try:
        check_kind(destination)
        webhook.check_url(destination.url)
        if destination.signing_secret:
            webhook.signing_key(destination.signing_secret)
    except UsageError as error:
        return str(error)
    address = urlsplit(destination.url.strip())
    host = address.hostname or ""
    if host.endswith(_RETIRED_TEAMS_HOST):
        return "it is an Office 365 connector, which Teams has retired; create a Workflows webhook"
    kind = next((kind for pattern, kind in _KIND_OF_HOST.items() if re.fullmatch(pattern, host)), destination.kind)
    if kind != destination.kind:
        return f"its URL is one of {kind}; set the route's kind, or the stack's WebhookKind, to {kind}"
    return None


def _send_test(stack: Stack, route: str, destination: Destination, store: str) -> Diagnosis:
    summary = notice(f"Test message from the stack {stack.name}. Its reports on CI runs will appear here.")
    body = chat.render(destination.kind, summary, None, timestamp=datetime.now(UTC).isoformat(timespec="seconds"))
    message_id = f"test_{uuid.uuid4().hex}"
    try:
        webhook.post(
            destination.url, destination.kind, body, message_id=message_id, signing_secret=destination.signing_secret
        )
    except chat.Refused as refusal:
        return problem(f"{route}: {refusal}", f"create a new webhook, store it, then run 'cisift redrive': {store}")
    except chat.RetryLater as fault:
        return problem(f"{route}: {fault}", "check the URL and this machine's network, and try again")
    return ok(f"{route} accepted a test message")
