"""The result depends on what a log says, not on its wrapping or on where blocks end."""

from functools import partial
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cisift.model.codec import to_json
from cisift.model.config import Config, Limits
from cisift.read.text import read_blocks
from tests.find.logs import reconcile, report_of, zap
from tests.read.text.wrappings import RECURRING, WRAPPINGS

SERVICE_LOG = [
    *(zap(second, "info", "Waiting for Certificate shop/tls-1 to be issued") for second in range(0, 90, 10)),
    reconcile(91, "error", "Reconciler error", "a", "r1", error="save: the price list has expired"),
    reconcile(92, "info", "updated", "a", "r2"),
    " ".join([zap(93, "info", "up"), zap(93, "error", "no warehouse serves this region"), zap(93, "info", "up")]),
    'E0302 10:15:04.123456       1 sync.go:42] "lease lost" err="the lease expired long ago"',
    "2026-03-02 10:15:05,001 ERROR [main] com.example.Cart - save failed",
    "java.io.IOException: no room for carts",
    "\tat com.example.Cart.save(Cart.java:31)",
    "panic: assignment to entry in nil map",
    "",
    "goroutine 7 [running]:",
    "main.main()",
]
BUILD_LOG = [
    "$ make",
    *(f"cc -c part{number}.c" for number in range(30)),
    "cart.c:31:9: error: 'total' undeclared (first use in this function)",
    "   31 |         total += price;",
    "      |         ^~~~~",
    "make: *** [Makefile:4: cart.o] Error 1",
]
FRAGMENTS = [line.encode() for line in SERVICE_LOG + BUILD_LOG] + [b"\n", b"\n", b"\r", b"\x1b[", b'{"', b"} ", b"\xff"]


def essence(report):
    findings = [
        (f.fingerprint, f.title, f.records, f.incidents, f.unrecovered, f.evidence[0].text) for f in report.findings
    ]
    return report.coverage.records, report.coverage.errors, findings


def in_blocks_of(size):
    return patch("cisift.find.archive.read_blocks", partial(read_blocks, block_bytes=size))


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize(("log", "findings"), [(SERVICE_LOG, 6), (BUILD_LOG, 1)], ids=["service", "build"])
def test_every_wrapping_gives_the_same_findings(wrapping, log, findings):
    clean = report_of(log, outcome="failed")
    assert len(clean.findings) == findings
    assert essence(report_of(WRAPPINGS[wrapping](log), outcome="failed")) == essence(clean)


@pytest.mark.parametrize("tool", ["pytest", "go-test-v", "jest", "cargo-test", "maven-test", "tsc", "gcc"])
@pytest.mark.parametrize("wrapping", ["buildkit", "turborepo", "compose without a replica number", "stern"])
def test_a_tool_reads_the_same_behind_a_prefix_that_only_its_own_lines_have(wrapping, tool):
    output = (Path(__file__).parent.parent / "fixtures" / "tools" / f"{tool}.log").read_text().splitlines()
    setup = b"installing\n" * 200
    plain, prefixed = (report_of(setup + WRAPPINGS[name](output), outcome="failed") for name in ("plain", wrapping))
    assert plain.findings
    assert (prefixed.tests, essence(prefixed)) == (plain.tests, essence(plain))


def test_the_lines_that_buildkit_prints_again_count_once():
    output = ["FAILED tests/test_cart.py::test_total - assert 1 == 2", "===== 1 failed, 4 passed in 0.12s ====="]
    log = [*(f"#9 3.41 {line}" for line in output), "------", " > [3/4] RUN pytest:"]
    report = report_of([*log, *(f"3.41 {line}" for line in output), "------"], outcome="failed")
    assert (report.tests.failed, report.tests.passed) == (1, 4)


@given(st.sampled_from(sorted(WRAPPINGS)), st.sampled_from([SERVICE_LOG, BUILD_LOG]), st.integers(1, 2000))
@settings(max_examples=80, derandomize=True, deadline=None)
def test_block_ends_change_nothing(wrapping, log, size):
    data = WRAPPINGS[wrapping](log)
    with in_blocks_of(size + 800 * (wrapping in RECURRING)):
        cut = report_of(data, outcome="failed")
    assert cut == report_of(data, outcome="failed")


@given(st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=8), max_size=40), st.integers(0, 3000))
@settings(max_examples=300, derandomize=True, deadline=None)
def test_any_bytes_give_a_report_that_counts_every_error(parts, cut):
    data = b"".join(parts)
    report = report_of(data[:cut] + data[cut + 5 :], outcome="failed")
    assert to_json(report)
    assert sum(finding.records for finding in report.findings if finding.kind == "error") == report.coverage.errors


def test_an_over_long_record_is_named_in_coverage_and_reading_goes_on():
    log = [
        zap(0, "error", "the cart is far too large", cart="x " * 4000),
        zap(1, "error", "the price list has expired"),
    ]
    report = report_of(log, config=Config(limits=Limits(record_bytes=2048)))
    assert (report.coverage.errors, report.coverage.complete) == (2, False)
    assert "longer than the limit of 2,048 bytes" in report.coverage.members[0].note


def test_no_secret_reaches_the_report():
    secret = "ghp_" + "a1B2" * 9
    log = [
        zap(0, "info", f"cloning with {secret}"),
        zap(1, "error", f"push refused for {secret}", name=secret, namespace="x"),
    ]
    assert secret.encode() not in to_json(report_of(log, name=f"{secret}.log"))
