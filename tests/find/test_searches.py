"""One pattern that starts like `.*` would slow a whole search down, and no result would show it."""

from cisift.find.builds.catalog import _finders
from cisift.find.ci.system import marker_search
from cisift.find.records.reader import _possible_entries
from cisift.find.tests.console import _marked_lines


def test_the_searches_for_the_starts_of_lines_skip_the_rest_of_each():
    assert _finders()[0].skips
    assert _marked_lines().skips
    assert _possible_entries(with_logfmt=False).skips
    assert marker_search("actions").possible.skips
