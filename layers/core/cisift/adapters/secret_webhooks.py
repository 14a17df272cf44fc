"""The `Webhooks` port: addresses from Secrets Manager, posts over HTTP."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from aws_lambda_powertools.utilities.parameters import SecretsProvider
from aws_lambda_powertools.utilities.parameters.exceptions import GetParameterError

from cisift.adapters import webhook
from cisift.pipeline.destinations import parse_secret
from cisift.pipeline.ports import Destination, NotYet
from cisift.read.text import decode_document

if TYPE_CHECKING:
    from mypy_boto3_secretsmanager import SecretsManagerClient

_CACHE_SECONDS = 60


class SecretWebhooks:
    def __init__(self, client: "SecretsManagerClient", secret_arn: str, default_kind: str) -> None:
        self._secrets = SecretsProvider(boto3_client=client)
        self._arn = secret_arn
        self._default_kind = default_kind

    def destinations(self, *, fresh: bool = False) -> Mapping[str, Destination]:
        try:
            secret = self._secrets.get(self._arn, max_age=_CACHE_SECONDS, force_fetch=fresh)
        except GetParameterError as error:
            raise NotYet(f"the webhook secret could not be read: {error}") from None
        return parse_secret(
            decode_document(secret) if isinstance(secret, bytes) else str(secret or ""), self._default_kind
        )

    def post(self, destination: Destination, body: bytes, message_id: str) -> None:
        webhook.post(
            destination.url, destination.kind, body, message_id=message_id, signing_secret=destination.signing_secret
        )
