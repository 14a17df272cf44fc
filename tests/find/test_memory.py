"""The collector seldom runs, so a member's memory must be free without it."""

import gc
import io

import pytest

from cisift.find.archive import analyze
from cisift.model.config import Config
from cisift.read.archive import Source

MEMBERS = {
    "junit": '<testsuite><testcase name="a"><failure>no price</failure></testcase></testsuite>',
    "broken junit": '<testsuite><testcase name="a"><failure>no & price</failure></testcase><testcase name="b">',
    "nunit": '<test-run><test-case fullname="a" result="Failed"><message>no price</message></test-case></test-run>',
    "broken nunit": '<test-run><test-case fullname="a" result="Failed"><message>no & price',
    "service": '{"level":"error","ts":1772446505,"msg":"no price list"}\n',
    "console": "FAILED tests/test_cart.py::test_total - assert 9 == 10\n1 failed in 0.1s\nFinished: FAILURE\n",
}


@pytest.mark.parametrize("kind", MEMBERS)
def test_reading_a_member_leaves_no_cycles(kind):
    def read():
        return analyze([Source.from_stream("member", io.BytesIO(MEMBERS[kind].encode()))], Config())

    assert read().candidates  # which also loads and compiles all that it needs
    gc.collect()
    gc.disable()
    try:
        read()
        assert gc.collect() == 0
    finally:
        gc.enable()
