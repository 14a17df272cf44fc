"""What `cisift run` puts into the embedded stack: archives, the configuration and the webhook secret."""

import io
import json
import tarfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cisift.judge.announce import DEFAULT_ROUTE
from cisift.model.config import Config
from cisift.model.errors import UsageError


def read_archive(path: Path, limit: int) -> tuple[str, bytes]:
    """Its name and its bytes. A folder is packed as a tar."""
    name = path.resolve().name if path.is_dir() else path.name
    name = "".join(character if character.isprintable() else "_" for character in name)
    try:
        if not path.is_dir():
            if path.stat().st_size > limit:
                raise UsageError(f"{path} is larger than the limit of {limit:,} bytes")
            return name, path.read_bytes()
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as archive:
            archive.add(path.resolve(), arcname=".")
        return f"{name}.tar", packed.getvalue()
    except OSError as error:
        raise UsageError(f"cannot read {error.filename or path}: {error.strerror}") from None


def webhook_secret(config: Config, url: str, kind: str, signing_secret: str) -> str:
    """There is one webhook here, so every configured route leads to it."""
    names = [route.name for route in config.routes] or [DEFAULT_ROUTE]
    return json.dumps({name: {"url": url, "kind": kind, "signing_secret": signing_secret} for name in names})


def as_toml(config: Config) -> bytes:
    return "\n".join(_assignments(asdict(config))).encode()


def _assignments(table: dict[str, Any]) -> list[str]:
    return [f"{name} = {_value(value)}" for name, value in table.items() if value is not None]


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(_assignments(value)) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")  # TOML's scalars are otherwise JSON's
