"""The `Webhooks` port: addresses from Secrets Manager, posts over HTTP."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from cisift.adapters import webhook
from cisift.adapters.secret import Secret
from cisift.pipeline.destinations import parse_secret
from cisift.pipeline.ports import Destination

if TYPE_CHECKING:
    from mypy_boto3_secretsmanager import SecretsManagerClient


class SecretWebhooks:
    def __init__(self, client: "SecretsManagerClient", secret_arn: str, default_kind: str) -> None:
        self._secret = Secret(client, secret_arn, "the webhook secret")
        self._default_kind = default_kind

    def destinations(self, *, fresh: bool = False) -> Mapping[str, Destination]:
        return parse_secret(self._secret.text(fresh=fresh), self._default_kind)

    def post(self, destination: Destination, body: bytes, message_id: str) -> None:
        webhook.post(
            destination.url, destination.kind, body, message_id=message_id, signing_secret=destination.signing_secret
        )
