import os

import pytest

from cisift.cli.uploading.environment import _SYSTEMS


@pytest.fixture(autouse=True)
def _outside_ci(monkeypatch):
    """The tests themselves may run under a CI system."""
    for marker in _SYSTEMS.keys() & os.environ.keys():
        monkeypatch.delenv(marker)


@pytest.fixture
def logs(tmp_path):
    folder = tmp_path / "logs"
    (folder / "pods").mkdir(parents=True)
    (folder / "console.log").write_text("$ make\nsrc/cart.c:10:3: error: unknown type name 'price_t'\n")
    (folder / "pods" / "api é.log").write_text('{"level":"info","msg":"listening"}\n')
    return folder
