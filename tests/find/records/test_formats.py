import pytest

from cisift.find.records import Level, json_format
from cisift.find.records.fields import structured_record
from cisift.find.records.text_formats import FORMATS, LOGFMT_SAMPLES, text_record
from cisift.find.records.times import parse_time, with_year_of
from tests.find.logs import report_of, zap

TEXT_SAMPLES = [*(sample for text_format in FORMATS for sample in text_format.samples), *LOGFMT_SAMPLES]
MOMENT = 1772446504

GO_TRACE = ["example.com/shop/cart.(*Store).Save", "\t/src/cart/store.go:31", "runtime.goexit", "\t/go/asm.s:1700"]
PYTHON_TRACE = [
    "Traceback (most recent call last):",
    '  File "cart.py", line 3, in save',
    "    db.put()",
    "shop.Full: no room for carts",
]
JAVA_TRACE = [
    "java.lang.IllegalStateException: cannot save",
    "\tat com.example.Cart.save(Cart.java:31)",
    "Caused by: java.io.IOException: no room for carts",
    "\t... 12 more",
]
NODE_TRACE = ["TypeError: no room for carts", "    at save (/app/cart.js:3:9) {", "  code: 'E_FULL'", "}"]


def test_every_format_has_samples():
    assert all(text_format.samples for text_format in FORMATS)


@pytest.mark.parametrize("sample", json_format.SAMPLES.values(), ids=json_format.SAMPLES)
def test_json_samples(sample):
    record = structured_record(json_format.decode(sample.encode()), sample.encode())
    assert (record.level, record.message, record.error) == (Level.ERROR, "sync failed", "disk full")
    assert int(parse_time(record.time)[0]) == MOMENT


@pytest.mark.parametrize("sample", TEXT_SAMPLES)
def test_text_samples(sample):
    record = text_record(sample.encode())
    assert (record.level, record.message) == (Level.ERROR, "sync failed")
    assert record.error == ("disk full" if "disk full" in sample else "")


@pytest.mark.parametrize(
    "line",
    [
        "[ERROR] Failed to execute goal",
        "error: expected `;`",
        "2026-03-02 10:15:04 INFO checked the ERROR count",
        "2026-03-02T10:15:04Z [INFO] no error here",
        "[2026-03-02 10:15:04 +0000] [7] [INFO] ERROR pages are cached",
        "2026-03-02 10:15:04 [WARN] error: will retry",
        "2026-03-02 10:15:04 handled error gracefully",
        'level=info msg="level=error is off"',
        '{"level":"info","msg":"retrying","error":"timeout"}',
        '{"msg":"x","spec":{"level":"error"},"level":"debug"}',
        '{"level":30,"msg":"error page served"}',
    ],
)
def test_error_words_do_not_make_an_error(line):
    assert report_of(["starting", line]).coverage.errors == 0


def test_all_formats_mix_in_one_file():
    samples = [*json_format.SAMPLES.values(), *TEXT_SAMPLES]
    coverage = report_of(["a banner", *samples]).coverage
    assert (coverage.records, coverage.errors) == (len(samples) + 1, len(samples))


@pytest.mark.parametrize("gap", [" ", "", "\t"])
def test_records_run_together_keep_their_offsets(gap):
    klog = 'E0302 10:15:04.123456 1 sync.go:42] "lease lost" err="the lease expired long ago"'
    records = [zap(0, "info", 'braces } {" in text'), zap(1, "error", "the cart has no prices"), zap(2, "info", "up")]
    data = (gap.join(records * 2) + f" {klog} {records[0]}").encode()
    report = report_of(data)
    assert (report.coverage.records, report.coverage.errors) == (8, 3)
    for evidence in (finding.evidence[0] for finding in report.findings):
        assert evidence.first_line == 1
        assert evidence.text in (records[1], klog)
        assert data[evidence.offset :].startswith(evidence.text.encode())


def test_damaged_json_is_still_an_error_with_its_cause():
    broken = '{"level":"error","msg":"update failed","spec":{"token":***,"pad":"%s"},"error":"the quota is used up"}'
    report = report_of([broken % ("x " * 9000), '{"level":"error","msg":"the line was cut sh', zap(0, "info", "up")])
    assert (report.coverage.records, report.coverage.errors) == (3, 2)
    by_title = {finding.title: finding for finding in report.findings}
    assert by_title.keys() == {"the quota is used up", "the line was cut sh"}
    assert "the quota is used up" in by_title["the quota is used up"].evidence[0].text


@pytest.mark.parametrize(
    "trace", [GO_TRACE, PYTHON_TRACE, JAVA_TRACE, NODE_TRACE], ids=["go", "python", "java", "node"]
)
def test_a_stack_trace_belongs_to_its_record(trace):
    report = report_of(
        ["2026-03-02 10:15:04 INFO up", "2026-03-02 10:15:05 ERROR save failed", *trace, "2026-03-02 10:15:06 INFO on"]
    )
    (finding,) = report.findings
    assert (report.coverage.records, report.coverage.errors) == (3, 1)
    assert (finding.evidence[0].first_line, finding.evidence[0].last_line) == (2, 6)
    assert ("save failed" if trace is GO_TRACE else "no room for carts") in finding.title


def test_trailing_spaces_do_not_end_a_trace():
    assert report_of([f"{line}  " for line in ["2026-03-02 10:15:05 ERROR failed", *GO_TRACE]]).coverage.records == 1


def test_interleaved_tasks_keep_their_own_traces():
    lines = ["[e2e : api] 2026-03-02 10:15:05 ERROR save failed"]
    for frame in PYTHON_TRACE:
        lines += ["[e2e : web] 2026-03-02 10:15:05 INFO served", f"[e2e : api] {frame}"]
    report = report_of(lines)
    assert report.coverage.records == 5
    assert "no room for carts" in report.findings[0].title


@pytest.mark.parametrize(
    ("value", "zoned"),
    [
        ("2026-03-02T11:15:04+01:00", True),
        ("2026/03/02 10:15:04", False),
        (MOMENT * 1000, True),
        ("1.772446504e+09", True),
    ],
)
def test_times(value, zoned):
    assert parse_time(value) == (MOMENT, zoned)


def test_klog_takes_the_nearest_year():
    new_year = parse_time("2027-01-01T00:00:30Z")[0]
    assert with_year_of(parse_time("1231 23:59:30.000000")[0], new_year) == new_year - 60


def test_a_level_word_in_the_message_does_not_hide_an_error():
    assert report_of(["2026-03-02 10:15:04 [ERROR] user info is missing"]).coverage.errors == 1


@pytest.mark.parametrize(
    "log",
    [
        [zap(0, "error", "Reconciler error", error="\x1b[1;31mthe disk is full\x1b[0m")],
        [r'level=error msg="\x1b[31mthe disk is full\x1b[0m"'],
        [zap(0, "error", "Reconciler error", errors=["the disk is full"])],
        ['E0302 10:15:04.123456 1 sync.go:42] "Unhandled Error" err=<', "\tthe disk is full", "\tsee df", " >"],
        ["2026/03/02 10:15:04 " + zap(0, "error", "the disk is full")],
    ],
    ids=["colours in JSON", "colours in logfmt", "a list of errors", "klog's long value", "a time before JSON"],
)
def test_the_cause_is_found_however_it_is_spelled(log):
    (finding,) = report_of(log).findings
    assert (finding.title, finding.records) == ("the disk is full", 1)
    assert "31m" not in finding.evidence[0].text
