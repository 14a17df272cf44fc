"""The configuration in the bucket. A broken one gives way to the defaults, and is said to be broken."""

from dataclasses import dataclass, replace
from functools import lru_cache

from cisift.config import MAX_CONFIG_BYTES, parse_config
from cisift.match.redaction import redact
from cisift.model.config import Config
from cisift.model.errors import UsageError
from cisift.pipeline.ports import Objects, Telemetry
from cisift.pipeline.storage import CONFIG_KEY

_LONGEST_PROBLEM = 300


@dataclass(frozen=True, slots=True)
class StoredConfig:
    config: Config
    problem: str | None = None


def read_config(objects: Objects, telemetry: Telemetry, default_branch: str | None = None) -> StoredConfig:
    """Read for every event, so that a change holds at once."""
    stored = _parse(objects.read(CONFIG_KEY, MAX_CONFIG_BYTES + 1))
    if stored.problem:
        # The problem may quote a rule's example, which is log text; the report names it instead.
        telemetry.warning("the stored configuration is broken, and the defaults are used; run 'cisift doctor'")
        telemetry.count("ConfigurationBroken")
    return replace(stored, config=replace(stored.config, default_branch=stored.config.default_branch or default_branch))


@lru_cache(maxsize=1)
def _parse(data: bytes | None) -> StoredConfig:
    try:
        return StoredConfig(parse_config(data, CONFIG_KEY) if data else Config())
    except UsageError as error:
        problem = redact(str(error))[:_LONGEST_PROBLEM]
        return StoredConfig(Config(), f"The stored configuration is broken, so the defaults were used ({problem}).")
