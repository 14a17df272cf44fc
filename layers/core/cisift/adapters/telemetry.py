"""The `Telemetry` port on Powertools: JSON logs, and metrics embedded in them."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import MetricUnit, single_metric
from botocore.exceptions import BotoCoreError, ClientError

from cisift.model.errors import UsageError
from cisift.pipeline.ports import NotYet

NAMESPACE = "cisift"

_FRAMES = 6
_SAFE_TO_QUOTE = (NotYet, UsageError, ClientError, BotoCoreError)


class StepFailed(Exception):
    """Stands in for an error whose own message might quote a log. Lambda records whatever a handler raises."""


class LambdaTelemetry:
    def __init__(self) -> None:
        self._logger = Logger(utc=True, use_rfc3339=True, location=None)
        self._fields: dict[str, Any] = {}

    @contextmanager
    def event(self) -> Iterator[None]:
        """Around the handling of one event. What fails is logged with the run that it concerns."""
        self._fields = {}
        try:
            yield
        except NotYet as fault:
            self.warning("will be tried again", problem=str(fault), retry_after=fault.seconds or None)
            raise
        except Exception as error:
            problem = type(error).__name__ + (f": {error}" if isinstance(error, _SAFE_TO_QUOTE) else "")
            frames = traceback.extract_tb(error.__traceback__)[-_FRAMES:]
            where = [f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}" for frame in frames]
            self._logger.error("failed", extra=self._fields | {"problem": problem, "frames": where})
            raise StepFailed(f"{problem} at {where[-1]}") from None

    def concerns(self, **fields: str | int) -> None:
        self._fields |= fields

    def info(self, message: str, **fields: object) -> None:
        self._logger.info(message, extra=self._fields | fields)

    def warning(self, message: str, **fields: object) -> None:
        self._logger.warning(message, extra=self._fields | fields)

    def count(self, metric: str) -> None:
        with single_metric(name=metric, unit=MetricUnit.Count, value=1, namespace=NAMESPACE) as record:
            record.add_dimension("service", self._logger.service)
