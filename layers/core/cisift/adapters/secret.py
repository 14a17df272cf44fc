"""One secret of Secrets Manager, as text. A change to it is seen within a minute."""

from typing import TYPE_CHECKING

from aws_lambda_powertools.utilities.parameters import SecretsProvider
from aws_lambda_powertools.utilities.parameters.exceptions import GetParameterError

from cisift.pipeline.ports import NotYet
from cisift.read.text import decode_document

if TYPE_CHECKING:
    from mypy_boto3_secretsmanager import SecretsManagerClient

_CACHE_SECONDS = 60


class Secret:
    def __init__(self, client: "SecretsManagerClient", arn: str, name: str) -> None:
        self._provider = SecretsProvider(boto3_client=client)
        self._arn = arn
        self._name = name

    def text(self, *, fresh: bool = False) -> str:
        try:
            value = self._provider.get(self._arn, max_age=_CACHE_SECONDS, force_fetch=fresh)
        except GetParameterError as error:
            raise NotYet(f"{self._name} could not be read: {error}") from None
        return decode_document(value) if isinstance(value, bytes) else str(value or "")
