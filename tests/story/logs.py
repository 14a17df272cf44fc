"""Invented logs of a small shop's CI, in the shape of GitHub Actions' own, and the troubles that they can show."""

import io
import json
import tarfile
from dataclasses import dataclass
from datetime import timedelta
from xml.sax.saxutils import escape, quoteattr

CODEOWNERS = """\
*                       @shop/platform
/tests/test_payments.py @shop/payments
/tests/conftest.py      @shop/payments
/shop/payments/         @shop/payments
/web/                   @shop/web
"""


@dataclass(frozen=True)
class Job:
    name: str
    command: str
    minutes: int
    tests: tuple[str, ...] = ()


@dataclass(frozen=True)
class Trouble:
    """Either tests that fail with one message, or what a step prints before it fails."""

    message: str
    tests: tuple[str, ...] = ()
    place: str = ""
    source: str = ""
    step: str | None = None  # None is the job's own command


def _tests(module, *names):
    return tuple(f"tests/test_{module}.py::test_{name}" for name in names)


ORDER_TESTS = _tests("orders", "create", "cancel", "refund", "list_by_customer", "export", "archive", "split", "merge")
UNIT_TESTS = (
    *ORDER_TESTS,
    *_tests("cart", "add", "remove", "total_with_discount", "empty"),
    *_tests("payments", "charge", "declined_card", "rounding"),
)
E2E_TESTS = (*_tests("checkout", "guest", "saved_card", "gift_card"), *_tests("queue", "queue_drains", "retry"))

UNIT_OLD = Job("shop/unit (3.12)", "pytest tests --junitxml=junit.xml", 4, UNIT_TESTS)
UNIT_NEW = Job("shop/unit (3.13)", "pytest tests --junitxml=junit.xml", 4, UNIT_TESTS)
E2E = Job("shop/e2e", "pytest tests -m e2e --junitxml=junit.xml", 14, E2E_TESTS)
LINT = Job("shop/lint", "mypy shop", 2)
WEB = Job("shop/web", "npx tsc --noEmit", 3)
IMAGE = Job("shop/image", "docker build -t shop .", 6)
JOBS = (LINT, WEB, UNIT_OLD, UNIT_NEW, IMAGE, E2E)

_PULL = "docker pull registry.example.com/ci/base:12"

OUTAGE = Trouble("Error response from daemon: received unexpected HTTP status: 503 Service Unavailable", step=_PULL)
SLOW_QUEUE = Trouble(
    "TimeoutError: queue still had messages after 30 s",
    _tests("queue", "queue_drains"),
    "tests/test_queue.py:41",
    "wait_until_empty(queue, seconds=30)",
)
RENAMED_METHOD = Trouble(
    "AttributeError: 'Queue' object has no attribute 'drain'",
    _tests("queue", "queue_drains"),
    "tests/test_queue.py:39",
    "queue.drain()",
)
MISSING_COLUMN = Trouble(
    "sqlite3.OperationalError: table orders has no column named currency",
    ORDER_TESTS,
    "tests/conftest.py:6",
    'db.execute("INSERT INTO orders (id, currency) VALUES (1, ?)", ["EUR"])',
)
WRONG_TOTAL = Trouble(
    "AssertionError: expected a total of 90, got 100",
    _tests("cart", "total_with_discount"),
    "tests/test_cart.py:27",
    "assert cart.total() == 90",
)
WRONG_TYPE = Trouble(
    'shop/payments/refund.py:58: error: Argument 1 to "refund" has incompatible type "float"; expected "Decimal"'
    "  [arg-type]\nFound 1 error in 1 file (checked 84 source files)"
)
MISSING_PROPERTY = Trouble("web/src/Basket.tsx(73,18): error TS2339: Property 'coupon' does not exist on type 'Order'.")


def archive(job, trouble, facts, started):
    """What `cisift upload` would send of one run."""
    files = {
        "cisift.json": json.dumps(facts),
        "CODEOWNERS": CODEOWNERS,
        "console.log": "".join(
            f"{started + timedelta(seconds=number):%Y-%m-%dT%H:%M:%S}.0000000Z {line}\n"
            for number, line in enumerate(_console(job, trouble))
        ),
    }
    if job.tests and not (trouble and trouble.step):
        files["junit.xml"] = _junit(job, trouble)
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text.encode())
            tar.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def _console(job, trouble):
    yield "Current runner version: '2.330.0'"
    for command, usual in ((_PULL, "Status: Downloaded newer image for ci/base:12"), (job.command, "Done.")):
        yield from (f"##[group]Run {command}", command, "shell: /usr/bin/bash -e {0}", "##[endgroup]")
        fails = trouble and command == (trouble.step or job.command)
        if command == job.command and job.tests:
            failed = len(trouble.tests) if fails else 0
            counts = f"{failed} failed, " * bool(failed) + f"{len(job.tests) - failed} passed"
            yield from (f"collected {len(job.tests)} items", f"========== {counts} in 41.20s ==========")
        else:
            yield from (trouble.message if fails else usual).split("\n")
        if fails:
            yield "##[error]Process completed with exit code 1."
            break
    yield "Cleaning up orphan processes"


def _junit(job, trouble):
    cases = []
    for test in job.tests:
        file, _, name = test.partition("::")
        failure = ""
        if trouble and test in trouble.tests:
            kind = trouble.message.partition(":")[0]
            trace = f">       {trouble.source}\nE       {trouble.message}\n\n{trouble.place}: {kind}"
            failure = f"<failure message={quoteattr(trouble.message)}>{escape(trace)}</failure>"
        cases.append(f'<testcase classname="{file[:-3].replace("/", ".")}" name="{name}">{failure}</testcase>')
    return f'<testsuites><testsuite name="pytest" tests="{len(cases)}">{"".join(cases)}</testsuite></testsuites>\n'
