from contextlib import ExitStack
from functools import cache

import botocore.session
import pytest

from tests.cli.operating.served import Served

_shared_loader = cache(botocore.session.create_loader)


@pytest.fixture(autouse=True)
def models_loaded_once(monkeypatch):
    """Every command makes a session of its own, and reading AWS's models again would take most of the time."""
    monkeypatch.setattr(botocore.session, "create_loader", _shared_loader)


@pytest.fixture
def serve(capsys):
    """Call with the arguments of an EmbeddedStack to have it served on a free loopback port."""
    with ExitStack() as opened:
        yield lambda *arguments, **options: Served(opened, capsys, *arguments, **options)


@pytest.fixture
def served(serve):
    return serve()
