"""Loads and invokes a function as Lambda would: by its CodeUri and Handler, in its environment, under its role."""

import io
import logging
import os
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any
from unittest.mock import patch

import orjson

from cisift.local.permissions import Role
from cisift.local.template import FUNCTION, REGION, Template
from cisift.model.errors import UsageError


@dataclass(frozen=True)
class _Context:
    function_name: str
    deadline: float
    aws_request_id: str = field(default_factory=lambda: str(uuid.uuid4()))

    def get_remaining_time_in_millis(self) -> int:
        return int((self.deadline - time.monotonic()) * 1000)


class Function:
    def __init__(self, template: Template, logical_id: str, on_log: Callable[[dict[str, Any]], None]) -> None:
        self.logical_id = logical_id
        self.name = template.name(logical_id)
        self.arn = template.arn(logical_id)
        self.properties = template.resources(FUNCTION)[logical_id]
        self.environment = {name: str(value) for name, value in self.properties["Environment"]["Variables"].items()}
        self.role = Role(template, self.properties["Role"])
        self.is_running = False
        self._folder = template.folder / self.properties["CodeUri"]
        self._on_log = on_log

    def triggers(self, kind: str) -> list[dict[str, Any]]:
        return [event["Properties"] for event in self.properties.get("Events", {}).values() if event["Type"] == kind]

    def invoke(self, event: Mapping[str, Any]) -> Any:
        with self.running():
            context = _Context(self.name, time.monotonic() + self.properties["Timeout"])
            return orjson.loads(orjson.dumps(self.handler(orjson.loads(orjson.dumps(event)), context)))

    @cached_property
    def handler(self) -> Callable[[Any, Any], Any]:
        """The first use loads it, and must be made while `running`."""
        module_name, _, handler_name = self.properties["Handler"].rpartition(".")
        path = self._folder / f"{module_name}.py"
        spec = spec_from_file_location(f"{self._folder.name}.{module_name}", path)
        if not path.is_file() or spec is None or spec.loader is None:
            raise UsageError(f"template.yaml gives {self.logical_id} the handler {path}, which does not exist")
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
        handler: Callable[[Any, Any], Any] = getattr(module, handler_name)
        return handler

    @contextmanager
    def running(self) -> Iterator[None]:
        """Sets its environment, and takes all that it prints for its log."""
        output = io.StringIO()
        self.log_to(output)
        provided = {"AWS_REGION": REGION, "AWS_LAMBDA_FUNCTION_NAME": self.name}
        self.is_running = True
        try:
            with patch.dict(os.environ, self.environment | provided), redirect_stdout(output):
                yield
        finally:
            self.is_running = False
            for line in filter(None, output.getvalue().split("\n")):
                self._log(line)

    def log_to(self, output: io.StringIO) -> None:
        # Powertools binds a logger to the standard output of the moment when it is first made.
        for handler in logging.getLogger(self.environment.get("POWERTOOLS_SERVICE_NAME", "service_undefined")).handlers:
            if isinstance(handler, logging.StreamHandler):
                handler.setStream(output)

    def _log(self, line: str) -> None:
        self.role.require("logs:CreateLogStream", self._log_stream)
        self.role.require("logs:PutLogEvents", self._log_stream)
        try:
            self._on_log(dict(orjson.loads(line)))
        except (ValueError, TypeError):
            self._on_log({"message": line})

    @property
    def _log_stream(self) -> str:
        place = ":".join(self.arn.split(":")[3:5])
        return f"arn:aws:logs:{place}:log-group:{self.properties['LoggingConfig']['LogGroup']}:log-stream:local"
