"""Every runner comes with samples that wake it."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import pytest

from cisift.find.tests import runners
from cisift.match.patterns import LineFinder
from cisift.read.text import read_blocks
from tests.find.tests.reading import TOOLS

MODULES = [import_module(f"{runners.__name__}.{module.name}") for module in iter_modules(runners.__path__)]
LOGS = [*TOOLS.glob("*.log"), Path(__file__).with_name("markers.txt")]
TEXT = b"".join(block.text for path in LOGS for block in read_blocks([path.read_bytes()]))


@pytest.mark.parametrize(
    "module", [each for each in MODULES if hasattr(each, "MARKERS")], ids=lambda each: each.__name__
)
def test_every_marker_has_an_example(module):
    assert [marker for marker in module.MARKERS if not LineFinder(f"^(?:{marker})").is_in(TEXT)] == []
