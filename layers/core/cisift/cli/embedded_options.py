"""The flags and checks of the commands that start the embedded stack."""

import argparse
import base64
import os
from importlib.util import find_spec

from cisift.adapters.webhook import check_url, signing_key
from cisift.model.errors import UsageError
from cisift.present import chat


def add_embedded_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--webhook", metavar="URL", help="where to post (default: a receiver of its own)")
    add("--webhook-kind", type=str.lower, choices=chat.KINDS, default="slack", help="the service behind it")
    add("--config", metavar="FILE", help="a TOML file with rules, routes and limits")


def check_embedded_arguments(arguments: argparse.Namespace) -> None:
    if not all(map(find_spec, ("moto", "yaml", "flask"))):
        raise UsageError(f"'cisift {arguments.command}' needs the extra 'local': pip install 'cisift[local]'")
    for path in arguments.archives:
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on odd names
            raise UsageError(f"{path}: no such file or folder")
    if arguments.webhook is not None:
        check_url(arguments.webhook)


def signing_secret(kind: str) -> str:
    secret = os.environ.get("CISIFT_WEBHOOK_SECRET") or "whsec_" + base64.b64encode(os.urandom(32)).decode()
    if kind == "json":
        signing_key(secret)
    return secret
