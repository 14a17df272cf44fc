import re
from pathlib import Path

from cisift.config import parse_config


def test_the_routes_in_the_docs_are_a_valid_configuration():
    page = (Path(__file__).resolve().parents[3] / "docs" / "notifications.md").read_text()
    (example,) = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    assert [route.name for route in parse_config(example.encode(), "docs").routes] == ["shop", "platform"]
